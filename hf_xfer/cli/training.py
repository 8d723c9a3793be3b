"""The commands that train one model."""

from pathlib import Path
from typing import Annotated

from typer import Option

import hf_xfer

from .options import (
    Columns,
    Encoding,
    Out,
    Public,
    PushTo,
    Settings,
    Trackers,
    WithData,
    by_language,
    recipe_settings,
)
from .output import print_scores

Epochs = Annotated[int | None, Option(help="How long to train. [default: the recipe's]")]
Seed = Annotated[int, Option(help="The seed of all that is random in training.")]


def inflection(
    target: Annotated[
        list[str],
        Option(metavar="FILE", help="A word list in the language to learn. Repeat it for several."),
    ],
    out: Annotated[
        Path,
        Option(metavar="DIR", help="A new folder, one to resume, or a model of a shorter list."),
    ],
    source: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A word list in a source language. Repeat it for several."),
    ] = None,
    dev: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A word list in the target language to measure accuracy on."),
    ] = None,
    words: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Plain text or words in the target language, for spelling."),
    ] = None,
    recipe: Annotated[
        str,
        Option(help="best, paper (Jin & Kann's model), transformer, or hf:MODEL to fine-tune it."),
    ] = "best",
    condition: Annotated[
        str | None, Option(help="A perturbation of the source, such as l-ciph.")
    ] = None,
    epochs: Epochs = None,
    seed: Seed = 1,
    language: Annotated[
        str | None, Option(help="The target language's name. [default: its first file's name]")
    ] = None,
    settings: Settings = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    tracker: Trackers = None,
    push_to_hub: PushTo = None,
    public: Public = False,
    with_data: WithData = False,
) -> None:
    """Train an inflector on a word list."""
    hf_xfer.train_inflection(
        target,
        out,
        source=source or (),
        dev=dev,
        words=words or (),
        recipe=recipe,
        condition=condition,
        seed=seed,
        language=language,
        encoding=encoding,
        columns=columns,
        trackers=tracker or (),
        push_to_hub=push_to_hub,
        public=public,
        with_data=with_data,
        **recipe_settings(hf_xfer.train_inflection, settings, epochs=epochs),
    )


def lm(
    text: Annotated[
        list[str],
        Option(
            metavar="LANGUAGE=FILE",
            help="Text in one language. Repeat it for several; the first language is the target.",
        ),
    ],
    out: Out,
    recipe: Annotated[
        str,
        Option(
            help="lstm (the paper's), fast (for a CPU), transformer, or hf:MODEL to fine-tune it."
        ),
    ] = "lstm",
    hidden_size: Annotated[
        int | None, Option(help="The model's width. [default: the recipe's]")
    ] = None,
    vocab_size: Annotated[
        int | None, Option(help="How many words of each language it knows. [default: 50000]")
    ] = None,
    epochs: Epochs = None,
    condition: Annotated[
        str | None,
        Option(help="How to use the other languages: joint, pretrain, matched or shuffled."),
    ] = None,
    seed: Seed = 1,
    settings: Settings = None,
    encoding: Encoding = "utf-8",
    tracker: Trackers = None,
    push_to_hub: PushTo = None,
    public: Public = False,
    with_data: WithData = False,
) -> None:
    """Train a language model on one or more languages."""
    files: dict[str, list[str]] = {}
    for language, location in by_language("--text", text):
        files.setdefault(language, []).append(location)
    options = {"hidden_size": hidden_size, "vocab_size": vocab_size, "epochs": epochs}
    record = hf_xfer.train_lm(
        files,
        out,
        recipe=recipe,
        condition=condition,
        seed=seed,
        encoding=encoding,
        trackers=tracker or (),
        push_to_hub=push_to_hub,
        public=public,
        with_data=with_data,
        **recipe_settings(hf_xfer.train_lm, settings, **options),
    )
    if record:
        scores = {k: v for k, v in record.items() if "perplexity" in k and isinstance(v, float)}
        print_scores(scores, False)


COMMANDS = [inflection, lm]
