"""An hour with a speaker, on the command line."""

import openpyxl
from helpers import SMALL_BEST, cli

import hf_xfer


def printed(*arguments, **options):
    return [line.split("\t") for line in cli(*arguments, **options).stdout.splitlines()]


def test_the_whole_loop(words, tmp_path):
    model, grid, listed = tmp_path / "model", tmp_path / "grid.xlsx", tmp_path / "list.tsv"
    lines = (words / "spanish-train.tsv").read_text("utf-8").splitlines()
    lemma, form, tags = lines[6].split("\t")
    typo = f"{form[:2]}q{form[2:]}"
    listed.write_text("\n".join(lines).replace(lines[6], f"{lemma}\t{typo}\t{tags}"), "utf-8")
    assert printed("check", listed)[0] == ["7", lemma, typo, tags, form]

    settings = [f"--set={key}={value}" for key, value in (SMALL_BEST | {"epochs": 2}).items()]
    train = ["train", "inflection", "--target", words / "es.tsv", "--out", model, *settings]
    cli(*train)
    cli("paradigm", model, "--ask", 5, "--out", grid)
    book = openpyxl.load_workbook(grid)
    asked = [cell for line in book.active for cell in line if str(cell.value).endswith("?)")]
    assert len(asked) == 5
    asked[0].value, answered = "respuesta", book.active.cell(asked[0].row, 1).value
    book.save(grid)

    cli(*train, "--target", grid)
    old, new = (hf_xfer.open_inflector(each).lexicon for each in (model / "previous-model", model))
    assert [(row.lemma, row.form) for row in set(new) - set(old)] == [(answered, "respuesta")]
    assert printed("analyze", model, "-", input="respuesta\n")[0][:2] == [answered, "respuesta"]
