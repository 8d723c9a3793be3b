"""Model and data set cards, written from recorded facts alone."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from ..io import escaping
from ..io.files import write_text
from ..io.sources import ORIGINS
from ..studies.records import Manifest, Record
from .artefacts import CARD

_WIKIPEDIA = ("Wikipedia's contributors", "cc-by-sa-4.0")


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
    environment.filters["code"] = lambda text: json.dumps(text, ensure_ascii=False).replace(
        "`", r"\x60"
    )
    return environment


def _card(template: str, metadata: dict[str, Any], **facts: Any) -> str:
    front = yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True, width=1000)
    return f"---\n{front}---\n\n{_templates().get_template(template).render(**facts)}"


def _credits(origins: Sequence[str]) -> list[dict[str, str]]:
    entries = []
    for name in origins:
        credit, licence = "supplied by the author of this study", "unknown"
        if ":" in name and (origin := ORIGINS.get(name.partition(":")[0])):
            credit, licence = origin.credit, origin.license
        elif name.startswith("hf:wikimedia/wikipedia"):
            credit, licence = _WIKIPEDIA
        entries.append({"name": name, "credit": credit, "license": licence})
    return entries


def _results(record: dict[str, Any]) -> list[tuple[str, str, str, float]]:
    """Data set, split, metric and value."""
    results = [
        (record["target"], split, metric, record[f"{split}_{metric}"])
        for split in ("dev", "test")
        for metric in ("accuracy", "edit_distance", "perplexity")
        if record.get(f"{split}_{metric}") is not None
    ]
    for name, scores in record.get("benchmarks", {}).items():
        results += [
            (name, "test", key, scores[key])
            for key in ("accuracy", "coverage")
            if scores[key] is not None
        ]
    return results


def model_card(run: Record, name: str, subfolder: str = "") -> str:
    """`name` is what the card's code loads: the folder's bare name, or a Hub id."""
    record = run.model_dump()
    task = "text-generation" if record["task"] == "lm" else "inflection"
    results = _results(record)
    metadata: dict[str, Any] = {
        "library_name": "transformers",
        "tags": ["hf-xfer", task, "custom_code"],
    }
    if record["task"] == "lm":
        metadata["pipeline_tag"] = task
    if results:
        entries = [
            {
                "task": {"type": task},
                "dataset": {"name": data, "type": data, "split": split},
                "metrics": [{"type": metric, "value": round(value, 4)}],
            }
            for data, split, metric, value in results
        ]
        metadata["model-index"] = [{"name": subfolder or name, "results": entries}]
    facts = {
        "run": record,
        "name": name,
        "results": results,
        "credits": _credits(record["origins"]),
    }
    return _card("model.md.jinja", metadata, subfolder=subfolder, **facts)


def write_model_card(folder: Path, record: Record, name: str) -> None:
    write_text(folder / CARD, model_card(record, name))


def dataset_card(description: dict[str, Any], name: str) -> str:
    """`description` is the content of a data set's manifest."""
    entries = _credits(description["origins"])
    licences = sorted({credit["license"] for credit in entries})
    configs = [
        {
            "config_name": config["name"],
            # `datasets` keys its cache by this text, so new rows are never taken for old ones.
            **({"description": f"content {config['digest']}"} if "digest" in config else {}),
            "data_files": [
                {"split": split, "path": path} for split, path in config["splits"].items()
            ],
        }
        for config in description["configs"]
    ]
    metadata = {
        "license": licences,
        "tags": ["hf-xfer"],
        **({"configs": configs} if configs else {}),
    }
    return _card("dataset.md.jinja", metadata, data=description, name=name, credits=entries)


def study_card(manifest: Manifest, finished: int, name: str) -> str:
    facts = {"study": manifest, "finished": finished, "credits": _credits(manifest.origins)}
    return _card("study.md.jinja", {"tags": ["hf-xfer", "study"]}, name=name, **facts)
