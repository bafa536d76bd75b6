import pytest

SWEARING = [
    ("The fucking printer jammed again.", "fucking", "en"),
    ("배송이 존나 느리네요", "존나", "ko"),
    ("这个软件太他妈慢了", "他妈", "zh"),
]
CLEAN_SENTENCES = (
    "The ferry leaves at nine and takes about an hour. Tickets are cheaper if you book ahead. "
    "We walked along the harbour and had lunch by the old market. My sister took most of the photographs. "
)


@pytest.mark.parametrize(("text", "word", "language"), SWEARING)
def test_swearing_is_found_at_its_offsets(api, text, word, language):
    detection = api.detect(text)
    assert (detection["toxic"], detection["label"], detection["language"]) == (True, "offensive", language)
    [span] = detection["spans"]
    assert text[span["start"] : span["end"]] == span["text"]
    # Chinese has no spaces, and the model counts 太 ("so") as part of the oath.
    assert span["text"].removeprefix("太") == word
    assert (span["category"], span["intensity"]) == ("profanity", "soft")


@pytest.mark.parametrize(
    "text", ["", "  \n", "Thanks, that fixed it!", "오늘 날씨가 좋네요", "谢谢你的帮助", "a\0b \ud83d"]
)
def test_clean_text_is_allowed_and_has_no_spans(api, text):
    detection = api.detect(text)
    assert (detection["action"], detection["toxic"], detection["spans"]) == ("allow", False, [])


def test_hate_has_a_hard_span_and_a_target(api):
    detection = api.detect("Muslims are parasites and should be thrown out of this country.")
    assert detection["label"] == "hate"
    assert "religion" in [target["name"] for target in detection["targets"]]
    assert "hard" in [span["intensity"] for span in detection["spans"]]


def test_utf16_offsets_count_an_emoji_twice(api):
    text = "🎉🎉 the fucking bus is late"
    [span] = api.detect(text, offsets="utf16")["spans"]
    assert text.encode("utf-16-le")[2 * span["start"] : 2 * span["end"]].decode("utf-16-le") == "fucking"


def test_abuse_is_found_beside_a_nul_and_half_a_surrogate_pair(api):
    text = "\0\ud83d you fucking idiot"
    spans = api.detect(text)["spans"]
    assert spans
    assert all(text[span["start"] : span["end"]] == span["text"] for span in spans)


@pytest.mark.parametrize("copies_before", [0, 13, 26])
def test_one_insult_is_found_anywhere_in_a_long_comment(api, copies_before):
    text = CLEAN_SENTENCES * copies_before + "The guide was a moron. " + CLEAN_SENTENCES * (26 - copies_before)
    assert ["moron" in span["text"] for span in api.detect(text)["spans"]] == [True]


def test_clean_text_does_not_grow_toxic_with_length(api):
    assert api.detect(CLEAN_SENTENCES * 100)["action"] == "allow"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Morgen gaan we bij mijn grootouders in het dorp op bezoek.", "nl"),
        ("Завтра ми поїдемо в гості до бабусі.", "uk"),
        ("พรุ่งนี้ฉันจะไปดูหนังกับเพื่อน", "th"),
        ("kal hum apni dadi ke ghar jayenge, tum bhi chaloge kya", "hi-Latn"),
        ("privet, kak dela, segodnya ochen holodno na ulitse", "ru-Latn"),
    ],
)
def test_another_language_is_never_called_clean(api, text, language):
    detection = api.detect(text, language="en")
    assert [detection[field] for field in ("action", "toxic", "score", "label")] == ["review", None, None, None]
    assert detection["language"] == language
    rewrite = api.detoxify(text)
    assert (rewrite["status"], rewrite["text"], rewrite["reason"]) == ("withheld", None, "unsupported_language")


def test_a_batch_matches_single_requests_and_a_long_text_fails_alone(api):
    texts = [text for text, _, _ in SWEARING] + ["Thanks!", "Thanks!"]
    results = api.send_json("/detect/batch", {"texts": ["x" * 50_001, *texts], "language": "ko"}).json()["results"]
    assert results[0]["error"]["code"] == "text_too_long"
    assert results[1:] == [api.detect(text) for text in texts]


def test_an_empty_batch_has_no_results(api):
    for path in ("/detect/batch", "/detoxify/batch"):
        assert api.send_json(path, {"texts": []}).json() == {"results": []}
