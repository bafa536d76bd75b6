"""Which of our three languages a text is written in, judged by its script."""

import regex

from shared.taxonomy import Language

_HANGUL = regex.compile(r"\p{Hangul}")
_HAN = regex.compile(r"\p{Han}")
_LATIN_WORD = regex.compile(r"\p{Latin}+")


def script_weights(text: str) -> dict[Language, int]:
    # A Hangul syllable or a Han character says about as much as a short English word.
    return {"ko": len(_HANGUL.findall(text)), "zh": len(_HAN.findall(text)), "en": len(_LATIN_WORD.findall(text))}


def script_language(text: str, default: Language = "en") -> Language:
    if text.isascii():
        return "en" if _LATIN_WORD.search(text) else default
    weights = script_weights(text)
    heaviest = max(weights, key=weights.__getitem__)
    return heaviest if weights[heaviest] else default
