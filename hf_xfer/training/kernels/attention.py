"""`models.attention.attend` and its backward pass. A program takes one word of one network.

Sequences are laid out as in `gru`. Keys and values are [networks, words, length, width], and their
padding is never loaded. The sigmoids are computed again where they are needed, as that costs less
than storing them. A tile is `PLACES` (at least the length) by `UNITS`.
"""

import triton
import triton.language as tl

from .gru import read

kernel = triton.jit(do_not_specialize=["step", "steps", "words", "length"])


@triton.jit
def _word(
    padding: tl.tensor, step: int, steps: int, words: int, length: int, PLACES: tl.constexpr
) -> tuple[tl.tensor, ...]:
    """The network, the word's line in a sequence, and its symbols' lines and masks [PLACES]."""
    network, word, places = tl.program_id(1).to(tl.int64), tl.program_id(0), tl.arange(0, PLACES)
    symbols, fits = (network * words + word) * length + places, places < length
    is_symbol = tl.load(padding + symbols, fits, 1) == 0
    return network, (network * steps + step) * words + word, symbols, fits, is_symbol


@triton.jit
def _by_symbol(
    tensor: tl.tensor,
    symbols: tl.tensor,
    is_symbol: tl.tensor,
    units: tl.tensor,
    WIDTH: tl.constexpr,
) -> tl.tensor:
    """[PLACES, UNITS] of the keys or the values."""
    exists = is_symbol[:, None] & (units[None, :] < WIDTH)
    return read(tensor + symbols[:, None] * WIDTH + units[None, :], exists)


@triton.jit
def _of_line(
    tensor: tl.tensor, line: tl.tensor, units: tl.tensor, WIDTH: tl.constexpr
) -> tl.tensor:
    """[1, UNITS] of one line."""
    return read(tensor + line * WIDTH + units[None, :], units[None, :] < WIDTH)


@kernel
def attend(
    queries: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    padding: tl.tensor,
    vector: tl.tensor,
    weights: tl.tensor,
    contexts: tl.tensor,
    step: int,
    steps: int,
    words: int,
    length: int,
    HIDDEN: tl.constexpr,
    PLACES: tl.constexpr,
    UNITS: tl.constexpr,
) -> None:
    """Write a step's `weights` and `contexts`."""
    network, line, symbols, fits, is_symbol = _word(padding, step, steps, words, length, PLACES)
    terms = tl.zeros((PLACES, UNITS), tl.float32)
    for first in range(0, HIDDEN, UNITS):
        units = first + tl.arange(0, UNITS)
        key = _by_symbol(keys, symbols, is_symbol, units, HIDDEN)
        sigmoids = tl.sigmoid(key + _of_line(queries, line, units, HIDDEN))
        terms += sigmoids * _of_line(vector, network, units, HIDDEN)
    energies = tl.where(is_symbol, tl.sum(terms, 1), -1e30)  # finite, as a word may be all padding
    weight = tl.exp(energies - tl.max(energies))
    weight = tl.where(is_symbol, weight / tl.sum(weight), 0)
    tl.store(weights + line * length + tl.arange(0, PLACES), weight, fits)
    for first in range(0, 2 * HIDDEN, UNITS):
        units = first + tl.arange(0, UNITS)
        value = _by_symbol(values, symbols, is_symbol, units, 2 * HIDDEN)
        context = tl.sum(weight[:, None] * value, 0)
        tl.store(contexts + line * 2 * HIDDEN + units, context, units < 2 * HIDDEN)


@kernel
def query_gradients(
    queries: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    padding: tl.tensor,
    vector: tl.tensor,
    weights: tl.tensor,
    d_contexts: tl.tensor,
    d_energies: tl.tensor,
    d_projected: tl.tensor,
    step: int,
    steps: int,
    words: int,
    length: int,
    HIDDEN: tl.constexpr,
    PLACES: tl.constexpr,
    UNITS: tl.constexpr,
) -> None:
    """Write a step's `d_energies`, and the query's gradient as the end of `d_projected`."""
    network, line, symbols, fits, is_symbol = _word(padding, step, steps, words, length, PLACES)
    places = line * length + tl.arange(0, PLACES)
    weight, terms = read(weights + places, fits), tl.zeros((PLACES, UNITS), tl.float32)
    for first in range(0, 2 * HIDDEN, UNITS):
        units = first + tl.arange(0, UNITS)
        value = _by_symbol(values, symbols, is_symbol, units, 2 * HIDDEN)
        terms += value * _of_line(d_contexts, line, units, 2 * HIDDEN)
    d_weight = tl.sum(terms, 1)
    d_energy = weight * (d_weight - tl.sum(weight * d_weight))
    tl.store(d_energies + places, d_energy, fits)
    for first in range(0, HIDDEN, UNITS):
        units = first + tl.arange(0, UNITS)
        key = _by_symbol(keys, symbols, is_symbol, units, HIDDEN)
        sigmoids = tl.sigmoid(key + _of_line(queries, line, units, HIDDEN))
        slopes = sigmoids * (1 - sigmoids) * _of_line(vector, network, units, HIDDEN)
        d_query = tl.sum(d_energy[:, None] * slopes, 0)
        tl.store(d_projected + (line * 4 + 3) * HIDDEN + units, d_query, units < HIDDEN)


@triton.jit(do_not_specialize=["steps", "words", "length"])
def key_gradients(
    queries: tl.tensor,
    keys: tl.tensor,
    padding: tl.tensor,
    vector: tl.tensor,
    d_energies: tl.tensor,
    d_keys: tl.tensor,
    d_vectors: tl.tensor,
    steps: int,
    words: int,
    length: int,
    HIDDEN: tl.constexpr,
    PLACES: tl.constexpr,
    UNITS: tl.constexpr,
) -> None:
    """Sum over all steps: `d_keys`, and each word's share [networks, words, hidden] of v's."""
    network, first_line, symbols, fits, is_symbol = _word(padding, 0, steps, words, length, PLACES)
    for first in range(0, HIDDEN, UNITS):
        units = first + tl.arange(0, UNITS)
        key = _by_symbol(keys, symbols, is_symbol, units, HIDDEN)
        d_key, d_vector = tl.zeros_like(key), tl.zeros_like(key)
        for step in range(steps):
            line = first_line + step * words
            d_energy = read(
                d_energies + line * length + tl.arange(0, PLACES)[:, None], fits[:, None]
            )
            sigmoids = tl.sigmoid(key + _of_line(queries, line, units, HIDDEN))
            d_vector += d_energy * sigmoids
            d_key += d_energy * sigmoids * (1 - sigmoids)
        d_key *= _of_line(vector, network, units, HIDDEN)
        exists = fits[:, None] & (units[None, :] < HIDDEN)
        tl.store(d_keys + symbols[:, None] * HIDDEN + units[None, :], d_key, exists)
        word = network * words + tl.program_id(0)
        tl.store(d_vectors + word * HIDDEN + units, tl.sum(d_vector, 0), units < HIDDEN)
