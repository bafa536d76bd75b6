"""Undoing the ways in which people disguise a word. Each function reads folded text."""

import re
from collections.abc import Iterator

import regex

from aegis_detector.text.vocabulary import HALF_WORD, Vocabulary
from aegis_shared.edits import MASK, Edit

LOOK_ALIKES = dict(
    zip("авсԁеһніјкмпорԛгѕтиѵԝхуαβεηικμνορτυχςϲıɡɑ", "abcdehhijkmnopqrstuvwxyabenikuvoptuxcciga", strict=True)
)
_TO_LATIN = str.maketrans(LOOK_ALIKES)
_FOREIGN = f"[{''.join(LOOK_ALIKES)}]"
_LOOK_ALIKE = re.compile(_FOREIGN)
_LOOK_ALIKE_WORD = regex.compile(rf"(?<!\p{{L}})[a-z]*+{_FOREIGN}(?:[a-z]|{_FOREIGN})*+(?!\p{{L}})")
LATIN = re.compile("[a-z]")

_SPACED = re.compile(r"(?<![a-z0-9'])[a-z](?:[ .\-_*/,]{1,2}[a-z](?![a-z0-9']|-[a-z]{2})){2,}")
_WORD_WITH_SIGNS = re.compile(r"[a-z0-9@$*#](?:[a-z0-9@$*#]|[!|+.\-_%](?=[a-z0-9@$*#]))*")
_SUSPECT = re.compile(r"[^a-z]|(.)\1\1")
_LEET = {"0": "o", "1": "i", "3": "e", "4": "a", "5": "s", "7": "t", "@": "a", "$": "s", "!": "i"}
_WILDCARDS = "*#%"
_STARS_BETWEEN_LETTERS = re.compile(r"[a-z]\*+[a-z]")
_EMPHASIS = re.compile(r"(?<!\*)(\*{1,3})[^*]+\1(?!\*)")
_MASK = re.compile(rf"{re.escape(MASK)}(?<!\*{re.escape(MASK)})(?!\*)")
_MAX_WORD = 40
_INNER_LEET = re.compile(r"(?<=[a-z])[0134$]{1,2}(?=[a-z])")
_REPEATS = re.compile(r"(\D)\1{2,}", re.DOTALL)

_CJK = r"[\p{Han}가-힣]"
_INSERTED = regex.compile(rf"(?<={_CJK})[^\p{{L}}\n,。、?]{{1,3}}(?={_CJK})")
_LONE_FLAG_LETTER = re.compile("[🇦-🇿](?<![🇦-🇿]{2})(?![🇦-🇿])")
_NOT_LETTERS = regex.compile(r"\P{L}+")


def look_alike_letters(text: str, vocabulary: Vocabulary) -> Iterator[Edit]:
    """Cyrillic and Greek letters in a word that also has Latin ones, or that spell out abuse."""
    for match in _LOOK_ALIKE_WORD.finditer(text) if _LOOK_ALIKE.search(text) else ():
        latin = match[0].translate(_TO_LATIN)
        # In Turkish the dotless i is a letter like any other, and `sık` is not `sik`.
        is_mixed = LATIN.search(match[0]) and not match[0].replace("ı", "i").isascii()
        if is_mixed or latin in vocabulary.words:
            yield Edit(*match.span(), latin)


def spaced_letters(text: str, vocabulary: Vocabulary) -> Iterator[Edit]:
    """Join `a m o r o n` into `a moron`."""
    for match in _SPACED.finditer(text):
        places = [letter.start() for letter in LATIN.finditer(text, *match.span())]
        joined = "".join(text[place] for place in places)
        word_edges = {edge for word in vocabulary.latin_pattern.finditer(joined) for edge in word.span()}
        for index in range(1, len(places)):
            yield Edit(places[index - 1] + 1, places[index], " " if index in word_edges else "")


