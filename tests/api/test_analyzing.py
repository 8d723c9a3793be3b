import shutil

import pytest

import hf_xfer
from hf_xfer import UserError


@pytest.fixture(scope="module")
def gold(words):
    return hf_xfer.read_word_list(words / "spanish-test.tsv").to_list()[:100]


def share_right(analyses, gold):
    first = {each.form: each.lemma for each in reversed(analyses)}
    return sum(first[row["form"]] == row["lemma"] for row in gold) / len(gold)


def test_new_forms_lead_back_to_their_lemmas_and_a_list_of_lemmas_helps(best_model, gold):
    forms, lemmas = [row["form"] for row in gold], {row["lemma"] for row in gold}
    free, listed = (hf_xfer.analyze(best_model, forms, lemmas=each) for each in (None, lemmas))
    assert {each.lemma for each in listed} <= lemmas
    assert 0.4 < share_right(free, gold) < share_right(listed, gold) > 0.9


def test_analyses_keep_the_order_of_the_forms_and_come_best_first(best_model):
    found = hf_xfer.analyze(best_model, ["bailamos", "ñ", "bailamos"], n_best=1)
    assert [each.form for each in found] == ["bailamos", "ñ", "bailamos"]
    chances = [each.probability for each in hf_xfer.analyze(best_model, ["bailamos"])]
    assert chances == sorted(chances, reverse=True) and 0 < sum(chances) <= 1 + 1e-9


def test_a_model_without_its_rows_needs_lemmas(best_model, tmp_path):
    folder = shutil.copytree(best_model, tmp_path / "shared")
    (folder / "lexicon.json").unlink()
    with pytest.raises(UserError, match="Give --lemmas"):
        hf_xfer.analyze(folder, ["bailamos"])
    assert hf_xfer.analyze(folder, ["bailamos"], lemmas=["comer", "bailar"])[0].lemma == "bailar"
