"""Changes to a training row that leave its labels true.

Harmless rows get the same disguises and formats as toxic ones, so that neither is a clue.
"""

import random
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from string import digits

from pypinyin import lazy_pinyin

from aegis_shared.edits import Edit
from aegis_training.data.example import Example

_WORD = re.compile(r"[A-Za-z]{4,}|[а-яё]{4,}|[가-힣]{2,3}|[一-鿿]{2}")
_PUNCTUATION = re.compile(r"(?<![<\w])@\w+|\b\d+\b|[.,!?;:\"()，。！？、]+")
_LONG_NUMBER = re.compile(r"(?<![A-Za-z0-9])[0-9]{3,}(?=[ .-][0-9])|(?<=[0-9][ .-])[0-9]{3,}|[0-9]{7,}")
_PLACEHOLDER = re.compile(r"<(user|number)>")
_NAMES = ("sam", "jo_92", "mina", "alexk", "wei", "the_editor", "nightowl", "pat")
_ENDINGS = (".", ".", "!", "?", "...", " lol", " 😂", "!!", " 🙄", " :)")
_MARKUP = (
    ("*", "*"), ("_", "_"), ("[[", "]]"), ("''", "''"), ("{{", "}}"), ("== ", " =="), (":: ", ""), ("(", ")"),
    ("", " 14:02, 3 May (UTC)"), ("@sam ", ""), ("#", ""), ("~", "~"), ("<em", "/>"), ("- ", ""),
)  # fmt: skip
_SIMILAR_JAMO = {"ᄉ": "ᄊ", "ᄇ": "ᄈ", "ᄌ": "ᄍ", "ᄀ": "ᄁ", "ᄁ": "ᄏ", "ᅢ": "ᅦ", "ᅵ": "ᅱ", "ᅧ": "ᅭ", "ᅡ": "ᅣ"}


def augmented(example: Example, chance: random.Random) -> Example:
    example = example.edited(_reformatted(example, chance))
    if chance.random() < 0.5:  # Invented numbers are much alike.
        numbers = _LONG_NUMBER.finditer(example.text)
        example = example.edited(Edit(*n.span(), "".join(chance.choices(digits, k=len(n[0])))) for n in numbers)
    if chance.random() < 0.12 and (disguise := _disguise(example, chance)):
        example = example.edited([disguise])
    return example.edited(_leftover_markup(example, chance)) if chance.random() < 0.04 else example


def in_context(example: Example, harmless: Sequence[str], chance: random.Random) -> Example:
    """The row somewhere among these harmless sentences."""
    sides = ["", ""]
    for sentence in harmless:
        sides[chance.randrange(2)] += sentence + " "
    end = len(example.text)
    return example.edited([Edit(0, 0, sides[0]), Edit(end, end, " " + sides[1])])


def _reformatted(example: Example, chance: random.Random) -> list[Edit]:
    """Move the row towards or away from HateXplain's form: placeholders and no punctuation."""
    text, roll = example.text, chance.random()
    if roll < 0.15:
        return [
            Edit(*mark.span(), "<user>" if mark[0][0] == "@" else "<number>" if mark[0][0].isdigit() else " ")
            for mark in _PUNCTUATION.finditer(text)
        ]
    if roll > 0.6:
        return []
    edits = [
        Edit(*mark.span(), f"@{chance.choice(_NAMES)}" if mark[1] == "user" else str(chance.randrange(200)))
        for mark in _PLACEHOLDER.finditer(text)
    ]
    if text[-1:].isalpha():
        edits.append(Edit(len(text), len(text), chance.choice(_ENDINGS)))
    elif text[-1:] in ".。":
        edits.append(Edit(len(text) - 1, len(text), ""))
    return edits


def _leftover_markup(example: Example, chance: random.Random) -> list[Edit]:
    """What stays of markup that is broken, or of a kind that we do not read, around the row or one of its words."""
    opening, closing = chance.choice(_MARKUP)
    start, end = chance.choice([(0, len(example.text)), *(word.span() for word in _WORD.finditer(example.text))][:4])
    return [Edit(start, start, opening), Edit(end, end, closing)]


def _disguise(example: Example, chance: random.Random) -> Edit | None:
    span = chance.choice(example.spans) if example.spans else None
    words = list(_WORD.finditer(example.text, span.start, span.end) if span else _WORD.finditer(example.text))
    if not words:
        return None
    word = chance.choice(words)
    respell = _korean_respellings if word[0] >= "가" else _chinese_respellings if word[0] >= "一" else _respellings
    return Edit(*word.span(), chance.choice(respell(word[0], chance)))


def _respellings(word: str, chance: random.Random) -> list[str]:
    place = chance.randrange(1, len(word) - 1)
    head, letter, tail = word[:place], word[place], word[place + 1 :]
    return [
        head + tail,
        head + letter * chance.randint(2, 4) + tail,
        head + tail[0] + letter + tail[1:],
        head + "*" + tail,
        head + chance.choice(" .-") + letter + tail,
        word.translate(str.maketrans("aeiosаеоухсзб", "43105aeoyxc36")),
    ]


def _korean_respellings(word: str, chance: random.Random) -> list[str]:
    jamo = unicodedata.normalize("NFD", word)
    place = chance.randrange(len(jamo))
    altered = jamo[:place] + _SIMILAR_JAMO.get(jamo[place], jamo[place]) + jamo[place + 1 :]
    return [word[0] + chance.choice("1!.@ ~2") + word[1:], unicodedata.normalize("NFC", altered), jamo[0] + word[1:]]


def _chinese_respellings(word: str, chance: random.Random) -> list[str]:
    sounds = lazy_pinyin(word)
    place = chance.randrange(len(word))
    head, tail = word[:place], word[place + 1 :]
    homophone = chance.choice(_homophones().get(sounds[place], [word[place]]))
    spelt = [head + part + tail for part in (homophone, homophone, sounds[place], sounds[place][0])]
    return [*spelt, word[0] + chance.choice("*. /") + word[1:]]


@cache
def _homophones() -> dict[str, list[str]]:
    """The 3,755 commonest characters, which are level one of GB 2312, by sound."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    by_sound: dict[str, list[str]] = {}
    for character in [code.decode("gb2312") for code in codes if code < b"\xd7\xfa"]:
        by_sound.setdefault(lazy_pinyin(character)[0], []).append(character)
    return by_sound
