"""Finding the listed words in a normalised text."""

import re
from collections.abc import Iterator
from functools import cache

from aegis_detector.text.normalise import normalise
from aegis_detector.text.vocabulary import PHRASE_GAP, Vocabulary, word_pattern
from aegis_shared.edits import Range
from aegis_shared.languages import SOUGHT_LANGUAGES, lexicon
from aegis_shared.mapped_text import MappedText
from aegis_shared.taxonomy import Category


def plain_form(word: str, vocabulary: Vocabulary | None = None) -> str:
    return PHRASE_GAP.sub(" ", normalise(word, vocabulary).text).strip()


@cache
def listed_categories() -> dict[str, Category]:
    return {plain_form(word): category for code in SOUGHT_LANGUAGES for word, category in lexicon(code).items()}


@cache
def _listed_pattern() -> re.Pattern[str]:
    return word_pattern(listed_categories())


def listed_words(plain: MappedText) -> Iterator[tuple[Category, Range]]:
    known = listed_categories()
    for match in _listed_pattern().finditer(plain.text):
        if category := known.get(PHRASE_GAP.sub(" ", match[0])):
            yield category, plain.original_range(*match.span())
