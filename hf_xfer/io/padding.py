"""Lists of token ids as one array."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray


def pad(sequences: Sequence[Sequence[int]], width: int = 0, fill: int = 0) -> NDArray[np.int64]:
    """[sequences, at least `width`], filled with `fill` on the right."""
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    padded = np.full((len(sequences), max(width, int(lengths.max(initial=1)))), fill, np.int64)
    filled = np.arange(padded.shape[1]) < lengths[:, None]
    padded[filled] = np.fromiter(chain.from_iterable(sequences), np.int64)
    return padded