def _abusive_reading(word: str, vocabulary: Vocabulary) -> str | None:
    """The abusive word that this spells with digits, signs or stretched letters, if there is one."""
    letters = len(LATIN.findall(word))
    # `A55` is a road or a phone.
    if len(word) > _MAX_WORD or letters < (2 if any(map(str.isdigit, word)) else 1):
        return None
    candidates = vocabulary.latin_by_initial.get(_LEET.get(word[0], word[0]), [])
    parts = [character for character in word if character not in ".-_"]
    for candidate in candidates:
        if _spells(parts, candidate):
            return candidate
    return None


def _without_stars(word: str, vocabulary: Vocabulary) -> str | None:
    if not _STARS_BETWEEN_LETTERS.search(word):
        return None
    letters = word.replace("*", "")
    return _abusive_reading(letters, vocabulary) or (letters if _EMPHASIS.search(word) else None)


def _spells(parts: list[str], word: str) -> bool:
    """Whether each part stands for the word's next letter or stretches the one before."""
    reached = {0}
    for part in parts:
        if part in _WILDCARDS:
            reached = {count + 1 for count in reached if count < len(word)}
        else:
            letters = {"1": "il", "|": "il", "+": "t", "@": "au"}.get(part) or _LEET.get(part, part)
            reached = {count + 1 for count in reached if count < len(word) and word[count] in letters} | {
                count for count in reached if count and word[count - 1] in letters
            }
        if not reached:
            return False
    return len(word) in reached


def respelt_words(text: str, vocabulary: Vocabulary) -> Iterator[Edit]:
    """`sh1t`, `f*ck`, `id.iot` and `fuuuck`."""
    for match in _WORD_WITH_SIGNS.finditer(text):
        word, start = match[0], match.start()
        if word[0] in "*#":  # Emphasis or a hashtag.
            start += len(word) - len(word.lstrip("*#"))
            word = word.strip("*#")
        if not _SUSPECT.search(word):
            continue
        # Stars inside a word stand for letters, or else they are Markdown: `f**k` and `fu**c**k`.
        if reading := _abusive_reading(word, vocabulary) or _without_stars(word, vocabulary):
            yield Edit(start, start + len(word), reading)
        else:
            for digits in _INNER_LEET.finditer(text, start, start + len(word)):
                yield Edit(*digits.span(), "".join(_LEET[digit] for digit in digits[0]))


def inserted_signs(text: str, vocabulary: Vocabulary) -> Iterator[Edit]:
    """`시1발` and `傻 逼`. A sign goes only where that completes an abusive word."""
    for match in _INSERTED.finditer(text):
        start, end = match.span()
        for left, right in vocabulary.halves.get(text[start - 1] + text[end], ()):
            before = text[max(0, start - 4 * HALF_WORD) : start]
            after = _NOT_LETTERS.sub("", text[end : end + 4 * HALF_WORD])
            # A Korean word has to start here too: `다시 발생` and `3시 발표` hold no `시발`.
            edge = r"(?<![\p{Hangul}\d])" if "가" <= left[0] <= "힣" else ""
            if after.startswith(right) and regex.search(edge + r"\P{L}*".join(left) + "$", before):
                yield Edit(start, end, "")
                break


def typed_in_english(text: str, vocabulary: Vocabulary) -> Iterator[Edit]:
    """`tlqkf` is what the keys for `시발` give."""
    for match in vocabulary.keystroke_pattern.finditer(text):
        yield Edit(*match.span(), vocabulary.by_keystrokes[match[0]])


def lone_flag_letters(text: str, vocabulary: Vocabulary) -> Iterator[Edit]:
    """Two in a row are a flag. One alone shows as a letter in a box."""
    for match in _LONE_FLAG_LETTER.finditer(text):
        yield Edit(*match.span(), chr(ord(match[0]) - ord("🇦") + ord("a")))


def masks(text: str) -> Iterator[Edit]:
    """Our own mask says nothing, and must not part the words or letters on either side of it."""
    for match in _MASK.finditer(text):
        yield Edit(*match.span(), "")


def long_repeats(text: str) -> Iterator[Edit]:
    for match in _REPEATS.finditer(text):
        yield Edit(match.start() + 1, match.end(), match[1])
