"""Writing a report: one self-contained page, and each table and figure as a file of its own."""

import base64
import functools
import io
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2
from filelock import FileLock
from markupsafe import Markup

from ..errors import UserError
from ..io import escaping
from ..io.files import LOCK, replacing, write_text
from ..studies.records import REPORT, REPORT_FILES, Manifest, Record
from .content import Content, Figure
from .latex import as_latex
from .method import signature
from .plots.base import styled
from .tables import as_csv, as_markdown
from .wording import counted, listed

log = logging.getLogger(__name__)
_CODE = re.compile("[a-z]{2,3}")
_TABLE_FORMATS = {"md": as_markdown, "tex": as_latex, "csv": as_csv}
_HYPHENATED = re.compile(r"\b[a-z](?:-[a-z]{1,8}){1,2}\b")
_LINKED_FILE = re.compile(rf'href="{REPORT_FILES}/((?:table|figure)-[\w-]+\.\w+)"')


class Image(NamedTuple):
    svg: str  # in base 64
    inches: float  # wide


def write_report(out: Path, manifest: Manifest, records: Sequence[Record], content: Content) -> str:
    """Write the page and its files into `out`. Returns the summary as a piece of HTML."""
    files, page = out / REPORT_FILES, out / REPORT
    files.mkdir(parents=True, exist_ok=True)
    with FileLock(files / LOCK):
        # The earlier page links to all that was written with it, and to none of a user's files.
        earlier = _LINKED_FILE.findall(page.read_text("utf-8", "replace")) if page.is_file() else []
        for table in content.tables:
            for suffix, write in _TABLE_FORMATS.items():
                write_text(files / f"table-{table.name}.{suffix}", write(table))
        with styled(_names_in(content)):
            images = {figure.name: _write_figure(figure, files) for figure in content.figures}
        values = {
            "title": manifest.title or f"What helps a model learn {_targets(manifest)}?",
            "scope": _scope(manifest, records),
            "content": content,
            "images": images,
            "signature": signature(manifest, records),
            "origins": manifest.origins,
        }
        if earlier and not content.tables:
            log.warning("No finished run is left in %s, so its report stays as it was.", out)
        else:
            text = _templates().get_template("report.html.jinja").render(values)
            for name in set(earlier).difference(_LINKED_FILE.findall(text)):
                (files / name).unlink(missing_ok=True)
            write_text(page, text)
    return _templates().get_template("summary.html.jinja").render(values)


def save_figure(content: Content, figure: Figure, path: Path, dpi: int) -> None:
    with styled(_names_in(content)):
        plot, kind = figure.draw(), path.suffix[1:].lower()
        if kind not in plot.canvas.get_supported_filetypes():
            raise UserError(f"{path} names no format of pictures. End it in .png, .svg or .pdf.")
        with replacing(path) as scratch:
            plot.savefig(scratch, format=kind, dpi=dpi)


def _names_in(content: Content) -> str:
    """All the users' text that a figure may show."""
    return "".join(text for table in content.tables[:1] for line in table.lines for text in line)


def _write_figure(figure: Figure, files: Path) -> Image:
    plot = figure.draw()
    plot.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
    plot.set_layout_engine(None)  # the layout is found, and finding it is half of the work
    with replacing(files / f"figure-{figure.name}.pdf") as scratch:
        plot.savefig(scratch, format="pdf", metadata={"CreationDate": None})
    return Image(base64.b64encode(image.getvalue()).decode(), plot.get_figwidth())


def _targets(manifest: Manifest) -> str:
    # A code such as `it` would read as a word.
    names = [f"\u201c{n}\u201d" if _CODE.fullmatch(n) else n for n in manifest.identity.targets]
    return listed(names) if len(names) <= 4 else f"these {len(names):,} languages"


def _scope(manifest: Manifest, records: Sequence[Record]) -> list[str]:
    axes = {"target": [*manifest.identity.targets], "recipe": [*manifest.identity.recipes]}
    return [
        f"Task {manifest.task}",
        *(f"{axis}{'s' * (len(names) > 1)} {listed(names)}" for axis, names in axes.items()),
        counted(len(records), "run"),
        counted(len({record.seed for record in records}), "seed"),
    ]


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("hf_xfer.reporting")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"text": escaping.html, "prose": _prose}
    return environment


def _prose(text: str) -> Markup:
    """A name such as `l-emb-sep` must not break across lines."""
    return Markup(_HYPHENATED.sub(r'<span class="word">\g<0></span>', escaping.html(text)))
