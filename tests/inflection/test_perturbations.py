import pytest
from helpers import inflection_job
from hypothesis import given
from hypothesis import strategies as st

from hf_xfer import UserError
from hf_xfer.inflection.conditions import parse_condition
from hf_xfer.inflection.training_rows import letters_of, tags_of
from hf_xfer.inflection.vocabulary import build_tokenizer
from hf_xfer.inflection.word_lists import Row


def perturb(target, source, condition, size, seed):
    return inflection_job(target, source, condition, seed, size=size).training


def language(name, alphabet, tags):
    word = st.text(alphabet, min_size=1, max_size=6).map(
        lambda text: f"{alphabet[0]}{text}{alphabet[1]}"
    )
    bundle = st.lists(st.sampled_from(tags), unique=True).map(lambda some: ("V", "X", *some))
    return st.lists(st.builds(Row, word, word, bundle, st.just(name)), min_size=1, max_size=6)


targets = language("es", "abcñ S@", ["SG", "PL", "S"])
sources = language("ar", "bcdاب ", ["SG", "DU"])
seeds = st.integers(0, 1000)


@given(targets, sources, seeds)
def test_ciphers_are_derangements_of_the_union_that_touch_only_the_source(target, source, seed):
    training = perturb(target, source, "l-ciph+t-ciph", len(source), seed)
    assert training.target == target
    assert training == perturb(target, source, "t-ciph+l-ciph", len(source), seed)
    inventories = {"letters": letters_of(target + source) - {" "}, "tags": tags_of(target + source)}
    for kind, inventory in inventories.items():
        cipher = training.cipher[kind]
        assert set(cipher) == set(cipher.values()) == inventory
        assert all(plain != image for plain, image in cipher.items())
    letters, tags = training.cipher["letters"] | {" ": " "}, training.cipher["tags"]
    for before, after in zip(source, training.source, strict=True):
        assert list(after.lemma + after.form) == [
            letters[each] for each in before.lemma + before.form
        ]
        assert list(after.tags) == [tags[tag] for tag in before.tags]


@given(targets, sources, st.sampled_from(["original", "l-emb", "t-emb-sep", "l-emb-sep+t-emb"]))
def test_embedding_conditions_separate_exactly_their_symbols(target, source, condition):
    training = perturb(target, source, condition, len(source), 1)
    assert training.source == source
    tokenizer = build_tokenizer(training, byte_fallback=False)
    own, other = (
        tokenizer.input_ids("b" if "b" in letters_of(source) else "", ["V"], n)
        for n in ("es", "ar")
    )
    assert own[1] != other[1]
    assert (own[2] != other[2]) == ("t-emb" in condition)
    assert (own[-2] != other[-2]) == ("l-emb" in condition)
    assert (own[3] == tokenizer.ids.get("<sep>")) == ("sep" in condition)
    for row in training.rows:
        ids = tokenizer.letter_ids(row.form, row.language)
        assert tokenizer.decode(ids, skip_special_tokens=True) == row.form


@given(targets, sources, st.integers(1, 40), seeds)
def test_controls_fill_the_place_of_the_source_without_reading_it(target, source, size, seed):
    assert perturb(target, source, "none", size, seed).rows == target
    matched, copy = (
        perturb(target, source, name, size, seed).source for name in ("matched", "copy")
    )
    assert len(matched) == len(copy) == size
    assert set(matched) <= set(target)
    assert all(row.lemma == row.form and row.language != "es" for row in copy)
    assert letters_of(copy) <= letters_of(target)


@pytest.mark.parametrize(
    ("name", "message"), [("l-cipher", "'l-ciph'"), ("none+l-emb", "combined")]
)
def test_wrong_conditions_are_explained(name, message):
    with pytest.raises(UserError, match=message):
        parse_condition(name)


@given(targets, sources, seeds, st.sampled_from([("l-ciph", "letters"), ("t-ciph", "tags")]))
def test_a_weaker_cipher_touches_a_share_of_a_stronger_one(target, source, seed, kind):
    name, symbols = kind
    weak, half, full = (
        perturb(target, source, f"{name}:{strength}", 1, seed).cipher[symbols]
        for strength in (0.25, 0.5, 1)
    )
    assert weak.keys() <= half.keys() <= full.keys()
    assert len(half) == max(2, round(len(full) / 2))
    assert set(half) == set(half.values()) and all(a != b for a, b in half.items())


def test_half_separate_embeddings_share_the_other_half():
    target, source = ([Row("abcd", "efgh", ("N", "V"), name)] for name in ("es", "pt"))
    tokenizer = build_tokenizer(
        perturb(target, source, "l-emb:0.5+t-emb:0.5", 1, 1), byte_fallback=False
    )
    own, other = (tokenizer.input_ids("abcdefgh", ["N", "V"], name) for name in ("es", "pt"))
    is_shared = [a == b for a, b in zip(own, other, strict=True)]
    assert (sum(is_shared[2:4]), sum(is_shared[4:-1])) == (1, 4)
    assert tokenizer.unk_token_id not in other


@pytest.mark.parametrize(
    ("target_word", "source_word", "expected"),
    [
        ("přítel", "щука", "shchuka"),
        ("přítel", "l'été", "l'ete"),
        ("книга шум", "kniga", "книга"),
        ("книга шум", "mash", "маш"),
        ("як", "yak ky", "як кy"),
        ("कमल", "kamal", "कमल"),
    ],
)
def test_romanisation_brings_the_source_into_the_targets_letters(
    target_word, source_word, expected
):
    target, source = ([Row(word, word, ("N",), word)] for word in (target_word, source_word))
    training = perturb(target, source, "romanize", 1, 1)
    assert training.target == target and training.source[0][:2] == (expected, expected)
