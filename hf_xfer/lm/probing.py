"""Do two languages' parts of speech lie in the same places of a model's hidden space?"""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ..models.modeling_lstm import LstmLanguageModel
from .perplexity import hidden_states
from .treebanks import Sentence


class Side(NamedTuple):
    tokenizer: Any
    sentences: list[Sentence]


def _features(model: LstmLanguageModel, side: Side) -> Any:
    """The state after each word, which may be more than one token."""
    sequences, ends = [], []
    for sentence in side.sentences:
        words = side.tokenizer([word for word, _ in sentence], add_special_tokens=False)[
            "input_ids"
        ]
        sequences.append(
            [side.tokenizer.bos_token_id, *(token for word in words for token in word)]
        )
        ends.append(np.cumsum([len(word) for word in words]))
    states = zip(hidden_states(model, sequences), ends, strict=True)
    return torch.cat([each[positions] for each, positions in states]).float().cpu().numpy()


def probe(model: LstmLanguageModel, train: Side, test: Side) -> dict[str, Any]:
    """A linear tagger fitted on one side and scored on the other, beside two baselines."""
    train_tags, test_tags = (
        [tag for each in side.sentences for _, tag in each] for side in (train, test)
    )

    def accuracy(network: LstmLanguageModel) -> float:
        tagger = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000, tol=1e-3))
        tagger.fit(_features(network, train), train_tags)
        return float(tagger.score(_features(network, test), test_tags))

    untrained = LstmLanguageModel.from_seed(model.config, 0).to(model.device).eval()
    commonest = Counter(train_tags).most_common(1)[0][0]
    return {
        "accuracy": accuracy(model),
        "n": len(test_tags),
        "majority_baseline": test_tags.count(commonest) / len(test_tags),
        "untrained_baseline": accuracy(untrained),
    }
