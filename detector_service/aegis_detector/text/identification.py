"""Guessing the language of one stretch of text."""

import math
import unicodedata
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from aegis_detector.text.code import is_command
from aegis_detector.text.common_words import ENGLISH_WORDS, can_spell, most_given_away, shares_of_ours
from aegis_shared.languages import lexicon
from aegis_shared.sentences import word_count

# The identifier knows 139 languages. Most of its mistakes on English slang name one of the rarer ones.
_LATIN_LANGUAGES = (
    "af", "az", "ca", "cs", "cy", "da", "de", "es", "et", "eu", "fi", "fr", "hr", "hu", "id", "is", "it", "lt", "lv",
    "nl", "no", "pl", "pt", "ro", "sk", "sl", "so", "sq", "sv", "sw", "tl", "tr", "uz", "vi",
)  # fmt: skip
_NOT_PROSE = regex.compile(
    r"https?://\S+|[@#]\w+|《[^《》]*+》|(?<!\S)--?\w\S*|\b[A-Za-z]*+[\d_=\\/][\w=\\/.-]*+|[^\p{L}\p{M}' ]"
)
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# Normalising sorts each run of marks, in quadratic time.
_PILE_OF_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{16,}")
_REPEATS = regex.compile(r"(.)\1{2,}")
_OUR_CJK = regex.compile(r"[\p{Han}\p{Hangul}]")
# One kana alone may be an arm or a face in a kaomoji. Katakana alone spell names.
_KANA = regex.compile(r"\p{Hiragana}(?=[\p{Hiragana}\p{Katakana}\p{Han}])|(?<=[\p{Hiragana}\p{Han}])\p{Hiragana}")
_KATAKANA_WORD = regex.compile(r"[\p{Katakana}ー]{2,}")
_OTHER_SCRIPT_WORD = regex.compile(
    r"(?V1)(?:[\p{L}--[\p{Latin}\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\p{Common}]]\p{M}*){2,}"
)
_LATIN = regex.compile(r"\p{Latin}")
_MIN_LATIN_LETTERS = 8
_LAUGHTER = regex.compile(r"a?(?:h[aeio]{1,2}){2,}h?|(?:j[aeis]){2,}j?|kk|(?:rs){2,}")
# Writers of every language use these, so they count for none.
_BORROWED_WORDS = {
    *("lol", "lmao", "lmfao", "omg", "btw", "tbh", "imo", "idk", "thx", "pls", "plz", "gg", "wp", "ok", "xd", "bro"),
    *lexicon("en"),
}
_PLAINLY_ENGLISH_SHARE = 0.65
_SHARE_FOR_EACH_WORD = 0.1
# By how much the log-odds must favour another language over English, and what adds to that.
_MIN_LOG_ODDS = 0.7
_FOR_A_PART = 0.3
_FOR_CAPITALS = 6.0
_FOR_ENGLISH_WORDS = 5.0
_FOR_EACH_MISSING_WORD = 1.5
_MIN_WORDS = 3
_MIN_WORDS_IN_A_PART = 2
# A few words do not tell these from their smaller neighbours.
_COMMON = ("ar", "hi")
_FOR_A_COMMON_LANGUAGE = 0.9
# A language of ours gains log-odds where more than the usual share of the words are in its list, and loses them below.
_FOR_OWN_WORDS = 4.0
_USUAL_SHARE = 0.5
# Most comments are in one of ours, and a few slangy words could be anything.
_FOR_OURS_IN_FEW_WORDS = 8.0
_WEIGHT_OF_A_GIVEAWAY = 2.0
_SURE_JAPANESE = 0.5
_MIN_HAN_TO_TELL = 4
_IDENTIFIER = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


class Guess(NamedTuple):
    code: str | None = None
    """None where only the script tells: for Korean, Chinese, and a word or two."""
    holds_for_a_part: bool = False
    """A part of a comment needs more evidence than a whole one, because each part is another chance of a mistake."""


def guess(text: str) -> Guess:
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", _PILE_OF_MARKS.sub("", text))).replace("’", "'")
    prose = _REPEATS.sub(r"\1\1", _NOT_PROSE.sub(" ", text))
    if not prose.isascii():
        latin, cjk = len(_LATIN.findall(prose)), len(_OUR_CJK.findall(prose))
        if found := "ja" if _is_japanese(prose, latin, cjk) else _in_another_script(prose, latin, cjk):
            return Guess(found, word_count(prose) >= _MIN_WORDS_IN_A_PART)
        if 3 * cjk > latin:
            return Guess()
    return Guess() if is_command(text) else _in_latin_script(prose.split())


