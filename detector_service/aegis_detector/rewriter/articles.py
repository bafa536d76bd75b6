"""English `a` and `an`. They follow the next word's sound, which a model that reads pieces often gets wrong."""

import regex

# A capital A inside a sentence is a name, as in `plan A`, unless all is in capitals.
_ARTICLE = regex.compile(r"(?r)\b(an?|(?<![a-z,] +)A[nN]?) +\Z")
_VOWEL_SOUND = regex.compile(r"(?i)(?:un(?!i[^nm])|u(?![bcfhjkrst][aeiou]|ni|kr)|(?!eu|one\b)[aeio]|hono|hones|hour)")


def agree_article(before: str, after: str) -> str:
    """`before`, with a closing `a` or `an` made to suit what follows."""
    article = _ARTICLE.search(before)
    if not article or not after[:1].isalpha():
        return before
    ending = ("N" if after[:2].isupper() and article[1].isupper() else "n") if _VOWEL_SOUND.match(after) else ""
    return before[: article.start() + 1] + ending + before[article.end(1) :]
