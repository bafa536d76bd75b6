"""Finding the listed words in a normalised text."""

import re
from collections.abc import Iterator
from functools import cache

from aegis_detector.text.normalise import normalise
from aegis_detector.text.vocabulary import PHRASE_GAP, Vocabulary, word_pattern
from aegis_shared.edits import Range
from aegis_shared.languages import DEFAULT_LANGUAGE, SOUGHT_LANGUAGES, lexicon
from aegis_shared.mapped_text import MappedText
from aegis_shared.taxonomy import Category, Language


def plain_form(word: str, vocabulary: Vocabulary | None = None) -> str:
    return PHRASE_GAP.sub(" ", normalise(word, vocabulary).text).strip()


@cache
def listed_categories(language: Language = DEFAULT_LANGUAGE) -> dict[str, Category]:
    """The words that are sought in a text in this language."""
    codes = dict.fromkeys([*SOUGHT_LANGUAGES, language])
    return {plain_form(word): category for code in codes for word, category in lexicon(code).items()}


@cache
def _listed_pattern(language: Language) -> re.Pattern[str]:
    return word_pattern(listed_categories(language))


def listed_words(plain: MappedText, language: Language = DEFAULT_LANGUAGE) -> Iterator[tuple[Category, Range]]:
    language = DEFAULT_LANGUAGE if language in SOUGHT_LANGUAGES else language
    known = listed_categories(language)
    for match in _listed_pattern(language).finditer(plain.text):
        if category := known.get(PHRASE_GAP.sub(" ", match[0])):
            yield category, plain.original_range(*match.span())
