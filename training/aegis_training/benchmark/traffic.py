"""The comments that are timed."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aegis_shared.scripts import script_language
from aegis_shared.sentences import sentences
from aegis_training.data.catalogue import PUBLIC_SETS
from aegis_training.evaluation.steadiness import in_markup

MIXED, EVERYDAY = "mixed", "everyday"
_MIXED_SETS = ("hatexplain", "beep", "cold")
_EVERYDAY_SETS = ("goemotions", "chatbot_data", "kdconv")
_OUR_COMMENTS = Path(__file__).parents[1] / "learning/rehearsal.txt"
_TOXIC_SHARE = 0.05
_MOST_SENTENCES = 10


class Traffic(NamedTuple):
    mixed: list[str]
    """Mostly short, and about half of them toxic."""
    everyday: list[str]
    """Of one to ten sentences. From the public sets, 95% are harmless."""

    @property
    def kinds(self) -> dict[str, list[str]]:
        plain = {MIXED: self.mixed, EVERYDAY: self.everyday}
        return plain | {f"{kind} in markup": _marked_up(texts) for kind, texts in plain.items()}

    @classmethod
    def of(cls, data: Path | None, count: int) -> "Traffic":
        """So many mixed comments in each of three languages, and half as many everyday ones."""
        chance = random.Random(0)
        if not data:
            ours = _OUR_COMMENTS.read_text(encoding="utf-8").splitlines()
            mixed = chance.sample(ours, min(len(_MIXED_SETS) * count, len(ours)))
            return cls(mixed, [_everyday(ours, ours, chance) for _ in mixed[::2]])
        splits = [PUBLIC_SETS[name].read(data)["test"] for name in _MIXED_SETS]
        mixed = [example.text for split in splits for example in chance.sample(split, min(count, len(split)))]
        chance.shuffle(mixed)
        everyday = [
            _everyday([row.text for row in harmless], [row.text for row in abusive if (row.toxic or 0) >= 0.5], chance)
            for abusive, harmless in zip(
                splits, (PUBLIC_SETS[n].read(data)["test"] for n in _EVERYDAY_SETS), strict=True
            )
            for _ in range(1 + count // 2)
        ]
        chance.shuffle(everyday)
        return cls(mixed, everyday)


def _marked_up(texts: Sequence[str]) -> list[str]:
    chance = random.Random(0)
    return [in_markup(text, script_language(text), chance) for text in texts]


def _everyday(harmless: Sequence[str], toxic: Sequence[str], chance: random.Random) -> str:
    """Strangers' sentences, each with a full stop if it had none."""
    texts = chance.choices(harmless, k=_MOST_SENTENCES)
    pool = [text[start:end] for text in texts for start, end in sentences(text)]
    parts = pool[: chance.randint(1, _MOST_SENTENCES)]
    if chance.random() < _TOXIC_SHARE:
        parts[chance.randrange(len(parts))] = chance.choice(toxic)
    return " ".join(part + "." * part[-1].isalnum() for part in parts)
