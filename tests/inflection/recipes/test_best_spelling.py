"""Plain words, as `--words` gives them to the `best` recipe. The language here is made up."""

import gzip
import itertools
import json
import math
import random

import pytest
import torch
from helpers import SMALL_BEST, run_without_package

import hf_xfer
from hf_xfer.inflection.plain_words import read_plain_words
from hf_xfer.inflection.recipes.best_spelling import count_letter_model
from hf_xfer.inflection.training_rows import TrainingRows
from hf_xfer.inflection.vocabulary import build_tokenizer
from hf_xfer.inflection.word_lists import Row

SYLLABLES = ["".join(pair) for pair in itertools.product("bdgklmprtv", "aeiou")]
# A stem's last syllable decides its plural, and there are more of them than a short list shows.
PLURAL = {syllable: random.Random(syllable).choice(["sa", "nu"]) for syllable in SYLLABLES}
PLURAL_TAGS = "N;PL"


def nouns(count, seed):
    rng = random.Random(seed)
    stems = ("".join(rng.choices(SYLLABLES, k=3)) for _ in range(count))
    return [(stem, stem + PLURAL[stem[-2:]], PLURAL_TAGS) for stem in stems]


def train(folder, plain):
    for name, rows in (("own", nouns(30, 0)), ("dev", nouns(80, 1))):
        (folder / f"{name}.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    (folder / "plain.txt").write_text(", ".join(plain) + ".\n")
    files = {"dev": folder / "dev.tsv", "words": folder / "plain.txt"}
    return hf_xfer.train_inflection(
        folder / "own.tsv", folder / "m", epochs=1, **files, **SMALL_BEST
    )


def test_plain_words_teach_what_the_list_cannot_and_travel_with_the_model(tmp_path):
    record, test = train(tmp_path, [form for _, form, _ in nouns(3000, 2)]), nouns(200, 3)
    inflector = hf_xfer.open_inflector(tmp_path / "m")
    found = hf_xfer.inflect(inflector, test)

    def accuracy(guesses):
        return sum(guess.form == row[1] for guess, row in zip(guesses, test, strict=True)) / 200

    # One beam leaves the spelling nothing to choose from.
    assert accuracy(found) > 0.9 > 0.8 > accuracy(hf_xfer.inflect(inflector, test, beams=1))
    assert record["spelling_weight"] > 0
    three = hf_xfer.inflect(inflector, test[:1], n_best=3)
    assert three[0].form == found[0].form and 0.9 < sum(each.probability for each in three) <= 1
    code = f"""
import json, transformers
pipe = transformers.pipeline("inflection", {str(tmp_path / "m")!r}, trust_remote_code=True)
print(json.dumps([each["form"] for each in pipe({[row[::2] for row in test]!r})]))
"""
    shipped = run_without_package(code).splitlines()[-1]
    assert json.loads(shipped) == [each.form for each in found]


def test_misleading_words_are_left_out(tmp_path):
    other = {"sa": "nu", "nu": "sa"}
    record = train(tmp_path, [stem + other[form[-2:]] for stem, form, _ in nouns(3000, 2)])
    assert record["spelling_weight"] == 0
    assert hf_xfer.open_inflector(tmp_path / "m").model.spelling is None


def test_the_letter_model_is_a_distribution_and_scores_each_word_of_a_phrase():
    tokenizer = build_tokenizer(
        TrainingRows([Row("ab", "c a", ("V",), "x")], []), byte_fallback=True
    )
    rng = random.Random(0)
    words = {"".join(rng.choices("abc", k=rng.choice([1, 2, 2, 3]))) for _ in range(300)}
    model = count_letter_model(sorted(words), tokenizer)

    def chance(text):
        return math.exp(model(torch.tensor(tokenizer.letter_ids(text, "x")))[0])

    every = ("".join(each) for n in range(6) for each in itertools.product("abc", repeat=n))
    assert 0.95 < sum(map(chance, every)) < 1  # the rest is for longer words and other letters
    assert chance("ab ca") == pytest.approx(chance("ab") * chance("ca"), rel=1e-5)
    assert chance("ab") > 100 * chance("ax") > 0


def test_text_and_lists_give_the_same_words(tmp_path):
    (tmp_path / "text").write_text(
        "\ufeff«k'uychi» 12 cafe\u0301, café;\r\nहिन्दी well-off.", "utf-8"
    )
    (tmp_path / "list.gz").write_bytes(
        gzip.compress("café\t7\nk'uychi\t3\nwell-off\nहिन्दी".encode())
    )
    for name in ("text", "list.gz"):
        found = read_plain_words([str(tmp_path / name)], "utf-8")
        assert found == ["café", "k'uychi", "well-off", "हिन्दी"]


def test_words_that_would_be_ignored_are_refused(words, tmp_path):
    (tmp_path / "numbers.txt").write_text("1 2 3\n")
    options = {"target": words / "es.tsv", "out": tmp_path / "m", "words": tmp_path / "numbers.txt"}
    with pytest.raises(hf_xfer.UserError, match="has no words"):
        hf_xfer.train_inflection(**options)
    with pytest.raises(hf_xfer.UserError, match="only the recipe best"):
        hf_xfer.train_inflection(**options, recipe="paper")
