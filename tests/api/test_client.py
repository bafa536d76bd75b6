import httpx
import pytest

from aegis.client import ApiError, Client
from shared.replies import Failure
from tests.servers import free_port


def test_any_number_of_texts_come_back_in_order(api):
    texts = ["Thanks!", "You idiot. \ud83d", "a" * 5_000_000] + ["Good morning"] * 300
    with Client(str(api.base_url)) as client:
        results = client.detect_many(iter(texts))
        assert [results[0].toxic, results[1].toxic, len(results)] == [False, True, 303]
        assert isinstance(results[2], Failure)
        assert client.detect(texts[1]) == results[1]
        rewrite = client.detoxify("The fucking printer jammed again.", strategy="edit")
        assert client.detoxify_many(["The fucking printer jammed again."]) == [rewrite]
        with pytest.raises(ApiError, match="policy") as refusal:
            client.detect("a", policy="none")
    assert (refusal.value.status, refusal.value.code) == (422, "unknown_policy")


def test_retries_wait_as_long_as_they_are_asked_to(api, monkeypatch):
    pauses, post = [], httpx.Client.post
    faults = [httpx.Response(429, headers={"Retry-After": "7"}), httpx.Response(502, text="<html>")]
    monkeypatch.setattr("aegis.client.time.sleep", pauses.append)
    monkeypatch.setattr(httpx.Client, "post", lambda *args, **named: faults.pop(0) if faults else post(*args, **named))
    assert Client(str(api.base_url)).detect("Thanks!").toxic is False
    assert [int(pause) for pause in pauses] == [7, 0]
    with pytest.raises(ApiError, match="no answer"):
        Client(f"http://127.0.0.1:{free_port()}", retries=2).detect("a")
    assert len(pauses) == 4
