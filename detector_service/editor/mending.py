"""Making edits, and mending the spacing, punctuation, case and agreement around each."""

from collections.abc import Iterable

import regex

from shared.edits import Edit

_PAUSES = ",;:，、；："
_STOPS = ".!?。！？…"
_PAIRS = (("**", "**"), ("__", "__"), ("~~", "~~"), ("*", "*"), ("_", "_"), ('"', '"'), ("“", "”"), ("(", ")"))
# The dots of `.NET` and `./run`, and the colon of `:(`, belong to what follows.
_CLOSING_MARKS = regex.compile(rf" *+[{_PAUSES}{_STOPS}]++(?=[\s\p{{Han}}\p{{Hangul}}\"”)*_]|\Z)|[,，。！？、]++")
_OPENER = regex.compile(r"(?r)(?:[(\[“]|(?<!\S)[*_~\"']{1,3})\Z")
_CLOSER = regex.compile(r"[)\]”]|[*_~\"']{1,3}+(?!\w)")
# A capital A inside a sentence is a name, as in `plan A`, unless all is in capitals.
_ARTICLE = regex.compile(r"(?r)\b(an?|(?<![a-z,] +)A[nN]?) +\Z")
_VOWEL_SOUND = regex.compile(r"(?i)(?:un(?!i[^nm])|u(?![bcfhjkrst][aeiou]|ni|kr)|(?!eu|one\b)[aeio]|hono|hones|hour)")
_ANIMAL_MEASURE = regex.compile(r"(?r)(?<=[这那一两几])[头条只坨]\Z")

# Each particle after a final consonant, and after a vowel.
_COPULA_ENDINGS = ("라고", "라는", "라서", "라니", "라면", "랑", "나", "네", "냐", "다", "야", "지")
_PARTICLES = (
    *((f"이{ending}", ending) for ending in _COPULA_ENDINGS),
    ("이에요", "예요"), ("으로", "로"), ("은", "는"), ("이", "가"), ("을", "를"), ("과", "와"), ("아", "야"),
)  # fmt: skip
_PARTICLE_PAIR = {form: pair for pair in _PARTICLES for form in pair}
_PARTICLE = regex.compile(rf"({'|'.join(sorted(_PARTICLE_PAIR, key=len, reverse=True))})(?=[도는요]?(?![가-힣]))")
_STRANDED_PARTICLE = regex.compile(rf"들?(?:{'|'.join(_PARTICLE_PAIR)}|의|도|만|에게|한테)?(?![가-힣])")
_FINAL_RIEUL = 8


def splice(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. Nothing changes but the edits and what touches them."""
    shouting = text.isupper()
    limit = len(text)
    for start, end, replacement in sorted(edits, reverse=True):
        # Mending the edit to the right may have taken in the end of this one.
        start, end = min(start, limit), min(end, limit)
        before, removed, after = text[:start], text[start:end], text[end:]
        opens_sentence = removed[:1].isupper() and _at_sentence_start(before)
        if replacement:
            after = agree_particle(replacement, after.removeprefix("들") if replacement.endswith("들") else after)
            before = _ANIMAL_MEASURE.sub("个", before) if replacement.endswith(("人", "家伙")) else before
            after = (replacement.upper() if shouting else replacement) + after
        else:
            before, after = _close_gap(before, after)
        if opens_sentence and not regex.match(r"\S*[./@]\w|\w+\p{Lu}", after):  # Links and `iPhone` keep their case.
            after = after[:1].upper() + after[1:]
        before = agree_article(before, after)
        text, limit = before + after, len(before)
    return text


def agree_article(before: str, after: str) -> str:
    """`before`, with a closing `a` or `an` made to suit what follows."""
    article = _ARTICLE.search(before)
    if not article or not after[:1].isalpha():
        return before
    ending = ("N" if after[:2].isupper() and article[1].isupper() else "n") if _VOWEL_SOUND.match(after) else ""
    return before[: article.start() + 1] + ending + before[article.end(1) :]


def agree_particle(word: str, after: str) -> str:
    """`after`, with an opening Korean particle made to suit the word before it."""
    particle = _PARTICLE.match(after)
    if not particle or not "가" <= word[-1:] <= "힣":
        return after
    after_consonant, after_vowel = _PARTICLE_PAIR[particle[1]]
    final = (ord(word[-1]) - ord("가")) % 28
    takes_vowel_form = final == 0 or (final == _FINAL_RIEUL and after_vowel == "로")
    return (after_vowel if takes_vowel_form else after_consonant) + after[particle.end() :]


def splits_korean_word(text: str, place: int) -> bool:
    """Other than before its particle."""
    inside = place > 0 and "가" <= text[place - 1] <= "힣" and "가" <= text[place : place + 1] <= "힣"
    return inside and not _STRANDED_PARTICLE.match(text, place)


def _at_sentence_start(before: str) -> bool:
    return before.rstrip(' "“(*_')[-1:] in f"{_STOPS}\n"


def _close_gap(before: str, after: str) -> tuple[str, str]:
    for opening, closing in _PAIRS:
        if before.endswith(opening) and after.startswith(closing):
            before, after = before.removesuffix(opening), after.removeprefix(closing)
    if not before[-1:].isalnum() and (particle := _STRANDED_PARTICLE.match(after)):
        after = after[particle.end() :]
    left, right = before.rstrip(" "), after.lstrip(" ")
    marks = _CLOSING_MARKS.match(after)
    if not left or left[-1] in f"{_STOPS}\n":
        rest = after[marks.end() if marks else 0 :].lstrip(" ")
        return (before, rest) if rest else (left, "")
    if _OPENER.search(before):
        return before, after.removeprefix(",").lstrip(" ")
    if not right or marks or _CLOSER.match(after):
        return left.rstrip(_PAUSES), right
    return (before, right) if left != before else (left, after)
