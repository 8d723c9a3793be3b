import pytest

import hf_xfer


@pytest.fixture
def rows(words):
    return [line.split("\t") for line in (words / "spanish-train.tsv").read_text().splitlines()]


def test_a_typo_and_wrong_tags_come_first_with_their_repairs(rows):
    form, other = rows[3][1], next(row for row in rows[4:] if row[2] == "V;IND;FUT;1;SG")
    rows[3][1], other[2] = form[:1] + form[2:], "V;IND;PRS;1;PL"
    first = {(s.line, s.field, s.suggestion) for s in hf_xfer.check(rows, top=2)}
    assert first == {(4, "form", form), (rows.index(other) + 1, "tags", "V;IND;FUT;1;SG")}


def test_a_mistake_that_stands_twice_does_not_vouch_for_itself(rows):
    rows[0][1] = f"q{rows[0][1]}"
    assert {each.line for each in hf_xfer.check([*rows, rows[0]], top=2)} == {1, len(rows) + 1}


def test_a_list_too_short_to_check_is_refused(rows):
    with pytest.raises(hf_xfer.UserError, match="at least 20 different ones, not 5"):
        hf_xfer.check(rows[:5] * 10)
