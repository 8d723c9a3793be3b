"""Reporting on a study."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..io.sources import Location
from ..studies import records

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    """Printing it gives the main table and the findings."""

    page: Path
    records: list[dict[str, Any]]
    findings: list[str]
    table: str

    def __str__(self) -> str:
        return "\n\n".join([self.table, *self.findings])


def report(folder: Location) -> Report:
    """Write `report.html`, tables and figures from the runs finished so far."""
    result = _write(Path(folder), Path(folder), with_data=True)
    log.info("The report is %s.", result.page)
    return result


def report_without_data(folder: Path, out: Path) -> Report:
    """Write the report of `folder` into `out`, without any of the user's rows."""
    return _write(folder, out, with_data=False)


def _write(root: Path, out: Path, *, with_data: bool) -> Report:
    manifest = records.read_manifest(root)
    from ..inflection.report.sections import inflection_content
    from ..lm.report.sections import language_model_content
    from ..reporting.writing import write_report

    def sections(facts: dict[str, Any], cells: Any) -> Any:
        if manifest.task == "lm":
            return language_model_content(facts, cells)
        return inflection_content(root if with_data else None, facts, cells)

    finished = [record.as_json() for record in records.read_records(root, records.Record)]
    content = write_report(out, manifest, finished, sections)
    return Report(out / records.REPORT, finished, content.findings, content.main_table())
