"""Labelled comments as the encoder's input, with the answers that it should give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aegis_detector.rewriter.checkpoint import Verdict
from aegis_detector.rewriter.comparison import comparison_layout
from aegis_detector.rewriter.layout import Layout
from aegis_detector.rewriter.pieces import Pieces, Vocabulary
from aegis_detector.rewriter.writing import MAX_WRITTEN, Gap, extents_about, passage_layout
from aegis_detector.text.tokenizer import CLOSING, UNKNOWN_PIECE
from aegis_shared.edits import Edit, Range
from aegis_shared.taxonomy import Language
from aegis_training.data.rewrites import Comment
from aegis_training.rewriter.alignment import Replacement, aligned

_MAX_TOKENS = 96
_CHOICES = 2
_MIN_LIKENESS = 0.7


class ExtentQuestion(NamedTuple):
    extents: NDArray[np.int64]
    are_right: NDArray[np.bool_]


@dataclass
class Lesson:
    layout: Layout
    language: Language
    extents: list[ExtentQuestion] = field(default_factory=list)
    next_pieces: dict[int, int] = field(default_factory=dict)
    """By the number of the blank that asks for each."""
    overlooked: dict[int, bool] = field(default_factory=dict)
    """For tokens away from the flagged ones, whether they need an edit too."""
    harm_lingers: bool | None = None
    verdicts: tuple[Verdict, ...] = ()
    flawed: Sequence[int] = ()
    """The tokens to blame, where that is known."""


class Tutor:
    """`spans` are those that the detector finds, so that the rewriter learns from the mistakes that it will meet."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def writing(self, comment: Comment, spans: Sequence[Range]) -> Iterator[Lesson]:
        pieces, flagged = self._read(comment, spans)
        lesson = Lesson(passage_layout(pieces, flagged), comment.language, harm_lingers=comment.harm_lingers)
        places = [self._replacements(pieces, choices) for choices in comment.edits]
        for site in flagged if places and all(places) else ():
            near = [choices for choices in places if any(_overlap(each.extent, site) for each in choices)]
            wanted = {each.extent for choices in near for each in choices} or {(0, 0)}
            extents = extents_about(pieces, site)
            are_right = np.array([(first, last) in wanted for first, last in extents.tolist()])
            if are_right.any() and len(near) < 2:
                lesson.extents.append(ExtentQuestion(extents, are_right))
        for choices in places:
            _add_writing(lesson, choices)
        if places and all(places):
            lesson.overlooked = _overlooked(len(pieces.ids), flagged, [choices[0].extent for choices in places])
        if flagged and len(lesson.layout) <= _MAX_TOKENS and (lesson.next_pieces or lesson.harm_lingers is not None):
            yield lesson

    def judging(self, comment: Comment, spans: Sequence[Range]) -> Iterator[Lesson]:
        pieces, flagged = self._read(comment, spans)
        drafts = {text: self._vocabulary.read(text) for text in comment.drafts}
        lessons = [
            Lesson(comparison_layout(pieces, flagged, draft), comment.language, verdicts=comment.drafts[text])
            for text, draft in drafts.items()
            if flagged and draft.ids and draft.words != pieces.words
        ]
        good = [lesson.layout for lesson in lessons if lesson.verdicts == ("good",)]
        for lesson in lessons:
            if lesson.verdicts == ("changed",):
                lesson.flawed = _slip(lesson.layout, good)
            if len(lesson.layout) <= _MAX_TOKENS:
                yield lesson

    def _read(self, comment: Comment, spans: Sequence[Range]) -> tuple[Pieces, list[Range]]:
        """A comment that the detector misses is taught with its labelled stretches."""
        pieces = self._vocabulary.read(comment.text)
        return pieces, pieces.extents(spans or [choices[0][:2] for choices in comment.edits])

    def _replacements(self, pieces: Pieces, choices: Sequence[Edit]) -> list[Replacement]:
        found = (aligned(self._vocabulary, pieces, edit) for edit in choices[:_CHOICES])
        return [r for r in found if r and len(r.written) < MAX_WRITTEN and UNKNOWN_PIECE not in r.written]


def _overlap(one: Range, other: Range) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _overlooked(count: int, flagged: Sequence[Range], edited: Sequence[Range]) -> dict[int, bool]:
    missed = [extent for extent in edited if not any(_overlap(extent, site) for site in flagged)]
    answers = dict.fromkeys(set(range(count)).difference(*(range(*each) for each in (*flagged, *edited))), False)
    answers |= {piece: True for extent in missed for piece in range(*extent)}
    return {piece + 1: answer for piece, answer in sorted(answers.items())}


def _slip(changed: Layout, good: Sequence[Layout]) -> list[int]:
    """Where a near miss differs from its good twin. The place teaches more than the verdict alone."""

    def draft_of(layout: Layout) -> list[int]:
        return layout.pieces[: layout.pieces.index(CLOSING) + 1]

    draft = draft_of(changed)
    twin = max((SequenceMatcher(None, draft_of(each), draft) for each in good), key=SequenceMatcher.ratio, default=None)
    if not twin or twin.ratio() < _MIN_LIKENESS:
        return []
    places = (range(a - (a == b), b + (a == b)) for kind, _, _, a, b in twin.get_opcodes() if kind != "equal")
    return sorted({token for place in places for token in place})


def _add_writing(lesson: Lesson, choices: Sequence[Replacement]) -> None:
    opened = {extent: Gap.opened(lesson.layout, extent) for extent in dict.fromkeys(each.extent for each in choices)}
    for extent, written in choices:
        gap = opened[extent]
        for piece in written:
            lesson.next_pieces[gap.ask(lesson.layout)] = piece
            gap = gap.with_piece(lesson.layout, piece)
        lesson.next_pieces[gap.ask(lesson.layout)] = CLOSING
