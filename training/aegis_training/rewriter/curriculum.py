"""Which lessons a run holds, and how often."""

import random
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatch
from typing import NamedTuple

from aegis_detector.rewriter.pieces import Vocabulary
from aegis_detector.text.tokenizer import CLOSING, UNKNOWN_PIECE
from aegis_shared.edits import Range
from aegis_shared.taxonomy import Language
from aegis_training.data.rewrites import Comment
from aegis_training.rewriter.lessons import Lesson, Tutor

Sources = Mapping[str, Sequence[Comment]]

_THINNED = 0.2


class Passes(NamedTuple):
    """How often each comment of a source is taught, on average."""

    writing: float = 0.0
    withholding: float = 0.0
    """Of the comments whose harm lingers."""
    judging: float = 0.0


def lessons_from(
    sources: Sources,
    passes: Mapping[str, Passes],
    vocabulary: Vocabulary,
    find_spans: Callable[[list[str]], Mapping[str, Sequence[Range]]],
    seed: int = 0,
) -> list[Lesson]:
    """A source takes the passes of the first pattern that fits its name."""
    chance, tutor = random.Random(seed), Tutor(vocabulary)
    to_write: list[Comment] = []
    to_judge: list[Comment] = []
    for name, comments in sources.items():
        own = next((each for pattern, each in passes.items() if fnmatch(name, pattern)), Passes())
        to_write += _repeated([comment for comment in comments if comment.edits], own.writing, chance)
        to_write += _repeated([comment for comment in comments if comment.harm_lingers], own.withholding, chance)
        to_judge += _repeated([comment for comment in comments if comment.drafts], own.judging, chance)
    spans = find_spans(sorted({comment.text for comment in to_write + to_judge}))
    return [
        *(lesson for comment in to_write for lesson in tutor.writing(comment, _some_of(spans[comment.text], chance))),
        *(lesson for comment in to_judge for lesson in tutor.judging(comment, spans[comment.text])),
    ]


def writable_pieces(
    lessons: Sequence[Lesson], sources: Sources, vocabulary: Vocabulary, languages: Sequence[Language]
) -> dict[Language, list[int]]:
    """Those of the taught replacements and of our own good rewrites. The writer can spell nothing else."""
    writable = {language: {CLOSING} for language in languages}
    for lesson in lessons:
        writable[lesson.language].update(lesson.next_pieces.values())
    for comment in (
        comment for name, comments in sources.items() if name.startswith("rewrites") for comment in comments
    ):
        good = [text for text, verdicts in comment.drafts.items() if verdicts == ("good",)]
        for text in [*good, comment.rewrite] if comment.edits else good:
            writable[comment.language].update(vocabulary.read(text).ids)
    return {language: sorted(pieces - {UNKNOWN_PIECE}) for language, pieces in writable.items()}


def _some_of(spans: Sequence[Range], chance: random.Random) -> Sequence[Range]:
    """The detector seldom overlooks a word, and the writer needs more practice than that at noticing one."""
    is_thinned = len(spans) > 1 and chance.random() < _THINNED
    return sorted(chance.sample(spans, len(spans) - 1)) if is_thinned else spans


def _repeated(comments: list[Comment], passes: float, chance: random.Random) -> list[Comment]:
    whole, part = divmod(passes, 1)
    return comments * int(whole) + chance.sample(comments, round(part * len(comments)))
