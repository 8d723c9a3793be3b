import dataclasses

import pytest
from helpers import inflection_job

from hf_xfer.inflection.conditions import parse_condition
from hf_xfer.inflection.perturbations.users_function import UsersFunction
from hf_xfer.inflection.recipes import best_members
from hf_xfer.inflection.recipes.best import BestSettings
from hf_xfer.inflection.recipes.best_members import choose_members, judged_epoch
from hf_xfer.inflection.word_lists import Row

STEMS = ["kalap", "tomol", "birin", "sarak", "molot", "nipir", "dunel", "fesut"]
TARGET = [
    Row(f"{stem}uz", f"{stem}{vowel}{consonant}", ("V", vowel.upper(), f"C{consonant}"), "own")
    for stem in STEMS
    for vowel in "aei"
    for consonant in "mnstk"
]
AS_SOURCE = [row._replace(language="other") for row in TARGET]
SETTINGS = BestSettings(epochs=3)


@pytest.fixture(autouse=True)
def few_made_up_rows(monkeypatch):
    monkeypatch.setattr(best_members, "_HALLUCINATED_ROWS", 200)


def drawn(member, epochs):
    rows = member.rows
    return [rows[at] for epoch in epochs for at in member.draw(epoch)]


def shout(rows, rng):
    return [row | {"lemma": row["lemma"].upper(), "form": row["form"].upper()} for row in rows]


def swap_half(rows, rng):
    return [row | {"lemma": row["form"], "form": row["lemma"]} for row in rows[::2]]


@pytest.mark.parametrize("condition", ["matched", "original", "t-ciph", "shout", "swap"])
def test_no_member_is_judged_on_rows_that_it_has_read(condition):
    own = {"shout": UsersFunction("shout", shout), "swap": UsersFunction("swap", swap_half)}
    job = inflection_job(TARGET, AS_SOURCE, settings=SETTINGS)
    job = dataclasses.replace(job, condition=parse_condition(condition, own))
    for member in choose_members(job):
        hidden = {row.form for row in TARGET if member.fold.holds(row)} | member.fold.lemmas
        rows = drawn(member, range(judged_epoch(job) + 1))
        real = set(TARGET + job.training.source)
        words = {word.lower() for row in real.intersection(rows) for word in row[:2]}
        assert hidden and words and not hidden & words
        if condition != "matched":
            assert any(row.language == "other" for row in rows) == member.reads_source
        assert set(TARGET) <= set(drawn(member, [2])) or member.reads_source


def test_dev_rows_in_the_source_are_never_read():
    target, dev = TARGET[:60], TARGET[60:]
    for member in choose_members(inflection_job(target, AS_SOURCE, settings=SETTINGS, dev=dev)):
        assert set(drawn(member, range(3))).isdisjoint(AS_SOURCE[60:])
    nothing_else = inflection_job(target, AS_SOURCE[60:], settings=SETTINGS, dev=dev)
    assert {row.language for row in drawn(choose_members(nothing_else)[1], [0])} == {"own"}


def test_made_up_rows_owe_nothing_to_the_fold():
    first = choose_members(inflection_job(TARGET, [], "none", settings=SETTINGS))[0]

    def respelt(row):
        if row.lemma in first.fold.lemmas:  # it keeps its place among the sorted lemmas
            return row._replace(lemma=f"{row.lemma}ðð", form=f"þ{row.form}")
        return row._replace(form="ßyßy") if first.fold.holds(row) else row

    job = inflection_job(list(map(respelt, TARGET)), [], "none", settings=SETTINGS)
    other = choose_members(job)[0]
    assert drawn(other, [0, 1]) == drawn(first, [0, 1])
    assert drawn(other, [2]) != drawn(first, [2])
