"""The parts of a comment that are never reworded."""

from collections import Counter

import regex

from shared.edits import MASK, merge_ranges

Range = tuple[int, int]

_CJK = r"\p{Han}\p{Hangul}"
_LINK_BODY = r"[^\s<>\"`，。！？、；：（）]*[^\s<>\"`，。！？、；：（）.,;:!?)\]'_]"
_LITERAL = regex.compile(
    "|".join(
        (
            r"(?<!`)(?P<ticks>`{1,2}+)(?!`)(?:[^`\n]++|(?!(?P=ticks))`){1,50}+(?P=ticks)",
            rf"(?i:https?://|\bwww\.){_LINK_BODY}",
            r"<code>[^<\n]*+</code>",
            r"(?<=\]\()[^\s()]++(?=\))",
            r"(?<![A-Za-z0-9_.+-])[A-Za-z0-9_.+-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++",
            rf"(?<![A-Za-z0-9_.@-])(?:[A-Za-z0-9-]++\.){{1,5}}"
            rf"(?:[a-z]{{2,}}+/{_LINK_BODY}|(?:com|org|net|io|dev|gov|edu|uk|kr|cn)(?![A-Za-z]))",
            # `@ss` and `@$$hole` are disguises.
            rf"(?<![A-Za-z0-9_@*$#])@(?!(?i:ss(?:holes?|es)?)\b)(?:[A-Za-z0-9_]++(?:[.-][A-Za-z0-9_]++)*+|[{_CJK}]{{1,12}}+(?![{_CJK}]))",
        )
    )
)
_FENCED = regex.compile(r"(?ms)^ *+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n.*?(?:^ *+(?P=fence)|\Z)|```[^`]++```")
_INDENTED = regex.compile(r"(?m)(?<=\A|\A\r?\n|\n\r?\n)(?:(?: {4}|\t)(?![ \t]*(?:[-*+]|\d+[.)]) )[^\n]*+\n?)++")
_QUOTED_LINE = regex.compile(r"(?m)^ *+(?:(?:[-*+]|\d{1,3}[.)]) ++)?\K>(?![_.]<|:[(-])[^\r\n]*+")
_NUMBER = regex.compile(r"(?:(?<!\w)[-+.]|\p{Sc})?\d++(?:[.,:/]\d++)*+%?")
_MARKUP = regex.compile(r"\*++|__|~~|(?<!\w)_(?=\w)|(?<=\w)_(?!\w)|\][(\[]|\[\]|(?<!\S)\||<[/!]?[A-Za-z][^<>]*+>?")
LINE_MARK = regex.compile(r"(?:(?:[-*+]|\#{1,6}|\d{1,3}[.)]|\[[ xX]\]) ++|> *+)*+")
"""What opens a list item, a heading or a quotation."""


def quotations(text: str) -> list[Range]:
    return [match.span() for match in _QUOTED_LINE.finditer(text)]


def with_quotations_masked(text: str) -> str:
    """Mask all of each quoted line that masking a part of has not mended."""
    return _QUOTED_LINE.sub(lambda line: regex.sub(r"[^>\s].*", MASK, line[0]) if MASK in line[0] else line[0], text)


def code_blocks(text: str) -> list[Range]:
    return merge_ranges(match.span() for pattern in (_FENCED, _INDENTED) for match in pattern.finditer(text))


def literals(text: str) -> list[Range]:
    """Links, addresses, mentions and inline code."""
    return [match.span() for match in _LITERAL.finditer(text)]


def fixtures(text: str) -> Counter[str]:
    """The literals, numbers and markup that a rewrite must keep, and may not add."""
    prose = _LITERAL.sub(" ", text)
    found = (match[0] for match in _LITERAL.finditer(text))
    return Counter([*found, *_NUMBER.findall(prose), *_MARKUP.findall(prose)])
