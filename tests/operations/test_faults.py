"""Real processes are frozen, killed and restarted under load."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import redis

from tests.api.test_llm import GOOD, TOXIC
from tests.operations.load import traffic
from tests.servers import Api, aegis_server, eventually, llm_process


def outages(server):
    """Yields True while the server is out, and False once it is back."""
    server.process.send_signal(signal.SIGSTOP)
    yield True
    server.process.send_signal(signal.SIGCONT)
    yield False
    server.kill()
    yield True
    server.restart()
    yield False


def test_redis(split, redis_server):
    with (
        aegis_server("gateway", redis_url=f"redis://127.0.0.1:{redis_server.port}", **split) as gateway,
        traffic(gateway.url) as load,
    ):
        for out in outages(redis_server):
            assert load.next_statuses() == {200}
            assert Api(gateway.url).get("/readyz").status_code == 200
            if not out:
                store = redis.Redis(port=redis_server.port)
                store.flushall()
                eventually(store.dbsize)


@pytest.mark.parametrize("part", ["llm", "generator"])
def test_the_llm_and_the_generator(split, part):
    with (
        llm_process(GOOD) as llm,
        aegis_server("generator", llm_url=f"{llm.url}/v1", service_key="inner") as generator,
        aegis_server("gateway", generator_url=generator.url, llm_timeout=2, cache_ttl=0, **split) as gateway,
        Api(gateway.url) as api,
        traffic(gateway.url, clients=2) as load,
    ):
        for out in outages(llm if part == "llm" else generator):
            if out:
                assert api.detoxify(TOXIC)["degraded"]
                # This one would wait ten minutes, were the LLM not passed over.
                later = api.detoxify(TOXIC, timeout_ms=600_000)
                assert (later["rewriter"], later["degraded"]) == ("editor", True)
                assert api.get("/readyz").status_code == 200
            else:
                eventually(lambda: api.detoxify(TOXIC)["text"] == GOOD)
        assert set(load.statuses) == {200}


def test_the_detector():
    with (
        aegis_server("detector") as detector,
        aegis_server("gateway", detector_url=detector.url) as gateway,
        Api(gateway.url) as api,
        traffic(gateway.url),
    ):
        for number, out in enumerate(outages(detector)):
            assert api.send_json("/detoxify", {"text": f"Hello {number}"}).status_code == (503 if out else 200)
            assert api.get("/healthz").status_code == 200


def test_two_gateways_and_two_detectors_outlive_one_of_each(redis_server):
    with ExitStack() as stack:
        detectors = [stack.enter_context(aegis_server("detector")) for _ in range(2)]
        settings = {
            "detector_url": ",".join(detector.url for detector in detectors),
            "redis_url": f"redis://127.0.0.1:{redis_server.port}",
        }
        gateways = [stack.enter_context(aegis_server("gateway", **settings)) for _ in range(2)]
        load = stack.enter_context(traffic(*(gateway.url for gateway in gateways), clients=4))
        load.next_statuses()
        assert all(Api(detector.url).metric('aegis_requests_total{route="/detect"') for detector in detectors)
        for server in (detectors[0], gateways[0]):
            server.kill()
            load.next_statuses()
        assert set(load.statuses) == {200}


def test_sigterm_finishes_the_requests_in_flight():
    with aegis_server() as server, Api(server.url) as api, ThreadPoolExecutor(1) as pool:
        texts = [f"{TOXIC} Page {number}." for number in range(64)]
        reply = pool.submit(Api(server.url).send_json, "/detoxify/batch", {"texts": texts})
        eventually(lambda: api.metric("aegis_queue_characters"))
        server.process.terminate()
        assert [result["detection"]["toxic"] for result in reply.result().json()["results"]] == [True] * 64
        assert server.process.wait(10) in (0, -signal.SIGTERM)
