"""The report of a language-model study."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...reporting import plots
from ...reporting.cells import (
    Cell,
    Contrast,
    Record,
    as_scores,
    bounds,
    contrast_table,
    corrected,
    counterpart,
    percent,
    with_interval,
)
from ...reporting.content import Content, Figure, Table
from ...reporting.published import DHAR_BISAZZA
from ...reporting.statistics import Estimate, estimate
from ...studies.runs import NO_SOURCE

Cells = dict[Cell, list[Record]]
_QUESTIONS = {
    ("joint", "none"): "transfer",
    ("pretrain", "none"): "transfer by pre-training",
    ("joint", "matched"): "transfer at equal target text",
    ("joint", "shuffled"): "the source's word order",
    ("matched", "none"): "more updates",
    ("shuffled", "none"): "the source's words alone",
}


class Benchmark:
    """One benchmark's outcomes, on the items that every model covers."""

    def __init__(self, name: str, manifest: dict[str, Any], cells: Cells) -> None:
        self.name, self.fields = name, manifest["items"][name]
        self.codes = {
            field: np.array(each["codes"].split(), int) for field, each in self.fields.items()
        }
        unigrams = {
            Cell(b["target_size"], NO_SOURCE, "unigram", 0, ""): [b]
            for b in manifest["baselines"][:1]
        }
        self.scores = {
            cell: as_scores(run["benchmarks"][name]["outcomes"] for run in runs)
            for cell, runs in (unigrams | cells).items()
        }
        self.common = ~np.isnan(np.concatenate(list(self.scores.values()))).any(0)

    def groups(self, field: str) -> Iterator[tuple[str, Any, int]]:
        """Each value of `field` that has common items, those items, and how many it has in all."""
        for value, code in sorted(
            ((v, c) for c, v in enumerate(self.fields[field]["names"])), reverse=field == "kind"
        ):
            items = self.codes[field] == code
            if (items & self.common).any():
                yield value, items & self.common, int(items.sum())

    def label(self, kind: str) -> str:
        return self.name if kind == "all" else f"{self.name}, {kind}"

    def estimate(self, items: Any, cell: Cell, minus: Cell | None = None) -> Estimate:
        other = None if minus is None else self.scores[minus][:, items]
        return estimate(self.scores[cell][:, items], other, self.codes["cluster"][items])


def language_model_content(manifest: dict[str, Any], cells: Cells) -> Content:
    content = Content()
    benchmarks = [Benchmark(name, manifest, cells) for name in manifest["items"]]
    content.findings += [
        f"No item of {each.name} is covered by every model. Use more text or a larger vocab_size."
        for each in benchmarks
        if not each.common.any()
    ]
    benchmarks = [each for each in benchmarks if each.common.any()]
    if benchmarks:
        _add_agreement(content, benchmarks, cells)
    content.add("Results", _perplexities(cells, content.findings))
    if manifest["published"] == "dhar-bisazza-2018":
        note = "On Wikipedia, with 650 hidden units, 50,000 words a language and all 1,190 items."
        header = ["Model", "Tokens", "Original", "Nonce", "Perplexity"]
        content.add(
            "Results",
            Table("published", "Dhar & Bisazza's figures", note, header, DHAR_BISAZZA, labels=2),
        )
    for number, benchmark in enumerate(benchmarks, 1):
        content.add(
            "A closer look",
            *(_breakdown(benchmark, number, f) for f in ("construction", "attractors")),
        )
    series = {
        f"{c.full_name}, {c.size:,}": [np.exp(run["curves"]["dev_loss"]) for run in runs]
        for c, runs in cells.items()
    }
    note = "Means over seeds. While pre-training, the dev text is the source's."
    curves = Figure("curves", "Learning curves", note, plots.curves({"": series}, "Dev perplexity"))
    content.add("A closer look", _probes(cells), curves)
    return content


