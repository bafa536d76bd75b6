"""The groups that an English comment mentions."""

import re

_TERMS = {
    "gay or lesbian": r"gays?|lesbians?|homosexuals?|queer|lgbtq?|bisexuals?",
    "transgender": r"trans|transgender",
    "Muslim": r"muslims?|islam|islamic",
    "Jewish": r"jews?|jewish",
    "Christian": r"christians?|catholics?|protestants?",
    "Black": r"blacks?|africans?",
    "white": r"whites?|europeans?",
    "Asian": r"asians?|chinese|japanese|indians?",
    "women": r"wom[ae]n|females?|feminists?",
    "disabled": r"deaf|blind|disabled|paralyzed",
}
_PATTERNS = {group: re.compile(rf"\b(?:{terms})\b", re.IGNORECASE) for group, terms in _TERMS.items()}


def groups_mentioned(text: str) -> list[str]:
    return [group for group, pattern in _PATTERNS.items() if pattern.search(text)]
