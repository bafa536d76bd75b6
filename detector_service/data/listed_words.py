"""Weak labels from the lexicon."""

import re
from dataclasses import replace
from functools import cache

from detector_service.data.example import Example, MarkedSpan
from detector_service.lexicon import lexicon
from shared.taxonomy import Language, intensity_of

SWEARING = re.compile(r"fuck|shit|bitch|cunt|\bass(hole)?s?\b", re.IGNORECASE)


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    words = "|".join(map(re.escape, sorted(lexicon(language), key=len, reverse=True)))
    # A Korean word may take particles but has to start here: `질병신고` holds no insult.
    start, end = r"(?:(?<![a-z])|(?![a-z]))(?:(?<![가-힣])|(?![가-힣]))", r"(?:(?<![a-z])|(?![a-z]))"
    return re.compile(f"{start}(?:{words}){end}", re.IGNORECASE | re.ASCII)


def listed_spans(text: str, language: Language) -> tuple[MarkedSpan, ...]:
    found = ((match, lexicon(language)[match[0].lower()].category) for match in _pattern(language).finditer(text))
    return tuple(MarkedSpan(*match.span(), intensity_of(category), category) for match, category in found)


def swears(example: Example) -> bool:
    spans = listed_spans(example.text, example.language)
    return bool(SWEARING.search(example.text)) or any(span.category == "profanity" for span in spans)


def with_swearing_offensive(example: Example) -> Example:
    """Most sets let friendly swearing pass as normal. We call it offensive."""
    if example.toxic is None or example.toxic == 1 or not swears(example):
        return example
    classes = {name: share * example.toxic for name, share in (example.classes or {}).items()}
    classes["offensive"] = classes.get("offensive", 0) + 1 - example.toxic
    known = example.classes is not None or example.toxic < 0.5
    total = sum(classes.values())
    return replace(
        example,
        toxic=1.0,
        classes={name: share / total for name, share in classes.items()} if known else None,
        spans=example.spans or listed_spans(example.text, example.language) or None,
    )
