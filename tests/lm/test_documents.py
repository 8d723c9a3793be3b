"""Running text as people have it: wrapped, from Wikipedia, in shards, in any script."""

import itertools
import lzma
import random
import textwrap

import pytest
from datasets import Dataset

from hf_xfer import UserError
from hf_xfer.lm.documents import read_sentences
from hf_xfer.lm.words import split_words

# Model-written, in the layout of wikimedia/wikipedia.
ARTICLE = """Il gufo {n} dorme di giorno. Caccia di notte.

Descrizione 
Lo chiamano "re del bosco."

Specie
 Gufo reale, il più grande.
 Gufo comune

Note

Uccelli d'Europa
Mascotte della Juventus F.C."""  # noqa: W291


def read(location, language="it"):
    sentences = read_sentences([str(location)], language, "utf-8")
    return [" ".join(words) for words in map(split_words, sentences) if words]


def write_articles(folder, numbers, shards, **options):
    size = len(numbers) // shards
    for shard in range(shards):
        own = numbers[shard * size : (shard + 1) * size]
        rows = [{"id": n, "url": "u", "title": "t", "text": ARTICLE.format(n=n)} for n in own]
        Dataset.from_list(rows).to_parquet(folder / f"train-{shard:05}.parquet", **options)
    return f"hf:{folder}"


def article_numbers(location, count=None):
    firsts = (s for s in read_sentences([str(location)], "it", "utf-8") if s.startswith("Il gufo"))
    return [int(sentence.split()[2]) for sentence in itertools.islice(firsts, count)]


@pytest.mark.parametrize("rows_in_a_group", [10, 300])
def test_the_start_of_a_data_set_is_a_seeded_sample_of_all_shards(tmp_path, rows_in_a_group):
    location = write_articles(tmp_path, range(1200), 4, batch_size=rows_in_a_group)
    whole, sample = article_numbers(location), article_numbers(location, 100)
    assert sorted(whole) == list(range(1200)) and sample == whole[:100]
    assert {number // 100 for number in sample} == set(range(12))  # each third of each shard


def test_the_start_of_a_folder_samples_all_its_files(tmp_path):
    for number in range(200):
        (tmp_path / f"wiki_{number:03}").write_text(f"Il gufo {number} dorme.\n" * 20)
    (tmp_path / "LICENSE").write_text("Il gufo 999 dorme.")
    assert {number // 20 for number in article_numbers(tmp_path, 64)} == set(range(10))
    assert sorted(article_numbers(tmp_path)) == sorted([*range(200)] * 20)


def test_wikipedia_gives_only_its_prose(tmp_path):
    assert read(write_articles(tmp_path, [7], 1)) == [
        "Il gufo 7 dorme di giorno .",
        "Caccia di notte .",
        'Lo chiamano " re del bosco . "',
    ]


def test_extracts_lose_their_markup_and_keep_their_comparisons(tmp_path):
    (tmp_path / "wiki_00").write_text(
        '<doc id="1" url="x" title="Owl">\nOwl\n\n'
        '&lt;templatestyles src="a/b.css" /&gt;__NOTOC__\n'
        "If a &lt;b then it sleeps.&lt;br&gt; Most owls weigh &gt; 1 kg.\n</doc>\n"
    )
    assert read(tmp_path / "wiki_00", "en") == [
        "If a < b then it sleeps .",
        "Most owls weigh > 1 kg .",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("headed.csv", 'id,Text,year\n1,"Sì, dorme.",1999\n2,,2000\n'),
        ("bare.csv", '"Sì, dorme."\n'),
        ("book.txt", "Sì,\u200b dor\u00adme.\n"),
        ("tagged.conllu", "1 Sì _ INTJ\n2 , _ PUNCT\n3 dorme _ VERB\n4 . _ PUNCT\n"),
    ],
)
def test_only_the_text_of_a_file_is_read(tmp_path, name, text):
    if name.endswith("conllu"):
        text = text.replace("\n", " _ _ 0 _ _ _\n").replace(" ", "\t")
    (tmp_path / name).write_text(text, "utf-8")
    Dataset.from_dict({"id": [1], "text": ["Sì, dorme."]}).to_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / name) == read(tmp_path / "a.parquet") == ["Sì , dorme ."]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("array.json", '[\n{"text": "Dorme."}\n]', "line 1: expected one whole JSON object"),
        ("other.tsv", "id\tsentence\n1\tDorme.", "no `text` column, only id, sentence"),
        ("unquoted.csv", "id,text\n1,Dorme.\n2,Sì, dorme.", "line 3: more cells"),
        ("cut.parquet", "PAR1", "not a whole Parquet file"),
    ],
)
def test_other_data_is_never_taken_for_prose(tmp_path, name, text, message):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(UserError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize("between", ["\n\n", "\n"])
@pytest.mark.parametrize("width", [60, 72, 100])
def test_wrapped_text_gives_the_sentences_of_the_unwrapped(tmp_path, width, between):
    rng, words = random.Random(0), ["il", "gatto", "l'amico", "dott. Rossi", "lentamente", "va,"]

    def sentence():
        return f"Poi {' '.join(rng.choices(words, k=rng.randrange(3, 30)))} dorme."

    paragraphs = [" ".join(sentence() for _ in range(rng.randrange(1, 5))) for _ in range(40)]
    paragraphs.insert(0, "Capitolo primo")
    (tmp_path / "plain").write_text(between.join(paragraphs))
    (tmp_path / "wrapped").write_text(between.join(textwrap.fill(p, width) for p in paragraphs))
    assert read(tmp_path / "wrapped") == read(tmp_path / "plain")


@pytest.mark.parametrize("end", ["", " .", " <eos>"])
def test_sentences_of_like_length_stay_one_to_a_line(tmp_path, end):
    lines = (f"il gatto numero {n} dorme sul divano della casa{end}\n" for n in range(50))
    (tmp_path / "text").write_text("".join(lines))
    assert len(read(tmp_path / "text")) == 50


def test_a_real_novel_reads_the_same_when_wrapped(real_data, tmp_path):
    with lzma.open(real_data / "corpora/it/eltec_ita.txt.xz", "rt", encoding="utf-8") as file:
        paragraphs = [line.strip() for line in itertools.islice(file, 500)]
    (tmp_path / "plain").write_text("\n".join(paragraphs), "utf-8")
    wrapped = (textwrap.fill(paragraph, 72, break_on_hyphens=False) for paragraph in paragraphs)
    (tmp_path / "wrapped").write_text("\n\n".join(wrapped), "utf-8")
    assert read(tmp_path / "wrapped") == read(tmp_path / "plain")


@pytest.mark.parametrize("name", ["italian", "Italiano", "ita", "IT", "it-IT", "new_italian"])
def test_any_name_of_a_language_gets_its_abbreviations(tmp_path, name):
    (tmp_path / "text").write_text("Ecco il dott. Rossi. Dorme.")
    assert read(tmp_path / "text", name) == ["Ecco il dott . Rossi .", "Dorme ."]


@pytest.mark.parametrize(
    ("raw", "split"),
    [
        ("He doesn’t, can't and DIDN'T", "He does n't , ca n't and DID N'T"),
        ("John's sure we'll say they're", "John 's sure we 'll say they 're"),
        ("dell'uomo c'è un po' d'seta", "dell' uomo c' è un po' d' seta"),
        ("我吃了2,5个iPhoneです。", "我 吃 了 2,5 个 iPhone で す 。"),
        ("กินน้ำ", "กิ น น้ ำ"),
    ],
)
def test_raw_and_tokenised_text_have_the_same_words(raw, split):
    assert split_words(raw) == split_words(split) == split.split()
