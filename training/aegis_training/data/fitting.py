"""Span labels name only the new word. Here they become exact edits, with the grammar and commas around them."""

from collections.abc import Iterable
from itertools import pairwise, takewhile

import regex

from aegis_detector.rewriter.articles import agree_article
from aegis_shared.edits import Edit
from aegis_training.data.particles import agree_particle

_SENTENCE_START = regex.compile(r"(?r)(?:\A|[.!?。！？…\n]) *\Z")
_CLOSING_MARKS = regex.compile(r" *[,;:.!?，、；：。！？…]++(?![\p{Latin}\d()])| *\Z")
_STRANDED_PARTICLE = regex.compile(r"들?(?:[은는이가을를과와아야의도만]|에게|한테)?(?![가-힣])")


def fitted(text: str, edits: Iterable[Edit]) -> tuple[Edit, ...] | None:
    """None if two of them lay claim to the same characters."""
    exact = tuple(_fitted(text, edit) for edit in sorted(edits))
    return exact if all(one.end <= other.start for one, other in pairwise(exact)) else None


def _fitted(text: str, edit: Edit) -> Edit:
    start, end, new = edit
    before, after = text[:start], text[end:]
    before, after = (before, agree_particle(new, after)) if new else _closed_up(before, after)
    before = agree_article(before, new + after)
    same_before = _shared_length(before, text[:start])
    same_after = _shared_length(after[::-1], text[end:][::-1])
    return Edit(same_before, len(text) - same_after, before[same_before:] + new + after[: len(after) - same_after])


def _shared_length(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _closed_up(before: str, after: str) -> tuple[str, str]:
    if not before[-1:].isalnum() and (particle := _STRANDED_PARTICLE.match(after)):
        after = after[particle.end() :]
    marks = _CLOSING_MARKS.match(after)
    if _SENTENCE_START.search(before):
        return before, after[marks.end() if marks else 0 :].lstrip(" ")
    if marks:
        return before.rstrip(" ,;:，、；："), after.lstrip(" ")
    return before, after.lstrip(" ") if before.endswith(" ") else after
