"""A policy's allowed and blocked words and its allowed categories, around the model's verdict.

What is allowed is blanked and the rest is judged, so that it never excuses the abuse around it.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from aegis_detector.findings import Assessment, Finding
from aegis_detector.spans import MIN_CONFIDENCE
from aegis_detector.text.boundaries import Boundaries
from aegis_detector.text.listed import listed_words
from aegis_detector.text.normalise import normalise
from aegis_detector.text.vocabulary import Vocabulary, listed_vocabulary
from aegis_detector.text.word_list import WordList, parts_of
from aegis_shared.detection import Span
from aegis_shared.edits import Range, blanked, holding, merge_ranges, overlaps
from aegis_shared.mapped_text import MappedText
from aegis_shared.policy import Policy
from aegis_shared.scripts import script_language
from aegis_shared.taxonomy import Category

_MAX_PASSES = 3
_LETTER = re.compile(r"\w")


class WordRules:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        words = (part for word in (*policy.block_words, *policy.allow_words) for part in parts_of(word))
        self._vocabulary = Vocabulary([*listed_vocabulary().words, *words])
        self._allowed = WordList(policy.allow_words, self._vocabulary)
        self._blocked = WordList(policy.block_words, self._vocabulary)

    def without_allowed(self, text: str, assess: Callable[[str], Assessment]) -> Assessment:
        text = blanked(text, self._policy.mask.found_in(text))
        allowed = self._allowed_places(normalise(text, self._vocabulary))
        rest = blanked(text, allowed)
        found = self._without_allowed_categories(rest, assess)
        if allowed:
            # A threat or a claim about a group falls apart without one of its words.
            whole = self._without_allowed_categories(text, assess)
            spans = (finding.span for finding in whole.findings)
            if any(span.intensity == "hard" and _LETTER.search(rest, span.start, span.end) for span in spans):
                found = whole
            found = found._replace(concerns=whole.concerns)
        return found

    def blocked_in(self, text: str) -> Assessment:
        plain = normalise(text, self._vocabulary)
        # A blocked word may be part of an allowed phrase, as `sex` is of `sex education`.
        rest = blanked(text, self._allowed_places(plain))
        blocked = [(start, end) for start, end in self._blocked.places(plain) if rest[start:end].strip()]
        return _blocked_words(text, merge_ranges(blocked)) if blocked else Assessment([], [])

    def _allowed_places(self, plain: MappedText) -> list[Range]:
        """The longest match wins, so allowing `逼` does not allow `傻逼`."""
        allowed = self._allowed.places(plain)
        listed = [place for _, place in listed_words(plain)] if allowed else []
        return [(a, b) for a, b in allowed if all(a <= start and end <= b for start, end in _touched(listed, a, b))]

    def _without_allowed_categories(self, text: str, assess: Callable[[str], Assessment]) -> Assessment:
        found = first = assess(text)
        for _ in range(_MAX_PASSES):
            if not (excused := [place for finding in found.findings for place in self._excused(finding)]):
                break
            text = blanked(text, excused)
            found = assess(text)
        return found._replace(concerns=first.concerns)

    def _excused(self, finding: Finding) -> list[Range]:
        """A span has one category, so of `fucking idiot` as profanity only the first word is excused."""
        span = finding.span

        def passes(category: Category) -> bool:
            action = self._policy.action_for(category, finding.language, finding.score)
            return category in self._policy.allow_categories or action == "allow"

        if not passes(span.harm):
            return []
        listed = list(listed_words(normalise(span.text), finding.language))
        if not listed:  # A span that is only a guess may be a whole sentence.
            return [(span.start, span.end)] if span.confidence >= MIN_CONFIDENCE else []
        return [(span.start + start, span.start + end) for kind, (start, end) in listed if passes(kind)]


def _touched(ordered_ranges: list[Range], start: int, end: int) -> list[Range]:
    return [whole for first, _ in overlaps(ordered_ranges, start, end) if (whole := holding(ordered_ranges, first))]


word_rules = lru_cache(maxsize=256)(WordRules)


def _blocked_words(text: str, ranges: list[Range]) -> Assessment:
    boundaries, language = Boundaries(text), script_language(text)
    marks = Span(start=0, end=0, text="", intensity="soft", category="other", targets=[], confidence=1.0)
    finding = Finding(marks, 1.0, language, "offensive", "blocked_word", [])
    return Assessment([(1.0, None)], [finding.at(*boundaries.snap(*place), blocked_word=True) for place in ranges])
