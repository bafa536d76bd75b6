"""The languages of a comment and of its sentences."""

from collections.abc import Collection
from functools import cache

import regex

from aegis_detector.text.identification import guess
from aegis_shared.edits import Range
from aegis_shared.languages import DEFAULT_LANGUAGE, rules
from aegis_shared.scripts import script_language
from aegis_shared.sentences import sentences, word_count
from aegis_shared.taxonomy import Language

_NAME = regex.compile(r"[-—~ ]*+(?:(?=\p{Latin})\p{Lu}\p{Ll}++[ ,.-]*+){1,4}")
_SURE_WORDS = 6


class Languages:
    """It remembers the texts that it is asked about, so it is made for one call and then dropped."""

    def __init__(self, judged: Collection[Language]) -> None:
        self._judged = judged
        self._guess, self._script_language = cache(guess), cache(script_language)

    def judged_as(self, text: str, default: Language = DEFAULT_LANGUAGE, *, around: Language | None = None) -> Language:
        """The language whose rules apply. A text that is too short to tell takes that of the text around it."""
        known = self._guess(text.strip()).code or around
        return self._script_language(text, default, known if known in self._judged else None)

    def unjudged(self, text: str) -> dict[Range, str]:
        """Each sentence in a language that is not judged, with its code. Short ones may be foreign only together."""
        places = whole = sentences(text)
        if len(places) > 1:  # A signature or a title says nothing of the language.
            places = [place for place in places if not _NAME.fullmatch(text, *place)]
            found = {place: code for place in places if (code := self.unjudged_part(text[slice(*place)]))}
            if found and (own := self._guess(text.strip()).code) and own != DEFAULT_LANGUAGE and own in self._judged:
                found = {place: code for place, code in found.items() if _stands_out(text[slice(*place)], own)}
            if found:
                return found
        code = self._guess(text.strip() if places == whole else " ".join(text[slice(*each)] for each in places)).code
        return {(places[0][0], places[-1][1]): code} if code and code not in self._judged else {}

    def unjudged_part(self, text: str) -> str | None:
        code, is_sure = self._guess(text.strip())
        return code if is_sure and code not in self._judged else None


def _stands_out(sentence: str, own: Language) -> bool:
    """The identifier tells English from the rest far better than it tells apart the rest that share a script."""
    return word_count(sentence) >= _SURE_WORDS or not regex.search(rules(own).word, sentence)
