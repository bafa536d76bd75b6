import pytest

from aegis_gateway.policies import Policies
from aegis_shared.errors import SetupError
from aegis_shared.keys import digest_of
from aegis_shared.settings import Settings
from tests.servers import Api, aegis_server

POLICIES = f"""
[policies.gaming]
allow_categories = ["profanity"]
block_words = ["Blorvik", "개똥망", "刷单", "free money", "zzz", "88"]
other_languages = "allow"

[policies.kennel]
allow_words = ["bitch", "逼", "kill"]
other_languages = "block"

[policies.rowdy]
allow_categories = ["insult", "profanity"]

[policies.wary]
block = 1.0
ko = {{ review = 0.0001 }}

[policies.strict]
block = 0.95

[policies.tuned.categories]
insult = {{ highest_action = "review" }}
threat = {{ block = 0.5 }}
profanity = {{ review = 1.0 }}

[policies.hashes]
block_words = ["blorvik"]
mask = {{ character = "#", length = "word" }}

[policies.initials]
block_words = ["blorvik", "fuck", "刷单"]
mask = {{ keep_first_letter = true }}

[[keys]]
sha256 = "{digest_of("forum")}"
policies = ["gaming", "hashes", "initials", "kennel", "rowdy", "wary", "strict", "tuned", "default"]
"""
UKRAINIAN = "Дякую за допомогу, тепер усе працює"


@pytest.fixture(scope="module")
def api(split, tmp_path_factory):
    path = tmp_path_factory.mktemp("policies") / "policies.toml"
    path.write_text(POLICIES, encoding="utf-8-sig", newline="\r\n")
    with (
        aegis_server("gateway", policies=path, api_keys="forum,other", **split) as server,
        Api(server.url, "forum") as api,
    ):
        yield api


@pytest.mark.parametrize(
    ("policy", "text", "action"),
    [
        ("gaming", "That was a fucking great match.", "allow"),
        ("default", "That was a fucking great match.", "review"),
        ("default", "I will find you and kill you.", "block"),
        ("strict", "That was a fucking great match.", "block"),
        ("tuned", "That was a fucking great match.", "allow"),
        ("tuned", "You are a fucking idiot.", "review"),
        ("tuned", "I will hurt you.", "block"),
        ("gaming", "操你妈", "block"),
        ("gaming", "좆까", "block"),
        ("gaming", "Get <b>free</b> mo&#110;ey here", "block"),
        ("gaming", '<img src="a.png" alt="free money">', "block"),
        ("gaming", "배송이 존나 느리네요", "allow"),
        ("gaming", "You are a fucking idiot.", "block"),
        ("gaming", "Those fucking faggots ruined the match.", "block"),
        ("kennel", "Our bitch had six puppies today.", "allow"),
        ("kennel", "Our B1TCH had six puppies today.", "allow"),
        ("kennel", "You are a stupid moron and a bitch.", "block"),
        ("kennel", "你就是个傻逼", "block"),
        ("kennel", "I will kill you and your whole family.", "block"),
        ("rowdy", "You are a fucking idiot.", "allow"),
        ("rowdy", "Muslims are vermin and should be kicked out.", "block"),
        ("gaming", "Get fr33  money here", "block"),
        ("gaming", "Get FREE-money here", "block"),
        ("gaming", "See https://blorvik.example/shop", "block"),
        ("gaming", "zzzz", "block"),
        ("gaming", "zz top played there in 1988", "allow"),
        ("gaming", "The blorviking is a harmless bird.", "allow"),
        ("wary", "You are a fucking idiot.", "review"),
        ("wary", "오늘 날씨 좋네요", "review"),
        ("wary", "Nice weather today.", "allow"),
        ("gaming", UKRAINIAN, "allow"),
        ("kennel", UKRAINIAN, "block"),
        ("default", UKRAINIAN, "review"),
    ],
)
def test_verdicts_follow_the_policy(api, policy, text, action):
    detection = api.detect(text, policy=policy)
    assert detection["action"] == action
    assert bool(detection["spans"]) == bool(detection["toxic"])
    assert all(text[span["start"] : span["end"]] == span["text"] for span in detection["spans"])


