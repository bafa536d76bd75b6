"""A policy's allowed and blocked words and its allowed categories, around the model's verdict.

What is allowed is blanked and the rest is judged, so that it never excuses the abuse around it.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from detector_service.lexicon import lexicon
from detector_service.spans import MIN_CONFIDENCE, merged
from detector_service.text.boundaries import Boundaries
from detector_service.text.normalise import Normalised, normalise
from detector_service.text.vocabulary import PHRASE_GAP, Vocabulary, listed_vocabulary, word_pattern
from shared.detection import Detection, Span
from shared.edits import Edit, apply_edits, merge_ranges
from shared.policy import Policy
from shared.taxonomy import LANGUAGES, Category, intensity_of

_MAX_PASSES = 3
_LETTER = re.compile(r"\w")
_TRIPLE = re.compile(r"(.)\1\1", re.IGNORECASE)

Range = tuple[int, int]


def _plain(word: str, vocabulary: Vocabulary | None = None) -> str:
    return PHRASE_GAP.sub(" ", normalise(word, vocabulary).text).strip()


def _found(pattern: re.Pattern[str], plain: Normalised) -> Iterator[tuple[str, Range]]:
    return ((PHRASE_GAP.sub(" ", word[0]), plain.original_range(*word.span())) for word in pattern.finditer(plain.text))


@cache
def _listed_categories() -> dict[str, Category]:
    return {_plain(word): entry.category for language in LANGUAGES for word, entry in lexicon(language).items()}


class WordRules:
    def __init__(self, policy: Policy) -> None:
        self._categories = policy.allow_categories
        words = (word for phrase in (*policy.block_words, *policy.allow_words) for word in PHRASE_GAP.split(phrase))
        self._vocabulary = Vocabulary([*listed_vocabulary().words, *words])
        self._allowed = {_plain(word, self._vocabulary) for word in policy.allow_words}
        # Normalising cuts `kkk` to `kk`, so the length as typed counts too.
        by_length = sorted(policy.block_words, key=len, reverse=True)
        self._blocked = {_plain(word, self._vocabulary): len(word) if _TRIPLE.search(word) else 0 for word in by_length}
        # The longest match wins, so allowing `逼` does not allow `傻逼`.
        self._known_pattern = word_pattern({*self._allowed, *_listed_categories()})
        self._blocked_pattern = word_pattern(self._blocked)

    def applied(self, text: str, judge: Callable[[str], Detection]) -> Detection:
        plain = normalise(text, self._vocabulary)
        allowed = [place for word, place in _found(self._known_pattern, plain) if word in self._allowed]
        rest = _blanked(text, allowed)
        detection = self._without_allowed_categories(rest, judge)
        if allowed:
            # A threat or a claim about a group falls apart without one of its words.
            whole = self._without_allowed_categories(text, judge)
            if any(span.intensity == "hard" and _LETTER.search(rest, span.start, span.end) for span in whole.spans):
                detection = whole
        spans = [span.model_copy(update={"text": text[span.start : span.end]}) for span in detection.spans]
        # A blocked word may be part of an allowed phrase, as `sex` is of `sex education`.
        blocked = [
            (start, end)
            for word, (start, end) in _found(self._blocked_pattern, plain)
            if end - start >= self._blocked[word] and rest[start:end].strip()
        ]
        if not blocked:
            return detection.model_copy(update={"spans": spans})
        verdict = {} if detection.toxic else {"toxic": True, "label": "offensive", "native_label": "blocked_word"}
        spans = merged(text, [*spans, *_blocked_spans(text, blocked)])
        return detection.model_copy(update=verdict | {"action": "block", "score": 1.0, "spans": spans})

    def _without_allowed_categories(self, text: str, judge: Callable[[str], Detection]) -> Detection:
        detection = judge(text)
        for _ in range(_MAX_PASSES):
            if not (excused := [place for span in detection.spans for place in self._excused(span)]):
                break
            text = _blanked(text, excused)
            detection = judge(text)
        return detection

    def _excused(self, span: Span) -> list[Range]:
        """A span has one category, so of `fucking idiot` as profanity only the first word is excused."""
        # An insult is hard when it is aimed at a group.
        category = "identity_attack" if span.intensity != intensity_of(span.category) else span.category
        if category not in self._categories:
            return []
        found = _found(self._known_pattern, normalise(span.text))
        listed = [(_listed_categories()[word], place) for word, place in found if word in _listed_categories()]
        if not listed:  # A span that is only a guess may be a whole sentence.
            return [(span.start, span.end)] if span.confidence >= MIN_CONFIDENCE else []
        return [(span.start + start, span.start + end) for kind, (start, end) in listed if kind in self._categories]


word_rules = lru_cache(maxsize=256)(WordRules)


def _blanked(text: str, ranges: list[Range]) -> str:
    return apply_edits(text, [Edit(start, end, " " * (end - start)) for start, end in merge_ranges(ranges)])


def _blocked_spans(text: str, ranges: list[Range]) -> Iterator[Span]:
    boundaries = Boundaries(text)
    for start, end in (boundaries.snap(*place) for place in ranges):
        yield Span(
            start=start, end=end, text=text[start:end], intensity="soft", category="other", targets=[], confidence=1.0
        )
