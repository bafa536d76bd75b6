"""Dividing the work on a comment: what to mask, and which passages to reword."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from aegis_gateway.rewriting.put_back import MarkedUp
from aegis_shared.detection import Span
from aegis_shared.edits import MASK, Edit, Range, apply_edits, holding, merge_ranges, outside, overlaps
from aegis_shared.languages import DEFAULT_LANGUAGE
from aegis_shared.markup.literals import literals
from aegis_shared.scripts import script_language
from aegis_shared.sentences import sentences
from aegis_shared.service_messages import Anchor, Passage

_MAX_PASSAGE = 400
_REACH = 100
_CONTEXT = 160
_MAX_SPAN = _MAX_PASSAGE - 2 * _REACH
_PAUSE = regex.compile(r"[\s，、；]")
_WORDLIKE = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}@$]")


class PlacedPassage(NamedTuple):
    """A passage, with its place and its spans' in the shown text, and what stands on either side."""

    start: int
    end: int
    passage: Passage
    spans: list[Range]
    before: str
    after: str


class Division(NamedTuple):
    passages: list[PlacedPassage]
    masks: list[Range]
    """In the shown text: reported abuse, blocked words, and abuse in links and code. Passages hold them masked."""
    masks_in_markup: list[Range]
    """In the text as sent: abuse in a title, an address or the like."""


def masks(ranges: Sequence[Range]) -> list[Edit]:
    return [Edit(start, end, MASK) for start, end in merge_ranges(ranges)]


def abuse_in(placed: PlacedPassage, harmless: Sequence[Range]) -> list[Range]:
    """What to mask if the passage is not reworded: its spans in the shown text, without their harmless parts."""
    text, found = placed.passage.text, []
    for span, (start, _) in zip(placed.passage.spans, placed.spans, strict=True):
        parts = filter(None, (_trimmed(text, *part) for part in outside(harmless, span.start, span.end)))
        found += [(first + start - span.start, last + start - span.start) for first, last in parts]
    return found or placed.spans


def divide(marked_up: MarkedUp, spans: Sequence[Span], only_masked: Sequence[Range] = ()) -> Division:
    """Cut the spans wherever a sentence, literal or block of code starts or ends, and sort the pieces."""
    visible = marked_up.visible
    text, blocks = visible.shown.text, visible.code_blocks
    fixed = literals(text)
    bodies = _sentences(text, fixed)
    edges = sorted({edge for stretch in (*blocks, *fixed, *bodies) for edge in stretch})
    to_reword: list[Span] = []
    to_mask: list[Range] = []
    in_markup: list[Range] = []
    places = [((span.start, span.end), None if span.quoted or span.blocked_word else span) for span in spans]
    for place, rewordable in [*places, *((place, None) for place in only_masked)]:
        start, end = visible.shown.own_range(*place)
        cuts = [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        pieces = [piece for first, last in pairwise(cuts) if (piece := _trimmed(text, first, last))]
        if not text[start:end].strip():
            in_markup.append(place)
        # A span that runs over a link, as a whole sentence does, says nothing against the link.
        prose = [piece for piece in pieces if not holding(fixed, piece[0])]
        for first, last in prose or pieces:
            if rewordable and prose and last - first <= _MAX_SPAN and not holding(blocks, first):
                to_reword.append(rewordable.model_copy(update={"start": first, "end": last, "text": text[first:last]}))
            else:
                to_mask.append((first, last))
    to_mask = _with_masks_beside(text, to_mask)
    groups = _grouped(text, to_reword, bodies, merge_ranges(fixed + to_mask))
    return Division([_placed(text, group, to_mask, marked_up) for group in groups], to_mask, in_markup)


def _with_masks_beside(text: str, ranges: list[Range]) -> list[Range]:
    """Two masks in a row would be six stars, which is no mask."""
    return merge_ranges(
        (start - len(MASK) * text.endswith(MASK, 0, start), end + len(MASK) * text.startswith(MASK, end))
        for start, end in ranges
    )


def _sentences(text: str, fixed: list[Range]) -> list[Range]:
    bodies: list[Range] = []
    for start, end in sentences(text):
        if bodies and (literal := holding(fixed, start)) and literal[0] < start:  # A full stop in inline code.
            start = bodies.pop()[0]
        bodies.append((start, end))
    return bodies


def _trimmed(text: str, start: int, end: int) -> Range | None:
    stretch = text[start:end]
    body = stretch.strip().strip("`")
    start += stretch.index(body)
    return (start, start + len(body)) if _WORDLIKE.search(body) else None


def _grouped(
    text: str, spans: list[Span], bodies: list[Range], unbreakable: list[Range]
) -> list[tuple[int, int, list[Span]]]:
    groups: list[tuple[int, int, list[Span]]] = []
    for span in spans:
        start, end = _about(text, span, holding(bodies, span.start) or (span.start, span.end))
        # A cut through a long sentence may have fallen inside a link or a mask, which is then left out.
        if (cut := holding(unbreakable, start)) and cut[0] < start:
            start = min(cut[1], span.start)
        if (cut := holding(unbreakable, end - 1)) and cut[1] > end:
            end = max(cut[0], span.end)
        members = [span]
        if groups and start < groups[-1][1]:
            first, last, earlier = groups.pop()
            if span.end - first <= _MAX_PASSAGE:
                start, end, members = first, max(end, last), [*earlier, span]
            else:
                start = span.start
                groups.append((first, first + len(text[first : min(last, start)].rstrip()), earlier))
        groups.append((start, end, members))
    return groups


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


def _placed(text: str, group: tuple[int, int, list[Span]], to_mask: list[Range], marked_up: MarkedUp) -> PlacedPassage:
    start, end, spans = group
    hidden = overlaps(to_mask, start, end)

    def moved(place: int) -> int:
        return place - start + sum(len(MASK) - (last - first) for first, last in hidden if last <= place)

    passage = Passage(
        text=apply_edits(text[start:end], masks([(first - start, last - start) for first, last in hidden])),
        spans=[span.model_copy(update={"start": moved(span.start), "end": moved(span.end)}) for span in spans],
        anchors=[Anchor(moved(first), moved(last), loose) for first, last, loose in marked_up.anchors(start, end)],
        language=DEFAULT_LANGUAGE,
    )
    language = spans[0].language
    passage.language = script_language(passage.rest, script_language(passage.text, known=language), language)
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    return PlacedPassage(start, end, passage, [(span.start, span.end) for span in spans], before.strip(), after.strip())