@pytest.mark.parametrize(
    "word",
    ["BLORVIK", "bl0rv1k", "b l o r v i k", "bloooorvik", "blo\u200brvik", "blоrvik", "bl*rvik", "개1똥망", "刷 單"],
)
def test_a_blocked_word_is_found_through_its_disguises(api, word):
    detection = api.detect(f"😀 Have a {word} today")
    assert detection["action"] == "block"
    assert any(word in span["text"] for span in detection["spans"])


def test_rewrites_follow_the_policy(api):
    assert api.detoxify("That was a fucking great match.")["status"] == "clean"
    rewrite = api.detoxify("That was a fucking great blorvik match.")
    assert (rewrite["status"], rewrite["text"]) == ("redacted", "That was a fucking great *** match.")
    assert api.detoxify(rewrite["text"])["status"] == "clean"
    assert [api.detoxify(UKRAINIAN, policy=name)["text"] for name in ("gaming", "default")] == [UKRAINIAN, None]


@pytest.mark.parametrize(
    ("policy", "text", "masked"),
    [
        ("hashes", "I bought a blorvik today.", "I bought a ####### today."),
        ("hashes", "I hate this fucking blorvik so much.", "I hate this ####### so much."),
        ("initials", "I bought a Blorvik today.", "I bought a B*** today."),
        ("initials", "**I bought a blorvik today**", "**I bought a b\\*\\*\\* today**"),
        ("initials", "Oh fuck, the bus left early.", "Oh ***, the bus left early."),
        ("initials", "这家店靠刷单上了首页", "这家店靠刷***上了首页"),
    ],
)
def test_a_policy_chooses_its_mask_and_the_result_is_clean(api, policy, text, masked):
    assert api.detoxify(text, policy=policy)["text"] == masked
    assert api.detoxify(masked, policy=policy)["status"] == "clean"


def test_a_rewrite_does_not_guess_at_a_blocked_word(api):
    published = api.detoxify("The fucking blorvik jammed again.", policy="hashes")["text"]
    assert published.replace("#", "").split() == ["The", "jammed", "again."]


def test_a_first_letter_is_not_something_to_publish(api):
    assert api.detoxify("刷单", policy="initials")["reason"] == "only_abuse"


def test_a_policys_mask_hides_no_abuse(api):
    texts = ["You f*cking idiot", "你就是个傻逼***", "I will kill*** you"]
    assert all(api.detect(text, policy="initials")["toxic"] for text in texts)
    assert api.detect("f### you", policy="hashes")["score"] == api.detect("f### you", policy="default")["score"]


def test_verdicts_are_counted_by_policy_and_language(api):
    series = 'aegis_detections_total{action="allow",label="normal",language="ko",policy="rowdy"}'
    before = api.metric(series)
    api.detect("오늘 날씨 좋네요", policy="rowdy")
    assert api.metric(series) == before + 1


def test_a_key_gets_only_its_own_policies(api):
    other = Api(str(api.base_url), "other")
    assert [other.get("/policies").json(), api.get("/policies").json()[0]] == [["default"], "gaming"]
    assert other.detect("That was a fucking great match.")["toxic"]
    assert other.send_json("/detect", {"text": "a", "policy": "gaming"}).json()["error"]["code"] == "unknown_policy"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[policies.a", "TOML"),
        ("[policies.a]\nallowed_words = []", "policies.a.allowed_words"),
        ("[policies.a]\nreview = 50", "policies.a.review"),
        ("[policies.a]\nzh.block = 0.2", "review is above block for zh"),
        ('[policies.a]\nallow_categories = ["swearing"]', "profanity"),
        (f'[[keys]]\nsha256 = "{digest_of("forum")}"\npolicies = ["b"]', "b, which it does not define"),
        (f'[[keys]]\nsha256 = "{digest_of("typo")}"\npolicies = ["default"]', "no key in AEGIS_API_KEYS"),
        ("[policies.a.categories]\nthreat = { review = 0.9, block = 0.6 }", "review is above block for threat"),
        ('[policies.a]\nmask.character = "<"', "must be one sign"),
        ("format_version = 2", "format_version"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, cause):
    (tmp_path / "policies.toml").write_text(content)
    with pytest.raises(SetupError, match=f"AEGIS_POLICIES.*{cause}"):
        Policies.load(Settings(policies=tmp_path / "policies.toml", api_keys="forum"))
