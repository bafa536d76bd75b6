"""From an edit of characters to the pieces that the writer should take out and put in."""

from typing import NamedTuple

import regex

from aegis_detector.rewriter.pieces import Pieces, Vocabulary
from aegis_detector.text.normalise import normalise
from aegis_shared.edits import Edit, Range

_SPACES = regex.compile(r"\s+")
_NEEDS_NO_SPACE_BEFORE = regex.compile(r"[ ,.!?;:。]|\Z")
_INSIDE_A_KOREAN_WORD = regex.compile(r"[가-힣]{2}")
_MAX_ENDING = 3


class Replacement(NamedTuple):
    extent: Range
    written: list[int]


def aligned(vocabulary: Vocabulary, pieces: Pieces, edit: Edit) -> Replacement | None:
    """The least change of whole pieces, so that labels agree however wide their brackets were drawn."""
    touched = pieces.extents([(edit.start, edit.end)])
    if not touched:
        return None
    first = max(cut for cut in pieces.cuts if cut <= touched[0][0])
    last = min(cut for cut in pieces.cuts if cut >= touched[0][1])
    start, end = pieces.stretch((first, last))
    text = pieces.original
    new = normalise(" " * (first == 0) + text[start : edit.start] + edit.replacement + text[edit.end : end]).text
    new = _SPACES.sub(" ", new)
    if new.endswith(" ") and last < len(pieces.ids) and first > 0 and not _follows_closely(pieces, last):
        # The space belongs to the next word, which has to be written again with it.
        reach = min(cut for cut in pieces.cuts if cut > last)
        new, last = new + "".join(pieces.words[last:reach]), reach
    ids, words = vocabulary.split(new.rstrip())
    old, stop = pieces.words, first + len(words)

    # One piece at least is taken out, so that the edit has a place.
    shared_end = max(
        count
        for count in range(min(last - first - 1, len(words)) + 1)
        if last - count in pieces.cuts and old[last - count : last] == words[len(words) - count :]
    )
    last, stop = last - shared_end, stop - shared_end
    same_until = max(
        cut for cut in pieces.cuts if first <= cut <= min(last - 1, stop) and old[first:cut] == words[: cut - first]
    )
    ending = _korean_ending(pieces, last) if stop > same_until else last
    return Replacement((same_until, ending), ids[same_until - first : stop - first] + pieces.ids[last:ending])


def _follows_closely(pieces: Pieces, index: int) -> bool:
    return bool(_NEEDS_NO_SPACE_BEFORE.match(pieces.words[index]))


def _korean_ending(pieces: Pieces, last: int) -> int:
    """Where the word ends. A particle depends on the new word, so the writer always writes it anew."""
    for end in range(last, last + _MAX_ENDING + 1):
        if end == len(pieces.words) or not _INSIDE_A_KOREAN_WORD.match(pieces.words[end - 1][-1] + pieces.words[end]):
            return end
    return last
