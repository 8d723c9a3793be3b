"""An order for the parts of a corpus in which any first stretch is a fair sample of the whole.

Shards and extracted files follow the order of their source: Wikipedia's first articles are its
oldest and longest. The seed is fixed, so that all runs and sizes share their held-out text.
"""

import itertools
import random
from collections.abc import Iterator
from typing import Any

Record = dict[str, Any]
_STRATA = 64  # parts that are open at once
_SHUFFLED_CHARACTERS = 4_000_000  # held in memory for each of them


def strata(parts: int) -> list[list[int]]:
    """The numbers below `parts` as equal stretches, each in random order."""
    count, rng = min(parts, _STRATA), random.Random(0)
    stretches = [range(i * parts // count, (i + 1) * parts // count) for i in range(count)]
    return [rng.sample(stretch, len(stretch)) for stretch in rng.sample(stretches, count)]


def sampled_records(dataset: Any) -> Iterator[Record]:
    """All records of a streamed data set. One that has a single part is read in order, like a file.

    `IterableDataset.shuffle` would not do: it draws from the starts of ten shards at a time.
    """
    if dataset.num_shards < _STRATA:
        dataset = dataset.reshard()  # Parquet files come apart into their row groups
    if dataset.num_shards == 1:
        return (record for record in dataset)
    streams = [_shuffled_shards(dataset, shards) for shards in strata(dataset.num_shards)]
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*streams)))


def _shuffled_shards(dataset: Any, shards: list[int]) -> Iterator[Record]:
    for shard in shards:
        groups, rng = dataset.shard(dataset.num_shards, shard).reshard(), random.Random(shard)
        for group in rng.sample(range(groups.num_shards), groups.num_shards):
            waiting, size = [], 0
            for record in groups.shard(groups.num_shards, group):
                waiting.append(record)
                size += len(str(record.get("text")))
                if size > _SHUFFLED_CHARACTERS:
                    yield from rng.sample(waiting, len(waiting))
                    waiting, size = [], 0
            yield from rng.sample(waiting, len(waiting))
