import csv
import shutil

import openpyxl
import pytest
from helpers import run
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hf_xfer
from hf_xfer import UserError
from hf_xfer.inflection.cells import Cell
from hf_xfer.inflection.grid import write_grid
from hf_xfer.inflection.word_lists import Reading, read_rows

CELLS = [
    Cell("kasi", "=1+1", "N;SG", 1.0, "training"),
    Cell("kasi", "kasimu", "N;PL", 0.95, "predicted"),
    Cell("kasi", "-ʃa", "N;DU", 0.6, "predicted"),
    Cell("007", "-ka", "N;SG", 1.0, "given"),
    Cell("007", "TRUE", "N;PL", 1.0, "given"),
    Cell("007", "@x", "N;DU", 0.1, "predicted"),
    Cell("pokú", "pokú", "N;SG", 1.0, "given"),
    Cell("pokú", "pokó", "N;SG", 1.0, "given"),
    Cell("pokú", "pokúmu", "N;PL", 0.7, "predicted"),
    Cell("pokú", "pokúʃa", "N;DU", 0.7, "predicted"),
]
FACTS = {cell[:3] for cell in CELLS if cell.origin != "predicted"}
KINDS = pytest.mark.parametrize("name", ["grid.xlsx", "grid.csv"])


def facts(path, **options):
    rows = read_rows(path, Reading(**options), need_forms=False)
    return {(row.lemma, row.form, row.typed_tags) for row in rows if row.form}


def written(path, cells=CELLS):
    write_grid(path, cells)
    return path


def retype(path, change):
    """Give each cell the text that `change` makes of it."""
    if path.suffix == ".csv":
        lines = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(map(change, line) for line in lines)
        return
    book = openpyxl.load_workbook(path)
    for cell in (cell for line in book.active for cell in line if cell.value):
        cell.value, cell.data_type = change(cell.value), "s"
    book.save(path)


def test_a_workbook_has_text_cells_and_shades_its_guesses(tmp_path):
    sheet = openpyxl.load_workbook(written(tmp_path / "grid.xlsx")).active
    assert [line[:4] for line in sheet.values] == [
        ("lemma", "N;SG", "N;PL", "N;DU"),
        ("kasi", "=1+1", "kasimu (?)", "-ʃa (??)"),
        ("007", "-ka", "TRUE", "@x (???)"),
        ("pokú", "pokú / pokó", "pokúmu (??)", "pokúʃa (??)"),
    ]
    assert {(c.data_type, c.number_format) for line in sheet for c in line} == {("s", "@")}
    assert len({sheet[name].fill.fgColor.rgb for name in ("B2", "C2", "D2", "D3")}) == 4


def test_no_cell_of_a_csv_file_starts_like_a_formula(tmp_path):
    lines = csv.reader(written(tmp_path / "grid.csv").read_text("utf-8-sig").splitlines())
    assert not [cell for line in lines for cell in line if cell.startswith((*"=+-@",))]


@KINDS
@pytest.mark.parametrize(
    ("typed", "forms"),
    [
        ("kasimu (?)", []),
        ("", []),
        ("--", []),
        ("kasimu", ["kasimu"]),
        ("kasima", ["kasima"]),
        ("kasima (?)", ["kasima"]),
        ("kasima / kasimu (?)", ["kasima"]),
        ("kasimu (?) / kasima", ["kasima"]),
        ("kasima / kasimu", ["kasima", "kasimu"]),
    ],
)
def test_what_was_typed_is_data_and_untouched_guesses_are_not(tmp_path, name, typed, forms):
    retype(written(tmp_path / name), lambda text: typed if text == "kasimu (?)" else text)
    assert facts(tmp_path / name) == FACTS | {("kasi", form, "N;PL") for form in forms}


@pytest.mark.parametrize("typed", ["kasimu (", "kasimu ()", "kasimu (?", "kasimu (?)ta"])
def test_half_a_mark_is_refused(tmp_path, typed):
    retype(written(tmp_path / "grid.csv"), lambda text: typed if text == "kasimu (?)" else text)
    with pytest.raises(UserError, match=r"line 2: .*Delete all of the mark"):
        facts(tmp_path / "grid.csv")


@pytest.mark.parametrize(("old", "new"), [("ʃ", "sh"), ("ʃ", "?"), ("mu", "mo"), ("DU", "PAUC")])
def test_replacing_throughout_confirms_no_guess(tmp_path, old, new):
    retype(written(tmp_path / "grid.csv"), lambda text: text.replace(old, new))
    assert facts(tmp_path / "grid.csv") == FACTS


@pytest.mark.parametrize("change", ["no record", "no line", "no column", "notes", "reversed"])
def test_a_grid_may_change_its_shape(tmp_path, change):
    path = written(tmp_path / "grid.csv")
    head, *body = csv.reader(path.read_text("utf-8-sig").splitlines())
    lines = {
        "no record": [line[:-1] for line in [head, *body]],
        "no line": [head, *body[1:]],
        "no column": [line[:3] + line[4:] for line in [head, *body]],
        "notes": [[*head, "notes"], *([*line, "ask again"] for line in body)],
        "reversed": [line[::-1] for line in [head, *body[::-1]]],
    }[change]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(lines)
    assert facts(path) == {fact for fact in FACTS if change != "no line" or fact[0] != "kasi"}


