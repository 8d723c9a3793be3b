"""Writing a report: one self-contained page, and each table and figure as a file of its own."""

import base64
import io
import warnings
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from filelock import FileLock

from ..io.files import LOCK, digest, replacing, write_text
from ..studies import records
from . import plots
from .cells import group
from .content import Content, Figure, Table


def write_report(
    folder: Path, saved: records.Manifest, runs: list[dict[str, Any]], sections: Any
) -> Content:
    (target, summary), *_ = saved.summaries.items()
    manifest = saved.model_dump() | summary | saved.identity.options
    manifest |= {"task": saved.task, "target": target, "recipe": next(iter(saved.identity.recipes))}
    files = folder / records.REPORT_FILES
    files.mkdir(parents=True, exist_ok=True)
    with FileLock(files / LOCK), matplotlib.rc_context(plots.STYLE), warnings.catch_warnings():
        # The page leaves text to the browser, whose fonts have more scripts than matplotlib's.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        content = _content(manifest, runs, sections)
        images = {}
        for block in content.blocks:
            if isinstance(block, Table):
                for suffix, text in (
                    ("md", block.markdown()),
                    ("tex", block.latex()),
                    ("csv", block.csv()),
                ):
                    write_text(files / f"table-{block.name}.{suffix}", text)
            elif isinstance(block, Figure):
                with replacing(files / f"figure-{block.name}.pdf") as scratch:
                    block.plot.savefig(scratch, format="pdf", metadata={"CreationDate": None})
                block.plot.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
                images[block.name] = base64.b64encode(image.getvalue()).decode()
        loader = jinja2.PackageLoader("hf_xfer.reporting")
        environment = jinja2.Environment(
            loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
        )
        page = environment.get_template("report.html.jinja").render(
            study=manifest,
            content=content,
            images=images,
            runs=len(runs),
            signature=signature(manifest, runs),
        )
        write_text(folder / records.REPORT, page)
    return content


def _content(manifest: dict[str, Any], runs: list[dict[str, Any]], sections: Any) -> Content:
    content = Content()
    if cells := group(runs, manifest["runs"]):
        content = sections(manifest, cells)
    if failed := [run["id"] for run in runs if run["status"] == "failed"]:
        content.findings.insert(0, f"Failed by diverging, and left out below: {', '.join(failed)}.")
    planned = {run["id"] for run in manifest["runs"]}
    if missing := planned - {run["id"] for run in runs}:
        content.findings.insert(
            0, f"The study is unfinished: {len(missing)} of {len(planned)} runs are missing."
        )
    return content


def signature(manifest: dict[str, Any], runs: list[dict[str, Any]]) -> str:
    """Equal signatures mean equal data, splits, ciphers, recipe and versions."""
    identity = manifest["identity"]
    data, recipe = [identity["targets"], identity["sources"]], identity["recipes"]
    options = [key for key, value in identity["options"].items() if value is True]
    seeds = ",".join(map(str, sorted({run["seed"] for run in runs})))
    versions = sorted(
        {f"{name}:{version}" for run in runs for name, version in run["versions"].items()}
    )
    parts = [
        f"task:{manifest['task']}",
        f"data:{digest(data)[:8]}",
        f"split:{'+'.join(options) or 'as-given'}",
        f"seeds-and-ciphers:{seeds}",
        f"recipe:{manifest['recipe']}-{digest(recipe)[:8]}",
    ]
    return "|".join(parts + versions)
