"""Reporting on a study."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import UserError, suggest
from ..io.sources import Location
from ..studies.records import REPORT, REPORT_FILES, Manifest, Record, read_manifest, read_records

if TYPE_CHECKING:
    from pandas import DataFrame

    from ..reporting.content import Content

log = logging.getLogger(__name__)
_MOST_LINES = 70  # of a table in a terminal


@dataclass(frozen=True, repr=False)
class Report:
    """What a study found. Printing it gives the main table and the findings.

    A notebook shows it as the verdict, its figure, the caveats and the main table.

    Attributes:
        page: The path of `report.html`.
        records: A dict for each run, as in `results.jsonl`.
        findings: The verdict, then its caveats, then the other findings.
        table: The main table, as text.
    """

    page: Path
    records: list[dict[str, Any]]
    findings: list[str]
    table: str
    _content: "Content" = field(compare=False)
    _summary: str = field(compare=False)  # HTML

    @property
    def verdict(self) -> str:
        """The answer, in a sentence or two."""
        return self._content.verdict

    @property
    def runs(self) -> "DataFrame":
        """A row for each run, and a column for each single value of the records."""
        import pandas as pd

        frame = pd.json_normalize(self.records)
        is_long = frame.map(lambda value: isinstance(value, list)).any()
        return frame.loc[:, ~is_long & ~frame.columns.str.endswith("outcomes")]

    @property
    def contrasts(self) -> "DataFrame":
        """A row for each difference that the report tests. `table` says where it stands."""
        import pandas as pd

        tables = (table for table in self._content.tables if table.is_contrasts)
        return pd.DataFrame([{"table": each.name, **row} for each in tables for row in each.data])

    def save_figure(self, name: str, path: Location, *, dpi: int = 200) -> None:
        """Save a figure in the format that `path` ends in, such as PNG or SVG.

        Args:
            name: As in `report/figure-NAME.pdf`.
            path: The file to write.
            dpi: Dots an inch, for a format of pixels.

        Example:
            ```python
            hf_xfer.report("out/matrix").save_figure("matrix", "matrix.png")
            ```
        """
        from ..reporting.writing import save_figure

        figures = {figure.name: figure for figure in self._content.figures}
        if name not in figures:
            raise UserError(f"This report has no figure '{name}'. {suggest(name, figures)}")
        save_figure(self._content, figures[name], Path(path), dpi)

    def __str__(self) -> str:
        lines = self.table.splitlines()
        if len(lines) > _MOST_LINES:
            file = self.page.parent / REPORT_FILES / f"table-{self._content.tables[0].name}.md"
            lines[_MOST_LINES // 2 : -2] = [f"\u2026 {file} has the whole table."]
        return "\n\n".join(filter(None, ["\n".join(lines), *self.findings]))

    def __repr__(self) -> str:
        return f"Report(page={str(self.page)!r}, runs={len(self.records)})"

    def _repr_html_(self) -> str:
        return self._summary


def report(folder: Location) -> Report:
    """Write `report.html`, tables and figures from the runs finished so far.

    Args:
        folder: The `out` of a study.

    Returns:
        The report. `Report` lists what it holds.

    Example:
        ```python
        report = hf_xfer.report("out/spanish")
        report.contrasts.query("verdict == 'gain'")
        ```
    """
    result = _write(Path(folder), Path(folder), with_data=True)
    log.info("The report is %s.", result.page)
    return result


def report_without_data(folder: Path, out: Path) -> Report:
    """Write the report of `folder` into `out`, without any of the user's rows."""
    return _write(folder, out, with_data=False)


def _write(folder: Path, out: Path, *, with_data: bool) -> Report:
    manifest = read_manifest(folder)
    # matplotlib takes a second to load, so a wrong folder fails first.
    from ..reporting.tables import as_text
    from ..reporting.writing import write_report

    records, content = read_content(folder, manifest, with_data=with_data)
    summary = write_report(out, manifest, records, content)
    table = as_text(content.tables[0]) if content.tables else ""
    saved = [record.as_json() for record in records]
    return Report(out / REPORT, saved, content.findings, table, content, summary)


def read_content(
    folder: Path, manifest: Manifest, *, with_data: bool
) -> tuple[list[Record], "Content"]:
    """A folder's records, and all that its report says of them. This draws and writes nothing."""
    from ..reporting.content import Content
    from ..reporting.method import notices

    records: list[Any]
    sections: Callable[[Manifest, Any, Path | None], Content]
    if manifest.task == "lm":
        from ..lm.records import LanguageModelRecord
        from ..lm.report.sections import language_model_content

        records, sections = read_records(folder, LanguageModelRecord), language_model_content
    else:
        from ..inflection.records import InflectionRecord
        from ..inflection.report.sections import inflection_content

        records, sections = read_records(folder, InflectionRecord), inflection_content
    if any(record.status == "finished" for record in records):
        content = sections(manifest, records, folder if with_data else None)
    else:
        content = Content("No run has a result yet.")
    content.notices = notices(manifest, records)
    return records, content
