"""Whether a rewrite says yes where the comment said no, or the other way round."""

from functools import cache

import regex

from aegis_shared.languages import in_any_language, rules
from aegis_shared.scripts import SCRIPT_LANGUAGES
from aegis_shared.service_messages import Passage
from aegis_shared.taxonomy import Language

_SOFTENER = regex.compile(in_any_language("softener"))


def negation_changed(passage: Passage, candidate: str) -> bool:
    negations = _negations(passage.language)

    def count(text: str) -> int:
        return sum(len(negation.findall(text)) for negation in negations.values())

    # Korean and Chinese insults are often negations themselves. `Don't give a damn` has to stay one.
    least = sum(
        len(negation.findall(passage.rest if rules(code).insults_may_be_negations else passage.text))
        for code, negation in negations.items()
    )
    softeners = len(_SOFTENER.findall(candidate)) - len(_SOFTENER.findall(passage.rest))
    return not least <= count(candidate) <= count(passage.text) + min(len(passage.spans), max(0, softeners))


@cache
def _negations(language: Language) -> dict[Language, regex.Pattern[str]]:
    """Its own, and those of other scripts, because comments mix them. `No` is not to count once for each language."""
    codes = [language, *(code for code in SCRIPT_LANGUAGES if rules(code).script != rules(language).script)]
    return {code: regex.compile(rules(code).patterns.negation or "(?!)", regex.IGNORECASE) for code in codes}
