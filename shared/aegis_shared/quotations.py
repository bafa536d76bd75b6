"""The stretches of a comment that are somebody else's words."""

from collections.abc import Iterator

import regex

from aegis_shared.edits import Range, blanked, merge_ranges
from aegis_shared.languages import LANGUAGES, in_any_language, rules
from aegis_shared.markup.visible import Visible
from aegis_shared.sentences import word_count

_MARKS = ("“”", "„“", "«»", "「」", "『』", "【】", "‘’", "＂＂")
_IN_MARKS = regex.compile(
    "|".join(rf"{opening}(?P<said>[^{opening}{closing}]{{1,600}}+){closing}" for opening, closing in map(tuple, _MARKS))
    + r'|(?<![\p{Latin}\d])"(?P<said>[^"\s][^"]{0,600}+)(?<! )"'
    + r"|(?<![\p{Latin}\d'])'(?=\S)(?P<said>(?:[^'\n]|(?<=\p{Latin})'(?=\p{Latin})){1,600}+)'"
)
_BEFORE_OWN_WORDS = regex.compile(in_any_language("before_own_words") + r"[ ,:，：]*\Z", regex.REVERSE)
_ENDORSEMENT = regex.compile(in_any_language("endorsement"))
_COMPLAINT = regex.compile(in_any_language("complaint"))
_FILLER = regex.compile(in_any_language("filler"))
_REPORTS = {
    regex.compile(pattern, regex.IGNORECASE): regex.compile(rules(language).word)
    for language in LANGUAGES
    if (pattern := rules(language).patterns.reported_speech)
}
"""Each with a word in its language's script."""
_MIN_OWN_WORDS = 2
_REACH = 60


def quotations(visible: Visible) -> list[Range]:
    """In the shown text. There are none if the writer says nothing else, or agrees with what is quoted."""
    text = visible.shown.text
    # People paste what they were sent as code, too.
    pasted = blocks if (blocks := visible.code_blocks) and _COMPLAINT.search(blanked(text, blocks)) else []
    marked = merge_ranges([*visible.block_quotations, *pasted, *_in_marks(text)])
    # Where marks show what was said, it ends with them.
    unmarked = [place for place in _reported_speech(blanked(text, marked)) if not _IN_MARKS.match(text, place[0])]
    quoted = merge_ranges(marked + unmarked)
    return quoted if quoted and _says_something(blanked(text, quoted)) and not _endorses(text, marked) else []


def quotations_as_sent(visible: Visible) -> list[Range]:
    return [visible.shown.original_range(*place) for place in quotations(visible)]


def complained_of(visible: Visible, as_sent: list[Range]) -> list[Range]:
    """These quotations, if the writer's own words ask for help or say that it was done to them."""
    own_words = blanked(visible.shown.text, (visible.shown.own_range(*place) for place in as_sent))
    return as_sent if as_sent and _COMPLAINT.search(own_words) else []


def adopted_quotations(visible: Visible) -> list[Range]:
    """The sentences in quotation marks that are the writer's own all the same."""
    text = visible.shown.text
    marked = _in_marks(text)
    is_adopted = marked and (_endorses(text, marked) or not _says_something(blanked(text, marked)))
    return [place for place in marked if word_count(text[slice(*place)]) > _MIN_OWN_WORDS] if is_adopted else []


def own_marks(text: str) -> Iterator[Range]:
    """The quotation marks that only sneer, or that hold the writer's own words."""
    for quotation in _IN_MARKS.finditer(text):
        if _is_the_writers(quotation):
            yield from ((quotation.start(), quotation.start("said")), (quotation.end("said"), quotation.end()))


def _is_the_writers(quotation: regex.Match[str]) -> bool:
    return bool(_BEFORE_OWN_WORDS.search(quotation.string[max(0, quotation.start() - _REACH) : quotation.start()]))


def _reported_speech(text: str) -> Iterator[Range]:
    for pattern, word in _REPORTS.items():
        if word.search(text):
            yield from (report.span("said") for report in pattern.finditer(text))


def _in_marks(text: str) -> list[Range]:
    return [quotation.span("said") for quotation in _IN_MARKS.finditer(text) if not _is_the_writers(quotation)]


def _says_something(own_words: str) -> bool:
    return word_count(_FILLER.sub("", own_words)) >= _MIN_OWN_WORDS or bool(_COMPLAINT.search(own_words))


def _endorses(text: str, marked: list[Range]) -> bool:
    """Whoever asks for help, or says that it was done to them, agrees with none of it."""
    own_words = blanked(text, marked)
    return bool(_ENDORSEMENT.search(own_words)) and not _COMPLAINT.search(own_words)
