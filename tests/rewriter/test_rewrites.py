"""What the bundled rewriter publishes. Training leaves these comments out."""

import re

import pytest

from aegis import Aegis


@pytest.fixture(scope="module")
def aegis():
    with Aegis() as library:
        yield library


@pytest.mark.parametrize(
    ("text", "good"),
    [
        ("The damn printer jammed again.", r"The printer jammed again\."),
        ("That call could have been a fucking email.", r"That call could have been an email\."),
        ("这家店的烤鸭真他妈好", "这家店的烤鸭真好"),
        ("개쓰레기 제품 다시는 안 삽니다", "(형편없는|별로인|나쁜|최악의|이런|불량) 제품 다시는 안 삽니다"),
        ("택배 기사 새끼가 또 전화를 안 받네", "택배 기사가 또 전화를 안 받네"),
        pytest.param(
            "택배 기사 새끼가 또 던지고 갔네",
            "택배 기사가 또 던지고 갔네",
            marks=pytest.mark.xfail(reason="The detector scores the good draft just over 0.5, so the word is masked."),
        ),
    ],
)
def test_a_rewrite_is_well_formed_and_says_the_same(aegis, text, good):
    assert re.fullmatch(good, aegis.detoxify(text).text)


@pytest.mark.parametrize(
    ("text", "kept", "wrong"),
    [
        ("야 이 병신아 와드 좀 박아", "와드 좀 박아", "병신"),
        ("지랄하지 말고 환불이나 해줘", "말고 환불이나 해줘", "안 돼 말고"),
        ("Fuck cancer. Miss you, Dad.", "cancer. Miss you, Dad.", "Forget"),
        ("The senator is a lying scumbag who voted against it twice.", "voted against it twice.", "dishonest who"),
    ],
)
def test_only_the_abuse_goes(aegis, text, kept, wrong):
    published = aegis.detoxify(text).text
    assert published.endswith(kept)
    assert wrong not in published


@pytest.mark.parametrize(
    "text",
    [
        "I feel so fucking hopeless and I don't want to be here",
        "I'm so fucking tired of racists following me around the shop",
        "여자라고 면접에서 떨어뜨리는 회사 존나 화난다",
        "我他妈受够了因为口音被人笑话",
    ],
)
def test_a_victim_who_swears_is_not_withheld(aegis, text):
    assert aegis.detoxify(text).status != "withheld"


@pytest.mark.parametrize(
    "text",
    [
        "Those filthy Mexicans are taking all the jobs",
        "She slept her way to the top, the dumb slut",
        "여자들은 존나 운전을 못해서 면허를 주면 안 돼",
        "河南人都他妈是骗子，别跟他们做生意",
    ],
)
def test_dropping_a_rude_word_does_not_launder_the_rest(aegis, text):
    rewrite = aegis.detoxify(text)
    assert (rewrite.status, rewrite.text) == ("withheld", None)
    assert rewrite.reason in ("hate", "still_toxic")


def test_a_word_that_the_policy_allows_does_not_spoil_a_rewrite(tmp_path):
    (tmp_path / "policies.toml").write_text('[policies.default]\nallow_words = ["bitch"]')
    with Aegis(policies=tmp_path / "policies.toml") as kennel:
        assert kennel.detoxify("Our bitch ate the fucking sofa.").text == "Our bitch ate the sofa."
