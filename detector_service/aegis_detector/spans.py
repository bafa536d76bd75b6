"""From the tags of toxic windows to the spans that callers see."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Floats
from aegis_detector.model.crf import B_HARD, B_SOFT, I_HARD, I_SOFT, OUTSIDE
from aegis_detector.text.aimed import is_aimed
from aegis_detector.text.boundaries import Boundaries
from aegis_detector.text.vocabulary import listed_vocabulary
from aegis_detector.text.windows import Unit, Window
from aegis_shared.detection import Span
from aegis_shared.profiles import Profile
from aegis_shared.sentences import sentences
from aegis_shared.taxonomy import Category, TargetName, intensity_of

MIN_CONFIDENCE = 0.6
_MIN_BEST_GUESS = 0.15
_CATEGORY_CONTEXT = 80


class SpanFinder:
    def __init__(
        self, encoder: TextEncoder, profile: Profile, categoriser: TextEncoder | None, min_confidence: float
    ) -> None:
        """The categoriser names the spans of a detector that has only the paper's heads."""
        self._heads = encoder.heads
        self._min_confidence = min_confidence
        self._min_units = profile.min_span_units
        self._tags_set_intensity = profile.tags_set_intensity
        self._categoriser = categoriser

    def spans(
        self, text: str, boundaries: Boundaries, window: Window, states: Floats, targets: list[TargetName]
    ) -> Iterator[Span]:
        """At least one span from a toxic window, given with the targets that it attacks."""
        units = window.units()
        emissions = self._heads.tags(states, units)
        harm = 1 - np.exp(emissions[:, OUTSIDE])
        runs = [run for run in tagged_runs(self._heads.crf.decode(emissions)) if len(harm[run]) >= self._min_units]
        confident = [run for run in runs if harm[run].max() >= self._min_confidence]
        listed = _listed_words(window)
        for run in confident or [_best_guess(text, units, harm, self._min_units)]:
            start, end = units[run][0].start, units[run][-1].end
            touched = [(start, end), *(word for word in listed if word[0] < end and start < word[1])]
            start, end = boundaries.snap(min(first for first, _ in touched), max(last for _, last in touched))
            votes = np.exp(emissions[run]).sum(axis=0)
            hard = votes[B_HARD:].sum() > votes[B_SOFT:B_HARD].sum()
            if self._categoriser:
                category = _category_in_context(self._categoriser, text, start, end)
            else:
                category = self._heads.category(states, [unit.token for unit in units[run]])
            if category == "profanity" and is_aimed(text, start, end):
                category = "insult"
            if not self._tags_set_intensity:
                # Only a group makes an insult hard, whatever the rest of the comment says.
                hard = (hard and bool(targets) and category != "profanity") or intensity_of(category) == "hard"
            yield Span(
                start=start,
                end=end,
                text=text[start:end],
                intensity="hard" if hard else "soft",
                category=category,
                targets=[] if category == "profanity" else targets,
                confidence=round(float(harm[run].max()), 4),
            )


def _category_in_context(encoder: TextEncoder, text: str, start: int, end: int) -> Category:
    offset = max(0, start - _CATEGORY_CONTEXT)
    for read in encoder.encode([text[offset : end + _CATEGORY_CONTEXT]])[0].windows:
        if tokens := [unit.token for unit in read.window.units() if start - offset < unit.end <= end - offset]:
            return encoder.heads.category(encoder.depth(read).states, tokens)
    return "other"


def _listed_words(window: Window) -> list[tuple[int, int]]:
    """No space marks where a Korean or Chinese word ends, and the tags can stop inside one."""
    words = listed_vocabulary().unspaced_pattern.finditer(
        window.source.text, window.offsets[0][0], window.offsets[-1][1]
    )
    return [window.source.original_range(*word.span()) for word in words]


def tagged_runs(tags: Sequence[int]) -> list[slice]:
    """Each B tag with the I tags that follow it."""
    edges = [index for index, tag in enumerate(tags) if tag not in (I_SOFT, I_HARD)]
    return [slice(first, last) for first, last in pairwise([*edges, len(tags)]) if tags[first] != OUTSIDE]


def _best_guess(text: str, units: Sequence[Unit], harm: Floats, min_units: int) -> slice:
    """For a toxic window with no confident span: its worst words, or failing that their sentence."""
    peak = int(harm.argmax())
    if harm[peak] >= _MIN_BEST_GUESS:
        belongs = harm >= 0.7 * harm[peak]
        # The worst stretch of the shortest length that counts. As a sentence, it would leave nothing to rewrite.
        first = max(range(max(0, peak + 1 - min_units), peak + 1), key=lambda at: harm[at : at + min_units].sum())
        belongs[first : first + min_units] = True
    else:
        offset = units[0].start
        sentence_starts = [offset + start for start, _ in sentences(text[offset : units[-1].end])]
        sentence_of = np.searchsorted(sentence_starts, [unit.start for unit in units], side="right")
        belongs = sentence_of == sentence_of[peak]
    outside = np.flatnonzero(~belongs)
    return slice(int(outside[outside < peak].max(initial=-1)) + 1, int(outside[outside > peak].min(initial=len(units))))
