"""Ciphers give the model wrong information about which symbols two languages share."""

import random
from dataclasses import replace

from ...errors import UserError
from ...studies.runs import Run
from ..training_rows import TrainingRows, letters_of, tags_of
from .base import Graded


class _Cipher(Graded):
    def draw(self, symbols: set[str], seed: int) -> dict[str, str]:
        """A bijection without fixed points over the chosen symbols, drawn uniformly."""
        plain = sorted(self.chosen(symbols, seed, fewest=2))
        if len(plain) == 1:
            raise UserError(f"{self.name} needs two or more {self.symbols}. Use other data.")
        rng = random.Random(f"{self.symbols} {seed}")
        while True:
            cipher = dict(zip(plain, rng.sample(plain, len(plain)), strict=True))
            if all(symbol != image for symbol, image in cipher.items()):
                return cipher


class LetterCipher(_Cipher):
    name, symbols, order = "l-ciph", "letters", 1
    description = "the source's letters under a cipher"

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        cipher = self.draw(letters_of(training.rows) - {" "}, run.seed)
        table = str.maketrans(cipher)
        source = [
            row._replace(lemma=row.lemma.translate(table), form=row.form.translate(table))
            for row in training.source
        ]
        return replace(training, source=source, cipher=training.cipher | {self.symbols: cipher})


class TagCipher(_Cipher):
    name, symbols, order = "t-ciph", "tags", 2
    description = "the source's tags under a cipher"

    def apply(self, training: TrainingRows, run: Run) -> TrainingRows:
        cipher = self.draw(tags_of(training.rows), run.seed)
        source = [
            row._replace(tags=tuple(cipher.get(tag, tag) for tag in row.tags))
            for row in training.source
        ]
        return replace(training, source=source, cipher=training.cipher | {self.symbols: cipher})
