"""Every batch of a run, each made from the seed and its number alone, so that a run resumes exactly."""

import math
import random
from collections.abc import Sequence

from torch.utils.data import Dataset

from aegis_shared.languages import LANGUAGES
from aegis_shared.taxonomy import Language
from aegis_training.data.example import Example
from aegis_training.learning.augment import augmented, in_context
from aegis_training.learning.corpus import Source
from aegis_training.learning.features import Batch, Featuriser

_CONTEXT_TRIES = 20
_IN_CONTEXT = 0.1
_MAX_CONTEXT_TOKENS = 100


class Batches(Dataset[Batch | None]):
    def __init__(
        self, sources: Sequence[Source], featuriser: Featuriser, epochs: float, size: int, seed: int, *, augments: bool
    ) -> None:
        self._featuriser = featuriser
        self._seed = seed
        self._augments = augments
        texts = list({example.text for source in sources for example in source.train})
        self._tokens = dict(zip(texts, featuriser.rough_lengths(texts), strict=True))
        self._harmless: dict[Language, list[str]] = {language: [] for language in LANGUAGES}
        for example in (example for source in sources for example in source.train):
            if example.toxic == 0 and not any(example.concerns.values()) and self._tokens[example.text] < 40:
                self._harmless[example.language].append(example.text)
        chance = random.Random(seed)
        batches = [batch for _ in range(math.ceil(epochs)) for batch in self._epoch(sources, size, chance)]
        self._batches = batches[: math.ceil(len(batches) * epochs / math.ceil(epochs))]
        each = len(batches) // math.ceil(epochs)
        self.epoch_ends = [*range(each, len(self._batches), each), len(self._batches)]

    def _epoch(self, sources: Sequence[Source], size: int, chance: random.Random) -> list[list[tuple[Example, int]]]:
        """Batches of rows of like length, each row with the tokens of context that it is to be set in."""
        rows = [(row, self._context_tokens(chance)) for source in sources for row in source.epoch(chance)]
        chance.shuffle(rows)
        rows.sort(key=lambda row: max(self._tokens[row[0].text], row[1]))
        batches = [rows[first : first + size] for first in range(0, len(rows), size)]
        chance.shuffle(batches)
        return batches

    def _context_tokens(self, chance: random.Random) -> int:
        wanted = self._augments and chance.random() < _IN_CONTEXT
        return chance.randrange(_MAX_CONTEXT_TOKENS) if wanted else 0

    def __len__(self) -> int:
        return len(self._batches)

    def __getitem__(self, number: int) -> Batch | None:
        chance = random.Random(f"{self._seed}-{number}")
        rows = []
        for example, context_tokens in self._batches[number]:
            if neighbours := self._neighbours(example, context_tokens, chance):
                example = in_context(example, neighbours, chance)
            example = augmented(example, chance) if self._augments else example
            if window := self._featuriser.window(example, chance):
                rows.append((example, window))
        return self._featuriser.batch(rows) if rows else None

    def _neighbours(self, example: Example, tokens: int, chance: random.Random) -> list[str]:
        """Harmless sentences that bring the row up to this length, and not past it: the batch would be padded."""
        harmless, room = self._harmless[example.language], tokens - self._tokens[example.text]
        neighbours = []
        for sentence in chance.choices(harmless, k=_CONTEXT_TRIES) if harmless and room > 0 else ():
            if self._tokens[sentence] - 2 <= room:  # Its two special tokens are not repeated.
                neighbours.append(sentence)
                room -= self._tokens[sentence] - 2
        return neighbours
