"""What the trainer learns from."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import regex

from aegis_detector.text.normalise import normalise
from aegis_training.data.catalogue import Splits
from aegis_training.data.example import Example

OUR_TERMS = "Apache-2.0, model-labelled"

_NOT_WORDING = regex.compile(r"[^\p{L}\p{N}\p{Extended_Pictographic}]+")


@dataclass(frozen=True)
class Source:
    name: str
    terms: str
    train: list[Example]
    dev: list[Example] = field(default_factory=list)
    passes: float = 1.0
    """How often each row is seen in an epoch, on average."""
    dev_weight: float = 1.0
    """Its say in the calibration."""

    def epoch(self, chance: random.Random) -> list[Example]:
        whole, part = divmod(self.passes, 1)
        return self.train * int(whole) + chance.sample(self.train, round(part * len(self.train)))


@cache
def wording(text: str) -> str:
    """What two copies of a comment share, however each set formats it."""
    return _NOT_WORDING.sub("", normalise(text).text)


def held_out_of(splits: Splits) -> set[str]:
    return {wording(example.text) for example in splits["dev"] + splits["test"]}


def without(examples: Iterable[Example], held_out: set[str]) -> list[Example]:
    return [example for example in examples if wording(example.text) not in held_out]
