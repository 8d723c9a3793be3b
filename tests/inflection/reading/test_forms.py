import logging

import pytest

import hf_xfer
from hf_xfer import UserError
from hf_xfer.inflection.given_rows import rows_of
from hf_xfer.inflection.word_lists import Reading, read_questions, read_rows


def test_gaps_are_not_forms_and_alternatives_are(read, cases, caplog):
    with caplog.at_level(logging.INFO, "hf_xfer"):
        forms = [row.split()[1] for row in read("placeholders.tsv")]
    assert forms == ["nakasi", "nalemo", "nalemu", "napoku", "napoko"]
    assert "2 alternative forms; left out: 3 gaps" in caplog.text
    assert hf_xfer.read_word_list(cases / "placeholders.tsv")["form"] == forms
    every = read_rows(cases / "placeholders.tsv", Reading(), need_forms=False)
    assert [row.gap for row in every if not row.form] == ["--", "—", "?"]
    assert len(read_questions(cases / "placeholders.tsv", Reading())) == 6


@pytest.mark.parametrize(
    ("lemma", "typed", "forms"),
    [
        ("be", "am/are", ["am", "are"]),
        ("go", "has gone / went", ["has gone", "went"]),
        ("learn", "learned ~ learnt", ["learned", "learnt"]),
        ("kasi", "kasimu / ?", ["kasimu"]),
        ("kasi", "ka~kasi", ["ka~kasi"]),
        ("kasi", "/kasimu/", ["/kasimu/"]),
        ("d/l", "d/ls", ["d/ls"]),
        ("gelmek", "geldi mi?", ["geldi mi?"]),
        ("?a", "?amu", ["?amu"]),
        ("kasi", "kasimu (?)", [""]),
    ],
)
def test_what_stands_in_a_forms_place(lemma, typed, forms):
    assert [row.form for row in rows_of([(lemma, typed, "V")], Reading())] == forms


@pytest.mark.parametrize("typed", ["cansado/a", "he/she walks", "cantara, -ase"])
def test_abbreviated_alternatives_are_refused(typed):
    with pytest.raises(UserError, match=r"item 1: .*Write each in full"):
        rows_of([("x", typed, "V")], Reading())


def test_a_row_marked_predicted_is_never_a_fact(read, cases):
    with pytest.raises(UserError, match=r"only guesses.*replace `predicted` with `ok`"):
        read("paradigm-output.tsv")
    known = read_rows(cases / "paradigm-output.tsv", Reading(), need_forms=False)
    assert len(known) == 30 and not any(row.form for row in known)


@pytest.mark.parametrize("start", ["leipzig-train.tsv", "lower-leipzig.tsv", None])
@pytest.mark.parametrize("mark", ["\tok", "\tgiven", "\t", ""])
def test_answered_questions_may_be_appended_to_a_list(read, cases, start, mark):
    answers = (cases / "answers.tsv").read_text("utf-8").replace("\tpredicted", mark, 1)
    before = (cases / start).read_text("utf-8") if start else ""
    earlier = read(start) if start else []
    assert read(before + answers) == [*earlier, "kasi kasisiː FUT;3;SG"]
