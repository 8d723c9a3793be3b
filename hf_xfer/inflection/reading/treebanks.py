"""The words of a CoNLL-U treebank as a list."""

from pathlib import Path

from ...errors import UserError
from ...io.tables import Line, check_size
from ...io.text_files import numbered_lines
from .layout import Layout

# Not inflected words: punctuation, symbols, foreign words and misspellings.
_OTHER_PARTS_OF_SPEECH = {"PUNCT", "SYM", "X", "_"}
_OTHER_FEATURES = {"Typo=Yes", "Foreign=Yes"}


def treebank_layout(path: Path, encoding: str) -> Layout:
    """Each distinct lemma, form, and part of speech with features, at its first line."""
    words: dict[tuple[str, str, str], int] = {}
    size = 0
    for number, text in numbered_lines(path, encoding):
        size += len(text)
        check_size(path, size, len(words))
        if not text.strip() or text.lstrip().startswith("#"):
            continue
        cells = [cell.strip() for cell in text.strip().split("\t")]
        if len(cells) != 10:
            raise UserError(f"{path}, line {number}: CoNLL-U has ten columns, separated by tabs.")
        index, form, lemma, part_of_speech, _, features = cells[:6]
        tags = [part_of_speech, *([] if features == "_" else features.split("|"))]
        is_word = index.isdigit() and "_" not in (form, lemma)  # 2-3 joins words; 2.1 is unspoken
        if is_word and tags[0] not in _OTHER_PARTS_OF_SPEECH and _OTHER_FEATURES.isdisjoint(tags):
            # A capital that the lemma lacks comes from the start of a sentence, or a headline.
            form = form.replace("\u0130", "i").lower() if lemma.islower() else form
            words.setdefault((lemma, form, "|".join(tags)), number)
    body = [Line(number, list(word)) for word, number in words.items()]
    return Layout(body, 3, 0, 1, [2], headings=["LEMMA", "FORM", "UPOS and FEATS"])
