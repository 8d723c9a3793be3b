"""What a condition can do to a run's source (Jin & Kann 2017, section 3.2, and more)."""

from ...studies.registry import Registry
from .base import Perturbation
from .ciphers import LetterCipher, TagCipher
from .controls import Copy, Matched, TargetAlone
from .romanize import Romanize
from .separate_symbols import SeparateLetters, SeparateTags, Separator

PERTURBATIONS: Registry[Perturbation] = Registry(
    "a condition",
    TargetAlone(),
    Matched(),
    Copy(),
    Romanize(),
    LetterCipher(),
    TagCipher(),
    SeparateLetters(),
    SeparateTags(),
    Separator(),
)
