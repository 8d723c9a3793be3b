"""What changes the meaning of an inflection study's verdict."""

from collections.abc import Iterator
from statistics import fmean

from ...reporting.cells import grouped
from ...reporting.content import Table
from ...reporting.wording import MISSING, counted, listed, percent, span
from .results import DEV, TEST, Results, outcomes_of


def nothing_learnt(results: Results) -> str:
    """Empty if every target was learnt."""
    if not (unlearnt := results.unlearnt()):
        return ""
    best = percent(max(unlearnt.values()))
    opening = "Nothing" if best == "0.0" else "Next to nothing"
    where = "" if len(results.grid.targets) == 1 else f" of {listed(list(unlearnt))}"
    return (
        f"{opening} was learnt{where}: no cell is above {best}%, which says nothing about sources. "
        "Train for longer, or on more rows."
    )


def caveats(results: Results) -> Iterator[str]:
    yield from _beaten_by_rules(results)
    yield from _rows_left_out(results)
    yield from _dev_in_the_score(results)
    grid = results.grid
    if results.weighted:
        unread = list(dict.fromkeys(c.source for c in results.weighted if c in results.unread))
        yield (
            "These runs record only the score of a mixture of members with and without the source, "
            "which hides any harm."
        ) + (
            f" Cells in which the source had weight 0 are not compared: {listed(unread)}."
            * bool(unread)
        )
    if any(results.clusters(target, results.splits[target]) is None for target in grid.targets):
        yield (
            "This folder does not record which held-out rows share a lemma or were trained on. So "
            "intervals treat the rows as independent, and are too narrow if lemmas have many."
        )


def _beaten_by_rules(results: Results) -> Iterator[str]:
    settings = grouped(results.grid.runs, lambda cell: (cell.target, cell.target_size))
    cases = []
    for cells in settings.values():
        kinds = results.accuracies, results.saved_accuracies
        best = max(fmean(accuracies(cell)) for cell in cells for accuracies in kinds)
        if (rules := results.rules(cells[0])) and float(percent(fmean(rules))) > float(
            percent(best)
        ):
            where = results.grid.where(cells[0]._replace(recipe="", variant=""))
            cases.append(f"{percent(fmean(rules))}% against at most {percent(best)}%{where}")
    if cases:
        scope = f" in {len(cases):,} of {len(settings):,} settings" * (len(cases) < len(settings))
        yield (
            f"The rule baseline, which uses no source, beats every model{scope}: "
            f"{listed(cases, '; ')}."
        )


def _left_out(results: Results, target: str, split: str) -> tuple[list[int], int]:
    """How many of a split's rows each run leaves out, and how many rows it has."""
    outcomes = [text for run in results.runs_of(target) if (text := outcomes_of(run, split))]
    return [text.count("-") for text in outcomes], max(map(len, outcomes), default=0)


def _rows_left_out(results: Results) -> Iterator[str]:
    some, whole = [], []
    for target, summary in results.summaries.items():
        split = results.splits[target]
        counts, rows = _left_out(results, target, split)
        if any(counts):
            some.append(f"{span(counts)} of the {rows:,} {split} rows of {target}")
        whole += [f"all {n:,} {name} rows of {target}" for name, n in summary.unusable.items()]
    if cases := whole + some:
        yield (
            "Rows whose lemma and tags a run trained on are left out of its score: "
            f"{listed(cases)}."
        )
    if results.unscored:
        runs = counted(results.unscored, "run")
        yield f"Left out for lack of the rows that the others are scored on: {runs}."


def _dev_in_the_score(results: Results) -> Iterator[str]:
    on_dev = [target for target in results.grid.targets if results.splits[target] == DEV]
    if on_dev:
        runs = (run for target in on_dev for run in results.runs_of(target))
        chose = any(run.best_epoch is not None for run in runs)
        which = f" of {listed(on_dev)}" * (len(results.grid.targets) > 1)
        reason = "There is no test set"
        if results.grid.is_sweep:
            reason = "A sweep never reads the test set"
        elif any(TEST in results.summaries[target].unusable for target in on_dev):
            reason = "No test row is left"
        yield f"{reason}, so the scores{which} are on dev data." + chose * (
            " The same rows also chose each run's epoch, so the scores are somewhat too high."
        )
    cases = [
        f"{summary.test_rows_in_dev:,} of {target}"
        for target, summary in results.summaries.items()
        if summary.test_rows_in_dev and results.splits[target] == TEST
    ]
    if cases:
        yield (
            f"Some test rows are dev rows too ({listed(cases)}), so whatever was chosen on dev "
            "data flatters the score on them."
        )


def held_out_table(results: Results) -> Table:
    note = (
        "A row is left out of a run's score if the run trained on its lemma and tags. Rows of one "
        "lemma count as one cluster in every interval and test."
    )
    table = Table("held-out", "The rows that were scored", note)
    for target, summary in results.summaries.items():
        for split in (DEV, TEST):
            counts, rows = _left_out(results, target, split)
            if split in summary.unusable and not rows:
                counts = [rows := summary.unusable[split]]
            if not rows:
                continue
            clusters = results.clusters(target, split)
            lemmas = None if clusters is None else len(set(clusters))
            # Format 1 left nothing out, whatever a run had trained on.
            most = max(counts) if summary.clusters else None
            table.add(
                {"Target": target, "Split": split},
                {
                    "Rows": f"{rows:,}",
                    "Lemmas": MISSING if lemmas is None else f"{lemmas:,}",
                    "Left out": MISSING if most is None else span(counts),
                },
                {
                    "target": target,
                    "split": split,
                    "rows": rows,
                    "lemmas": lemmas,
                    "most_left_out": most,
                },
            )
    return table
