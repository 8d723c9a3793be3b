import random

from hypothesis import strategies as st

from hf_xfer.inflection.recipes.hallucination import Hallucinator, Style, find_vowels
from hf_xfer.inflection.word_lists import Row


def language(name, alphabet, tags):
    word = st.text(alphabet, min_size=1, max_size=6).map(
        lambda text: f"{alphabet[0]}{text}{alphabet[1]}"
    )
    bundle = st.lists(st.sampled_from(tags), unique=True).map(lambda some: ("V", "X", *some))
    return st.lists(st.builds(Row, word, word, bundle, st.just(name)), min_size=1, max_size=6)


targets = language("es", "abcñ S@", ["SG", "PL", "S"])
sources = language("ar", "bcdاب ", ["SG", "DU"])
seeds = st.integers(0, 1000)


def test_hallucination_changes_the_stem_alike_on_both_sides_and_keeps_the_affixes():
    stems = ["kalap", "tomol", "birin", "sarak", "molot", "nipir"]
    rows = [Row(f"{stem}uz", f"ge {stem}ej", ("V",)) for stem in stems]
    hallucinate = Hallucinator(rows, random.Random(0), Style())
    made_up = [hallucinate(row) for row in rows * 30]
    assert all(row.lemma.endswith("uz") for row in made_up)
    assert all(row.form == f"ge {row.lemma[:-2]}ej" for row in made_up)
    assert find_vowels(stems) == set("aoi")
    assert len(set(made_up) - set(rows)) > 120
