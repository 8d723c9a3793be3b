"""A job's text as token ids, for the recipes that have a vocabulary of whole words."""

from typing import NamedTuple

from .job import LanguageModelJob
from .mix import Part
from .recipes.word_settings import WordSettings
from .vocabulary import WordVocabulary

WordJob = LanguageModelJob[WordSettings]


class Phase(NamedTuple):
    """`epochs` passes over a mix. A later phase starts from the best weights, at the full rate."""

    parts: list[Part]
    dev: Part


def word_vocabulary(job: WordJob) -> WordVocabulary:
    words = {
        language: corpus.frequent_words(job.size_of(language), job.settings.vocab_size)
        for language, corpus in job.corpora.items()
    }
    return WordVocabulary(words, job.settings.overlap)


def held_out(job: WordJob, split: str, language: str, vocabulary: WordVocabulary) -> Part:
    corpus = job.corpora[language]
    return Part(language, corpus.tokens(split), vocabulary.lookup_table(language, corpus.words))


def training_phases(job: WordJob, vocabulary: WordVocabulary) -> list[Phase]:
    dev = {language: held_out(job, "dev", language, vocabulary) for language in job.corpora}
    return [
        Phase(
            [Part(name, tokens, dev[name].to_ids, repeats) for name, tokens, repeats in texts],
            dev[texts[0].language],
        )
        for texts in job.texts()
    ]
