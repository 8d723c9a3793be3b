"""Running text, word vocabularies and minimal pairs."""

import json
import lzma
from collections import Counter

import numpy as np
import pytest
from datasets import Dataset
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hf_xfer
from hf_xfer import UserError
from hf_xfer.io.tables import read_table
from hf_xfer.lm.corpus import END
from hf_xfer.lm.documents import read_sentences
from hf_xfer.lm.minimal_pairs import read_pairs
from hf_xfer.lm.mix import Mix, Part
from hf_xfer.lm.preparation import prepare_corpus
from hf_xfer.lm.scores import judge_pairs
from hf_xfer.lm.treebanks import read_treebank
from hf_xfer.lm.vocabulary import WordVocabulary
from hf_xfer.lm.words import natural_spacing, split_words

PARAGRAPHS = [f"Ecco l’uomo n{i}. Costa 2,5 della casa!" for i in range(150)]


def sentences(corpus, tokens):
    text = " ".join(corpus.words[number] or "\n" for number in tokens)
    return [line.split() for line in text.splitlines()]


def prepare(path, size=None):
    return prepare_corpus([str(path)], "it", size, 100, "utf-8")


def test_every_text_format_gives_the_same_corpus(tmp_path):
    text = "\n".join(PARAGRAPHS)
    (tmp_path / "plain.txt").write_text(text, "utf-8")
    (tmp_path / "text.xz").write_bytes(
        lzma.compress(("\ufeff" + text.replace("\n", "\r\n\r\n")).encode())
    )
    (tmp_path / "wiki" / "AA").mkdir(parents=True)
    (tmp_path / "wiki" / "AA" / "wiki_00").write_text(
        f'<doc id="1" title="t">\n{text}\n</doc>\n', "utf-8"
    )
    (tmp_path / "wiki.json").write_text(json.dumps({"id": "1", "text": text}))
    Dataset.from_dict({"text": PARAGRAPHS}).to_parquet(tmp_path / "hub" / "train.parquet")
    locations = [
        *(tmp_path / name for name in ("plain.txt", "text.xz", "wiki", "wiki.json")),
        f"hf:{tmp_path}/hub",
    ]
    first, *others = (
        sentences(corpus, corpus.tokens("train")) for corpus in map(prepare, locations)
    )
    assert first[:2] == [["Ecco", "l'", "uomo", "n0", "."], ["Costa", "2,5", "della", "casa", "!"]]
    assert all(other == first for other in others)


def test_budgets_keep_whole_sentences_and_the_same_held_out_text(tmp_path):
    (tmp_path / "text").write_text("\n".join(f"Frase n{i} qui." for i in range(900)))
    whole, cut = prepare(tmp_path / "text"), prepare(tmp_path / "text", 203)
    splits = [sentences(whole, whole.tokens(split)) for split in ("train", "dev", "test")]
    assert sorted(int(words[1][1:]) for split in splits for words in split) == list(range(900))
    assert sentences(cut, cut.tokens("dev")) == splits[1]
    assert sentences(cut, cut.tokens("train", 203)) == splits[0][:40]
    assert set(cut.frequent_words(203, 3)) == {"Frase", "qui", "."}
    shuffled = sentences(whole, whole.shuffled(1))
    assert shuffled != splits[0] and list(map(sorted, shuffled)) == list(map(sorted, splits[0]))
    written = (whole.folder / "train.bin").stat().st_mtime_ns
    assert (prepare(tmp_path / "text").folder / "train.bin").stat().st_mtime_ns == written


def test_a_mix_oversamples_and_shuffles_whole_sentences():
    small, large = np.array([1, 2, END, 3, END]), np.array([1, END, 2, 3, 3, END])
    mix = Mix([Part("a", small, np.arange(4), 3), Part("b", large, np.array([0, 11, 12, 13]))])
    mix.shuffle(1, 0)
    listed = [tuple(ids) for _, ids in mix.sentences()]
    assert Counter(listed) == {(1, 2, 0): 3, (3, 0): 3, (11, 0): 1, (12, 13, 13, 0): 1}
    assert mix.at(np.arange(mix.size)).tolist() == [token for ids in listed for token in ids]


@pytest.mark.parametrize(("overlap", "shared"), [(0, 0), (0.5, 2), (1, 4)])
def test_vocabulary_overlap(overlap, shared):
    vocabulary = WordVocabulary({"it": [*"abcd", "casa"], "fr": ["chat", *"dcba"]}, overlap)
    italian, french = (
        vocabulary.tokenizer(name)("a b c d casa").input_ids[1:] for name in ("it", "fr")
    )
    assert sum(a == b for a, b in zip(italian, french, strict=True)) == shared
    assert len(vocabulary.entries) == 14 - shared


