import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_xfer.inflection.tags import parse_bundle, tags_as_trained


@pytest.mark.parametrize(
    ("typed", "tags"),
    [
        ("2PL.FUT", "FUT 2 PL"),
        ("pst-1sg", "PST 1 SG"),
        ("3MSG", "3 SG M"),
        ("V;V.PTCP;PST", "V V.PTCP PST"),
        ("v.ptcp.pst", "V.PTCP PST"),
        ("-PL;IN+ESS", "-PL IN+ESS"),
        ("V;1;PL:IPFV", "V 1 PL IPFV"),
        ("pos=V,mood=IND,per=1,polite=INFM", "V IND 1 INFM"),
        ("VERB|Number=Sing|Person=1|Tense=Past", "V PST 1 SG"),
        ("Aspect=Imp|Mood=Imp|Tense=Imp", "IMP IPFV TENSE=IMP"),
        ("Case=Acc,Dat|Number[psor]=Sing", "CASE=ACC/DAT NUMBER[PSOR]=SING"),
        ("V;DAT(LGSPEC2,PL);PRS", "V PRS DAT(PL;LGSPEC2)"),
        ("1SG>3PL", "1 SG ARG2(3) ARG2(PL)"),
        ("PL.1SG.POSS", "PL ARG2(1) ARG2(POSS) ARG2(SG)"),
    ],
)
def test_bundles(typed, tags):
    assert parse_bundle(typed) == tuple(tags.split())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1SG:3PL", "3PL:1SG"),
        ("1SG>3PL", "1PL>3SG"),
        ("1;SG;SBJ;3;PL;OBJ", "1;SG;OBJ;3;PL;SBJ"),
        ("CL1.SBJ.CL7.OBJ", "CL7.SBJ.CL1.OBJ"),
        ("3SG.F>3SG.M", "3SG.M>3SG.F"),
        ("SG.1PL.POSS", "PL.1SG.POSS"),
        ("V;1s", "V;1S"),
    ],
)
def test_cells_that_differ_only_in_who_is_who_stay_apart(one, other):
    assert parse_bundle(one) != parse_bundle(other)


def test_arguments_with_roles_may_come_in_any_order():
    assert parse_bundle("3PL.OBJ-PST-1SG.SBJ") == parse_bundle("PST;SBJ;1;SG;OBJ;3;PL")


_TAGS = "V 1 3 SG PL 1SG 3PL > SBJ OBJ F 1s V.PTCP NOM(SG,1) Tense=Imp Number=Sing x".split()


@given(st.lists(st.sampled_from(_TAGS), max_size=8), st.sampled_from(";.:|"))
def test_a_bundle_that_we_write_reads_back_the_same(typed, separator):
    tags = parse_bundle(separator.join(typed).replace(f">{separator}", ">").rstrip(">"))
    assert parse_bundle(";".join(tags)) == tags


def test_reading_does_not_wait_for_transformers():
    code = "import sys, hf_xfer.inflection.word_lists; sys.exit('transformers' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_tokenizer_of_format_1_splits_bundles_as_it_was_trained_to():
    from hf_xfer.models.tokenization_inflection import InflectionTokenizer

    old = InflectionTokenizer.from_pretrained(Path(__file__).parents[1] / "saved/format-1/best")
    with pytest.warns(UserWarning, match="never seen in training: 1SG.PRS"):
        old("cantar", "V;1sg.prs")
    pattern = old.init_kwargs["tag_pattern"]
    assert tags_as_trained(parse_bundle("1sg.prs;V"), "1sg.prs;V", pattern) == ("V", "1SG.PRS")
