import gzip
import json
import unicodedata

import datasets
import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import hf_xfer
from hf_xfer import UserError
from hf_xfer.inflection.word_lists import Reading, read_rows

ROWS = [
    ("soñar", "sueño", "V;IND;PRS;1;SG"),
    ("null", "nan", "N;PL"),
    ("007", "NA", "N;SG"),
    ("descomponer", "no descompongáis", "V;NEG;IMP;2;PL"),
]
EXPECTED = [(lemma, form, tuple(tags.split(";"))) for lemma, form, tags in ROWS]
NAMES = ("lemma", "form", "tags")


def lines(template, header=""):
    return header + "".join(template.format(*row) + "\n" for row in ROWS)


TSV = lines("{}\t{}\t{}")


def read(tmp_path, content, name="words.txt", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row[:3] for row in read_rows(path, Reading(**options))]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TSV.replace("\n", "\r\n"),
        TSV.replace("\n", "\r"),
        lines("\n {} \t{}\u00a0\t {} \t\t\n"),
        unicodedata.normalize("NFD", TSV),
        lines("{}\t{}\t{}", "My verbs\n\nLEMMA\tForm\tTags\n"),
        lines("x\t{2}\t{1}\t{0}", "note\tFeatures\tInflected form\tlemma\n"),
        lines("{},{},{}"),
        lines("{}, {}, {}", "lemma, form, tags\n"),
        lines('{};{};"{}"', "sep=;\nlemma;form;tags\n") + ";;\n",
        lines('"{}","{}","{}"'),
        lines('"{}"\t"{}"\t"{}"'),
        lines("{0}\t{2}\t{1}"),
        lines("{}\t{}\t{}\tstem|suffix"),
        "# a comment\n" + TSV,
        "".join(f"{a}\t{b}\t{'; '.join(reversed(c.lower().split(';')))}\n" for a, b, c in ROWS),
        "".join(json.dumps(dict(zip(NAMES, row, strict=True))) + "\n" for row in ROWS),
    ],
)
def test_ordinary_files_give_the_clean_rows(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


def test_spreadsheets_parquet_compression_and_named_encodings(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Verbs"], [], NAMES, *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    table = pyarrow.table(dict(zip(NAMES, zip(*ROWS, strict=True), strict=True)))
    pyarrow.parquet.write_table(table, tmp_path / "words.parquet")
    for name in ("words.xlsx", "words.parquet"):
        assert hf_xfer.read_word_list(tmp_path / name).to_list() == table.to_pylist()
    assert read(tmp_path, gzip.compress(TSV.encode()), "words.tsv.gz") == EXPECTED
    for encoding in ("cp1252", "utf-16"):
        assert read(tmp_path, TSV.encode(encoding), encoding=encoding) == EXPECTED


def test_a_stray_quote_is_text_and_merges_nothing(tmp_path):
    rows = read(tmp_path, '"a\tb\tV;PL\nc\td"\tV;SG\n')
    assert [row[:2] for row in rows] == [('"a', "b"), ("c", 'd"')]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (("a\tb\tV;SG\n" + TSV).encode("cp1252"), r"line 2: .*--encoding"),
        (TSV.encode("utf-16-le"), "--encoding"),
        (lines("{0}\t\t{2}"), "forms are missing"),
        (lines("{0}\t{2}"), "forms are missing"),
        (TSV + "a\t\tV;SG\n", "line 5: no form"),
        (TSV + "a b V;SG\n", "line 5: no tags"),
        (TSV + "a\tb\tV\tSG\n", "line 5: 4 columns"),
        (TSV + "a\tV;SG\tb\n", "line 5: form and tags have changed places"),
        ("go\twent\tpast\nsee\tsaw\tpast\n", "--columns"),
        (lines("{2}\t{0}\t{1}"), "--columns"),
        (lines("1\t{}\t{}\t{}"), "--columns"),
        (lines("{};{};{}"), "line 1"),
        (lines("{}\t{}\t{}", "Wort\tGestalt\tMerkmale\n"), "line 1: .*header"),
        ('a,"b,V;SG\nc,d",V;PL\n', "line 1"),
        (TSV + "a" * 201 + "\tb\tV;SG\n", "line 5: .*200 letters"),
        ("\n\n", "no rows"),
    ],
)
def test_ambiguous_and_bad_files_name_the_place_and_the_cure(tmp_path, content, message):
    with pytest.raises(UserError, match=f"words.txt.*{message}"):
        read(tmp_path, content)


