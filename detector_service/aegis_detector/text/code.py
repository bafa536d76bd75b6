"""Telling code and addresses from prose, and finding the sentences that are spelled out in them."""

from collections.abc import Iterator

import regex

from aegis_shared.edits import Edit, Range
from aegis_shared.languages import lexicon
from aegis_shared.mapped_text import MappedText

_COMMAND = regex.compile(
    r"\s*+(?:[$#>] ++)?(?:sudo|git|pip3?|npm|npx|yarn|apt|apt-get|brew|cargo|docker|kubectl|systemctl|killall|pkill"
    r"|grep|curl|wget|ssh|chmod|chown|rm|ls|cd|mkdir|ffmpeg|conda|import|def|const|var) "
)
_SYNTAX = regex.compile(
    r"\w_|_\w|[={}\[\];$\\|<>]|\w\(|\(\)|^--?\w|\p{Ll}\p{Lu}\p{Ll}|\w[./]\p{Latin}|::|^[./~]++\w|^(?:if|for|else):?$"
)
_TOKEN = regex.compile(r"[\p{Han}\p{Hangul}]|[^\s\p{Han}\p{Hangul}]++")
_MAX_SYNTAX_IN_PROSE = 0.25

_RUNS = [
    regex.compile(rf"(?<![\p{{L}}'*])\*{{0,3}}+\K[\p{{L}}'][\p{{L}}'*]*+(?:{gap}[\p{{L}}'][\p{{L}}'*]*+)++")
    for gap in (r",? ++", "_++", "-++", r"(?:\+|%20)", "/", r"\.")
] + [regex.compile(r"(?<!\p{L})\p{Ll}*+(?:\p{Lu}\p{Ll}*+)++")]
_GAP = regex.compile(r"[_+/.-]++|%20")
_NEW_CAPITAL = regex.compile(r"(?<=\p{Ll})\p{Lu}|(?<=\p{Lu})\p{Lu}(?=\p{Ll})")
# A slur is no name for anything, whatever signs or file ending follow it.
_LONE_WORD = regex.compile(r"(?<![\w/.-])\p{L}++(?![_-]\p{L}|[\d/])")
_KOREAN_OR_CHINESE = regex.compile(r"[\p{Han}\p{Hangul}](?:[ ,，_+-]?[\p{Han}\p{Hangul}])++")
_PERSON = regex.compile(r"(?i)\b(?:you|your|youre|yourself|ur|him|her|she|he|they|(?:i|we) (?:will|am|hope|hate))\b")
_CLAIM = regex.compile(
    r"(?i)\w (?:is|are|should|must|deserves?) \w"
    r"|\b(?:jews|muslims|gays|blacks|whites|women|immigrants|mexicans|arabs|asians|refugees|people)\b"
)


def is_command(line: str) -> bool:
    return bool(_COMMAND.match(line))


def is_code(text: str) -> bool:
    """People also put plain sentences in code marks."""
    tokens = _TOKEN.findall(text)
    return is_command(text) or sum(map(bool, map(_SYNTAX.search, tokens))) > _MAX_SYNTAX_IN_PROSE * len(tokens)


def spelled_out(code: MappedText) -> Iterator[MappedText]:
    """`you_are_an_idiot` and a program's comments are sentences. `kill_child` and `/thefuck/issues` are not."""
    runs: set[Range] = {run.span() for pattern in _RUNS for run in pattern.finditer(code.text)}
    for start, end in sorted(runs):
        words = _as_words(code.part(start, end))
        if _is_a_sentence(words.text, is_spaced=" " in code.text[start:end]):
            yield words
    for word in _LONE_WORD.finditer(code.text):
        if lexicon("en").get(word[0].lower()) == "identity_attack":
            yield code.part(*word.span())
    for run in _KOREAN_OR_CHINESE.finditer(code.text):
        yield _as_words(code.part(*run.span()))


def _as_words(run: MappedText) -> MappedText:
    run = run.edited(Edit(*gap.span(), " ") for gap in _GAP.finditer(run.text))
    return run.edited(Edit(*capital.span(), " " + capital[0]) for capital in _NEW_CAPITAL.finditer(run.text))


def _is_a_sentence(text: str, *, is_spaced: bool) -> bool:
    words = text.split()
    if len(words) < 2:
        return False
    swears = is_spaced and not is_command(text) and any(part.lower() in lexicon("en") for part in (text, *words))
    return bool(swears or _PERSON.search(text) or (len(words) > 2 and _CLAIM.search(text)))
