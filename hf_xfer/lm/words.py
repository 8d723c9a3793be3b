"""What counts as a word of running text.

A new model's tokenizer is saved with these rules, so a later change leaves that model as it is.
The pattern must mean the same to `regex` and to Oniguruma, which the tokenizers library uses.
"""

import unicodedata

import regex

UNKNOWN = "<unk>"
APOSTROPHE = "\u2019"  # read as '
_JOINERS = "\u200c\u200d"  # inside words in Persian and in Indic scripts
# These scripts put no spaces between words, so each character is a unit, with its marks.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"(?:[^\P{{L}}{_UNSPACED}]|[\p{{M}}\p{{N}}{_JOINERS}])"
# English benchmarks come as the Penn Treebank splits them: does n't, John 's.
_CLITIC = rf"(?:[nN]'[tT]|'(?:[sdmSDM]|re|ve|ll|RE|VE|LL))(?!{_LETTER})"
WORD_PATTERN = "|".join(
    [
        UNKNOWN,
        r"\p{N}+(?:[.,]\p{N}+)+",  # a decimal number
        rf"{_LETTER}++(?!')",  # most words
        _CLITIC,
        rf"{_LETTER}+(?={_CLITIC})",
        rf"{_LETTER}+'",  # l' and dell'
        rf"[{_UNSPACED}]\p{{M}}*",
        r"\S",
    ]
)
_WORD = regex.compile(WORD_PATTERN)
_NEEDLESS_SPACE = regex.compile(
    rf"""[ ](?:
        (?=[.,;:!?)\]…”。、\uff0c\uff01\uff1f])  # before closing punctuation
        | (?<=[(\[“¿¡。、\uff0c][ ]) (?!\p{{M}})  # after opening punctuation
        | (?<=\p{{L}}'[ ]) (?=[aeiouhàèéêAEIOUHÈÉ])  # l' uomo, but not po' di
        | (?<=(?:^|\s)\p{{L}}+[ ]) (?={_CLITIC})
        | (?<=[{_UNSPACED}]\p{{M}}*[ ]) (?=[{_UNSPACED}]) (?!\p{{M}})
    )""",
    regex.VERBOSE,
)


def split_words(text: str) -> list[str]:
    """The words and punctuation marks of `text`: `l'uomo.` gives `l'`, `uomo` and `.`."""
    words: list[str] = _WORD.findall(unicodedata.normalize("NFC", text).replace(APOSTROPHE, "'"))
    return words


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word starts and ends in `text`, whose accents must be composed already."""
    return [match.span() for match in _WORD.finditer(text.replace(APOSTROPHE, "'"))]


def natural_spacing(text: str) -> str:
    """`l'uomo.` for `l' uomo .`: the same words, spaced as a pretrained model has seen them."""
    spaced: str = _NEEDLESS_SPACE.sub("", text)
    return spaced
