"""The commands that score a model."""

from typing import Annotated

from typer import Argument, Option

import hf_xfer

from .options import Beams, Columns, Encoding, Json, Language, Model, by_language
from .output import print_scores


def evaluate(
    model: Annotated[str, Argument(help="A model's folder, a Hub id, or unigram.")],
    file: Annotated[str, Argument(help="A word list, minimal pairs, or running text.")],
    as_json: Json = False,
    language: Language = None,
    beams: Beams = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Score a model: accuracy, agreement or perplexity."""
    scores = hf_xfer.evaluate(
        model, file, language=language, beams=beams, encoding=encoding, columns=columns
    )
    print_scores(scores, as_json)


def probe(
    model: Model,
    train: Annotated[str, Option(metavar="LANGUAGE=FILE", help="The CoNLL-U file to fit on.")],
    test: Annotated[str, Option(metavar="LANGUAGE=FILE", help="The one to score on.")],
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Test whether two languages share parts of speech."""
    sides = by_language("--train", [train]) + by_language("--test", [test])
    print_scores(hf_xfer.probe(model, *sides, encoding=encoding), as_json)


COMMANDS = [evaluate, probe]
