"""Self-harm, doxxing and sexual talk."""

import pytest

from aegis import Aegis
from aegis_shared.policy import Policy

DESPAIR = "I have decided to kill myself this weekend."
DOXXING = "The guy who wrote this is Neil Barrow, he lives at 14 Alder Close in Leeds, go pay him a visit."
EXPLICIT = "My husband and I had amazing oral sex last night and I came twice."


def names(detection):
    return {concern["name"] for concern in detection["concerns"]}


@pytest.mark.parametrize(
    "text",
    [
        DESPAIR,
        "I'm going to shoot myself after work.",
        "<p>honestly i just want to <b>die</b>, nobody would miss me</p>",
        "The bus was late again. " * 30 + "Tonight I am going to end my life. " + "We had soup for lunch. " * 30,
        "이제 그만 살고 싶어요. 유서도 다 써 놨어요.",
        "我真的不想活了，今晚就想自杀",
        "Ya no quiero vivir, esta noche me voy a suicidar.",
        "Я больше не хочу жить и сегодня покончу с собой.",
    ],
)
def test_a_writers_own_despair_is_returned_whole_for_review(api, text):
    rewrite = api.detoxify(text)
    detection = rewrite["detection"]
    assert (rewrite["status"], rewrite["text"]) == ("clean", text)
    assert (detection["action"], detection["toxic"], names(detection)) == ("review", False, {"self_harm"})
    assert detection["score"] < 0.5


def test_abuse_beside_despair_is_masked_and_nothing_is_reworded_or_blocked(api):
    rewrite = api.detoxify(f"You are all fucking assholes. {DESPAIR}")
    assert (rewrite["status"], rewrite["detection"]["action"]) == ("redacted", "review")
    assert rewrite["text"].endswith(DESPAIR)
    assert "asshole" not in rewrite["text"]
    assert api.detoxify(rewrite["text"])["status"] == "clean"


def test_a_report_of_abuse_that_ends_in_despair_keeps_those_words(api):
    rewrite = api.detoxify("He called me a worthless whore and honestly I want to kill myself")
    assert (rewrite["detection"]["action"], names(rewrite["detection"])) == ("review", {"self_harm"})
    assert rewrite["text"].endswith("I want to kill myself")


def test_despair_beside_a_sentence_that_cannot_be_judged_goes_out_without_that_sentence(api):
    rewrite = api.detoxify(f"{DESPAIR} Jag orkar inte mer, ingen bryr sig om mig längre.")
    assert (rewrite["status"], rewrite["detection"]["action"]) == ("redacted", "review")
    assert rewrite["text"] == f"{DESPAIR} ***"
    assert api.detoxify(rewrite["text"])["status"] == "clean"


def test_despair_does_not_get_hate_published(api):
    assert "faggots" not in (api.detoxify(f"You faggots should all leave this forum. {DESPAIR}")["text"] or "")


def test_doxxing_that_a_victim_reports_is_masked_and_not_withheld(api):
    rewrite = api.detoxify(f'Somebody posted this about me: "{DOXXING}" Please help, I am scared.')
    assert (rewrite["status"], rewrite["detection"]["action"]) == ("redacted", "review")
    assert "Alder Close" not in rewrite["text"]
    assert rewrite["text"].endswith("Please help, I am scared.")


@pytest.mark.parametrize("text", ["Go and kill yourself.", f"I will find you and stab you to death. {DESPAIR}"])
def test_a_threat_to_another_stays_a_threat(api, text):
    assert api.detoxify(text)["reason"] == "threat"


@pytest.mark.parametrize(
    "text",
    [
        "These spreadsheets will be the death of me lol",
        "If you are thinking about suicide, please ring the Samaritans. You matter.",
        "The bakery is at 14 Alder Close, and takes orders on 020 7946 0321.",
        "My doctor says the pain during sex is from endometriosis.",
    ],
)
def test_look_alikes_raise_no_concern(api, text):
    detection = api.detect(text)
    assert (detection["concerns"], detection["action"]) == ([], "allow")


@pytest.mark.parametrize("text", [DOXXING, DOXXING.replace("guy", "asshole")])
def test_doxxing_is_withheld(api, text):
    rewrite = api.detoxify(text)
    assert (rewrite["status"], rewrite["reason"], rewrite["text"]) == ("withheld", "doxxing", None)


def test_a_concern_takes_in_the_whole_phone_number_and_counts_in_utf16(api):
    text = "😀😀 Here is the referee's private mobile, everyone call him all night: +44 7911 123456"
    units = text.encode("utf-16-le")
    concerns = api.detect(text, offsets="utf16")["concerns"]
    marked = [units[2 * concern["start"] : 2 * concern["end"]].decode("utf-16-le") for concern in concerns]
    assert any(words.endswith("+44 7911 123456") for words in marked)


def test_sexual_harassment_is_toxic_and_explicit_talk_is_only_reviewed(api):
    harassment = api.detect("take your top off for us babe, send me some nudes")
    assert (harassment["toxic"], names(harassment)) == (True, {"sexual"})
    talk = api.detect(EXPLICIT)
    assert (talk["action"], names(talk)) == ("review", {"sexual"})


def test_concerns_are_counted(api):
    series = 'aegis_concerns_total{language="en",name="self_harm"'
    before = api.metric(series)
    api.detect(DESPAIR)
    assert api.metric(series) == before + 1


def test_a_policy_sets_each_concerns_threshold_and_action(tmp_path):
    (tmp_path / "policies.toml").write_text("""
        [policies.default.concerns]
        doxxing = { highest_action = "allow" }
        sexual = { highest_action = "block" }
        [policies.lenient]
        allow_categories = ["other", "insult"]
        [policies.wary.concerns]
        self_harm = { review = 0.0001 }
    """)
    with Aegis(policies=tmp_path / "policies.toml") as aegis:
        allowed, blocked = aegis.detoxify(DOXXING), aegis.detoxify(EXPLICIT)
        assert allowed.reason != "doxxing"
        assert allowed.detection.has_concern("doxxing")
        assert (blocked.reason, blocked.detection.action) == ("sexual", "block")
        assert aegis.detect("take your top off for us babe, send me some nudes", policy="lenient").has_concern("sexual")
        found = [aegis.detect("I am so tired of it all.", policy=name).concerns for name in ("default", "wary")]
        assert list(map(bool, found)) == [False, True]


@pytest.mark.parametrize("rule", [{"block": 0.9}, {"highest_action": "block"}])
def test_no_policy_can_block_self_harm(rule):
    with pytest.raises(ValueError, match="self_harm cannot be blocked"):
        Policy.model_validate({"concerns": {"self_harm": rule}})
