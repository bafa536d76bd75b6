"""The words whose disguises are undone, indexed for each kind of disguise."""

import re
from collections.abc import Iterable
from functools import cache

from aegis_detector.text.characters import fold, keystrokes
from aegis_shared.languages import SOUGHT_LANGUAGES, lexicon

HALF_WORD = 3
_MIN_KEYSTROKES = 5
"""Shorter runs of keys begin English words."""
PHRASE_GAP = re.compile(r"[\s\-_]{1,3}")
_SPACED_LETTER = "[a-zß-öø-ɏα-ωа-яё]"


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        """Where a disguise could be either of two words, it is read as the earlier."""
        self.words = dict.fromkeys("".join(map(fold, word)) for word in words)
        latin = [word for word in self.words if word.isascii() and word.isalpha()]
        self.latin_pattern = re.compile(any_of(latin))
        self.unspaced_pattern = re.compile(any_of(word for word in self.words if not word.isascii()))
        self.latin_by_initial: dict[str, list[str]] = {}
        for word in latin:
            self.latin_by_initial.setdefault(word[0], []).append(word)
        typed = {keystrokes(word): word for word in self.words}
        self.by_keystrokes = {keys: word for keys, word in typed.items() if len(keys) >= _MIN_KEYSTROKES}
        """Each Korean word, by the letters that come out when it is typed with the keyboard set to English."""
        self.keystroke_pattern = re.compile(rf"(?=[a-z]{{{_MIN_KEYSTROKES}}})(?<![a-z]){any_of(self.by_keystrokes)}")
        self.halves: dict[str, list[tuple[str, str]]] = {}
        """Each way to cut a word in two, by the characters on either side of the cut."""
        for word in filter(str.isalpha, self.words):
            for cut in range(max(1, len(word) - HALF_WORD), min(len(word), HALF_WORD + 1)):
                self.halves.setdefault(word[cut - 1 : cut + 1], []).append((word[:cut], word[cut:]))


@cache
def listed_vocabulary() -> Vocabulary:
    # Pinyin initials such as `sb` are left out, or every `s.b` would be one.
    return Vocabulary(
        word for language in SOUGHT_LANGUAGES for word in lexicon(language) if language == "en" or not word.isascii()
    )


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest that matches. Grouped by their initials, a long list is searched many times faster."""
    by_initial: dict[str, list[str]] = {}
    for word in sorted(filter(None, words), key=len, reverse=True):
        by_initial.setdefault(re.escape(word[0]), []).append(re.escape(word[1:]))
    groups = "|".join(f"{initial}(?:{'|'.join(rests)})" for initial, rests in by_initial.items())
    return f"(?=[{''.join(by_initial)}])(?:{groups})" if groups else "(?!)"


def word_pattern(words: Iterable[str]) -> re.Pattern[str]:
    return whole_words(any_of(words).replace(r"\ ", PHRASE_GAP.pattern))


def whole_words(choices: str) -> re.Pattern[str]:
    """Whole English words. A Korean word may take particles but has to start here: `질병신고` holds no insult."""
    edge = rf"(?:(?<!{_SPACED_LETTER})|(?!{_SPACED_LETTER}))(?:(?<!\d)|(?!\d))"
    return re.compile(f"{edge}(?:(?<![가-힣])|(?![가-힣]))(?:{choices}){edge}", re.IGNORECASE | re.ASCII)
