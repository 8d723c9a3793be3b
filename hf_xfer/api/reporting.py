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
    root = Path(folder)
    manifest = records.read_manifest(root)
    from ..inflection.report.sections import inflection_content
    from ..lm.report.sections import language_model_content
    from ..reporting.writing import write_report

    def sections(facts: dict[str, Any], cells: Any) -> Any:
        if manifest.task == "lm":
            return language_model_content(facts, cells)
        return inflection_content(root, facts, cells)

    finished = [record.as_json() for record in records.read_records(root, records.Record)]
    content = write_report(root, manifest, finished, sections)
    log.info("The report is %s.", root / records.REPORT)
    return Report(root / records.REPORT, finished, content.findings, content.main_table())
