"""Cards of models, data sets and studies, written from recorded facts alone."""

import functools
import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from huggingface_hub import EvalResult, ModelCardData
from pydantic import Field

from ..errors import UserError
from ..io import escaping, sources
from ..io.files import digest, write_text
from ..studies import records
from ..studies.records import Manifest, Record, Saved
from . import format_1
from .artefacts import CARD, DatasetManifest
from .card_edits import Card, merged, read_card

_WIKIPEDIA = "wikimedia/wikipedia"
_HUB_ID = re.compile(r"(?:[\w-]+/)?[\w.-]+", re.ASCII)  # the Hub refuses a card with any other
_OUR_LOADING = re.compile(
    r'^tokenizer = AutoTokenizer\.from_pretrained\(("(?:[^"\\]|\\.)*"(?:, subfolder="[^"]*")?)',
    re.MULTILINE,
)


class _Benchmark(Saved):
    accuracy: float | None
    coverage: float


class ModelFacts(Record):
    """The fields of either task's record that a card shows. A recipe may give any of them."""

    dev_accuracy: float | None = None
    test_accuracy: float | None = None
    dev_edit_distance: float | None = None
    test_edit_distance: float | None = None
    dev_perplexity: float | None = None
    test_perplexity: float | None = None
    benchmarks: dict[str, _Benchmark] = Field(default_factory=dict)
    languages: list[str] = Field(default_factory=list)
    example: list[str] = Field(default_factory=list)
    architecture: str | None = None
    auto_class: str | None = None
    base_model: str | None = None  # the Hub id of the model that was fine-tuned
    prompt: str | None = None  # of an inflector that reads plain text

    @property
    def has_code(self) -> bool:
        return not self.model_files or any(name.endswith(".py") for name in self.model_files)


class Credit(NamedTuple):
    name: str
    credit: str
    licences: tuple[str, ...] = ("unknown",)  # as the Hub names them
    hub_id: str = ""


def _python(text: str) -> str:
    """A string for a block of code, which it cannot close."""
    return json.dumps(text, ensure_ascii=False).replace("`", r"\x60")


def _code_span(text: object) -> str:
    """Code within a line of text or a table, which it cannot close."""
    return "`" + re.sub(r"[`|\r\n]", "_", str(text)) + "`"


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hf_xfer.hub"),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["text"] = escaping.markdown
    environment.filters["code"] = _python
    environment.filters["span"] = _code_span
    return environment


def _card(template: str, metadata: dict[str, Any], **facts: Any) -> str:
    return str(Card(metadata, _templates().get_template(template).render(**facts)))


def _credit(name: str) -> Credit:
    if sources.is_named(name):
        origin = sources.ORIGINS[name.partition(":")[0]]
        return Credit(name, origin.credit, (origin.license,))
    hub_id = sources.hub_split(name).name if sources.is_hub(name) else ""
    if hub_id == _WIKIPEDIA:
        return Credit(name, "Wikipedia's contributors", ("cc-by-sa-3.0", "gfdl"), hub_id)
    if "/" in hub_id and _HUB_ID.fullmatch(hub_id):  # a bare name may be that of a folder
        return Credit(name, "see its card on the Hub", hub_id=hub_id)
    return Credit(name, "supplied by the author of this study")


def hub_slug(name: str) -> str:
    """A name as the Hub takes it for the id of a data set: `K'iche'` becomes `K-iche`."""
    if _HUB_ID.fullmatch(name):
        return name
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = re.findall(r"\w+", plain, re.ASCII)
    # Without the digest, two names in another script would become one.
    return "-".join(words if words and plain.isascii() else [*words, digest(name)[:8]])


def _results(run: ModelFacts, task: str) -> list[EvalResult]:
    scores = [  # data, split, measure and value
        (run.target, "dev", "accuracy", run.dev_accuracy),
        (run.target, "dev", "edit_distance", run.dev_edit_distance),
        (run.target, "dev", "perplexity", run.dev_perplexity),
        (run.target, "test", "accuracy", run.test_accuracy),
        (run.target, "test", "edit_distance", run.test_edit_distance),
        (run.target, "test", "perplexity", run.test_perplexity),
    ]
    for name, each in run.benchmarks.items():
        scores.append((name, "test", "accuracy", each.accuracy))
        scores.append((name, "test", "coverage", each.coverage))
    return [
        EvalResult(task, hub_slug(data), data, measure, round(value, 4), dataset_split=split)
        for data, split, measure, value in scores
        if value is not None
    ]


