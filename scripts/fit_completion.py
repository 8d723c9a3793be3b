"""Fit the weights with which paradigm completion ranks its suggestions, and save them.

Run this after changing a feature in `completion/features.py`. It uses only the languages
that `measure_completion.py` calls dev.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from measure_completion import corrections, joined, partial_tables, samples
from word_list_samples import Sample, command_line, trained

import hf_xfer
from hf_xfer.inflection.completion import contest as completion
from hf_xfer.inflection.completion.features import Analogy, Doubts, Evidence, Merits
from hf_xfer.inflection.open_inflector import OpenInflector
from hf_xfer.inflection.row import Row
from hf_xfer.io.files import write_json

_KINDS = ("guessed", "other_lemma", "same_lemma", "same_cell")
_FEATURES = {
    "analogy": Analogy._fields,
    "kind": _KINDS,
    "support": _KINDS,
    "merits": Merits._fields,
    "doubts": Doubts._fields,
}
_PENALTY = 1e-4


def fit(examples: Sequence[tuple[Evidence, str]]) -> completion.Weights:
    """Maximum likelihood of each right form, or of "none of these" where none was suggested."""
    contest = completion.Contest.of([cell for cell, _ in examples])
    right = torch.tensor([c.forms.index(f) + 1 if f in c.forms else 0 for c, f in examples])
    weights = {group: torch.zeros(len(names)) for group, names in _FEATURES.items()}
    weights["support"] += 1
    parameters = [each.requires_grad_() for each in weights.values()]
    optimizer = torch.optim.LBFGS(parameters, max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = torch.nn.functional.nll_loss(contest.log_chances(weights), right)
        value = value + _PENALTY * torch.cat(parameters).square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return {group: values.detach() for group, values in weights.items()}


def cases(inflector: OpenInflector, sample: Sample) -> Iterator[tuple[list[Row], list[Row]]]:
    """Given and hidden rows: each table alone, all together, and corrections in other tables."""
    # Other shares than a fifth keep the confidences right for fewer or more known forms.
    tables = list(partial_tables(sample, shares=(0.2, 0.02, 0.2, 0.5)))
    yield from tables
    given, hidden = joined(tables)
    yield given, hidden[::2]
    yield from corrections(inflector, tables)


def main() -> None:
    out, examples = command_line(__doc__).out, []
    for sample in samples("dev"):
        inflector = hf_xfer.open_inflector(trained(sample, out))
        for given, hidden in cases(inflector, sample):
            evidence = completion.gather_evidence(inflector, hidden, inflector.lexicon + given)
            examples += zip(evidence, (row.form for row in hidden), strict=True)
    named = {
        group: {
            name: round(x, 3) for name, x in zip(_FEATURES[group], values.tolist(), strict=True)
        }
        for group, values in fit(examples).items()
    }
    write_json(Path(completion.__file__).with_name(completion.WEIGHTS_FILE), named)


if __name__ == "__main__":
    main()
