"""A passage as the rewriter reads it: normalised, and in the pieces of its vocabulary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import regex

from aegis_detector.text.boundaries import Boundaries
from aegis_detector.text.normalise import normalise
from aegis_detector.text.tokenizer import WORD_MARK, Tokenizer
from aegis_shared.edits import Edit, Range, merge_ranges
from aegis_shared.mapped_text import MappedText

_SPARE_SPACE = regex.compile(r"\s(?=\s|\Z)")
_SPACE = regex.compile(r"\s")


@dataclass(frozen=True)
class Pieces:
    """An extent is a run of pieces, given as the first and the one after the last."""

    original: str
    ids: list[int]
    words: list[str]
    """Each piece's normalised text. One that opens a word holds the space before it."""
    ranges: list[Range]
    """Of each piece, in the original."""

    @cached_property
    def cuts(self) -> list[int]:
        """Where an extent may start or end: not inside an English word, a grapheme or a disguise, nor after a space."""
        boundaries = Boundaries(self.original)
        inner = [
            index
            for index, (start, _) in enumerate(self.ranges[1:], 1)
            if self.ranges[index - 1][1] <= start and start in boundaries and self.words[index - 1] != " "
        ]
        return [0, *inner, len(self.ids)]

    def extents(self, stretches: Iterable[Range]) -> list[Range]:
        """The pieces that stretches of the original touch. Those that share a piece or meet become one."""
        touched = (
            [index for index, (first, last) in enumerate(self.ranges) if first < end and start < last]
            for start, end in stretches
        )
        return merge_ranges((found[0], found[-1] + 1) for found in touched if found)

    def stretch(self, extent: Range) -> Range:
        return self.ranges[extent[0]][0], self.ranges[extent[1] - 1][1]


class Vocabulary:
    def __init__(self, tokenizer_json: str) -> None:
        self._tokenizer = Tokenizer(tokenizer_json)

    def read(self, text: str) -> Pieces:
        # The first word has a space before it like any other, which takes up no room in the original.
        plain = normalise(text)
        plain = MappedText(" " + plain.text, [0, *plain.starts], [0, *plain.ends])
        plain = plain.edited(Edit(*space.span(), "") for space in _SPARE_SPACE.finditer(plain.text))
        ids, words = self.split(plain.text)
        ends = accumulate(map(len, words))
        ranges = [plain.original_range(end - len(word), end) for word, end in zip(words, ends, strict=True)]
        return Pieces(text, ids, words, ranges)

    def split(self, normalised: str) -> tuple[list[int], list[str]]:
        ids, pieces = self._tokenizer.split(_SPACE.sub(" ", normalised))
        return ids, [piece.replace(WORD_MARK, " ") for piece in pieces]

    def spell(self, ids: Sequence[int]) -> str:
        return _SPARE_SPACE.sub("", "".join(map(self._tokenizer.piece, ids)).replace(WORD_MARK, " "))
