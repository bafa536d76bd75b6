"""Replacing stretches of a text."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

MASK = "***"

Range = tuple[int, int]


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap, in any order."""
    pieces: list[str] = []
    position = 0
    for start, end, replacement in sorted(edits):
        pieces += text[position:start], replacement
        position = end
    return "".join(pieces) + text[position:]


def merge_ranges(ranges: Iterable[Range]) -> list[Range]:
    """Join the ranges that overlap or touch."""
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def holding(ordered_ranges: Sequence[Range], place: int) -> Range | None:
    """The range that the place is in, of ranges that do not overlap."""
    index = bisect_right(ordered_ranges, place, key=lambda stretch: stretch[0]) - 1
    return ordered_ranges[index] if index >= 0 and place < ordered_ranges[index][1] else None


def overlaps(ordered_ranges: Sequence[Range], start: int, end: int) -> list[Range]:
    """The parts of a stretch that lie in the ranges, which do not overlap each other."""
    found = []
    index = bisect_right(ordered_ranges, start, key=lambda stretch: stretch[1])
    while index < len(ordered_ranges) and ordered_ranges[index][0] < end:
        found.append((max(start, ordered_ranges[index][0]), min(end, ordered_ranges[index][1])))
        index += 1
    return found


def blanked(text: str, ranges: Iterable[Range]) -> str:
    """With spaces in place of the ranges, so that offsets stay as they are."""
    return apply_edits(text, [Edit(start, end, " " * (end - start)) for start, end in merge_ranges(ranges)])


def outside(ordered_ranges: Sequence[Range], start: int, end: int) -> list[Range]:
    """The parts of a stretch that lie in none of the ranges, which do not overlap each other."""
    edges = [start, *(edge for part in overlaps(ordered_ranges, start, end) for edge in part), end]
    return [(first, last) for first, last in zip(edges[::2], edges[1::2], strict=True) if first < last]


def mostly_in(ordered_ranges: Sequence[Range], start: int, end: int) -> list[Range]:
    """The parts of a stretch that lie in the ranges, if they are half of it or more."""
    parts = overlaps(ordered_ranges, start, end)
    return parts if 2 * sum(last - first for first, last in parts) >= end - start else []
