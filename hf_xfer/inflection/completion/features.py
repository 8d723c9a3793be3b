"""The numbers by which suggested forms are ranked. `weights.json` has a weight for each."""

from typing import NamedTuple

# Where an analogy's first pair comes from.
GUESSED, OTHER_LEMMA, SAME_LEMMA, SAME_CELL = KINDS = range(4)


class Analogy(NamedTuple):
    """How far to trust one analogy `a : b :: known : suggestion`."""

    differing_tags: float  # between the known cell and the asked one
    change_to_b: float
    change_to_known: float
    gap: float
    is_unchanged: float  # `a` is the known form
    is_shifted: float  # `a` and `b` are in other cells, which differ in the same tags
    likeness: float  # of the two lemmas, by the cells known for both
    guess_surprise: float  # of `b`, if it is a guess
    rivals: float  # how many pairs speak from the same known form
    # These three are zero unless `a` and `known` are lemmas.
    shared_ending: float
    novelty: float  # the share of the cell's examples that the model has not learnt
    confidence: float  # of the model's own best guess


class Merits(NamedTuple):
    """What speaks for one suggested form, beside its analogies."""

    log_probability: float
    trusted_log_probability: float  # times the share of known forms that the model gets right
    outdated_log_probability: float  # times the cell's novelty
    is_best_guess: float
    is_no_guess: float
    # The rest are about its stretches of three letters.
    corrected: float  # in known forms but not in their guesses, less the reverse
    corrected_nearby: float  # the same, with most weight on the cells nearest in tags
    strange: float  # those found nowhere in the lemma, its known forms or the word list
    foreign: float  # those found in neither this lemma's forms nor the nearest cells of others
    length_gap: float


class Doubts(NamedTuple):
    """What speaks for none of the suggestions being right."""

    constant: float
    confidence_odds: float  # of the model's own best guess
    share_right: float
    known_forms: float
    differing_tags: float  # from the nearest known cell
    suggestions: float
    has_no_known_form: float
    novelty: float


class Vote(NamedTuple):
    suggestion: int
    kind: int
    analogy: Analogy


class Evidence(NamedTuple):
    forms: list[str]
    merits: list[Merits]
    votes: list[Vote]
    doubts: Doubts
    is_vouched_for: bool  # false for a tag that the model never saw, in a cell without examples
