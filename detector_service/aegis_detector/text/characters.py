"""Folding each character to the plain form that the model is trained on."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import opencc
import regex

from aegis_shared.edits import Edit

# One Arabic ligature expands 18 times under NFKC. Such characters disguise nothing, so they stay.
_MAX_EXPANSION = 4
_SIMPLIFIER = opencc.OpenCC("t2s")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cf}\p{Cs}\p{Mn}\p{Me}\p{EMod}]")
_HAN = regex.compile(r"\p{Han}")
_DECORATED_LATIN = regex.compile(r"LATIN (?:(?:SMALL|CAPITAL) LETTER|LETTER SMALL CAPITAL) ([A-Z])\b")
_QUOTES = str.maketrans("‘’“”▁", "''\"\"_")


@lru_cache(maxsize=1 << 16)
def fold(character: str) -> str:
    """Lower case, simplified, without width, accents or decoration. Invisible characters vanish."""
    if character.isspace():
        return "\n" if character in "\n\r\u2028\u2029" else " "
    if _INVISIBLE.match(character):
        return ""
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) > _MAX_EXPANSION:
        return character
    if _HAN.match(plain):
        return str(_SIMPLIFIER.convert(plain))
    if len(plain) == 1 and (latin := _DECORATED_LATIN.search(unicodedata.name(plain, ""))):
        return latin[1].lower()
    return _INVISIBLE.sub("", plain.lower().translate(_QUOTES))


# NFKC turns every typed consonant into an initial, so one with no vowel after it is read as a final.
# ㅋ is left out: after a syllable it is laughter.
_INITIAL_TO_FINAL = dict(zip("ᄀᄁᄂᄃᄅᄆᄇᄉᄊᄋᄌᄎᄐᄑᄒ", "ᆨᆩᆫᆮᆯᆷᆸᆺᆻᆼᆽᆾᇀᇁᇂ", strict=True))
_SPELT_SYLLABLE = re.compile(rf"([ᄀ-ᄒ][ᅡ-ᅵ])([ᆨ-ᇂ]|[{''.join(_INITIAL_TO_FINAL)}](?![ᅡ-ᅵ]))?")


def compose_hangul(text: str) -> Iterator[Edit]:
    for match in _SPELT_SYLLABLE.finditer(text):
        final = _INITIAL_TO_FINAL.get(match[2], match[2] or "")
        yield Edit(*match.span(), unicodedata.normalize("NFC", match[1] + final))


# The standard Korean keyboard, in Unicode's order of initials, vowels and finals. Folding has dropped the shift key.
_JAMO_KEYS = {
    0x1100: "r r s e e f a q q t t d w w c z x v g",
    0x1161: "k o i o j p u p h hk ho hl y n nj np nl b m ml l",
    0x11A8: "r r rt s sw sg e f fr fa fq ft fx fv fg a q qt t t d w c z x v g",
}
_KEYS = {point: keys for first, row in _JAMO_KEYS.items() for point, keys in enumerate(row.split(), first)}


def keystrokes(word: str) -> str:
    """The keys that type a word of Hangul syllables. Empty for any other word."""
    is_korean = all("가" <= character <= "힣" for character in word)
    return unicodedata.normalize("NFD", word).translate(_KEYS) if is_korean else ""