@given(
    st.lists(
        st.sampled_from(
            [*"aé’'.,1 \t:न्ب\u0301\u00a0\u200c", *"ns中のก\u0e34", "n't", "<eos>", "<unk>", "fr:x"]
        )
    ).map("".join)
)
def test_saved_tokenizers_split_words_as_corpora_do(text):
    words = split_words(text)
    tokenizer = WordVocabulary({"it": sorted(set(words) - {"<unk>"}), "fr": ["x"]}, 0).tokenizer(
        "it"
    )
    assert tokenizer.convert_ids_to_tokens(tokenizer(text).input_ids) == ["<eos>", *words]
    assert split_words(natural_spacing(" ".join(words))) == words


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clams.txt", "True\ti gatti cadono\nFalse\ti gatti cade\n"),
        ("excel.txt", '"TRUE";"i gatti cadono"\n"FALSE";"i gatti cade"\n'),
        ("blimp.csv", "Sentence good,Sentence bad\ni gatti cadono,i gatti cade\n"),
        ("blimp.jsonl", '{"sentence_good": "i gatti cadono", "sentence_bad": "i gatti cade"}\n'),
        ("multiblimp.tsv", "\ufeffsen\tverb\twrong_sen\r\ni gatti cadono\tx\ti gatti cade\r\n"),
    ],
)
def test_sentence_pair_formats(language_model, tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    assert read_pairs(tmp_path / name)[0][:3] == ("", "i gatti cadono", "i gatti cade")
    assert hf_xfer.evaluate(language_model, tmp_path / name) == {
        "accuracy": 1,
        "n": 1,
        "coverage": 1,
    }


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.sampled_from(
        ["", "True\ta\n", "prefix\tform\tclass\n", "sen,wrong_sen\n", '{"text": "a"}\n', "1\ta\t"]
    ),
    st.lists(st.sampled_from([*'\t\t\n,"a_', "False", "correct", "wrong", "1-2"])).map("".join),
    st.sampled_from(
        [read_pairs, read_treebank, lambda path: list(read_sentences([str(path)], "it", "utf-8"))]
    ),
)
def test_any_text_is_read_or_gives_a_clear_error(tmp_path, start, rest, reader):
    (tmp_path / "input").write_text(start + rest)
    try:
        assert all(reader(tmp_path / "input"))
    except UserError as error:
        assert "input" in str(error)


def test_known_answers_of_the_italian_and_english_sets(real_data):
    def right(scores):
        return [
            (round(s["accuracy"] * s["n"]), s["n"])
            for s in map(scores["by_kind"].get, ("original", "nonce"))
        ]

    assert right(hf_xfer.evaluate("unigram", "gulordava:italian")) == [(65, 119), (579, 1071)]
    assert right(hf_xfer.evaluate("unigram", "gulordava:english")) == [(27, 41), (157, 369)]
    path = real_data / "benchmarks/gulordava/Italian/best_model.tab"
    pairs, scores = (
        read_pairs(path),
        [float(line.cells[-1]) for line in read_table(path, quoted=True)[1:]],
    )
    outcomes = zip(pairs, judge_pairs(scores[::2], scores[1::2]), strict=True)
    assert Counter(pair.kind for pair, is_right in outcomes if is_right) == {
        "original": 108,
        "nonce": 908,
    }
    assert set(Counter(pair.cluster for pair in pairs).values()) == {10} and len(pairs) == 1190


def test_real_wikipedia_extracts_benchmarks_and_treebanks(real_data):
    for name, language in (("enwiki_json_wiki_00", "en"), ("viwiki_doc_wiki_00", "vi")):
        text = " ".join(
            read_sentences([str(real_data / "formats/wikipedia" / name)], language, "utf-8")
        )
        assert len(text) > 50_000 and not any(mark in text for mark in ("<doc", "&lt;", '"url"'))
    for path in [
        *(real_data / "benchmarks").glob("clams_fr/*.txt"),
        *(real_data / "benchmarks").glob("blimp/*"),
    ]:
        assert len(read_pairs(path)) > 200
    treebank = read_treebank(real_data / "ud/it_pud/it_pud-ud-test.conllu")
    assert len(treebank) == 1000 and any(("della", "ADP") in sentence for sentence in treebank)
