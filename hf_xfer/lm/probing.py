"""Do two languages' parts of speech lie in the same places of a model's hidden space?"""

import bisect
import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .records import ProbeBlocks, ProbeScores
from .scores import block_sums
from .states import hidden_states
from .tokenizing import encode_with_spans, start_id
from .treebanks import Sentence


class Side(NamedTuple):
    tokenizer: Any
    sentences: list[Sentence]

    def tags(self) -> list[str]:
        return [tag for sentence in self.sentences for _, tag in sentence]


def _features(model: Any, side: Side) -> NDArray[np.float32]:
    """[words, hidden]: the state after the last token of each word."""
    texts = [" ".join(word for word, _ in sentence) for sentence in side.sentences]
    encoded, start = encode_with_spans(side.tokenizer, texts), start_id(side.tokenizer)
    states, features = hidden_states(model, [[start, *ids] for ids, _ in encoded]), []
    for sentence, (_, spans), each in zip(side.sentences, encoded, states, strict=True):
        starts = [begin for begin, _ in spans]
        ends = itertools.accumulate(len(word) + 1 for word, _ in sentence)  # after each space
        # Because of the start token, n tokens have been read at position n.
        features.append(each[[bisect.bisect_left(starts, end - 1) for end in ends]])
    return torch.cat(features).numpy()


def _untrained(model: Any) -> Any:
    with torch.random.fork_rng(devices=[]):
        torch.random.default_generator.manual_seed(0)
        return type(model)(model.config).to(model.device).eval()


def probe(model: Any, train: Sequence[Side], test: Side) -> ProbeScores:
    """A linear tagger fitted on `train` and scored on `test`, beside two baselines."""
    train_tags, test_tags = [tag for side in train for tag in side.tags()], np.array(test.tags())
    lengths = [len(sentence) for sentence in test.sentences]

    def guesses(network: Any) -> Any:
        tagger = make_pipeline(
            StandardScaler(), LogisticRegression(alpha=10, max_iter=1000, tol=1e-3)
        )
        tagger.fit(np.concatenate([_features(network, side) for side in train]), train_tags)
        return tagger.predict(_features(network, test))

    def right(guessed: Any) -> list[int]:
        return block_sums(np.add.reduceat(guessed == test_tags, np.cumsum([0, *lengths[:-1]])))

    blocks = ProbeBlocks(
        total=block_sums(lengths),
        right=right(guesses(model)),
        majority_right=right(Counter(train_tags).most_common(1)[0][0]),
        untrained_right=right(guesses(_untrained(model))),
    )
    return ProbeScores(
        accuracy=sum(blocks.right) / len(test_tags),
        n=len(test_tags),
        majority_baseline=sum(blocks.majority_right) / len(test_tags),
        untrained_baseline=sum(blocks.untrained_right) / len(test_tags),
        blocks=blocks,
    )
