"""Every batch of a run, each made from the seed and its number alone, so that a run resumes exactly."""

import random
from collections.abc import Sequence

from torch.utils.data import Dataset

from detector_service.data.example import Example
from detector_service.training.augment import augmented, in_context
from detector_service.training.corpus import Source
from detector_service.training.features import Batch, Featuriser
from shared.taxonomy import LANGUAGES, Language

_CHARACTERS_PER_TOKEN: dict[Language, float] = {"en": 3.8, "ko": 1.8, "zh": 1.4}
_IN_CONTEXT = 0.1
_MAX_CONTEXT_TOKENS = 100


class Batches(Dataset[Batch | None]):
    def __init__(self, sources: Sequence[Source], featuriser: Featuriser, epochs: int, size: int, seed: int) -> None:
        self._featuriser = featuriser
        self._seed = seed
        self._harmless = {
            language: [
                example.text
                for source in sources
                for example in source.train
                if example.toxic == 0 and example.language == language and _tokens(example) < 40
            ]
            for language in LANGUAGES
        }
        chance = random.Random(seed)
        self._batches = [batch for _ in range(epochs) for batch in self._epoch(sources, size, chance)]

    def _epoch(self, sources: Sequence[Source], size: int, chance: random.Random) -> list[list[tuple[Example, int]]]:
        """Batches of rows of like length, each row with the tokens of context that it is to be set in."""
        rows = [
            (example, chance.randrange(_MAX_CONTEXT_TOKENS) if chance.random() < _IN_CONTEXT else 0)
            for source in sources
            for example in source.epoch(chance)
        ]
        # The jitter mixes sets of different lengths within a batch.
        rows.sort(key=lambda row: max(_tokens(row[0]), row[1]) * chance.uniform(0.6, 1.4))
        batches = [rows[first : first + size] for first in range(0, len(rows), size)]
        chance.shuffle(batches)
        return batches

    def __len__(self) -> int:
        return len(self._batches)

    def __getitem__(self, number: int) -> Batch | None:
        chance = random.Random(f"{self._seed}-{number}")
        rows = []
        for example, context_tokens in self._batches[number]:
            if context_tokens and (harmless := self._harmless[example.language]):
                characters = int(context_tokens * _CHARACTERS_PER_TOKEN[example.language])
                example = in_context(example, harmless, characters, chance)
            example = augmented(example, chance)
            if window := self._featuriser.window(example, chance):
                rows.append((example, window))
        return self._featuriser.batch(rows) if rows else None


def _tokens(example: Example) -> float:
    return len(example.text) / _CHARACTERS_PER_TOKEN[example.language]