def model_card(record: Record, name: str) -> str:
    """`name` is what the card's code loads. The card shows none of the user's rows."""
    run = ModelFacts.model_validate(record.as_json())
    task = "text-generation" if run.task == "lm" else "inflection"
    results, origins = _results(run, task), list(map(_credit, run.origins))
    metadata = ModelCardData(
        base_model=run.base_model if _HUB_ID.fullmatch(run.base_model or "") else None,
        datasets=list(dict.fromkeys(each.hub_id for each in origins if each.hub_id)) or None,
        library_name="transformers",
        pipeline_tag=task if run.task == "lm" else None,  # the Hub has none for inflection
        tags=["hf-xfer", task, *(["custom_code"] if run.has_code else [])],
        model_name=(name or run.id) if results else None,
        eval_results=results or None,
    )
    facts = {"run": run, "name": name, "results": results, "credits": origins}
    return _card("model.md.jinja", metadata.to_dict(), example=shareable_example(run), **facts)


def shareable_example(run: ModelFacts) -> list[str]:
    """A made-up lemma and a bundle. A language model has none: its example is real text."""
    if run.task == "lm" or not run.example:
        return []
    return [format_1.STAND_IN, *run.example[1:]] if run.format_version == 1 else run.example


def write_model_card(folder: Path, record: Record, home: Path) -> None:
    """`home` is where the model will lie. Edits to the card of a model there carry over."""
    name = home.resolve().name
    text = model_card(record, name)
    if (home / CARD).is_file() and (home / records.RECORD).is_file():
        old = records.read_record(home, Record)
        if old.format_version == record.format_version:  # or else we cannot tell what was edited
            try:
                text = merged(model_card(old, name), read_card(home / CARD), text)
            except UserError:  # a broken card is no reason to lose a trained model
                text = (home / CARD).read_text("utf-8", "replace")
    write_text(folder / CARD, text)


def pushed_model_card(folder: Path, record: Record, repo_id: str, subfolder: str = "") -> str:
    """The model's card as its owner has left it, but with code that loads from the Hub."""
    has_card = (folder / CARD).is_file()
    text = read_card(folder / CARD) if has_card else model_card(record, record.id)
    if record.format_version == 1:
        card = Card.parse(format_1.current_card(text))
        for model in card.metadata.get("model-index", []):
            for result in model["results"]:
                result["dataset"]["type"] = hub_slug(str(result["dataset"]["type"]))
        text = str(card)
    if ours := _OUR_LOADING.search(text):
        where = _python(repo_id) + (f", subfolder={_python(subfolder)}" if subfolder else "")
        text = text.replace(f"from_pretrained({ours[1]}", f"from_pretrained({where}")
    return text


def dataset_card(data: DatasetManifest, name: str) -> str:
    origins = list(map(_credit, data.origins))
    configs = [
        {
            "config_name": config.name,
            # `datasets` keys its cache by this text, so new rows are never taken for old ones.
            "description": f"content {config.digest}",
            "data_files": [{"split": split, "path": path} for split, path in config.splits.items()],
        }
        for config in data.configs
    ]
    metadata = {
        "license": sorted({licence for each in origins for licence in each.licences}),
        "tags": ["hf-xfer"],
        **({"configs": configs} if configs else {}),
    }
    # A card in format 1 has a row of credit for each origin, which must not look like an edit.
    facts = {"credits": origins, "row_each": data.format_version == 1}
    return _card("dataset.md.jinja", metadata, data=data, name=name, **facts)


def pushed_dataset_card(folder: Path, data: DatasetManifest, repo_id: str) -> str:
    """The data set's card as its owner has left it, but with code that loads from the Hub."""
    text = read_card(folder / CARD)
    if data.format_version == 1:
        text = format_1.current_card(text)
    if ours := re.search(r'^splits = (load_dataset\("(?:[^"\\]|\\.)*")', text, re.MULTILINE):
        text = text.replace(ours[1], f"load_dataset({_python(repo_id)}")
    return text


def study_card(
    manifest: Manifest, finished: Sequence[Record], models: Sequence[str], repo_id: str
) -> str:
    """`models` are the ids of the runs whose models go up."""
    recipes = {run.recipe: run.descriptions.recipe for run in finished}
    conditions = {run.condition: run.descriptions.condition for run in finished}
    facts = {"study": manifest, "finished": len(finished), "models": models, "name": repo_id}
    return _card(
        "study.md.jinja",
        ModelCardData(tags=["hf-xfer", "study"]).to_dict(),
        recipes=dict(sorted(recipes.items())),
        conditions=dict(sorted(conditions.items())),
        credits=list(map(_credit, manifest.origins)),
        **facts,
    )
