"""Weak labels from the lexicon."""

import math
import re
from dataclasses import replace
from functools import cache

from aegis_detector.text.vocabulary import PHRASE_GAP, word_pattern
from aegis_shared.edits import merge_ranges
from aegis_shared.languages import lexicon
from aegis_shared.taxonomy import CATEGORIES, Category, Language, intensity_of
from aegis_training.data.example import Example, MarkedSpan

SWEARING = re.compile(r"fuck|shit|bitch|cunt|\bass(hole)?s?\b", re.IGNORECASE)
_LEADING_FILLER = re.compile(r"^(?:(?:an?|the|you|your|is|are|this|that|these|those|such|so) )+", re.IGNORECASE)


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    return word_pattern(lexicon(language))


def _category(word: str, language: Language) -> Category:
    return lexicon(language).get(word) or lexicon(language).get(PHRASE_GAP.sub(" ", word), "other")


def listed_spans(text: str, language: Language) -> tuple[MarkedSpan, ...]:
    lower = text.replace("İ", "i").lower()  # That letter alone would become two, and move the offsets.
    found = ((match, _category(match[0], language)) for match in _pattern(language).finditer(lower))
    return tuple(MarkedSpan(*match.span(), intensity_of(category), category) for match, category in found)


def with_tight_spans(example: Example, max_words: float = math.inf) -> Example:
    """English labels often mark a whole phrase for one rude word. What surrounds that word teaches nothing."""
    if example.language != "en" or not example.spans:
        return example
    spans, doubtful = [], list(example.doubtful)
    for span in example.spans:
        text = example.text[span.start : span.end]
        if span.intensity == "hard" or " " not in text:
            spans.append(span)
            continue
        if listed := listed_spans(text, "en"):
            runs = merge_ranges((word.start, word.end + 1) for word in listed)
            spans += [replace(span, start=span.start + start, end=span.start + end - 1) for start, end in runs]
        elif len(text.split()) <= max_words:
            spans.append(replace(span, start=span.end - len(_LEADING_FILLER.sub("", text))))
            continue
        doubtful.append((span.start, span.end))
    return replace(example, spans=tuple(spans), doubtful=tuple(doubtful))


def with_categories(example: Example) -> Example:
    """A span has one category, so `fucking idiot` is marked as an insult alone. The comment still swears."""
    if (example.toxic or 0) < 0.5:
        return example
    found = {span.category for span in example.spans or ()}
    categories = {name: float(name in found) for name in CATEGORIES} if found and None not in found else {}
    if swears(example):
        categories["profanity"] = 1.0
    if example.label == "hate":
        categories["identity_attack"] = 1.0
    return replace(example, categories=categories)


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
