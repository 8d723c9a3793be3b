"""What counts as a word of running text. Corpora and saved tokenizers share these rules."""

import unicodedata

import regex

UNKNOWN = "<unk>"
APOSTROPHE = "\u2019"  # read as '
_JOINERS = "\u200c\u200d"  # inside words in Persian and in Indic scripts
# A decimal number; letters, with the apostrophe of l' or dell'; or any other single character.
WORD_PATTERN = rf"{UNKNOWN}|\p{{N}}+(?:[.,]\p{{N}}+)+|[\p{{L}}\p{{M}}\p{{N}}{_JOINERS}]+'?|\S"
_WORD = regex.compile(WORD_PATTERN)


def split_words(text: str) -> list[str]:
    words: list[str] = _WORD.findall(unicodedata.normalize("NFC", text).replace(APOSTROPHE, "'"))
    return words
