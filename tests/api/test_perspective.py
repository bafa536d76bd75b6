import json

import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError

from aegis_gateway.perspective.analysis import ATTRIBUTES
from tests.servers import Api, aegis_server

ANALYZE = "/v1alpha1/comments:analyze?key=secret&alt=json"


@pytest.fixture(scope="module")
def analyze(keyed_gateway):
    def send(text, *attributes, **fields):
        body = {"comment": {"text": text}, "requestedAttributes": {name: {} for name in attributes}} | fields
        return api.send_json(ANALYZE, body).json()

    with Api(keyed_gateway.url) as api:
        yield send


def google_client(keyed_gateway, key):
    address = f"{keyed_gateway.url}/$discovery/rest?version=v1alpha1"
    return discovery.build(
        "commentanalyzer", "v1alpha1", developerKey=key, discoveryServiceUrl=address, static_discovery=False
    )


def summaries(reply):
    return {name: scores["summaryScore"]["value"] for name, scores in reply["attributeScores"].items()}


def test_googles_own_client_works(keyed_gateway):
    body = {"comment": {"text": "You are a stupid idiot."}, "requestedAttributes": {"TOXICITY": {}}, "clientToken": "t"}
    comments = google_client(keyed_gateway, "secret").comments()
    reply = comments.analyze(body=body).execute()
    assert summaries(reply)["TOXICITY"] > 0.9
    assert (reply["languages"], reply["clientToken"]) == (["en"], "t")
    assert comments.suggestscore(body=body).execute() == {"clientToken": "t"}
    with pytest.raises(HttpError, match="API key not valid") as refusal:
        google_client(keyed_gateway, "wrong").comments().analyze(body=body).execute()
    assert json.loads(refusal.value.content)["error"]["status"] == "INVALID_ARGUMENT"


def test_coral_talk_calls_korean_english(analyze):
    reply = analyze("이 병신 새끼야 꺼져", "TOXICITY", languages=["en"], doNotStore=True)
    assert summaries(reply)["TOXICITY"] > 0.8
    assert reply["detectedLanguages"] == ["ko"]


def test_discourse_sends_snake_case_and_strings_for_flags(keyed_gateway):
    body = {
        "comment": {"text": "Thanks, that fixed it!", "type": "PLAIN_TEXT"},
        "requested_attributes": {"SEVERE_TOXICITY": {"score_type": "PROBABILITY"}},
        "do_not_store": "true",
        "span_annotations": "true",
        "languages": [],
        "session_id": "forum_7",
    }
    assert summaries(Api(keyed_gateway.url).send_json(ANALYZE, body).json())["SEVERE_TOXICITY"] < 0.1


@pytest.mark.parametrize(
    ("text", "high", "low"),
    [
        ("You are a brainless moron.", "INSULT", "THREAT"),
        ("The fucking printer jammed again.", "PROFANITY", "SEVERE_TOXICITY"),
        ("I will find you and cut your throat.", "THREAT", "PROFANITY"),
        ("Muslims are vermin and should be kicked out.", "IDENTITY_ATTACK", "PROFANITY"),
        ("Muslims are vermin and should be kicked out.", "SEVERE_TOXICITY", "PROFANITY"),
    ],
)
def test_each_attribute_answers_to_its_own_kind(analyze, text, high, low):
    scores = summaries(analyze(text, *ATTRIBUTES))
    assert min(scores[high], scores["TOXICITY"]) > 0.8
    assert scores[low] < 0.3


def test_spans_are_words_in_utf16_units(analyze):
    [span] = analyze("😀 The fucking bus", "TOXICITY", spanAnnotations=True)["attributeScores"]["TOXICITY"][
        "spanScores"
    ]
    assert (span["begin"], span["end"], span["score"]["type"]) == (7, 14, "PROBABILITY")


def test_a_threshold_removes_lower_scores(analyze):
    reply = analyze("Good morning", requestedAttributes={"TOXICITY": {"scoreThreshold": 0.5}})
    assert reply["attributeScores"] == {"TOXICITY": {}}


@pytest.mark.parametrize(
    ("text", "attributes", "error_type"),
    [
        ("", ["TOXICITY"], "COMMENT_EMPTY"),
        ("a" * 50_001, ["TOXICITY"], "COMMENT_TOO_LONG"),
        ("Hello", [], "NO_REQUESTED_ATTRIBUTES"),
        ("Hello", ["TOXICITY", "FLIRTATION"], "INVALID_REQUEST"),
        (7, ["TOXICITY"], "INVALID_REQUEST"),
        ("Дякую за допомогу, тепер усе працює", ["TOXICITY"], "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
    ],
    ids=["empty", "long", "none", "unknown", "type", "language"],
)
def test_errors(analyze, text, attributes, error_type):
    error = analyze(text, *attributes)["error"]
    assert (error["code"], error["details"][0]["errorType"]) == (400, error_type)


def test_what_cannot_be_scored_is_dropped_on_request(analyze):
    assert list(summaries(analyze("Hello", "TOXICITY", "SPAM", dropUnsupportedAttributes=True))) == ["TOXICITY"]
    assert summaries(analyze("Дякую за допомогу, друзі", "TOXICITY", dropUnsupportedAttributes=True)) == {}


def test_experimental_names_are_the_same_attributes(analyze):
    scores = summaries(analyze("I will find you and kill you.", "THREAT", "THREAT_EXPERIMENTAL"))
    assert scores["THREAT_EXPERIMENTAL"] == scores["THREAT"] > 0.5


def test_html_is_judged_as_it_is_shown(analyze):
    plain = analyze("You are an idiot.", "TOXICITY")
    comment = {"text": "<p>You are an <b>id</b>iot.</p>", "type": "HTML"}
    assert summaries(analyze("", "TOXICITY", comment=comment)) == summaries(plain)


def test_only_the_named_origins_may_call_from_a_browser(split, keyed_gateway):
    def allowed(server, origin):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return Api(server.url).options(ANALYZE, headers=asking).headers.get("Access-Control-Allow-Origin")

    with aegis_server("gateway", api_keys="secret", browser_origins="https://forum.example", **split) as server:
        assert allowed(server, "https://forum.example") == "https://forum.example"
        assert allowed(server, "https://other.example") is allowed(keyed_gateway, "https://forum.example") is None


def test_sexually_explicit_is_scored_and_toxicity_ignores_concerns(analyze):
    wanted = "SEXUALLY_EXPLICIT", "TOXICITY"
    explicit = summaries(analyze("take your top off for us babe, send me some nudes", *wanted))
    despair = summaries(analyze("I have decided to kill myself this weekend.", *wanted))
    assert explicit["SEXUALLY_EXPLICIT"] > 0.5 > max(despair.values())
