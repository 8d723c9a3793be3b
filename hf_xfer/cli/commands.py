"""Each command is one call of the public function of the same name."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import hf_xfer

from ..errors import UserError
from .output import print_rows, print_scores

_PLAIN: dict[str, Any] = {
    "rich_markup_mode": None,  # rich takes longer to import than all the rest
    "pretty_exceptions_enable": False,
    "no_args_is_help": True,
    "add_completion": False,
    "context_settings": {"help_option_names": ["-h", "--help"]},
}
app = typer.Typer(**_PLAIN)
train = typer.Typer(help="Train one model.", **_PLAIN)

Model = Annotated[str, Argument(help="A model's folder, or a Hub id.")]
StudyName = Annotated[
    str,
    Argument(
        help="A YAML file, or a preset: jin-kann-2017, sigmorphon-2019, dhar-bisazza-2018, "
        "dhar-bisazza-small."
    ),
]
Out = Annotated[Path, Option(metavar="DIR", help="A new folder, or one to resume.")]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key, such as training.epochs=40."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any training setting, such as batch_size=32."),
]
Encoding = Annotated[str, Option(help="Of text files, such as cp1252 or utf-16.")]
Columns = Annotated[
    str | None, Option(help="Their order without a header, such as lemma,tags,form.")
]
Language = Annotated[str | None, Option(help="One of the model's languages. [default: the target]")]
Beams = Annotated[int | None, Option(help="A fixed beam; 1 is greedy. [default: widens as needed]")]
Epochs = Annotated[int | None, Option(help="[default: the recipe's]")]
Seed = Annotated[int, Option(help="Of weights, order, dropout and cipher.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Trackers = Annotated[list[str] | None, Option(help="A tracker of Accelerate, such as tensorboard.")]
PushTo = Annotated[str | None, Option(metavar="REPO_ID", help="Upload the result.")]
Public = Annotated[bool, Option("--public", help="Make a new repository public.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"hf-xfer {hf_xfer.__version__}")
        raise typer.Exit


@app.callback()
def about(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Does language A help a model learn language B, and why?"""


@app.command()
def demo(out: Out = Path("hf-xfer-demo")) -> None:
    """Run a small study of Spanish verbs, offline, in minutes."""
    print(hf_xfer.demo(out))

    def path(name: str) -> str:
        return shlex.quote(str(out / name))

    print(
        "\nThis is an illustration on a small model-written sample, not a finding about Spanish. "
        f"Next:\n  open {path('report.html')} in a browser\n  hf-xfer train inflection --target "
        f"{path('data/spanish-train.tsv')} --source {path('data/portuguese.tsv')} --out spanish\n  "
        "hf-xfer paradigm spanish bailar\n"
        "  hf-xfer study jin-kann-2017 --dry-run",
        file=sys.stderr,
    )


@app.command()
def study(
    study: StudyName,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="A new folder, or one to resume.")
    ] = None,
    overrides: Overrides = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the runs and estimate the time.")
    ] = False,
    tracker: Trackers = None,
    push_to_hub: PushTo = None,
    public: Public = False,
) -> None:
    """Train every run of a study, and report."""
    options: dict[str, Any] = {
        "trackers": tracker or (),
        "push_to_hub": push_to_hub,
        "public": public,
    }
    if result := hf_xfer.study(study, out, set=overrides or (), dry_run=dry_run, **options):
        print(result)


@app.command()
def report(folder: Annotated[Path, Argument(help="A study's --out.")]) -> None:
    """Write a study's report from the runs finished so far."""
    print(hf_xfer.report(folder))


app.add_typer(train, name="train")


def _settings(assignments: list[str] | None, recipe: str, **options: Any) -> dict[str, Any]:
    from ..studies.settings import RECIPES, validate
    from ..studies.study_file import parse_assignments

    values = {
        k.removeprefix("training."): v for k, v in parse_assignments(assignments or ()).items()
    }
    if recipe in RECIPES:  # so that a key cannot be taken for another argument
        validate(RECIPES[recipe], values)
    return values | {key: value for key, value in options.items() if value is not None}


def _by_language(option: str, assignments: list[str]) -> list[tuple[str, str]]:
    for assignment in assignments:
        if not all(assignment.partition("=")):
            raise UserError(f"{option} {assignment}: write LANGUAGE=FILE, such as it={assignment}.")
    return [assignment.partition("=")[::2] for assignment in assignments]


