"""Cutting a comment into the windows that the encoder reads, and a window into the units that take tags."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import regex

from aegis_detector.text.normalise import normalise
from aegis_detector.text.tokenizer import CLOSING, OPENING, WORD_MARK, Tokenizer
from aegis_shared.edits import Range
from aegis_shared.mapped_text import MappedText
from aegis_shared.sentences import sentences

CHARACTER_SLOTS = 4
"""The tag head scores this many characters of a Korean or Chinese piece. Later ones share the last."""

_OVERLAP = 16
_CJK = regex.compile(r"[\p{Han}\p{Hangul}]")


class Unit(NamedTuple):
    """A subword in English, a character in Korean and Chinese. Offsets are into the text as sent."""

    token: int
    slot: int
    start: int
    end: int


class Window(NamedTuple):
    ids: list[int]
    """With the opening and closing special tokens."""
    offsets: list[tuple[int, int]]
    """Of the tokens between those two, into the normalised text."""
    source: MappedText
    word_mark: int

    @property
    def range(self) -> tuple[int, int]:
        return self.source.original_range(self.offsets[0][0], self.offsets[-1][1])

    @property
    def text(self) -> str:
        """Normalised."""
        return self.source.text[self.offsets[0][0] : self.offsets[-1][1]]

    def units(self) -> list[Unit]:
        units = []
        text, starts, ends = self.source.text, self.source.starts, self.source.ends
        for token, (start, end) in enumerate(self.offsets, 1):
            if self.ids[token] == self.word_mark:
                continue
            if end - start > 1 and not (piece := text[start:end]).isascii() and _CJK.search(piece):
                units += [
                    Unit(token, min(slot, CHARACTER_SLOTS - 1), starts[place], ends[place])
                    for slot, place in enumerate(range(start, end))
                ]
            else:
                units.append(Unit(token, 0, starts[start], ends[end - 1]))
        return units


class Windower:
    def __init__(self, tokenizer: Tokenizer, window_tokens: int) -> None:
        self._tokenizer = tokenizer
        [self._word_mark], _ = tokenizer.split(" ")
        self._room = window_tokens - 2

    def windows(self, text: str) -> list[Window]:
        """Windows that together hold every token. A text with nothing visible has none."""
        source = normalise(text)
        ids, offsets = self._tokens(source.text)
        return [
            Window([OPENING, *ids[first:last], CLOSING], offsets[first:last], source, self._word_mark)
            for first, last in self._cuts(source.text, offsets)
        ]

    def _tokens(self, text: str) -> tuple[list[int], list[Range]]:
        """Each word has one mark before it. A mark that is a token by itself has the offsets of the next character."""
        spaced = text.replace("\n", " ")
        ids, offsets, end = [], [], -1
        for number, piece in zip(*self._tokenizer.split(" " + spaced), strict=True):
            start, end = end + (piece[0] == WORD_MARK), end + len(piece)
            if start < end or spaced[start : start + 1].strip():
                ids.append(number)
                offsets.append((start, end if start < end else start + 1))
        return ids, offsets

    def _cuts(self, text: str, offsets: list[Range]) -> list[Range]:
        """Cut between sentences where possible, and elsewhere with an overlap so that no word is lost."""
        count = len(offsets)
        if count <= self._room:
            return [(0, count)] if count else []
        token_starts = [start for start, _ in offsets]
        openers = [bisect_left(token_starts, start) for start, _ in sentences(text)]
        cuts = []
        first = 0
        while count - first > self._room:
            limit = first + self._room
            opener = openers[bisect_right(openers, limit) - 1]
            if opener > first + self._room // 4:
                cuts.append((first, opener))
                first = opener
            else:
                cuts.append((first, limit))
                first = limit - _OVERLAP
        return [*cuts, (first, count)]
