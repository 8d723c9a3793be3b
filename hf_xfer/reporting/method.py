"""What the conditions mean, how the models were trained, and which runs a report lacks."""

from collections.abc import Callable, Sequence
from typing import Any

from ..io.durations import in_words
from ..io.files import digest
from ..studies.records import Manifest, Record
from .cells import Grid, grouped
from .content import Table
from .wording import listed, span

_NOT_RECORDED = "Not recorded in this folder's format."


def notices(manifest: Manifest, records: Sequence[Record]) -> list[str]:
    found = []
    planned = {run.id for run in manifest.runs}
    if missing := planned - {record.id for record in records}:
        found.append(
            f"The study is unfinished: {len(missing):,} of {len(planned):,} runs are missing."
        )
    if failed := [record.id for record in records if record.status == "failed"]:
        found.append(f"Failed by diverging, and left out: {listed(failed)}.")
    return found


def conditions_table(grid: Grid[Any], built_in: Callable[[str], str]) -> Table:
    """`built_in` describes a condition for records that do not."""
    table = Table("conditions", "What each condition trains on")
    runs = {cell.condition: runs[0] for cell, runs in grid.runs.items()}
    for name in sorted(runs, key=grid.condition_rank):
        words = runs[name].descriptions.condition or built_in(name) or _NOT_RECORDED
        row = {"Condition": name, "Training data": words}
        table.add(row, {}, {"condition": name, "training_data": words})
    return table


def training_table(grid: Grid[Any], stopping: Callable[[Any], str] = lambda run: "") -> Table:
    """`stopping` says which of a run's states was scored."""
    table = Table("training", "How the models were trained")
    every_run = (run for runs in grid.runs.values() for run in runs)
    for recipe, runs in grouped(every_run, lambda run: run.recipe).items():
        # A setting that follows the data may have another value for each size.
        settings = (
            f"{name} {' or '.join(dict.fromkeys(str(run.settings[name]) for run in runs))}"
            for name in runs[0].settings
            if name not in runs[0].variant
        )
        updates = {
            condition: span([run.updates for run in alike])
            for condition, alike in grouped(runs, lambda run: run.condition).items()
        }
        by_count = grouped(updates, updates.__getitem__)
        devices = listed(sorted({run.device for run in runs}))
        facts = {
            "Model": runs[0].descriptions.recipe or _NOT_RECORDED,
            "Settings": ", ".join(settings),
            "Updates": "; ".join(f"{count} ({listed(names)})" for count, names in by_count.items()),
            "Scored at": listed([each for each in dict.fromkeys(map(stopping, runs)) if each]),
            "Runs": f"{len(runs):,}, in {in_words(sum(r.seconds for r in runs))} on {devices}",
        }
        for fact, words in facts.items():
            if words:
                row = {"Recipe": recipe, "Fact": fact, "Value": words}
                table.add(row, {}, {heading.lower(): text for heading, text in row.items()})
    return table


def signature(manifest: Manifest, records: Sequence[Record]) -> str:
    """Equal signatures mean equal data, splits, ciphers, recipes and versions."""
    identity = manifest.identity
    options = [key for key, value in identity.options.items() if value is True]
    seeds = ",".join(map(str, sorted({record.seed for record in records})))
    versions = {f"{name}:{version}" for r in records for name, version in r.versions.items()}
    parts = [
        f"task:{manifest.task}",
        f"data:{digest([identity.targets, identity.sources])[:8]}",
        f"split:{'+'.join(options) or 'as-given'}",
        f"seeds-and-ciphers:{seeds}",
        *(f"recipe:{n}-{digest(each.model_dump())[:8]}" for n, each in identity.recipes.items()),
        *(f"perturbation:{n}-{each[:8]}" for n, each in identity.perturbations.items()),
    ]
    return "|".join([*parts, *sorted(versions)])
