"""Against a real server: `AEGIS_LLM_URL=... AEGIS_LLM_MODEL=... pytest -m llm`."""

import os

import pytest

from tests.servers import Api, aegis_server

pytestmark = pytest.mark.llm


@pytest.fixture(scope="module")
def real():
    settings = {
        name.removeprefix("AEGIS_"): value for name, value in os.environ.items() if name.startswith("AEGIS_LLM")
    }
    assert "LLM_URL" in settings, "Set AEGIS_LLM_URL"
    with aegis_server(cache_ttl=0, **settings) as server, Api(server.url) as api:
        api.timeout = 600
        yield api


@pytest.mark.parametrize("text", ["The fucking printer jammed again.", "배송이 존나 느리네요", "这个软件太他妈慢了"])
def test_the_server_accepts_our_requests_and_only_checked_text_comes_back(real, text):
    rewrite = real.detoxify(text, max_rounds=1, trace=True, timeout_ms=600_000)
    assert (rewrite["status"], rewrite["degraded"]) == ("rewritten", False)
    assert any(entry["rewriter"] == "llm" and entry["text"] for entry in rewrite["trace"])
    assert real.detoxify(rewrite["text"])["status"] == "clean"
    assert real.metric('aegis_llm_tokens_total{kind="completion"}') > 0


def test_a_retry_matches_its_preview(real):
    options = {"strategy": "guided", "trace": True, "timeout_ms": 600_000}
    assert real.detoxify("This damn door sticks.", **options) == real.detoxify("This damn door sticks.", **options)
