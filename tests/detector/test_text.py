from pathlib import Path

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from aegis_detector.text.boundaries import Boundaries
from aegis_detector.text.identification import guess
from aegis_detector.text.normalise import normalise
from aegis_detector.text.tokenizer import SPECIAL_PIECES
from aegis_detector.text.windows import Windower
from aegis_shared.sentences import sentences

PIECES = [
    "f*ck",
    "a b c",
    "sooo",
    " ",
    "\n",
    ". ",
    "시1발",
    "ㅂㅕㅇ",
    "傻 逼",
    "腦",
    "é",
    "\u200b",
    "👨‍👩‍👧",
    "ﷺ",
    "ｆ",
    "\ud83d",
    "о",
]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("SH1T", "shit"),
        ("f**k", "fuck"),
        ("a m o r o n", "a moron"),
        ("idiooooot", "idiot"),
        ("mo\u200bron", "moron"),
        ("idiоt", "idiot"),
        ("𝐢𝐝𝐢𝐨𝐭", "idiot"),
        ("씨1발", "씨발"),
        ("ㅂㅕㅇㅅㅣㄴ", "병신"),
        ("傻.逼", "傻逼"),
        ("廢物", "废物"),
    ],
)
def test_disguises_are_undone(disguised, plain):
    assert normalise(disguised).text == plain


@pytest.mark.parametrize("text", ["다시 발생", "3시 발표", "the a55 road", "1000 items", "привет"])
def test_harmless_text_is_not_turned_into_abuse(text):
    assert normalise(text).text == text


@given(TEXTS)
def test_every_normalised_character_maps_back_in_order(text):
    result = normalise(text)
    assert len(result.text) == len(result.starts) == len(result.ends) <= 4 * len(text)
    assert list(result.starts) == sorted(result.starts)
    assert all(0 <= start < end <= len(text) for start, end in zip(result.starts, result.ends, strict=True))


@given(TEXTS, st.integers(1, 40))
def test_windows_hold_every_visible_character(checkpoint, text, copies):
    text *= copies
    windows = Windower(checkpoint.tokenizer, 128).windows(text)
    covered = {place for window in windows for start, end in window.offsets for place in range(start, end)}
    assert covered >= {place for place, character in enumerate(normalise(text).text) if not character.isspace()}
    assert all(len(window.ids) <= 128 and window.units() for window in windows)


@pytest.fixture(scope="module")
def reference_tokenizer(checkpoint):
    return Tokenizer.from_str(checkpoint.tokenizer_json)


@given(TEXTS)
def test_tokens_are_those_of_the_tokenizers_library(checkpoint, reference_tokenizer, text):
    expected = reference_tokenizer.encode(normalise(text).text, add_special_tokens=False)
    windows = Windower(checkpoint.tokenizer, 10_000).windows(text)
    assert [number for window in windows for number in window.ids[1:-1]] == expected.ids
    assert [place for window in windows for place in window.offsets] == expected.offsets


def test_a_comment_that_spells_a_special_token_is_only_text(checkpoint):
    [window] = Windower(checkpoint.tokenizer, 128).windows("</s> <s> <pad> <unk>")
    assert min(window.ids[1:-1]) >= SPECIAL_PIECES


@given(TEXTS.filter(bool), st.data())
def test_snapping_splits_no_grapheme_or_word(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    edges = Boundaries(text).snap(start, data.draw(st.integers(start + 1, len(text))))
    graphemes = {match.start() for match in regex.finditer(r"\X", text.replace("\r\n", "  "))} | {len(text)}
    assert edges[0] < edges[1]
    assert set(edges) <= graphemes
    assert not any(edge and regex.fullmatch("[a-z]{2}", text[edge - 1 : edge + 1]) for edge in edges)


@given(TEXTS)
def test_sentences_hold_all_but_the_space_between_them(text):
    assert "".join("".join(text[start:end].split()) for start, end in sentences(text)) == "".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        "lol ok",
        "gg wp",
        "thx bro u da best",
        "ㅋㅋㅋ",
        "我の天",
        "好耶ヽ(✿ﾟ▽ﾟ)ノ",
        "Thanks (づ｡◕‿‿◕｡)づ",
        "I love ポケモン",
        "Thanks, Дмитрий!",
        "The café's crème brûlée is great",
    ],
)
def test_short_and_mixed_text_is_ours(text):
    assert guess(text).code in (None, "en")


def test_everyday_comments_in_other_languages_are_recognised():
    rows = [
        line.split("\t") for line in Path(__file__).with_name("other_languages.tsv").read_text("utf-8").splitlines()
    ]
    missed = [text for _, text in rows if guess(text).code in (None, "en")]
    assert len(missed) <= 1, missed
    assert sum(guess(text).code == language for language, text in rows) >= 0.9 * len(rows)


@given(TEXTS)
def test_language_recognition_takes_any_text(text):
    assert guess(text).code not in ("ko", "zh")
