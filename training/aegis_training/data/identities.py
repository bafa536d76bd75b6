"""The groups that an English comment mentions."""

import re

_TERMS = {
    "Christians": "christians?|christianity|catholics?|protestants?",
    "Muslims": "muslims?|islam(?:ic)?",
    "Jews": "jews?|jewish|judaism",
    "gay people": "gays?|lesbians?|homosexuals?|homosexuality|queer|bisexuals?|lgbtq?",
    "trans people": "trans|transgender|transsexuals?",
    "women": "wom[ae]n|females?|feminists?",
    "white people": "whites?",
    "Black people": "blacks?|africans?",
    "Asians": "asians?|chinese|indians?|japanese",
    "Latinos and migrants": "mexicans?|latin[oa]s?|hispanics?|immigrants?|refugees?",
    "disabled people": "disabled|deaf|blind|autistic",
}
_PATTERNS = {group: re.compile(rf"\b(?:{terms})\b", re.IGNORECASE) for group, terms in _TERMS.items()}


def groups_mentioned(text: str) -> list[str]:
    return [group for group, pattern in _PATTERNS.items() if pattern.search(text)]