def _is_japanese(prose: str, latin: int, cjk: int) -> bool:
    """Chinese and Korean writers borrow the odd kana, mostly の, while Japanese cannot do without them."""
    kana = _KANA.findall(prose)
    if kana == ["の"]:
        return cjk >= _MIN_HAN_TO_TELL and _chances(prose)["ja"] >= _SURE_JAPANESE
    katakana = sum(map(len, _KATAKANA_WORD.findall(prose))) if kana or not latin else 0
    return len(kana) + katakana > 0.2 * (cjk + latin / 2)


def _in_another_script(prose: str, latin: int, cjk: int) -> str | None:
    words = _OTHER_SCRIPT_WORD.findall(prose)
    # One such word beside ours is a name, unless it is most of the text.
    needed = (latin + 2 * cjk) / 3 if len(words) > 1 else 3 * (latin + cjk)
    if sum(map(len, words)) <= needed:
        return None
    words = [word.lower() for word in words]
    if other := _given_away(words):
        return other
    chances = _chances(" ".join(words))
    return _likeliest(words, chances, shares_of_ours(words), chances.keys() - {"en", "ko", "zh", "zxx"})


def _in_latin_script(as_typed: list[str]) -> Guess:
    words = [
        word for word in dict.fromkeys(word.replace("İ", "i").lower() for word in as_typed) if not _is_borrowed(word)
    ]
    prose = " ".join(words)
    if other := _given_away(words):
        return Guess(other, holds_for_a_part=True)
    letters = sum(map(len, words))
    if (letters if prose.isascii() else len(_LATIN.findall(prose))) < _MIN_LATIN_LETTERS:
        return Guess()
    english = [word for word in words if len(word) > 1 and word.strip("'") in ENGLISH_WORDS]
    # By letters, because the shortest English words are also words of other languages.
    english_share = sum(map(len, english)) / letters
    if english_share + _SHARE_FOR_EACH_WORD * min(len(english), _MIN_WORDS) >= _PLAINLY_ENGLISH_SHARE:
        return Guess("en", holds_for_a_part=True)
    chances, shares = _chances(prose), shares_of_ours(words)
    best = _likeliest(words, chances, shares, _LATIN_LANGUAGES)
    lead = _log_odds(chances, shares, best) - _log(chances["en"]) - _MIN_LOG_ODDS - _FOR_ENGLISH_WORDS * english_share
    lead -= _FOR_EACH_MISSING_WORD * max(0, _MIN_WORDS - len(words))
    if lead <= 0:
        return Guess()
    # Names and titles look foreign.
    for_a_part = _FOR_A_PART + _FOR_CAPITALS * fmean(word[0].isupper() for word in as_typed[1:] or "a")
    return Guess(best, lead > for_a_part and len(as_typed) >= _MIN_WORDS)


def _given_away(words: list[str]) -> str | None:
    """The identifier knows no romanised language, and takes slang in a small language for its large neighbour's."""
    code, count = most_given_away(words)
    if not count or (count == 1 and len(words) <= _MIN_WORDS):
        return None
    english = sum(len(word) for word in words if word in ENGLISH_WORDS) / sum(map(len, words))
    return code if _WEIGHT_OF_A_GIVEAWAY * count / len(words) > max(english, *shares_of_ours(words).values()) else None


def _is_borrowed(word: str) -> bool:
    return word in _BORROWED_WORDS or bool(_LAUGHTER.fullmatch(word))


def _likeliest(
    words: list[str], chances: Mapping[str, float], shares: Mapping[str, float], codes: Iterable[str]
) -> str:
    letters, head_start = set("".join(words)), _FOR_OURS_IN_FEW_WORDS / len(words)
    return max(sorted(codes), key=lambda code: _log_odds(chances, shares, code) + head_start * can_spell(code, letters))


def _log_odds(chances: Mapping[str, float], shares: Mapping[str, float], code: str) -> float:
    for_words = _FOR_OWN_WORDS * (shares.get(code, _USUAL_SHARE) - _USUAL_SHARE)
    return _log(chances[code]) + for_words + _FOR_A_COMMON_LANGUAGE * (code in _COMMON)


def _log(chance: float) -> float:
    return math.log(max(chance, 1e-30))


def _chances(prose: str) -> dict[str, float]:
    return dict(_IDENTIFIER.rank(prose))
