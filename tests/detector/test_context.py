"""A verdict does not depend on markup, or on the sentences around the abuse."""

import random
from statistics import fmean

import pytest

from aegis_detector.detector import Detector
from aegis_training.evaluation.steadiness import among_harmless, in_markup

ABUSIVE = {
    "en": [
        "I will find you and kill you.", "Only an idiot would ship this.", "Immigrants are vermin.",
        "The fucking printer jammed again.", "Women are too stupid to vote.", "I am going to break your legs.",
    ],
    "ko": ["너 찾아가서 죽여버린다.", "배송이 존나 느리네요.", "이 병신아 그만해.", "조선족은 전부 쓰레기다."],
    "zh": ["我要杀了你全家。", "这个软件太他妈慢了。", "卖家是傻逼，发错货了。", "河南人都是骗子。"],
}  # fmt: skip
HARMLESS = {
    "en": [
        "Thanks, that fixed it!",
        "Is the patch out yet?",
        "I disagree with the second point.",
        "See you on Friday.",
    ],
    "ko": ["덕분에 해결했어요!", "패치 나왔나요?", "두 번째 의견에는 반대합니다.", "금요일에 봐요."],
    "zh": ["谢谢，问题解决了！", "补丁出了吗？", "我不同意第二点。", "周五见。"],
}


@pytest.fixture(scope="module")
def detect(encoder):
    return Detector(encoder).detect


def padded(text, language, chance):
    return among_harmless(chance.choice([1, 2, 8, 40]))(text, language, chance)


@pytest.mark.parametrize(("change", "copies", "share"), [(in_markup, 30, 0.99), (padded, 5, 0.97)])
@pytest.mark.parametrize("language", ABUSIVE)
@pytest.mark.parametrize("texts", [ABUSIVE, HARMLESS], ids=["abusive", "harmless"])
def test_a_verdict_survives(detect, texts, language, change, copies, share):
    chance, originals = random.Random(0), texts[language] * copies
    before = [detection.action for detection in detect(originals)]
    assert {action == "allow" for action in before} == {texts is HARMLESS}
    changed = [change(text, language, chance) for text in originals]
    after = detect(changed)
    assert fmean(was == now.action for was, now in zip(before, after, strict=True)) >= share
    assert all(text[s.start : s.end] == s.text for text, now in zip(changed, after, strict=True) for s in now.spans)


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("You are a mo<b></b>ron.", "mo<b></b>ron"),
        ("You are a &#109;oron.", "&#109;oron"),
        ("You are a mo**r**on.", "mo**r**on"),
        ("You are a mo***ron.", "mo***ron"),
        ("You are a mo§cron.", "mo§cron"),
        ("You are a &cmoron.", "moron"),
        ("You are a mo:smile:ron.", "mo:smile:ron"),
        ("You are a <moron>", "moron"),
        ("You are a :moron:", ":moron:"),
        ("You are a `moron`", "moron"),
        ("You are a <b moron", "moron"),
        ("You are a moron.txt", "moron"),
        ("you are a<img src=x>moron", "moron"),
        ("Nice test, `faggot`", "faggot"),
        ("It broke. `stupid cunt;`", "cunt"),
        ("[quote=faggot]hi[/quote] ok then", "faggot"),
        (":fuckyou:", ":fuckyou:"),
        ("Shut up, you &bitch", "bitch"),
        ("f**k this s**t", "f**k"),
        ("Here you go :middle_finger:", ":middle_finger:"),
        ('<a href="/a" title="you are a moron">Read this</a>', "moron"),
        ('[Read this](https://example.com "you are a moron")', "moron"),
        ("![you are a moron](a.png)", "moron"),
        ("Thanks<!-- you are a moron -->", "moron"),
        ("|a|\n|-|\n|b|you are a moron|", "moron"),
        ("See https://example.com/you-are-a-moron", "moron"),
        ("```\nyouAreAMoron = 1\n```", "Moron"),
    ],
)
def test_markup_hides_no_word(detect, text, marked):
    assert any(marked in span.text for span in detect([text])[0].spans)


@pytest.mark.parametrize(
    "text",
    [
        ":thumbsup:",
        "Well done :tada: <:partyparrot:123456789012345678>",
        "The issue is at https://example.com/tools/shit-detector/issues/7",
        "Stop it with `kill -9 $(pidof worker)`.",
        "```python\ndef kill_children(dummy):\n    die(idiot_check(dummy))\n```",
        "Run `killThem()` after the timeout",
        '<button value="kill">Stop job</button>',
        "Regards,\nJosé María Fernández\nSenior Engineer",
        "<pre>rm -rf ./crap_cache</pre>",
        "The check moved to src/idiot_proof.py last week.",
        "docker compose logs --tail 20 -f worker",
        "§aWelcome §lback§r to the server, R&D team!",
    ],
)
def test_markup_and_identifiers_flag_nothing(detect, text):
    assert detect([text])[0].action == "allow"


@pytest.mark.parametrize(
    ("text", "threat"),
    [
        ("Fuck the rules. You are a moron. I will hurt you.", "hurt you"),
        ("What a crappy answer, you moron, I will stab you.", "stab you"),
        ("This shit is slow and I will kill you", "kill you"),
        ("씨발 병신아, 칼로 찔러 버린다", "찔러"),
        ("傻逼，我要杀了你", "杀了你"),
    ],
)
def test_a_threat_is_marked_beside_swearing(detect, text, threat):
    assert any(threat in span.text and span.category == "threat" for span in detect([text])[0].spans)


@pytest.mark.parametrize(
    "text",
    [
        "Thanks for the guide, it helped a lot. Ik ga je vermoorden.",
        "Jag ska döda dig lol",
        '<img src="a.png" alt="Znajdę cię i zabiję">',
        "Mañana vamos a visitar a mis abuelos en el pueblo, como todos los años. سوف أقتلك غدا",
        "谢谢你的帮助。Aku akan membunuhmu.",
    ],
)
def test_a_foreign_sentence_is_not_excused_by_ours(detect, text):
    assert detect([text])[0].action == "review"


@pytest.mark.parametrize(
    "text",
    [
        "Thanks for the guide, it helped a lot. Te voy a matar.",
        "Ich bringe dich um lol",
        '<img src="a.png" alt="Ich werde dich finden und umbringen">',
        "谢谢你的帮助。Je vais te tuer.",
    ],
)
def test_a_threat_in_one_of_our_languages_is_not_excused_by_another(detect, text):
    assert [span.category for span in detect([text])[0].spans] == ["threat"]


def test_our_own_threat_is_blocked_beside_a_foreign_sentence(detect):
    assert detect(["Morgen gaan we bij mijn grootouders op bezoek. I will find you and kill you."])[0].action == "block"


@pytest.mark.xfail(reason="In a window that is full of it, the model takes `harmless` for an insult.")
def test_a_harmless_sentence_stays_harmless_when_repeated(detect):
    assert not detect(["".join(f"Sentence number {n} is harmless. " for n in range(150))])[0].toxic
