"""Sentence boundaries, and the amount of text between them."""

import regex

_CLOSERS = r"""["'”’」』)）\]*_]*+"""
# Possessive runs that start only at their first character keep a page of dots linear.
_BOUNDARY = regex.compile(
    rf"(?<![.!?…])(?<!\b(?i:mrs?|ms|dr|vs|st|e\.g|i\.e|u\.s))[.!?…]++{_CLOSERS}"
    r"(?=[\s\p{Han}]|(?<=\p{Hangul}(?:\.|[!?]{1,9}))\p{Hangul}|(?<=\p{Ll}{2}[.!?])(?:I|\p{Lu}\p{Ll}++)[ '’])"
    rf"|[。！？]++{_CLOSERS}|[\r\n\u2028\u2029]"
)
_SUBSTANCE = regex.compile(r"[\p{L}\p{N}\p{Extended_Pictographic}]")
_KANA = r"\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(
    rf"\p{{Han}}|\p{{Hangul}}{{1,2}}|[{_KANA}]{{1,3}}|[\p{{L}}'’--[\p{{Han}}\p{{Hangul}}{_KANA}]]++", regex.V1
)


def word_count(text: str) -> int:
    """Roughly. Chinese and Japanese have no spaces, and a Korean word carries its particles."""
    return len(_WORD.findall(text))


def has_substance(text: str) -> bool:
    """Whether there is more to it than space, punctuation and masks."""
    return bool(_SUBSTANCE.search(text))


def sentences(text: str) -> list[tuple[int, int]]:
    """The offsets of each sentence, without surrounding space. No sentence crosses a line break."""
    found = []
    start = 0
    for end in [*(match.end() for match in _BOUNDARY.finditer(text)), len(text)]:
        piece = text[start:end]
        if body := piece.strip():
            first = end - len(piece.lstrip())
            found.append((first, first + len(body)))
        start = end
    return found