_WORDS = st.text("añ'-=+#\"0.ب ", min_size=1, max_size=5).map(lambda text: " ".join(text.split()))
_WORDS = _WORDS.filter(lambda word: word.strip("-. "))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@KINDS
@given(_WORDS, _WORDS, _WORDS, st.sampled_from(["V;PST", "1sg.prs", "-PL", "3", "past", "x y"]))
def test_any_words_come_back_unchanged(tmp_path, name, lemma, form, guess, tags):
    (tmp_path / name).unlink(missing_ok=True)
    cells = [Cell(lemma, form, tags, 1.0, "given"), Cell(lemma, guess, "N", 0.5, "predicted")]
    assert facts(written(tmp_path / name, cells)) == {(lemma, form, tags)}


@KINDS
def test_a_corrected_grid_is_not_overwritten_unless_the_new_one_keeps_it(
    paper_model, tmp_path, name
):
    out, model = tmp_path / name, hf_xfer.open_inflector(paper_model)
    table = hf_xfer.paradigm(model, "zarpar", out=out)
    typed = iter(["zarpé", "--"])
    retype(out, lambda text: next(typed, text) if text.endswith("?)") else text)
    before = out.read_bytes()
    with pytest.raises(UserError, match="2 forms that the new grid would lose, such as 'zarpé'"):
        hf_xfer.paradigm(model, "zarpar", out=out)
    assert out.read_bytes() == before
    hf_xfer.paradigm(model, known=out, out=out)
    account = hf_xfer.describe_word_list(out)
    assert (account.forms, account.gaps, account.guesses) == (1, 1, len(table) - 2)


def test_a_dash_is_an_answer_even_over_a_form_of_the_training_list(paper_model, tmp_path):
    model, out = hf_xfer.open_inflector(paper_model), tmp_path / "grid.csv"
    lemma, tags = model.lexicon[0].lemma, model.lexicon[0].typed_tags
    dashes = [(lemma, "--", tags), ("llover", "--", tags)]
    table = hf_xfer.paradigm(model, known=dashes, out=out)
    assert [cell for cell in table if cell.tags == tags] == [(*x, 1, "given") for x in dashes]
    again = hf_xfer.paradigm(model, known=out, out=out)
    assert [cell[:3] for cell in again] == [cell[:3] for cell in table]


@KINDS
def test_answers_stay_through_rounds_of_questions_even_once_they_are_learnt(
    best_model, tmp_path, name
):
    out, model = tmp_path / name, hf_xfer.open_inflector(best_model)
    first = hf_xfer.paradigm(model, ask=4, out=out)
    typed = iter(["uno", "dos", "--"])
    retype(out, lambda text: next(typed, text) if text.endswith("?)") else text)
    answers = facts(out)
    model.lexicon.extend(read_rows(out, Reading()))
    with pytest.raises(UserError, match="3 forms that the new grid would lose"):
        hf_xfer.paradigm(model, "zarpar", out=out)
    assert hf_xfer.paradigm(model, ask=4, out=out) != first
    account = hf_xfer.describe_word_list(out)
    assert facts(out) == answers and (account.forms, account.gaps, account.guesses) == (2, 1, 4)


def test_other_files_are_left_alone(tmp_path):
    with pytest.raises(UserError, match=r"ends in \.xlsx or \.csv"):
        hf_xfer.paradigm("no-model", "kasi", out=tmp_path / "grid.ods")
    for text in ("shopping\n", "lemma,N;PL,notes\nkasi,,ask again\n"):
        (tmp_path / "mine.csv").write_text(text)
        with pytest.raises(UserError, match="Give --out another name"):
            written(tmp_path / "mine.csv")
        assert (tmp_path / "mine.csv").read_text() == text


# The options of LibreOffice's CSV filter: separator, quote, encoding (76 is UTF-8, 65535 UTF-16),
# first line, column formats, language, quoting all text, (unused), and cells as they are shown.
_TEXT = "csv:Text - txt - csv (StarCalc):"
_SAVINGS = {
    "xlsx": ["xlsx"],
    "by way of ods": ["ods", "xlsx"],
    "by way of xls": ["xls", "xlsx"],
    "commas": [f"{_TEXT}44,34,76,1,,0,false,true,true"],
    "semicolons": [f"{_TEXT}59,34,76,1,,0,false,true,false"],
    "tabs": [f"{_TEXT}9,34,76,1,,0,false,true,true"],
    "all quoted": [f"{_TEXT}44,34,76,1,,0,true,true,true"],
    "quoted tabs": [f"{_TEXT}9,34,76,1,,0,true,true,true"],
    "utf-16": [f"{_TEXT}9,34,65535,1,,0,false,true,true"],
}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@KINDS
@pytest.mark.parametrize("saving", _SAVINGS)
def test_a_grid_survives_libreoffice(tmp_path, tmp_path_factory, name, saving):
    path, typed = written(tmp_path / name), {"kasimu (?)": "kasimu", "pokúʃa (??)": "pokúʃe (??)"}
    retype(path, lambda text: typed.get(text, text))
    profile = tmp_path_factory.getbasetemp() / "libreoffice"
    office = ["soffice", "--headless", f"-env:UserInstallation={profile.as_uri()}"]
    for step, target in enumerate(_SAVINGS[saving]):
        opening = ["--infilter=CSV:44,34,76"] if path.suffix == ".csv" else []
        run([*office, *opening, "--convert-to", target, "--outdir", tmp_path / str(step), path])
        (path,) = (tmp_path / str(step)).iterdir()
    found = facts(path, encoding="utf-16" if saving == "utf-16" else "utf-8")
    assert found == FACTS | {("kasi", "kasimu", "N;PL"), ("pokú", "pokúʃe", "N;DU")}
