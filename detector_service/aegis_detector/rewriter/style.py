"""The writer spells in lower case and simplified characters. Here its words take on the comment's own style."""

from collections.abc import Sequence
from functools import cache

import opencc
import regex

from aegis_detector.rewriter.articles import agree_article
from aegis_detector.text.characters import fold
from aegis_shared.edits import Edit, apply_edits
from aegis_shared.scripts import script_language
from aegis_shared.taxonomy import Language

_HAN = regex.compile(r"\p{Han}")
_WIDE_MARKS = str.maketrans(",!?:;", "，！？：；")
_PRONOUN = regex.compile(r"\bi\b")
_SENTENCE_START = regex.compile(r"(?r)(?:\A|[.!?…] )[ \"“(]*\Z")
# Links and `iPhone` keep their case.
_CAPITALISABLE = regex.compile(r"( *)(\p{Ll})(?!\S*[./@]\w|\w*\p{Lu})")


def rewritten(text: str, edits: Sequence[Edit], language: Language) -> str:
    """Make edits, which are in order and do not overlap."""
    styled = [edit._replace(replacement=_in_style_of(text, edit.replacement)) for edit in edits]
    result = apply_edits(text, styled)
    for count, (start, end, words) in reversed(list(enumerate(styled))):
        place = len(apply_edits(text[:start], styled[:count]))
        had_capital = text[start:end].lstrip()[:1].isupper() and _SENTENCE_START.search(
            text[:start] + " " * (start > 0)
        )
        if had_capital and (letter := _CAPITALISABLE.match(result, place)):
            result = apply_edits(result, [Edit(*letter.span(2), letter[2].upper()[:1])])
        if language == "en":
            result = _with_article(_with_article(result, place + len(words)), place)
    return result.strip()


def _with_article(text: str, seam: int) -> str:
    after = text[seam:].lstrip()
    return agree_article(text.removesuffix(after), after) + after


@cache
def _traditionaliser() -> opencc.OpenCC:
    """Its dictionaries take a tenth of a second to load, which start-up should not pay."""
    return opencc.OpenCC("s2tw")


def _in_style_of(text: str, words: str) -> str:
    if script_language(text) == "zh":
        is_traditional = any(fold(character) != character for character in _HAN.findall(text))
        words = str(_traditionaliser().convert(words)) if is_traditional else words
        return words if regex.search(r"[,!?]", text) else words.translate(_WIDE_MARKS)
    if text.isupper():
        return words.upper()
    return words if text.islower() else _PRONOUN.sub("I", words)
