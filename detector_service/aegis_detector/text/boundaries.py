"""Moving offsets outwards so that they split no spelt word and no grapheme."""

from bisect import bisect_left, bisect_right

import regex

_LETTERS = r"[\p{Latin}\p{Cyrillic}\d][\p{Latin}\p{Cyrillic}\d\p{M}\p{Cf}]*+"
_WORD = regex.compile(rf"{_LETTERS}(?:['’]{_LETTERS})*+(?:(?<=in)['’](?= ))?")
# Left to itself, `\X` counts back over a whole run of flags for each one.
_GRAPHEME = regex.compile(r"\p{RI}{2}(?=\p{RI})|\X")
_EDGE_MARKS = " \t\r\n.,;:!?¡¿«»\"'“”‘’()[]/，。！？、；："


class Boundaries:
    def __init__(self, text: str) -> None:
        self._text = text
        inside_words = {place for word in _WORD.finditer(text) for place in range(word.start() + 1, word.end())}
        starts = range(len(text)) if text.isascii() else (grapheme.start() for grapheme in _GRAPHEME.finditer(text))
        self._places = [*(start for start in starts if start not in inside_words), len(text)]

    def __contains__(self, place: int) -> bool:
        return self._places[bisect_left(self._places, place)] == place

    def snap(self, start: int, end: int) -> tuple[int, int]:
        """Drop punctuation from the edges, unless that is all there is, and widen to whole words."""
        stretch = self._text[start:end]
        if body := stretch.strip(_EDGE_MARKS):
            start += stretch.index(body)
            end = start + len(body)
        return self._places[bisect_right(self._places, start) - 1], self._places[bisect_left(self._places, end)]
