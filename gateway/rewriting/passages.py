"""Dividing the work on a comment: what to mask, and which passages to reword."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from gateway.rewriting import structure
from gateway.rewriting.structure import Range
from shared.detection import Span
from shared.edits import MASK, Edit, apply_edits, merge_ranges
from shared.inner import Passage
from shared.scripts import script_language
from shared.sentences import sentences

_MAX_PASSAGE = 400
_REACH = 100
_PAUSE = regex.compile(r"[\s，、；]")
_WORDLIKE = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}@$]")
_SUBSTANCE = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}]")


class Placed(NamedTuple):
    start: int
    end: int
    passage: Passage


class Division(NamedTuple):
    text: str
    """The comment, with the abuse in its links, code and quotations masked."""
    masked: bool
    passages: list[Placed]


def has_substance(text: str) -> bool:
    return bool(_SUBSTANCE.search(text))


def masked(text: str, ranges: Sequence[Range]) -> str:
    return apply_edits(text, [Edit(start, end, MASK) for start, end in merge_ranges(ranges)])


def divide(text: str, spans: Sequence[Span]) -> Division:
    to_mask, to_reword = _sorted_out(text, spans)
    to_mask = merge_ranges(to_mask)
    mask_ends, growth = [end for _, end in to_mask], [0]
    for start, end in to_mask:
        growth.append(growth[-1] + len(MASK) - (end - start))
    moved = [_moved(span, growth[bisect_right(mask_ends, span.start)]) for span in to_reword]
    text = masked(text, to_mask)
    return Division(text, bool(to_mask), list(_passages(text, moved)))


def _sorted_out(text: str, spans: Sequence[Span]) -> tuple[list[Range], list[Span]]:
    """Cut the spans wherever a sentence, literal, block or quotation starts or ends, and sort the pieces."""
    blocks = merge_ranges(structure.quotations(text) + structure.code_blocks(text))
    literals = structure.literals(text)
    bodies = _sentence_bodies(text, literals)
    edges = sorted({edge for stretch in (*blocks, *literals, *bodies) for edge in stretch})
    to_mask: list[Range] = []
    to_reword: list[Span] = []
    for span in spans:
        cuts = [span.start, *edges[bisect_right(edges, span.start) : bisect_left(edges, span.end)], span.end]
        pieces = [piece for start, end in pairwise(cuts) if (piece := _trimmed(text, span, start, end, bodies))]
        prose = [piece for piece in pieces if not _holding(literals, piece.start)]
        # A span that runs over a link, as a whole sentence does, says nothing against the link.
        for piece in prose or pieces:
            if prose and not _holding(blocks, piece.start):
                to_reword.append(piece)
            else:
                to_mask.append((piece.start, piece.end))
    return to_mask, to_reword


def _sentence_bodies(text: str, literals: list[Range]) -> list[Range]:
    """Sentences without the marks that make them a list item, a heading or a quotation."""
    bodies: list[Range] = []
    for start, end in sentences(text):
        if bodies and (literal := _holding(literals, start)) and literal[0] < start:  # A full stop in inline code.
            bodies[-1] = bodies[-1][0], end
            continue
        mark = structure.LINE_MARK.match(text, start, end)
        bodies.append((mark.end() if mark else start, end))
    return bodies


def _trimmed(text: str, span: Span, start: int, end: int, bodies: list[Range]) -> Span | None:
    stretch = text[start:end]
    body = stretch.strip().strip("`")
    for mark in ("**", "__", "~~", "*"):  # Emphasis stays around whatever takes the word's place.
        if body.startswith(mark) and body.endswith(mark):
            body = body.removeprefix(mark).removesuffix(mark)
        elif body.endswith(mark) and text[:start].endswith(mark):
            body = body.removesuffix(mark)
        elif body.startswith(mark) and text.startswith(mark, end):
            body = body.removeprefix(mark)
    if not _WORDLIKE.search(body) or not _holding(bodies, start + stretch.index(body)):
        return None
    start += stretch.index(body)
    return span.model_copy(update={"start": start, "end": start + len(body), "text": body})


def _passages(text: str, spans: list[Span]) -> Iterator[Placed]:
    literals = structure.literals(text)
    bodies = _sentence_bodies(text, literals)
    groups: list[tuple[int, int, list[Span]]] = []
    for span in spans:
        start, end = _about(text, span, _holding(bodies, span.start) or (span.start, span.end))
        # A cut through a long sentence may have fallen inside a link.
        start, end = (_holding(literals, start) or (start, end))[0], (_holding(literals, end - 1) or (start, end))[1]
        members = [span]
        if groups and start < groups[-1][1]:
            first, last, earlier = groups.pop()
            if span.end - first <= _MAX_PASSAGE:
                start, end, members = first, max(end, last), [*earlier, span]
            else:
                start = span.start
                groups.append((first, first + len(text[first : min(last, start)].rstrip()), earlier))
        groups.append((start, end, members))
    for start, end, members in groups:
        own = [_moved(span, -start) for span in members]
        language = script_language(_without(text[start:end], own), default=script_language(text[start:end]))
        yield Placed(start, end, Passage(text=text[start:end], spans=own, language=language))


def _about(text: str, span: Span, sentence: Range) -> Range:
    """The sentence, or of a very long one only the words around the span."""
    start, end = sentence[0], max(sentence[1], span.end)
    if end - start <= _MAX_PASSAGE:
        return start, end
    if span.start - _REACH > start:
        pause = _PAUSE.search(text, span.start - _REACH, span.start)
        start = pause.end() if pause else span.start - _REACH
    if span.end + _REACH < end:
        pauses = [pause.start() for pause in _PAUSE.finditer(text, span.end, span.end + _REACH)]
        end = pauses[-1] if pauses else span.end + _REACH
    stretch = text[start:end]
    return end - len(stretch.lstrip()), start + len(stretch.rstrip())


def rest_of(passage: Passage) -> str:
    """What the passage says outside its spans."""
    return _without(passage.text, passage.spans)


def _without(text: str, spans: Sequence[Span]) -> str:
    return apply_edits(text, [Edit(span.start, span.end, " ") for span in spans])


def _holding(ranges: list[Range], place: int) -> Range | None:
    index = bisect_right(ranges, place, key=lambda stretch: stretch[0]) - 1
    return ranges[index] if index >= 0 and place < ranges[index][1] else None


def _moved(span: Span, distance: int) -> Span:
    return span.model_copy(update={"start": span.start + distance, "end": span.end + distance})
