"""The commands that score a model."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hf_xfer

from ..io.tsv import tsv_text
from .options import Beams, Encoding, Json, Language, Model, by_language
from .output import print_scores


def evaluate(
    model: Annotated[str, Argument(help="A model's folder, a Hub id, or unigram.")],
    file: Annotated[
        str, Argument(help="A word list, minimal pairs, a folder of them, or running text.")
    ],
    as_json: Json = False,
    items: Annotated[
        Path | None, Option(metavar="FILE", help="Write the result of each row or pair, as TSV.")
    ] = None,
    language: Language = None,
    beams: Beams = None,
    encoding: Encoding = "utf-8",
    columns: Annotated[
        str | None,
        Option(
            help="Which column is which: lemma,tags,form or lemma=HEADING,... for a word list, "
            "and good=HEADING,bad=HEADING for minimal pairs."
        ),
    ] = None,
) -> None:
    """Score a model: accuracy, agreement or perplexity."""
    scores = hf_xfer.evaluate(
        model, file, language=language, beams=beams, encoding=encoding, columns=columns, items=items
    )
    print_scores(scores, as_json)


def surprisal(
    model: Model,
    file: Annotated[str, Argument(help="Running text, or - for standard input.")],
    language: Language = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print how unexpected each word of a text is, in bits."""
    words = hf_xfer.surprisal(model, file, language=language, encoding=encoding)
    sys.stdout.write(tsv_text(words[0]._fields, words))


def probe(
    model: Model,
    train: Annotated[str, Option(metavar="LANGUAGE=FILE", help="The CoNLL-U file to fit on.")],
    test: Annotated[str, Option(metavar="LANGUAGE=FILE", help="The CoNLL-U file to score on.")],
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Test whether two languages share parts of speech."""
    sides = by_language("--train", [train]) + by_language("--test", [test])
    print_scores(hf_xfer.probe(model, *sides, encoding=encoding), as_json)


COMMANDS = [evaluate, surprisal, probe]