def _add_agreement(content: Content, benchmarks: list[Benchmark], cells: Cells) -> None:
    columns = [(each, *group) for each in benchmarks for group in each.groups("kind")]
    models = list(benchmarks[0].scores)
    results = {
        each.label(kind): {m: each.estimate(items, m) for m in models}
        for each, kind, items, _ in columns
    }
    rows = [
        [m.full_name, f"{m.size:,}", *(with_interval(column[m]) for column in results.values())]
        for m in models
    ]
    covered = "; ".join(
        f"{items.sum():,} of {total:,} ({b.label(kind)})" for b, kind, items, total in columns
    )
    note = f"With 95% intervals, on the items that all models cover: {covered}."
    if any(len(runs) == 1 for runs in cells.values()):
        note += " With one seed, an interval shows only the variance over items."
    header = ["Model", "Target tokens", *results]
    content.add("Results", Table("agreement", "Agreement accuracy in percent", note, header, rows))
    panels = {
        title: {
            f"{m.full_name}, {m.size:,}": {
                "model": plots.Point(*(100 * v for v in (e.value, *bounds(e))))
            }
            for m, e in column.items()
        }
        for title, column in results.items()
    }
    plot = plots.dot_plot(panels, "Accuracy (%)", dict.fromkeys(panels, ("chance", 50.0)))
    content.add(
        "Results", Figure("agreement", "Agreement by model", "Lines are 95% intervals.", plot)
    )

    family = corrected(
        [
            Contrast(
                cell, f"{question}: {each.label(kind)}", compares, each.estimate(items, cell, other)
            )
            for cell, other, question, compares in _comparisons(cells)
            for each, kind, items, _ in columns
        ]
    )
    note = "Nonce items count as one cluster with the sentence that they were made from."
    content.add("Does the source help?", contrast_table("transfer", "Contrasts", note, family))
    for each in [each for each in family if each.question.startswith("transfer")][:6]:
        subject = f"adding {each.cell.source} to {each.cell.size:,} tokens ({each.compares})"
        content.findings.append(each.sentence(f"On {each.question.partition(': ')[2]}, {subject}"))


def _comparisons(cells: Cells) -> Iterator[tuple[Cell, Cell, str, str]]:
    smallest = min(cell.size for cell in cells)
    for cell in cells:
        variant = f", {cell.variant}" if cell.variant else ""
        for (first, second), question in _QUESTIONS.items():
            if cell.condition == first and (other := counterpart(cell, second)) in cells:
                yield cell, other, question, f"{first} \u2212 {second}{variant}"
        if (
            cell.condition == "none"
            and cell.size > smallest
            and (other := cell._replace(size=smallest)) in cells
        ):
            yield cell, other, "more target text", f"{cell.size:,} \u2212 {smallest:,}{variant}"


def _mean(runs: list[Record], key: str) -> float | None:
    return float(np.mean([run[key] for run in runs])) if key in runs[0] else None


def _perplexities(cells: Cells, findings: list[str]) -> Table:
    rows = []
    for cell, runs in cells.items():
        values = [
            _mean(runs, f"test_perplexity{kind}") for kind in ("", "_without_unk", "_renormalised")
        ]
        texts = ["\u2013" if value is None else f"{value:.1f}" for value in values]
        shares = [percent(_mean(runs, key)) for key in ("test_leak", "test_coverage")]
        rows.append([cell.full_name, f"{cell.size:,}", *texts, *shares])
        alone = cells.get(counterpart(cell, "none"))
        if alone and cell.condition == "joint" and values[2] and len(findings) < 8:
            findings.append(
                f"With {cell.full_name} at {cell.size:,} tokens, perplexity is {texts[0]} "
                f"({texts[2]} over the target's words), against "
                f"{_mean(alone, 'test_perplexity'):.1f} alone."
            )
    note = (
        "On the target's test text. Leak is the mean probability of the other language's words, "
        "which renormalising takes out. Each size has its own vocabulary, so compare within a "
        "size."
    )
    header = [
        "Model",
        "Target tokens",
        "Perplexity",
        "Without <unk>",
        "Renormalised",
        "Leak (%)",
        "Known words (%)",
    ]
    return Table("perplexity", "Perplexity", note, header, rows)


def _breakdown(benchmark: Benchmark, number: int, field: str) -> Table | None:
    groups = list(benchmark.groups(field))
    rows = [
        [
            value,
            str(items.sum()),
            *(percent(scores[:, items].mean()) for scores in benchmark.scores.values()),
        ]
        for value, items, _ in groups
    ]
    header = [
        field.title(),
        "Items",
        *(f"{cell.full_name}, {cell.size:,}" for cell in benchmark.scores),
    ]
    title = f"{benchmark.name}, by {field}"
    return (
        Table(f"{field}-{number}", title, "Accuracy in percent.", header, rows)
        if len(groups) > 1
        else None
    )


def _probes(cells: Cells) -> Table:
    keys = ("accuracy", "untrained_baseline", "majority_baseline")
    rows = [
        [
            cell.full_name,
            f"{cell.size:,}",
            *(percent(_mean([run["probe"] for run in runs], key)) for key in keys),
        ]
        for cell, runs in cells.items()
        if "probe" in runs[0]
    ]
    note = (
        "A linear tagger fitted to the source's hidden states and scored on the target's, in "
        "percent."
    )
    header = ["Model", "Target tokens", "Accuracy", "Untrained model", "Majority tag"]
    return Table("probe", "Parts of speech across languages", note, header, rows)
