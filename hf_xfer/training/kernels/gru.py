"""One step of a GRU and of its backward pass, with the products and the gates in one kernel.

Every sequence is a contiguous tensor [networks, steps, words, width], whose lines are counted
through its first three axes. `states` and `d_states` have one step more than the others. A program
takes a tile of one network's words and units.
"""

import triton
import triton.language as tl

WORDS, UNITS = tl.constexpr(32), tl.constexpr(32)  # of a tile
_DEPTH = tl.constexpr(64)  # terms of a product that are loaded together
# These change from call to call, and Triton would compile a kernel for each kind of value.
kernel = triton.jit(do_not_specialize=["step", "steps", "words"])


@triton.jit
def _tile(step: int, steps: int, words: int, WIDTH: tl.constexpr) -> tuple[tl.tensor, ...]:
    """The network, its lines [words, 1] and units [1, units], and which of those two exist."""
    network = tl.program_id(2).to(tl.int64)
    word = tl.program_id(1) * WORDS + tl.arange(0, WORDS)[:, None]
    units = tl.program_id(0) * UNITS + tl.arange(0, UNITS)[None, :]
    return network, (network * steps + step) * words + word, units, word < words, units < WIDTH


@triton.jit
def _product(
    vectors: tl.tensor,
    is_word: tl.tensor,
    columns: tl.tensor,
    is_unit: tl.tensor,
    TERMS: tl.constexpr,
    STRIDE: tl.constexpr,
) -> tl.tensor:
    """`vectors` and `columns` point to first entries. A column's entries lie `STRIDE` apart."""
    total = tl.zeros((WORDS, UNITS), tl.float32)
    for first in range(0, TERMS, _DEPTH):
        terms = first + tl.arange(0, _DEPTH)
        left = tl.load(vectors + terms[None, :], is_word & (terms[None, :] < TERMS), 0)
        right = tl.load(columns + terms[:, None] * STRIDE, is_unit & (terms[:, None] < TERMS), 0)
        total = tl.dot(left, right, total)
    return total


@triton.jit
def _gate_products(
    vectors: tl.tensor,
    is_word: tl.tensor,
    columns: tl.tensor,
    is_unit: tl.tensor,
    TERMS: tl.constexpr,
    STRIDE: tl.constexpr,
    HIDDEN: tl.constexpr,
) -> tuple[tl.tensor, ...]:
    """`_product` for the three gates in one loop, so that their loads overlap."""
    reset = tl.zeros((WORDS, UNITS), tl.float32)
    update, candidate = reset, reset
    for first in range(0, TERMS, _DEPTH):
        terms = first + tl.arange(0, _DEPTH)
        left = tl.load(vectors + terms[None, :], is_word & (terms[None, :] < TERMS), 0)
        right, exists = columns + terms[:, None] * STRIDE, is_unit & (terms[:, None] < TERMS)
        reset = tl.dot(left, tl.load(right, exists, 0), reset)
        update = tl.dot(left, tl.load(right + HIDDEN, exists, 0), update)
        candidate = tl.dot(left, tl.load(right + 2 * HIDDEN, exists, 0), candidate)
    return reset, update, candidate


@triton.jit
def read(places: tl.tensor, exists: tl.tensor) -> tl.tensor:
    return tl.load(places, exists, 0).to(tl.float32)


