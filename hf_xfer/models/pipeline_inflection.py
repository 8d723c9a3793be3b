"""`pipeline("inflection", model)`: a lemma and tags in, a form out."""

import math
from typing import Any

from transformers import Pipeline

_BATCH = 20_000


class InflectionPipeline(Pipeline):
    """Call with `("cantar", "V;IND;PRS;1;SG")`, a dict of `lemma` and `tags`, or many of those.

    Each gives `{"form": ..., "score": probability}`, or a list of them with `n_best`.
    """

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = False

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], ...]:
        encoding = {"language": kwargs.pop("language")} if "language" in kwargs else {}
        if unknown := kwargs.keys() - {"n_best", "num_beams"}:
            raise TypeError(f"Unknown options: {', '.join(sorted(unknown))}")
        return encoding, kwargs, {"n_best": kwargs["n_best"]} if "n_best" in kwargs else {}

    def __call__(self, inputs: Any, tags: Any = None, **kwargs: Any) -> Any:
        is_pair = isinstance(inputs, tuple) and all(isinstance(part, str) for part in inputs)
        is_one = is_pair or isinstance(inputs, str | dict)
        items = [inputs] if is_one else list(inputs)
        if tags is not None:
            items = list(
                zip(items, [tags] * len(items) if isinstance(tags, str) else tags, strict=True)
            )
        pairs = [
            (item["lemma"], item["tags"]) if isinstance(item, dict) else item for item in items
        ]
        if any(isinstance(pair, str) for pair in pairs):
            raise ValueError('Give tags too: pipe("cantar", "V;IND;PRS;1;SG").')
        # The model batches by length itself, so it gets many words as one input.
        kwargs.pop("batch_size", None)
        results = []
        for start in range(0, len(pairs), _BATCH):
            results += super().__call__(tuple(pairs[start : start + _BATCH]), **kwargs)
        return results[0] if is_one else results

    def preprocess(self, pairs: Any, **kwargs: Any) -> Any:
        tokenizer: Any = self.tokenizer
        return dict(tokenizer(*zip(*pairs, strict=True), return_tensors="pt", **kwargs))

    def _forward(self, inputs: Any, **kwargs: Any) -> Any:
        model: Any = self.model
        return model.search(
            inputs["input_ids"], kwargs.get("num_beams"), kwargs.get("n_best", 1)
        )._asdict()

    def postprocess(self, found: Any, **kwargs: Any) -> Any:
        tokenizer: Any = self.tokenizer
        decode = tokenizer.backend_tokenizer.decode
        results = [
            [
                {"form": decode(ids), "score": math.exp(score)}
                for ids, score in zip(*word, strict=True)
            ]
            for word in zip(found["tokens"].tolist(), found["scores"].tolist(), strict=True)
        ]
        return results if "n_best" in kwargs else [best for (best,) in results]
