"""The questions that an inflection study can answer, each as a difference between two cells."""

from dataclasses import dataclass

from ...reporting.cells import Cell, Contrast, Record, as_scores, corrected, counterpart, points
from ...reporting.statistics import estimate
from ...studies.runs import NO_SOURCE

# Each mechanism, with the pairs of conditions that isolate it, the cleanest first. By Table 3 of
# Jin & Kann, t-emb and t-ciph disturb transformations, l-ciph also the character model, and l-emb
# copying too.
MECHANISMS = {
    "more updates": [("matched", "none")],
    "regularisation": [("l-emb", "matched"), ("l-emb", "none")],
    "copying": [("copy", "matched"), ("copy", "none")],
    "character language model": [("t-ciph", "l-ciph"), ("t-emb", "l-ciph")],
    "tag-specific transformations": [("original", "t-emb"), ("original", "t-ciph")],
}
MECHANISM_NOTE = (
    "Separate tag embeddings remove only tag-specific transformations. A letter cipher also "
    "spoils the character language model. Separate letter embeddings remove copying too, which "
    "leaves regularisation. Random strings teach copying alone, and the repeated target gives "
    "only updates. A contrast with none includes the effect of more updates. The mechanisms "
    "interact, so the contrasts need not add up."
)


@dataclass
class Comparer:
    cells: dict[Cell, list[Record]]
    split: str
    is_paired: bool  # each seed has its own target sample, in every condition

    def compare(self, cell: Cell, question: str, first: str, second: str) -> Contrast | None:
        keys = counterpart(cell, first), counterpart(cell, second)
        sides = [self.cells.get(key, []) for key in keys]
        if self.is_paired:
            seeds = {run["seed"] for run in sides[0]} & {run["seed"] for run in sides[1]}
            sides = [[run for run in side if run["seed"] in seeds] for side in sides]
        if not all(sides):
            return None
        scores, minus = (as_scores(run[f"{self.split}_outcomes"] for run in side) for side in sides)
        result = estimate(scores, minus, paired=self.is_paired)
        return Contrast(keys[0], question, f"{first} \u2212 {second}", result)

    def _family(self, contrasts: list[Contrast | None]) -> list[Contrast]:
        distinct = {(each.cell, each.compares): each for each in contrasts if each}
        return corrected(list(distinct.values()))

    def transfer(self) -> list[Contrast]:
        questions = {"none": "transfer", "matched": "transfer at equal updates"}
        return self._family(
            [
                self.compare(cell, question, "original", control)
                for cell in self.cells
                if cell.condition == "original"
                for control, question in questions.items()
            ]
        )

    def mechanisms(self) -> list[Contrast]:
        return self._family(
            [
                next(filter(None, (self.compare(cell, mechanism, *pair) for pair in pairs)), None)
                for cell in self.cells
                if cell.source != NO_SOURCE or cell.condition in {"matched", "copy"}
                for mechanism, pairs in MECHANISMS.items()
            ]
        )

    def perturbations(self) -> list[Contrast]:
        perturbed = (c for c in self.cells if c.source != NO_SOURCE and c.condition != "original")
        return self._family(
            [self.compare(c, "perturbation", c.condition, "original") for c in perturbed]
        )


def findings(
    transfer: list[Contrast], mechanisms: list[Contrast], perturbations: list[Contrast]
) -> list[str]:
    sentences = []
    for size in sorted({each.cell.size for each in transfer + mechanisms + perturbations}):
        # The stricter control wins where there are both.
        by_source = {each.cell.source: each for each in transfer if each.cell.size == size}
        opening = f"With {size:,} examples,"
        if len(by_source) > 2 and all(each.direction > 0 for each in by_source.values()):
            gains = ", ".join(
                f"{name} {points(each.result.value)}" for name, each in by_source.items()
            )
            sentences.append(f"{opening} every source helps: {gains} points.")
        else:
            for name, each in by_source.items():
                control = " at equal updates" if "matched" in each.compares else ""
                sentences.append(each.sentence(f"{opening} adding {name}{control}"))
        explained = [each for each in mechanisms if each.cell.size == size]
        if found := sorted(
            (e for e in explained if e.direction > 0), key=lambda e: -e.result.value
        ):
            listed = "; ".join(_named(each, each.question) for each in found[:4])
            rest = len(explained) - len(found)
            unsure = f" {rest} other contrasts show no clear gain." if rest > 1 else ""
            sentences.append(f"{opening} the gain comes through: {listed}.{unsure}")
        elif explained:
            sentences.append(
                f"{opening} no single mechanism shows a gain that this study can establish."
            )
        if harmful := [
            each for each in perturbations if each.cell.size == size and each.direction < 0
        ]:
            worst = min(harmful, key=lambda each: each.result.value)
            sentences.append(
                f"{opening} the most harmful perturbation is {_named(worst, worst.cell.condition)}."
            )
    return sentences


def _named(contrast: Contrast, name: str) -> str:
    source = "" if contrast.cell.source == NO_SOURCE else f"{contrast.cell.source}, "
    return f"{name} ({source}{points(contrast.result.value)} points)"