@kernel
def advance(
    inputs: tl.tensor,
    contexts: tl.tensor,
    by_context: tl.tensor,
    by_state: tl.tensor,
    states: tl.tensor,
    gates: tl.tensor,
    step: int,
    steps: int,
    words: int,
    HIDDEN: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """Write the next state, and in `gates` [..., 4 * hidden] what `retreat` needs.

    `by_state` is [networks, hidden, COLUMNS]. Without `contexts`, the input is `inputs` alone.
    """
    network, lines, units, is_word, is_unit = _tile(step, steps, words, HIDDEN)
    exists, before = is_word & is_unit, states + (lines + network * words) * HIDDEN
    inputs += lines * 3 * HIDDEN + units
    reset, update = read(inputs, exists), read(inputs + HIDDEN, exists)
    candidate, state = read(inputs + 2 * HIDDEN, exists), read(before + units, exists)
    if contexts is not None:
        contexts += lines * 2 * HIDDEN
        by_context += network * 6 * HIDDEN * HIDDEN + units
        to_reset, to_update, to_candidate = _gate_products(
            contexts, is_word, by_context, is_unit, 2 * HIDDEN, 3 * HIDDEN, HIDDEN
        )
        reset, update, candidate = reset + to_reset, update + to_update, candidate + to_candidate
    by_state += network * HIDDEN * COLUMNS + units
    to_reset, to_update, to_candidate = _gate_products(
        before, is_word, by_state, is_unit, HIDDEN, COLUMNS, HIDDEN
    )
    reset, update = tl.sigmoid(reset + to_reset), tl.sigmoid(update + to_update)
    candidate = 2 * tl.sigmoid(2 * (candidate + reset * to_candidate)) - 1  # tanh
    tl.store(before + words * HIDDEN + units, update * state + (1 - update) * candidate, exists)
    gates += lines * 4 * HIDDEN + units
    tl.store(gates, reset, exists)
    tl.store(gates + HIDDEN, update, exists)
    tl.store(gates + 2 * HIDDEN, candidate, exists)
    tl.store(gates + 3 * HIDDEN, to_candidate, exists)


@kernel
def retreat(
    by_state: tl.tensor,
    states: tl.tensor,
    gates: tl.tensor,
    d_states: tl.tensor,
    d_inputs: tl.tensor,
    d_projected: tl.tensor,
    step: int,
    steps: int,
    words: int,
    HIDDEN: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """Write the gradients of a step's input and of its state times `by_state`.

    `d_states` gains what reaches a state directly. What reaches it by way of `by_state` is formed
    here, from the next step's `d_projected`, and never stored.
    """
    network, lines, units, is_word, is_unit = _tile(step, steps, words, HIDDEN)
    exists, before = is_word & is_unit, (lines + network * words) * HIDDEN + units
    gates += lines * 4 * HIDDEN + units
    reset, update = read(gates, exists), read(gates + HIDDEN, exists)
    candidate, to_candidate = read(gates + 2 * HIDDEN, exists), read(gates + 3 * HIDDEN, exists)
    state, d_before = read(states + before, exists), read(d_states + before, exists)
    d_after = read(d_states + before + words * HIDDEN, exists)
    by_state += (network * HIDDEN + units) * COLUMNS
    if step + 1 < steps:
        later = d_projected + (lines + words) * COLUMNS
        d_after += _product(later, is_word, by_state, is_unit, COLUMNS, 1)

    d_candidate = d_after * (1 - update) * (1 - candidate * candidate)
    d_update = d_after * (state - candidate) * update * (1 - update)
    d_reset = d_candidate * to_candidate * reset * (1 - reset)
    tl.store(d_states + before, d_before + d_after * update, exists)
    d_inputs += lines * 3 * HIDDEN + units
    tl.store(d_inputs, d_reset, exists)
    tl.store(d_inputs + HIDDEN, d_update, exists)
    tl.store(d_inputs + 2 * HIDDEN, d_candidate, exists)
    d_projected += lines * COLUMNS + units
    tl.store(d_projected, d_reset, exists)
    tl.store(d_projected + HIDDEN, d_update, exists)
    tl.store(d_projected + 2 * HIDDEN, d_candidate * reset, exists)


@kernel
def form_queries(
    states: tl.tensor,
    by_state: tl.tensor,
    queries: tl.tensor,
    step: int,
    steps: int,
    words: int,
    HIDDEN: tl.constexpr,
) -> None:
    """The state times the last quarter of `by_state` [networks, hidden, 4 * hidden]."""
    network, lines, units, is_word, is_unit = _tile(step, steps, words, HIDDEN)
    states += (lines + network * words) * HIDDEN
    by_state += network * 4 * HIDDEN * HIDDEN + 3 * HIDDEN + units
    query = _product(states, is_word, by_state, is_unit, HIDDEN, 4 * HIDDEN)
    tl.store(queries + lines * HIDDEN + units, query, is_word & is_unit)


@kernel
def add_context_gradients(
    d_inputs: tl.tensor,
    by_context: tl.tensor,
    d_contexts: tl.tensor,
    step: int,
    steps: int,
    words: int,
    HIDDEN: tl.constexpr,
) -> None:
    """Add what reaches a context by way of the GRU."""
    network, lines, units, is_word, is_unit = _tile(step, steps, words, 2 * HIDDEN)
    d_contexts += lines * 2 * HIDDEN + units
    by_context += (network * 2 * HIDDEN + units) * 3 * HIDDEN
    total = read(d_contexts, is_word & is_unit)
    total += _product(d_inputs + lines * 3 * HIDDEN, is_word, by_context, is_unit, 3 * HIDDEN, 1)
    tl.store(d_contexts, total, is_word & is_unit)
