"""The words of a comment that are judged: what its reader sees, less the code and the addresses."""

from collections.abc import Iterable, Iterator

import regex

from aegis_detector.text.code import is_code, spelled_out
from aegis_detector.text.normalise import normalise
from aegis_shared.edits import Edit, Range, merge_ranges
from aegis_shared.languages import in_any_language
from aegis_shared.mapped_text import MappedText
from aegis_shared.markup.harmful_words import holds_a_listed_word, is_harmful_word
from aegis_shared.markup.literals import CODE_NAME, INLINE_CODE, LINK
from aegis_shared.markup.visible import Visible
from aegis_shared.quotations import adopted_quotations, own_marks
from aegis_shared.sentences import has_substance

_HOST = regex.compile(r"(?:\w+://)?\K[^/]*+")
_LETTERS = regex.compile(r"\p{L}++")
_SOFTWARE_TALK = regex.compile(in_any_language("software_talk"))
_AIMED_BEFORE = regex.compile(r"(?ir)\b(?:you|ur|you['’]?re|(?:you|they) are|i will|i['’]ll)(?: such)?(?: an?)? \Z")
_AIMED_AFTER = regex.compile(r"(?i) (?:you|yourself)\b(?! can| will| need)")
_REACH = 40
# What broken or twice-escaped markup leaves at the edges of words. `f***` and `*ss` are disguises, and stay.
_STRAY_MARKS = regex.compile(
    r"`++|</?(?:[abiups]|br|em|div|span|strong)\b/?(?:>|\Z)|\[/?[bius]\]|<(?=\p{L}++[\s,]|\p{Han}|\p{Hangul})"
    r"|\[(?=\p{L}++[\s,]|\p{Han}|\p{Hangul})|(?<!\S)(?:\*\*|__|~~|\|\|)(?=\p{L})|\|\|(?!\S)"
)


def prose_of(visible: Visible) -> list[MappedText]:
    """The running text first. Then each thing that is judged apart, such as a title or a sentence in code."""
    apart: list[MappedText] = []
    running = _prose(visible.shown, visible.code_blocks, apart)
    # Other words around a quotation can make the model take it for a report.
    apart += [_prose(visible.shown.part(*place), [], []) for place in adopted_quotations(visible)]
    for words, is_prose in visible.marks.asides:
        if not is_prose:
            apart += spelled_out(words)
        elif _says_enough(words.text):
            apart.append(_prose(words, [], apart))
    return [running, *(part for part in apart if has_substance(part.text))]


def _prose(shown: MappedText, code_blocks: Iterable[Range], apart: list[MappedText]) -> MappedText:
    def without(text: MappedText, places: Iterable[Range]) -> MappedText:
        places = merge_ranges(places)
        apart.extend(sentence for place in places for sentence in spelled_out(text.part(*place)))
        return text.edited(Edit(*place, " ") for place in places)

    prose = without(shown, (block for block in code_blocks if is_code(shown.text[slice(*block)])))
    if "`" in prose.text:
        prose = without(prose, _inline_code(prose.text))
    if "/" in prose.text or "www." in prose.text.lower():
        links = list(LINK.finditer(prose.text))
        apart += [prose.part(*word) for link in links for word in _harmful_in_host(link)]
        prose = without(prose, (link.span() for link in links))
    prose = without(prose, (name.span() for name in CODE_NAME.finditer(prose.text) if not _is_aimed(name)))
    # The model takes quotation marks for a report.
    prose = prose.edited(Edit(*mark, "") for mark in own_marks(prose.text))
    return prose.edited(Edit(*mark.span(), "") for mark in _STRAY_MARKS.finditer(prose.text))


def _inline_code(text: str) -> Iterator[Range]:
    """One plain word in backticks is a name where the talk is of software, and otherwise only stressed."""
    for code in INLINE_CODE.finditer(text):
        content, around = code[0].strip("`"), text[max(0, code.start() - _REACH) : code.end() + _REACH]
        is_a_name = content.isascii() and " " not in content and _SOFTWARE_TALK.search(around) and not _is_aimed(code)
        if is_a_name or is_code(content):
            yield code.span()


def _is_aimed(name: regex.Match[str]) -> bool:
    """What follows `you are a` is no name, however it is dressed."""
    before = name.string[max(0, name.start() - _REACH) : name.start()]
    return bool(_AIMED_BEFORE.search(before) or _AIMED_AFTER.match(name.string, name.end()))


def _says_enough(aside: str) -> bool:
    """One word, such as the `kill` on a button, is a label."""
    return not aside.isascii() or len(aside.split()) > 1 or holds_a_listed_word(normalise(aside).text.strip())


def _harmful_in_host(link: regex.Match[str]) -> Iterator[Range]:
    for host in filter(None, [_HOST.match(link.string, *link.span())]):
        yield from (word.span() for word in _LETTERS.finditer(link.string, *host.span()) if is_harmful_word(word[0]))
