"""Which of our languages a text is written in, judged by its script."""

import regex

from aegis_shared.languages import DEFAULT_LANGUAGE, LANGUAGES, rules
from aegis_shared.taxonomy import Language

# Each script stands for its first language. The default language comes last, so that a tie goes against it.
_BY_SCRIPT = {rules(code).script: code for code in (*reversed(LANGUAGES), DEFAULT_LANGUAGE)}
SCRIPT_LANGUAGES = sorted(_BY_SCRIPT.values(), key=lambda code: (code == DEFAULT_LANGUAGE, code))
_WORDS = {code: regex.compile(rules(code).word) for code in SCRIPT_LANGUAGES}


def script_weights(text: str) -> dict[Language, int]:
    return {code: len(word.findall(text)) for code, word in _WORDS.items()}


def script_language(text: str, default: Language = DEFAULT_LANGUAGE, known: Language | None = None) -> Language:
    """The default is for a text with no letters. A language that the text is known to be in wins within its script."""
    if text.isascii():
        heaviest = DEFAULT_LANGUAGE if _WORDS[DEFAULT_LANGUAGE].search(text) else None
    else:
        weights = script_weights(text)
        heaviest = max(weights, key=weights.__getitem__) if any(weights.values()) else None
    if (
        heaviest
        and known
        and known in LANGUAGES
        and rules(heaviest).script in (rules(known).script, rules(known).borrowed_script)
    ):
        return known
    return heaviest or default