def test_columns_settle_an_ambiguous_order(tmp_path):
    assert read(tmp_path, "go\tpast\twent\n", columns="lemma,tags,form") == [
        ("go", "went", ("PAST",))
    ]


def test_a_spreadsheet_cell_that_is_no_longer_text_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["true", True, "ADJ;SG"])
    book.save(tmp_path / "words.xlsx")
    with pytest.raises(UserError, match=r"line 1: .*not text"):
        read_rows(tmp_path / "words.xlsx", Reading())


def _is_word(text):
    return bool(text.strip("-."))  # dashes or dots alone mark a gap


reusing_folder = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150
)
_FRAGMENTS = [
    *'\t\t\n\n,;"{}[]# \r\0',
    "lemma",
    "form",
    "tags",
    "V;SG",
    "é",
    '{"lemma":',
    "null",
    "True",
]
fragments = st.lists(st.sampled_from(_FRAGMENTS), max_size=25).map(
    lambda parts: "".join(parts).encode()
)


@reusing_folder
@given(fragments | st.binary(), st.sampled_from(["a.tsv", "a.xlsx", "a.parquet", "a.gz", "a.xz"]))
def test_any_bytes_give_rows_or_a_clear_error(tmp_path, content, name):
    try:
        rows = read(tmp_path, content, name)
    except UserError as error:
        assert name in str(error)
    else:
        assert rows and all(all(row) for row in rows)


@reusing_folder
@given(
    st.lists(
        st.tuples(*[st.text("añ'-.0ب", min_size=1, max_size=5).filter(_is_word)] * 2),
        min_size=1,
        max_size=5,
    )
)
def test_any_words_come_back_unchanged(tmp_path, pairs):
    assume(all(lemma != "''" for lemma, _ in pairs))  # a ditto mark, which is refused
    text = "".join(f"{lemma}\t{form}\tV;SG\n" for lemma, form in pairs)
    assert [row[:2] for row in read(tmp_path, text)] == pairs


def test_every_shared_task_format(real_data):
    paths = [
        p for p in (real_data / "formats").rglob("*") if p.is_file() and "wikipedia" not in p.parts
    ]
    assert len(paths) >= 16
    for path in paths:
        raw = [line.split("\t") for line in path.read_text("utf-8").splitlines() if line.strip()]
        rows = read_rows(path, Reading(), need_forms=False)
        assert [row.lemma for row in rows] == [
            unicodedata.normalize("NFC", cells[0]) for cells in raw
        ]
        assert not any(";" in row.form or "=" in row.form for row in rows), path
        assert all(tag.count("(") == tag.count(")") for row in rows for tag in row.tags)


def test_named_sources_share_what_they_should(real_data):
    spanish, portuguese, arabic = (
        read_rows(name, Reading())
        for name in ("conll2017:spanish", "conll2017:portuguese", "sigmorphon2016:arabic")
    )
    assert (len(portuguese), len(arabic)) == (12_000, 12_250)
    assert len({row.tags for row in spanish} & {row.tags for row in portuguese}) == 57
    assert {"V", "IND", "SBJV", "PST", "SG", "1"} <= {tag for row in arabic for tag in row.tags}
    assert not any("{" in tag or "=" in tag for row in arabic for tag in row.tags)


def test_a_dataset_or_a_data_frame_stands_for_a_file():
    frame = pandas.DataFrame(ROWS, columns=NAMES)
    dataset = datasets.Dataset.from_pandas(frame)
    labelled = dataset.class_encode_column("tags").with_format("numpy")
    for table in (frame, frame.set_index("lemma"), pandas.DataFrame(ROWS), dataset, labelled):
        assert [row[:3] for row in read_rows(table, Reading())] == EXPECTED
    frame.loc[1, "lemma"] = None
    with pytest.raises(UserError, match="DataFrame, line 2: no lemma"):
        read_rows(frame, Reading())
