"""Putting changes to a comment's shown text back into its markup."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat

import regex

from aegis_shared.edits import MASK, Edit, Range, merge_ranges, overlaps
from aegis_shared.markup.marks import Pair
from aegis_shared.markup.visible import Visible
from aegis_shared.masks import PLAIN_MASK, MaskStyle
from aegis_shared.service_messages import Anchor

_CONTENT = regex.compile(r"[^\s.,;:!?…，。！？、；：]")
_LAST_CONTENT = regex.compile(_CONTENT.pattern, regex.REVERSE)
_SIGNIFICANT = set("<>&[]*_~|`\\")


class MarkedUp:
    """A comment whose shown text can be edited. No mark is ever removed, but for a pair that is left empty."""

    def __init__(self, visible: Visible) -> None:
        self.visible = visible
        self._source, self._shown = visible.as_sent, visible.shown
        self._pairs, self._objects = visible.marks.pairs, visible.marks.objects
        self._by_content_start: dict[int, list[tuple[int, Pair]]] = {}
        self._in_stars = bytearray(len(self._source) + 1)
        for pair in sorted(self._pairs):
            start, end = self._content(pair)
            if start < end:
                self._by_content_start.setdefault(start, []).append((end, pair))
            if pair.kind == "stars" and not self._in_stars[pair.opening[1]]:
                self._in_stars[pair.opening[1] : pair.closing[0]] = b"\1" * (pair.closing[0] - pair.opening[1])
        # A sign that was sent as an entity is written as one, or a rewriter that moved it would make a tag of it.
        self._spellings = {
            ord(sign): self._source[start:end]
            for sign, start, end in zip(self._shown.text, self._shown.starts, self._shown.ends, strict=True)
            if sign in _SIGNIFICANT and self._source[start] in "&\\" and end - start > 1
        }

    def anchors(self, start: int, end: int) -> list[Anchor]:
        """What a rewrite of this stretch must leave, so that each link keeps a label and inline code its tags."""
        labels = [self._content(pair) for pair in self._emptied(start, end) if pair.kind == "link"]
        tags = filter(self._stands_for_a_tag, range(start, end))
        return [*(Anchor(*label, True) for label in labels), *(Anchor(place, place + 1, False) for place in tags)]

    def edited(
        self,
        edits: Iterable[Edit],
        masks_in_markup: Iterable[Range] = (),
        style: MaskStyle = PLAIN_MASK,
        hidden: Iterable[Range] = (),
    ) -> str:
        """The masks in markup are of the text as sent. The edits are of the shown text, as is what their masks hide."""
        cells, hidden = [*self._source, ""], merge_ranges(hidden)
        for start, end in masks_in_markup:
            cells[start:end] = [MASK, *[""] * (end - start - 1)]
        masks = {MASK}
        for edit in sorted(edits, reverse=True):
            styled = [style.over(self._shown.text[start:end]) for start, end in overlaps(hidden, edit.start, edit.end)]
            self._apply(edit, styled, cells)
            masks.update(styled)
        unescaped = {written: mask for mask in masks for written in (mask, _escaped(mask))}
        for pair in sorted(self._pairs, key=lambda pair: pair.closing[0] - pair.opening[1]):
            self._mend(pair, cells, unescaped)
        for start, end in self._objects:
            self._keep_apart(start, end, cells)
        return "".join(cells)

    def _apply(self, edit: Edit, styled_masks: Sequence[str], cells: list[str]) -> None:
        start, end, replacement = edit
        for place in range(start, end):
            if not self._stands_for_a_tag(place):
                first, last = self._shown.original_range(place, place + 1)
                cells[first:last] = [""] * (last - first)
        if not replacement:
            return
        # The new words go into an element that would be left empty, unless they are stars among stars.
        homes = [pair for pair in self._emptied(start, end) if not (pair.kind == "stars" and replacement == MASK)]
        if homes:
            place = self._shown.starts[self._content(max(homes, key=lambda pair: pair.kind == "link"))[0]]
        else:
            place = self._shown.starts[start] if start < end or not start else self._shown.ends[start - 1]
        written, *rest = (part.translate(self._spellings) for part in replacement.split(MASK))
        for mask, part in zip(chain(styled_masks, repeat(MASK)), rest, strict=False):
            written += (_escaped(mask) if self._in_stars[place] else mask) + part
        cells[place] = written + cells[place]

    def _mend(self, pair: Pair, cells: list[str], masks: Mapping[str, str]) -> None:
        """Drop a pair that has lost its content, and move out of it the space that an edit has left at its edges."""
        inside = range(pair.opening[1], pair.closing[0])
        if not _CONTENT.search(self._source, inside.start, inside.stop):
            return
        has_content = any(_CONTENT.search(cells[place]) for place in inside)
        first = next(place for place in inside if cells[place].strip()) if has_content else None
        if first is None and pair.kind == "link":
            cells[inside.start] = MASK + cells[inside.start]
        elif first is None or (pair.kind == "stars" and cells[first] in masks and _is_alone(cells, first, inside)):
            for start, end in (pair.opening, pair.closing):
                cells[start:end] = [""] * (end - start)
            if first is not None:
                cells[first] = masks[cells[first]]
        else:
            last = next(place for place in reversed(inside) if cells[place].strip())
            if not self._source[inside.start].isspace():
                cells[pair.opening[0]] = _taken_space(cells, inside.start, first) + cells[pair.opening[0]]
            if not self._source[inside.stop - 1].isspace():
                cells[pair.closing[1] - 1] += _taken_space(cells, inside.stop - 1, last)

    def _content(self, pair: Pair) -> Range:
        """In the shown text, without the space and punctuation at its edges."""
        start, end = self._shown.own_range(pair.opening[1], pair.closing[0])
        first, last = (pattern.search(self._shown.text, start, end) for pattern in (_CONTENT, _LAST_CONTENT))
        return (first.start(), last.end()) if first and last else (start, start)

    def _keep_apart(self, start: int, end: int, cells: list[str]) -> None:
        """A rewriter does not see a mention or a picture, so it may take away the space beside one."""
        before = next((cells[place] for place in reversed(range(start)) if cells[place]), " ")
        after = next((cells[place] for place in range(end, len(cells)) if cells[place]), " ")
        if self._source[start - 1 : start] == " " and not before[-1].isspace():
            cells[start] = " " + cells[start]
        if not self._source[end : end + 1].isalnum() and after[0].isalnum():
            cells[end - 1] += " "

    def _emptied(self, start: int, end: int) -> list[Pair]:
        starting = (entry for place in range(start, end) for entry in self._by_content_start.get(place, ()))
        return [pair for content_end, pair in starting if content_end <= end]

    def _stands_for_a_tag(self, place: int) -> bool:
        start, end = self._shown.original_range(place, place + 1)
        stands_alone = self._shown.text[place] in "`\n " and self._shown.own_range(start, end) == (place, place + 1)
        return stands_alone and self._source[start] in "<[:"


def _escaped(mask: str) -> str:
    return mask.replace("*", "\\*")


def _is_alone(cells: list[str], first: int, inside: range) -> bool:
    return not any(cells[place].strip() for place in range(first + 1, inside.stop))


def _taken_space(cells: list[str], edge: int, word: int) -> str:
    """Clear the space between an element's edge and its nearest word, and give it back."""
    low, high = sorted((edge, word))
    space = "".join(cell for place, cell in enumerate(cells[low : high + 1], low) if place != word)
    kept = cells[word].lstrip() if edge <= word else cells[word].rstrip()
    space += " " * (len(cells[word]) - len(kept))
    cells[low : high + 1] = [""] * (high + 1 - low)
    cells[word] = kept
    return space
