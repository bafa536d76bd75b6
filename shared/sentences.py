"""Sentence boundaries in English, Korean and Chinese."""

import regex

_CLOSERS = r"""["'”’」』)）\]*_]*+"""
# Possessive runs that start only at their first character keep a page of dots linear.
_BOUNDARY = regex.compile(
    rf"(?<![.!?…])(?<!\b(?i:mrs?|ms|dr|vs|st|e\.g|i\.e|u\.s))[.!?…]++{_CLOSERS}(?=\s|\p{{Han}})"
    rf"|[。！？]++{_CLOSERS}|[\r\n\u2028\u2029]"
)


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
