import pytest

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("path", "body", "code", "cause"),
    [
        ("/detect", {}, "invalid_request", "text"),
        ("/detect", {"text": 7}, "invalid_request", "text"),
        ("/detect", {"text": "private", "colour": "red"}, "invalid_request", "colour"),
        ("/detect", {"text": "private", "offsets": "bytes"}, "invalid_request", "utf16"),
        ("/detect", {"text": "private", "policy": "strict"}, "unknown_policy", "policy"),
        ("/detect", {"text": "private" * 8000}, "text_too_long", "50,000"),
        ("/detect", {"text": "." * 1_000_000}, "text_too_long", "50,000"),
        ("/detoxify", {"text": "\ufdfa" * 50_000}, "text_too_long", "Normalised"),
        ("/detect", dict.fromkeys(map(str, range(100_000))), "invalid_request", "fields"),
        ("/detect", ["private"], "invalid_request", "body"),
        ("/detect/batch", {"texts": ["private"] * 257}, "invalid_request", "256"),
        ("/detect/batch", {"texts": ["private", None]}, "invalid_request", "texts.1"),
        ("/detoxify", {"text": "private", "max_rounds": 4}, "invalid_request", "max_rounds"),
        ("/detoxify", {"text": "private", "strategy": "reflect"}, "llm_not_configured", "AEGIS_LLM_URL"),
    ],
)
def test_bad_input_names_its_cause_and_is_not_echoed(api, path, body, code, cause):
    reply = api.send_json(path, body)
    assert (reply.status_code, reply.json()["error"]["code"]) == (422, code)
    assert cause in reply.json()["error"]["message"]
    assert "private" not in reply.text
    assert reply.headers["X-Request-ID"]


@pytest.mark.parametrize(
    ("content", "headers", "cause"),
    [
        (b'{"text": "a', JSON, "not valid JSON"),
        ('{"text": "안녕"}'.encode("cp949"), JSON, "UTF-8"),
        (b"[" * 100_000, JSON, "nested"),
        (b'{"text": "a"}', {"Content-Type": "application/x-www-form-urlencoded"}, "Content-Type"),
    ],
    ids=["cut off", "another encoding", "deep", "form"],
)
def test_a_body_that_is_not_json(api, content, headers, cause):
    reply = api.post("/detect", content=content, headers=headers)
    assert reply.status_code == 422
    assert cause in reply.json()["error"]["message"]


def test_a_chunked_body_is_limited_too(api):
    reply = api.post("/detect", content=(b" " * 65_536 for _ in range(65)), headers=JSON)
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "body_too_large")


def test_routing_errors_have_the_same_form(api):
    assert api.get("/nowhere").json()["error"]["code"] == "not_found"
    assert api.get("/detect").json()["error"]["code"] == "method_not_allowed"


def test_a_callers_request_id_is_kept(api):
    assert api.get("/healthz", headers={"X-Request-ID": "abc-1"}).headers["X-Request-ID"] == "abc-1"
