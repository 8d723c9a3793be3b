"""Running an inflector backwards, from forms to their lemmas and tags."""

from typing import TYPE_CHECKING

from .. import limits
from ..errors import UserError
from ..inflection.given_rows import Words, words_of
from .inflecting import Model, open_inflector

if TYPE_CHECKING:
    from ..inflection.form_analysis import Analysis


def analyze(
    model: Model,
    forms: Words,
    *,
    lemmas: Words | None = None,
    n_best: int = 5,
    encoding: str = "utf-8",
) -> "list[Analysis]":
    """Find the possible lemmas and tags of each form.

    Args:
        model: A model's folder, a Hub id, or the result of `open_inflector`.
        forms: A list of texts, a file with one form on each line, or a word list.
        lemmas: The only lemmas to choose from, given in the same ways. By default any will do.
        n_best: The most analyses to give for each form.
        encoding: The encoding of text files, such as "cp1252".

    Returns:
        Tuples of `lemma`, `form`, `tags` and `probability`: at least one for each form, in the
        order of the forms, and best first. A probability is a share among the analyses found.

    Example:
        ```python
        best, *others = hf_xfer.analyze("spanish", ["bailamos"])
        print(best.lemma, best.tags)  # bailar V;IND;PRS;1;PL
        ```
    """
    if not 1 <= n_best <= limits.BEAMS:
        raise UserError(f"--n-best goes from 1 to {limits.BEAMS}.")
    words = words_of(forms, encoding, "form")
    allowed = [] if lemmas is None else words_of(lemmas, encoding, "lemma")
    from ..inflection.form_analysis import Analyzer
    from ..training.callers_process import left_as_found

    inflector = open_inflector(model)
    if not inflector.lexicon and not (allowed and inflector.bundles):
        raise UserError(
            "This model came without its word list, so it does not know what a lemma looks like. "
            "Give --lemmas FILE, or ask its owner to push it with --with-data."
        )
    with left_as_found():
        return Analyzer(inflector, list(dict.fromkeys(allowed))).analyze(words, n_best)
