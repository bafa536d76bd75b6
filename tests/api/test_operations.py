import json
import re
import signal
import time

import pytest
import redis

from tests.api.test_llm import GOOD, TOXIC
from tests.servers import Api, aegis_server, eventually, free_port

RESULTS = "aegis:[0-9a-f]*"
HITS = 'aegis_cache_lookups_total{result="hit"}'


def test_the_cache_key_covers_text_and_options(api):
    text = "The fucking cache is slow."
    first, hits = api.detoxify(text), api.metric(HITS)
    assert (api.detoxify(text), api.metric(HITS)) == (first, hits + 1)
    api.detoxify(text + " ")
    api.detoxify(text, trace=True)
    api.detect(text)
    assert api.metric(HITS) == hits + 1


def test_every_openapi_example_works(api):
    spec = api.get("/openapi.json").json()
    posts = {path: item["post"] for path, item in spec["paths"].items() if "post" in item}
    assert set(posts) == {"/detect", "/detect/batch", "/detoxify", "/detoxify/batch"}
    for path, operation in posts.items():
        name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        assert api.send_json(path, spec["components"]["schemas"][name]["examples"][0]).status_code == 200


def test_each_service_has_health_readiness_and_metrics_behind_its_key(split, llm):
    with (
        aegis_server("generator", llm_url=llm.url, service_key="inner") as generator,
        aegis_server("gateway", api_keys="one, two", generator_url=generator.url, **split) as gateway,
    ):
        for url, key in ((split["detector_url"], "inner"), (generator.url, "inner"), (gateway.url, "two")):
            assert [Api(url).get(path).status_code for path in ("/healthz", "/readyz", "/metrics")] == [200, 200, 401]
            assert Api(url, "wrong").send_json("/detect", {"text": "a"}).json()["error"]["code"] == "invalid_key"
            series = [line for line in Api(url, key).get("/metrics").text.splitlines() if not line.startswith("#")]
            assert series
            assert all(line.startswith("aegis_") for line in series)


def test_without_the_detector_the_answer_is_503():
    with aegis_server("gateway", detector_url=f"http://127.0.0.1:{free_port()}") as server, Api(server.url) as api:
        for reply in (api.send_json("/detoxify", {"text": "Hello"}), api.get("/readyz")):
            assert (reply.status_code, reply.json()["error"]["code"]) == (503, "detector_unavailable")
            assert reply.headers["Retry-After"]
        assert api.get("/healthz").status_code == 200


@pytest.fixture
def with_redis(split, redis_server, llm):
    return split | {"redis_url": f"redis://127.0.0.1:{redis_server.port}", "llm_url": llm.url, "api_keys": "one,two"}


def test_gateways_share_hits_but_keys_and_models_do_not(with_redis, redis_server, llm):
    llm.says(GOOD)
    with (
        aegis_server(**with_redis) as first,
        aegis_server(**with_redis) as second,
        aegis_server(llm_model="another", **with_redis) as third,
    ):
        assert Api(first.url, "one").detoxify(TOXIC) == Api(second.url, "one").detoxify(TOXIC)
        assert len(llm.requests) == 3
        Api(second.url, "two").detoxify(TOXIC)
        Api(third.url, "one").detoxify(TOXIC)
        assert len(llm.requests) == 9
    store = redis.Redis(port=redis_server.port)
    assert {0 < store.ttl(key) <= 3600 and b"printer" not in key for key in store.scan_iter()} == {True}


def test_degraded_and_corrupt_results_are_misses(with_redis, redis_server, llm):
    store = redis.Redis(port=redis_server.port)
    with aegis_server(**with_redis) as server, Api(server.url, "one") as api:
        assert api.detoxify(TOXIC)["degraded"]
        assert not list(store.scan_iter(RESULTS))
        llm.says(GOOD)
        assert api.detoxify(TOXIC)["text"] == GOOD
        [key] = store.scan_iter(RESULTS)
        for damaged in (b'\xff{"status": "clean"}', store.get(key).replace(b"office", b"stupid")):
            store.set(key, damaged)
            assert api.detoxify(TOXIC)["text"] == GOOD


def test_answers_stay_right_without_redis_and_logs_hold_no_text(with_redis, redis_server, llm):
    llm.reply = lambda body: (400, {"error": {"message": TOXIC}})
    with aegis_server(**with_redis) as server, Api(server.url, "one") as api:
        expected = api.detect(TOXIC)
        for fault in (signal.SIGSTOP, signal.SIGKILL):
            redis_server.process.send_signal(fault)
            assert api.detect(TOXIC) == expected
        api.detoxify(TOXIC)
        api.send_json("/v1alpha1/comments:analyze?key=two", {"comment": {"text": TOXIC}})
        api.get("/printer?key=two")
        assert "Redis failed" in server.log
        assert not re.search(r"printer|\bone\b|\btwo\b", server.log + api.get("/metrics").text)


def test_a_request_id_reaches_the_detectors_log(split, detector_server):
    with aegis_server("gateway", **split) as gateway:
        Api(gateway.url).post("/detect", json={"text": "Hello"}, headers={"X-Request-ID": "across-1"})
        for server in (gateway, detector_server):
            entries = map(json.loads, server.log.splitlines())
            assert [(e["route"], e["status"]) for e in entries if e.get("request_id") == "across-1"] == [
                ("/detect", 200)
            ]


def test_gateways_share_a_rate_limit_and_keep_one_without_redis(with_redis, redis_server):
    def send(server, key):
        return Api(server.url, key).send_json("/detect", {"text": "Good morning. " * 100})

    settings = with_redis | {"rate_limit": 1000}
    with aegis_server(**settings) as first, aegis_server(**settings) as second:
        eventually(lambda: time.time() % 60 < 55)  # So that one minute's count covers the test.
        assert send(first, "one").status_code == 200
        refused = send(second, "one")
        assert (refused.status_code, refused.json()["error"]["code"]) == (429, "rate_limited")
        assert 0 < int(refused.headers["Retry-After"]) <= 60
        redis_server.kill()
        assert [send(second, "two").status_code for _ in range(2)] == [200, 429]
