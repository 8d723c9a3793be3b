"""A model of a language's spelling, which chooses among an inflector's best forms.

It is an n-gram model of letters. Each order takes some of the probability for what it has seen,
and passes the rest to the next shorter one.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .search import Found
from .stacked_ops import EOS, PAD

ORDER = 5
LETTER_BITS = 12  # so that the letters of an n-gram fit in one int64
_UNIFORM = 1 / 60  # about one in an alphabet, for a letter that the text never has


def grams(forms: Tensor, space_id: int | None) -> tuple[Tensor, Tensor]:
    """The keys [..., letters, ORDER] of what ends at each letter, and of what comes before it.

    Along the last axis the n-grams grow. A key holds its last letter in its lowest bits. The end
    symbol stands for the start of a word too, and for a space: each word of a phrase is its own.
    """
    letters = forms.clamp(EOS, 2**LETTER_BITS - 1)
    letters = letters if space_id is None else letters.masked_fill(forms == space_id, EOS)
    earlier = F.pad(letters, (ORDER - 1, -1), value=EOS).unfold(-1, ORDER - 1, 1).flip(-1)
    earlier = earlier.masked_fill((earlier == EOS).cumsum(-1) > 0, EOS)
    shifts = torch.arange(ORDER - 1, device=forms.device) * LETTER_BITS
    contexts = F.pad((earlier << shifts).cumsum(-1), (1, 0))
    return (contexts << LETTER_BITS) + letters.unsqueeze(-1), contexts


class LetterModel(nn.Module):
    """`keys` are sorted. For each, `own` is the probability that it keeps as an n-gram, and
    `passed_on` the share that it leaves to the shorter context when it comes before a letter."""

    keys: Tensor
    own: Tensor
    passed_on: Tensor

    def __init__(self, size: int, space_id: int | None) -> None:
        super().__init__()
        self.space_id = space_id
        self.register_buffer("keys", torch.zeros(size, dtype=torch.long))
        self.register_buffer("own", torch.zeros(size))
        self.register_buffer("passed_on", torch.ones(size))

    def _look_up(self, values: Tensor, keys: Tensor, missing: float) -> Tensor:
        places = torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)
        return torch.where(self.keys[places] == keys, values[places].float(), missing)

    def forward(self, forms: Tensor) -> Tensor:
        """For token ids [..., letters]: each form's log-probability and length, as [..., 2]."""
        ending, before = grams(forms, self.space_id)
        own = self._look_up(self.own, ending, 0)
        passed_on = self._look_up(self.passed_on, before, 1)
        chances = torch.full_like(own[..., 0], _UNIFORM)
        for order in range(ORDER):
            chances = own[..., order] + passed_on[..., order] * chances
        is_letter = forms != PAD
        return torch.stack([(chances.log() * is_letter).sum(-1), is_letter.sum(-1).float()], -1)


def reranked(found: Found, bonus: Tensor, n_best: int) -> Found:
    """Each word's forms share their total probability anew, in proportion to exp(score + bonus)."""
    scores = (found.scores + bonus).log_softmax(1) + found.scores.logsumexp(1, keepdim=True)
    scores, order = scores.nan_to_num(-torch.inf, neginf=-torch.inf).topk(n_best)
    return Found(found.tokens.take_along_dim(order.unsqueeze(-1), 1), scores, found.exact)
