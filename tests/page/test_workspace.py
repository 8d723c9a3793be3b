import pytest
from helpers import SMALL_BEST

import hf_xfer
from hf_xfer import UserError
from hf_xfer.page.workspace import Workspace

WE, SETTINGS = "V;IND;PRS;1;PL", SMALL_BEST | {"epochs": 1}


def line_of(workspace, lemma, tags):
    (line,) = (line for line in workspace.table([lemma]) if line.tags == tags)
    return line.form, line.origin


@pytest.mark.parametrize("form", ["somos", "--", "somos / semos", "=1", "<b>"])
def test_a_correction_survives_a_restart_until_it_is_taken_back(best_model, tmp_path, form):
    first = Workspace(tmp_path, best_model, {})
    guess = line_of(first, "ser", WE)
    first.correct("ser", form, WE)
    second = Workspace(tmp_path, best_model, {})
    assert line_of(second, "ser", WE) == (form, "correction")
    second.correct("ser", "", WE)
    assert line_of(second, "ser", WE) == guess


def test_errors_lose_nothing(best_model, words, tmp_path):
    workspace = Workspace(tmp_path / "work", best_model, {"epochs": -1})
    workspace.take_list(words / "es.tsv", "utf-8", None)
    workspace.correct("ser", "somos", WE)
    before = (tmp_path / "work" / "work.json").read_bytes()
    (tmp_path / "notes.tsv").write_bytes(b"\xff\xfe\xfa")
    with pytest.raises(UserError, match=r"^notes\.tsv"):
        workspace.take_list(tmp_path / "notes.tsv", "utf-8", None)
    with pytest.raises(UserError, match="letters"):
        workspace.correct("ser", "a" * 10_000, WE)
    with pytest.raises(UserError, match="epochs"):
        workspace.train()
    assert (tmp_path / "work" / "work.json").read_bytes() == before
    assert line_of(workspace, "ser", WE) == ("somos", "correction")


def test_a_later_list_adds_to_the_models_own_and_overrules_it(best_model, tmp_path):
    workspace = Workspace(tmp_path / "work", best_model, {})
    (lemma, _, tags), *rest = before = workspace.listed()
    (tmp_path / "more.tsv").write_text(f"{lemma}\tnew\t{tags}\nser\tsomos\t{WE}\n", "utf-8")
    workspace.take_list(tmp_path / "more.tsv", "utf-8", None)
    assert workspace.known() == [*rest, (lemma, "new", tags), ("ser", "somos", WE)]
    workspace.drop_latest_list()
    assert workspace.known() == before and len(before) == 60


def test_training_learns_corrections_in_place_of_the_lists_forms(words, tmp_path):
    workspace = Workspace(tmp_path, None, SETTINGS)
    workspace.take_list(words / "es.tsv", "utf-8", None)
    assert workspace.accounts()[0].startswith("es.tsv is a list of 60 forms")
    workspace.train()
    (lemma, form, tags), (other, *_, other_tags), *rest = workspace.listed()
    workspace.correct(lemma, f"{form}x", tags)
    workspace.correct(other, "--", other_tags)
    workspace.train()
    learnt = {(row.lemma, row.form, row.typed_tags) for row in workspace.inflector.lexicon}
    assert learnt == {(lemma, f"{form}x", tags), *rest}
    grid = hf_xfer.read_word_list(workspace.grid(tmp_path, ".xlsx"))
    assert f"{form}x" in grid["form"] and form not in grid["form"]