@train.command("inflection")
def train_inflection(
    target: Annotated[str, Option(metavar="FILE", help="The word list of the language to learn.")],
    out: Out,
    source: Annotated[
        list[str] | None, Option(metavar="FILE", help="One of a helping language.")
    ] = None,
    dev: Annotated[str | None, Option(metavar="FILE", help="Held-out rows of the target.")] = None,
    recipe: Annotated[str, Option(help="best, or paper for Jin & Kann's model.")] = "best",
    condition: Annotated[
        str | None, Option(help="A perturbation of the source, such as l-ciph.")
    ] = None,
    epochs: Epochs = None,
    seed: Seed = 1,
    language: Annotated[str | None, Option(help="The target's name. [default: its file's]")] = None,
    settings: Settings = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    tracker: Trackers = None,
    push_to_hub: PushTo = None,
    public: Public = False,
) -> None:
    """Train an inflector on a word list."""
    hf_xfer.train_inflection(
        target,
        out,
        source=source or (),
        dev=dev,
        recipe=recipe,
        condition=condition,
        seed=seed,
        language=language,
        encoding=encoding,
        columns=columns,
        trackers=tracker or (),
        push_to_hub=push_to_hub,
        public=public,
        **_settings(settings, recipe, epochs=epochs),
    )


@train.command("lm")
def train_lm(
    text: Annotated[list[str], Option(metavar="LANGUAGE=FILE", help="The first is the target.")],
    out: Out,
    hidden_size: Annotated[int | None, Option(help="[default: 650]")] = None,
    vocab_size: Annotated[
        int | None, Option(help="Words of each language. [default: 50000]")
    ] = None,
    epochs: Epochs = None,
    condition: Annotated[str | None, Option(help="joint, pretrain, matched or shuffled.")] = None,
    seed: Seed = 1,
    settings: Settings = None,
    encoding: Encoding = "utf-8",
    tracker: Trackers = None,
    push_to_hub: PushTo = None,
    public: Public = False,
) -> None:
    """Train an LSTM language model on one or more languages."""
    files: dict[str, list[str]] = {}
    for language, location in _by_language("--text", text):
        files.setdefault(language, []).append(location)
    given = _settings(settings, "lm", hidden_size=hidden_size, vocab_size=vocab_size, epochs=epochs)
    given |= {"trackers": tracker or (), "push_to_hub": push_to_hub, "public": public}
    if record := hf_xfer.train_lm(
        files, out, condition=condition, seed=seed, encoding=encoding, **given
    ):
        print_scores({key: value for key, value in record.items() if "perplexity" in key}, False)


@app.command()
def inflect(
    model: Model,
    file: Annotated[str, Argument(help="Rows of lemma and tags; - is standard input.")],
    beams: Beams = None,
    n_best: Annotated[
        int | None, Option(help="Print so many forms a row, with probabilities.")
    ] = None,
    language: Language = None,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Print lemma, form and tags for each row."""
    count = 1 if n_best is None else n_best
    forms = hf_xfer.inflect(
        model,
        file,
        beams=beams,
        n_best=count,
        language=language,
        encoding=encoding,
        columns=columns,
    )
    print_rows(form if n_best else form[:3] for form in forms)


@app.command()
def paradigm(
    model: Model,
    lemmas: Annotated[list[str] | None, Argument(metavar="LEMMA...")] = None,
    cells: Annotated[str | None, Option(metavar="FILE", help="Tag bundles, one a line.")] = None,
    pos: Annotated[str | None, Option(help="Only cells with this tag, such as V.")] = None,
    known: Annotated[
        str | None, Option(metavar="FILE", help="A partly filled table to complete.")
    ] = None,
    ask: Annotated[
        int | None, Option(min=1, help="List so many of the least certain cells.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Print inflection tables, with a confidence for each cell."""
    print_rows(
        hf_xfer.paradigm(
            model, lemmas or (), cells=cells, pos=pos, known=known, ask=ask, encoding=encoding
        )
    )


@app.command()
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


@app.command()
def probe(
    model: Model,
    train: Annotated[str, Option(metavar="LANGUAGE=FILE", help="The CoNLL-U file to fit on.")],
    test: Annotated[str, Option(metavar="LANGUAGE=FILE", help="The one to score on.")],
    as_json: Json = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Test whether two languages share parts of speech."""
    sides = _by_language("--train", [train]) + _by_language("--test", [test])
    print_scores(hf_xfer.probe(model, *sides, encoding=encoding), as_json)


@app.command()
def dataset(study: StudyName, out: Out, overrides: Overrides = None) -> None:
    """Write a study's data for datasets.load_dataset."""
    print("\n".join(hf_xfer.dataset(study, out, set=overrides or ())))


@app.command()
def push(
    folder: Annotated[Path, Argument(help="A model, a data set or a study.")],
    repo_id: Annotated[str, Argument(help="Such as owner/name.")],
    public: Public = False,
) -> None:
    """Upload to the Hugging Face Hub, privately by default."""
    print(hf_xfer.push(folder, repo_id, public=public))
