"""The Transformer inflector of Wu, Cotterell & Hulden (2021).

M2M100 is that network, with sinusoidal positions and normalisation before each block. The one
change is that tags take no position, which no stock architecture can be told.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import M2M100ForConditionalGeneration

from .configuration_transformer import TransformerInflectorConfig
from .search import Found
from .stock_search import DEFAULT_BEAMS, stock_search
from .strict_loading import StrictModel


class LetterPositions(nn.Module):
    """Positions that skip tags, so that neither their order nor their number moves a letter."""

    def __init__(self, sinusoids: nn.Module, config: TransformerInflectorConfig) -> None:
        super().__init__()
        self.sinusoids = sinusoids
        self.first_tag_id, self.pad_token_id = config.first_tag_id, config.pad_token_id

    def forward(self, input_ids: Tensor | None, *args: Any, **kwargs: Any) -> Any:
        if input_ids is None:
            raise ValueError("Pass input_ids: inputs_embeds do not show which tokens are tags.")
        # M2M100 does not count padding, and gives it a position vector of zeros.
        letters = input_ids.masked_fill(input_ids >= self.first_tag_id, self.pad_token_id)
        return self.sinusoids(letters, *args, **kwargs)


class TransformerInflector(StrictModel, M2M100ForConditionalGeneration):
    """The model of the `transformer` recipe."""

    config_class = TransformerInflectorConfig

    def __init__(self, config: TransformerInflectorConfig) -> None:
        super().__init__(config)
        encoder = self.get_encoder()
        encoder.embed_positions = LetterPositions(encoder.embed_positions, config)

    def search(self, input_ids: Tensor, beams: int | None = None, n_best: int = 1) -> Found:
        """Each word's `n_best` forms, for the pipeline. No search is proved exact."""
        padding, beams = self.config.pad_token_id, max(beams or DEFAULT_BEAMS, n_best)
        prompts = [ids[ids != padding].tolist() for ids in input_ids]
        answers, scores = stock_search(self, prompts, beams)
        sequences = [torch.tensor(ids, dtype=torch.long) for ids in answers]
        tokens = nn.utils.rnn.pad_sequence(sequences, batch_first=True, padding_value=padding)
        return Found(
            tokens.unflatten(0, (-1, beams))[:, :n_best],
            torch.tensor(scores).view(-1, beams)[:, :n_best],
            torch.zeros(len(prompts), dtype=torch.bool),
        )
