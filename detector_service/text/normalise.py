"""Plain text for the model, with a map back to the offsets of the text as sent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from detector_service.text import disguises
from detector_service.text.characters import compose_hangul, fold
from detector_service.text.vocabulary import Vocabulary, listed_vocabulary
from shared.edits import Edit, apply_edits


@dataclass(frozen=True)
class Normalised:
    """Character `i` of `text` came from `original[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def original_range(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]

    def edited(self, ordered_edits: Iterable[Edit]) -> "Normalised":
        edits = list(ordered_edits)
        if not edits:
            return self
        starts: list[int] = []
        ends: list[int] = []
        position = 0
        for start, end, replacement in edits:
            starts += [*self.starts[position:start], *[self.starts[start]] * len(replacement)]
            ends += [*self.ends[position:start], *[self.ends[end - 1]] * len(replacement)]
            position = end
        return Normalised(
            apply_edits(self.text, edits), [*starts, *self.starts[position:]], [*ends, *self.ends[position:]]
        )


def normalise(text: str, vocabulary: Vocabulary | None = None) -> Normalised:
    """Disguises are undone for the vocabulary's words: by default, the listed ones."""
    result, vocabulary = _folded(text), vocabulary or listed_vocabulary()
    steps = [disguises.spaced_letters, disguises.respelt_words]
    if not result.text.isascii():
        result = result.edited(compose_hangul(result.text))
        steps = [disguises.look_alike_letters, disguises.inserted_signs, *steps]
    for find_edits in steps:
        result = result.edited(find_edits(result.text, vocabulary))
    return result.edited(disguises.long_repeats(result.text))


def _folded(text: str) -> Normalised:
    pieces = list(map(fold, text))
    folded = "".join(pieces)
    if len(folded) == len(text) and all(pieces):
        return Normalised(folded, range(len(text)), range(1, len(text) + 1))
    starts = [index for index, piece in enumerate(pieces) for _ in piece]
    return Normalised(folded, starts, [start + 1 for start in starts])
