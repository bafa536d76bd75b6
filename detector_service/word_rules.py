"""A policy's allowed and blocked words and its allowed categories, around the model's verdict.

What is allowed is blanked and the rest is judged, so that it never excuses the abuse around it.
"""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from detector_service.lexicon import lexicon
from detector_service.spans import merged
from detector_service.text.boundaries import Boundaries
from detector_service.text.normalise import normalise
from detector_service.text.vocabulary import Vocabulary, listed_vocabulary, word_pattern
from shared.detection import Detection, Span
from shared.edits import Edit, apply_edits, merge_ranges
from shared.policy import Policy
from shared.taxonomy import LANGUAGES, Category

_MAX_PASSES = 3

Range = tuple[int, int]


@cache
def _listed_categories() -> dict[str, Category]:
    return {normalise(word).text: entry.category for language in LANGUAGES for word, entry in lexicon(language).items()}


class WordRules:
    def __init__(self, policy: Policy) -> None:
        self._categories = policy.allow_categories
        self._vocabulary = Vocabulary([*listed_vocabulary().words, *policy.block_words, *policy.allow_words])
        self._allowed, blocked = (
            {normalise(word, self._vocabulary).text for word in words}
            for words in (policy.allow_words, policy.block_words)
        )
        # The longest match wins, so allowing `逼` does not allow `傻逼`.
        self._known = word_pattern({*self._allowed, *_listed_categories()})
        self._blocked = word_pattern(blocked)

    def applied(self, text: str, judge: Callable[[str], Detection]) -> Detection:
        plain = normalise(text, self._vocabulary)
        known = [(plain.original_range(*word.span()), word[0]) for word in self._known.finditer(plain.text)]
        allowed = [place for place, word in known if word in self._allowed]
        rest = _blanked(text, allowed)
        detection = judge(rest)
        for _ in range(_MAX_PASSES):
            if not (excused := [place for span in detection.spans for place in self._excused(span)]):
                break
            rest = _blanked(rest, excused)
            detection = judge(rest)
        spans = [span.model_copy(update={"text": text[span.start : span.end]}) for span in detection.spans]
        found = [plain.original_range(*word.span()) for word in self._blocked.finditer(plain.text)]
        # A blocked word may be part of an allowed phrase, as `sex` is of `sex education`.
        exempt = {place for start, end in allowed for place in range(start, end)}
        if not (blocked := [(start, end) for start, end in found if not exempt.issuperset(range(start, end))]):
            return detection.model_copy(update={"spans": spans})
        verdict = {} if detection.toxic else {"toxic": True, "label": "offensive", "native_label": "blocked_word"}
        spans = merged(text, [*spans, *_blocked_spans(text, blocked)])
        return detection.model_copy(update=verdict | {"action": "block", "score": 1.0, "spans": spans})

    def _excused(self, span: Span) -> list[Range]:
        """A span has one category, so of `fucking idiot` as profanity only the first word is excused."""
        if span.category not in self._categories:
            return []
        plain = normalise(span.text)
        words = [word for word in self._known.finditer(plain.text) if word[0] in _listed_categories()]
        places = [plain.original_range(*w.span()) for w in words if _listed_categories()[w[0]] in self._categories]
        return [(span.start + start, span.start + end) for start, end in places] if words else [(span.start, span.end)]


word_rules = lru_cache(maxsize=256)(WordRules)


def _blanked(text: str, ranges: list[Range]) -> str:
    return apply_edits(text, [Edit(start, end, " " * (end - start)) for start, end in merge_ranges(ranges)])


def _blocked_spans(text: str, ranges: list[Range]) -> Iterator[Span]:
    boundaries = Boundaries(text)
    for start, end in (boundaries.snap(*place) for place in ranges):
        yield Span(
            start=start, end=end, text=text[start:end], intensity="soft", category="other", targets=[], confidence=1.0
        )
