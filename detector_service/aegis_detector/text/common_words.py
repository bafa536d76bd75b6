"""How much of a text is in each language's everyday words."""

import tomllib
import unicodedata
from collections import Counter
from collections.abc import Sequence, Set
from string import ascii_lowercase

from aegis_shared.languages import DEFAULT_LANGUAGE, FOLDER, LANGUAGES, read

_STEM = 5
"""Words are known by their first letters, because most of these languages have many endings."""


def _bare(word: str) -> str:
    """People leave out accents."""
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word.replace("ı", "i")) if not unicodedata.combining(c))


def _listed(language: str) -> list[str]:
    return read(language, "common_words.txt").partition("\n")[2].split()


ENGLISH_WORDS = frozenset(_listed(DEFAULT_LANGUAGE))
WITH_A_LIST = [c for c in LANGUAGES if c != DEFAULT_LANGUAGE and (FOLDER / c / "common_words.txt").exists()]


def _indexes() -> tuple[dict[str, list[str]], dict[str, list[str]], dict[str, frozenset[str]]]:
    """Our languages by stem, the others by word, and the letters of each of ours."""
    alphabets = {}
    ours: dict[str, list[str]] = {}
    taken = set(ENGLISH_WORDS)
    for code in WITH_A_LIST:
        alphabets[code] = frozenset("".join(spelt := _listed(code)) + ascii_lowercase + "'")
        taken |= (words := set(map(_bare, spelt)))
        for stem in {word[:_STEM] for word in words}:
            ours.setdefault(stem, []).append(code)
    others: dict[str, list[str]] = {}
    for code, listed in tomllib.loads((FOLDER / "others.toml").read_text(encoding="utf-8")).items():
        for word in set(map(_bare, listed.split())) - taken:
            others.setdefault(word, []).append(code)
    return ours, others, alphabets


_OURS, _OTHERS, _ALPHABETS = _indexes()


def can_spell(code: str, letters: Set[str]) -> bool:
    """Whether this is a language of ours that has all these letters."""
    return code in _ALPHABETS and letters <= _ALPHABETS[code]


def shares_of_ours(words: Sequence[str]) -> dict[str, float]:
    """By letters, because the shortest words are common to many languages."""
    shares, letters = dict.fromkeys(WITH_A_LIST, 0.0), sum(map(len, words))
    for word in words:
        for code in _OURS.get(_bare(word.rpartition("'")[2])[:_STEM], ()):
            shares[code] += len(word) / letters
    return shares


def most_given_away(words: Sequence[str]) -> tuple[str, int]:
    """The language that we do not judge of which the text has most words, and how many."""
    found = [code for word in words for code in _OTHERS.get(_bare(word), ())]
    return Counter(found).most_common(1)[0] if found else ("", 0)
