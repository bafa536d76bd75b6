import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.api.test_detect import CLEAN_SENTENCES, SWEARING


@pytest.mark.parametrize(("text", "word", "language"), SWEARING)
def test_swearing_is_rewritten_away(api, text, word, language):
    rewrite = api.detoxify(text)
    assert (rewrite["status"], rewrite["rewriter"], rewrite["degraded"]) == ("rewritten", "editor", False)
    assert word not in rewrite["text"]
    assert rewrite["text"].startswith(text[:3])
    assert rewrite["text"].endswith(text[-2:])
    assert rewrite["toxicity"] == api.detect(rewrite["text"])["score"] < 0.5


@pytest.mark.parametrize("text", ["", " Thanks!\r\n\r\n  - see `a  b`\t", "Cafe\u0301 \0 \ud83d"])
def test_a_clean_comment_returns_as_sent(api, text):
    rewrite = api.detoxify(text)
    assert (rewrite["status"], rewrite["text"], rewrite["rewriter"]) == ("clean", text, None)


def test_the_rest_of_a_comment_survives(api):
    opening, closing = "# Release notes\r\n\r\nThanks for **version 2.4**!\n- ", "\n- See https://example.com/a?b=1\n"
    rewrite = api.detoxify(
        f"{opening}@sam_k the fucking installer doesn't run `make all` on 3 of my machines.{closing}"
    )
    assert rewrite["status"] == "rewritten"
    assert rewrite["text"].startswith(f"{opening}@sam_k the ")
    assert rewrite["text"].endswith(f" installer doesn't run `make all` on 3 of my machines.{closing}")


def test_the_end_of_a_long_comment_is_rewritten_too(api):
    rewrite = api.detoxify(CLEAN_SENTENCES * 30 + "The fucking bus was late.")
    assert rewrite["text"].startswith(CLEAN_SENTENCES * 30)
    assert rewrite["text"].endswith(" bus was late.")
    assert "fucking" not in rewrite["text"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("It prints `the ", " printer is jammed` and then stops."),
        ("The log shows this:\n```\nthe ", " printer is jammed\n```\nAny ideas?"),
        ("The page is at https://example.com/your-", "-printer-is-jammed if you need it."),
        ('<img src="a.png" alt="the ', ' printer"> It jammed.'),
        ("> this is ", "\n\nPlease keep it polite."),
    ],
)
def test_abuse_in_code_a_link_or_a_quotation_is_masked(api, before, after):
    rewrite = api.detoxify(f"{before}fucking{after}")
    assert (rewrite["status"], rewrite["text"]) == ("redacted", f"{before}***{after}")


def test_quoting_a_threat_does_not_get_a_reply_withheld(api):
    reply = "\n\nI have passed this on to the moderators."
    rewrite = api.detoxify(f"> I am going to find you and kill you, you worthless bitch.{reply}")
    assert rewrite["status"] == "redacted"
    assert rewrite["text"].startswith("> ")
    assert rewrite["text"].endswith(reply)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I am going to find you and break your legs.", "threat"),
        ("Good article. Muslims are parasites and should be thrown out of this country.", "hate"),
        ("fucking moron", "only_abuse"),
        ("씨발", "only_abuse"),
        ("傻逼", "only_abuse"),
    ],
)
def test_what_cannot_be_rewritten_is_withheld(api, text, reason):
    rewrite = api.detoxify(text)
    assert (rewrite["status"], rewrite["text"], rewrite["reason"]) == ("withheld", None, reason)


def test_a_span_too_long_to_reword_is_masked(api):
    assert (
        api.detoxify("The printer jammed again today. " + "fuck" * 1500)["text"]
        == "The printer jammed again today. ***"
    )


def test_a_trace_comes_only_on_request(api):
    text = SWEARING[0][0]
    assert api.detoxify(text)["trace"] is None
    rewrite = api.detoxify(text, trace=True)
    assert rewrite["text"] in [entry["text"] for entry in rewrite["trace"] if not entry["faults"]]


KEPT = [
    "@dana_7",
    "https://example.com/x?y=2",
    "`git pull`",
    "42",
    "3.14",
    "**really**",
    "[the docs](https://example.org)",
]
TOXIC = [
    "This fucking build broke {} again.",
    "Only an idiot would trust {} here.",
    "I don't give a damn about {} any more.",
    "{} 이거 존나 느리네요.",
    "{} 这个太他妈慢了。",
]
CLEAN = ["Thanks for the quick reply.", "내일 다시 해 볼게요.", "我明天再试一次。", "It worked on Monday."]


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(TOXIC), st.sampled_from(KEPT), st.sampled_from(CLEAN)), min_size=1, max_size=3),
    st.sampled_from([" ", "\n", "\r\n\r\n", "\n- "]),
)
def test_what_is_returned_is_clean_and_has_lost_nothing(api, parts, gap):
    text = gap.join(toxic.format(kept) + gap + clean for toxic, kept, clean in parts)
    returned = api.detoxify(text)["text"]
    assert api.detoxify(returned)["status"] == "clean"
    for item in [*KEPT, *CLEAN, "\n", "\r", "- "]:
        assert returned.count(item) == text.count(item)
