"""Finding a policy's own words, which may have wildcards, in a normalised text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aegis_detector.text.chinese_words import ChineseWords
from aegis_detector.text.listed import listed_categories, plain_form
from aegis_detector.text.normalise import normalise
from aegis_detector.text.vocabulary import PHRASE_GAP, Vocabulary, whole_words, word_pattern
from aegis_shared.edits import Range
from aegis_shared.mapped_text import MappedText

# A run of stars, as in `f***`, is how the word is spelt.
_WILDCARD = re.compile(r"(?<!\*)\*(?!\*)")
_LETTER = "[a-z0-9а-я가-힣]"
_OPENING, _MIDDLE, _ENDING = f"{_LETTER}{{0,30}}", f"(?:{_LETTER}{{0,30}}|[一-鿿]{{1,2}})", f"{_LETTER}*"
_TRIPLE = re.compile(r"([^*\d])\1\1", re.IGNORECASE)


class _Kind(NamedTuple):
    opens_wild: bool
    ends_wild: bool
    has_triple: bool
    """Normalising cuts `kkk` to `kk`, so such a word matches only where the text has been cut."""


def parts_of(word: str) -> list[str]:
    return [part for stretch in _WILDCARD.split(word) for part in PHRASE_GAP.split(stretch) if part]


class WordList:
    def __init__(self, words: Iterable[str], vocabulary: Vocabulary) -> None:
        by_kind: dict[_Kind, list[str]] = {}
        for word in words:
            stars = [star.start() for star in _WILDCARD.finditer(word)]
            kind = _Kind(0 in stars, len(word) - 1 in stars, bool(_TRIPLE.search(word)))
            if plain := _plain(word[kind.opens_wild : len(word) - kind.ends_wild], vocabulary):
                by_kind.setdefault(kind, []).append(plain)
        self._patterns = [(kind, pattern) for kind, own in by_kind.items() for pattern in _patterns(kind, own)]

    def places(self, plain: MappedText) -> list[Range]:
        """In the original."""
        chinese = ChineseWords(plain.text)

        def fits(kind: _Kind, match: re.Match[str]) -> bool:
            start, end = plain.original_range(*match.span())
            closed_edges = [match.start()] * (not kind.opens_wild) + [match.end()] * (not kind.ends_wild)
            is_long_enough = end - start > len(match[0]) or not kind.has_triple
            return is_long_enough and not any(chinese.rules_out(match[0], edge) for edge in closed_edges)

        found = []
        for kind, pattern in self._patterns:
            place = 0
            while longest := pattern.search(plain.text, place):
                match = next((each for each in _with_shorter(longest) if fits(kind, each)), None)
                found += [plain.original_range(*match.span())] if match else []
                place = match.end() if match else longest.start() + 1
        return found


def _plain(word: str, vocabulary: Vocabulary) -> str:
    """`f*ck` is the listed word that it hides. Other stars are kept from normalising, which reads two as emphasis."""
    if (whole := plain_form(word, vocabulary)) in listed_categories():
        return whole
    stretches = (normalise(stretch, vocabulary).text for stretch in _WILDCARD.split(word))
    return PHRASE_GAP.sub(" ", "*".join(stretches)).strip()


def _patterns(kind: _Kind, words: list[str]) -> Iterator[re.Pattern[str]]:
    wild = [word for word in words if kind.opens_wild or kind.ends_wild or _WILDCARD.search(word)]
    yield word_pattern(set(words) - set(wild))
    if wild:
        bodies = "|".join(_MIDDLE.join(map(re.escape, _WILDCARD.split(word))) for word in sorted(wild, key=len)[::-1])
        bodies = bodies.replace(r"\ ", PHRASE_GAP.pattern)
        yield whole_words(f"{_OPENING * kind.opens_wild}(?:{bodies}){_ENDING * kind.ends_wild}")


def _with_shorter(longest: re.Match[str]) -> Iterator[re.Match[str]]:
    """A longer Chinese word that turns out to be wrong must not hide a shorter one that starts with it."""
    match: re.Match[str] | None = longest
    while match:
        yield match
        match = None if match[0].isascii() else match.re.match(match.string, match.start(), match.end() - 1)
