import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aegis_gateway.admission.limits import Backlog
from aegis_gateway.admission.pace import Pace
from aegis_shared.errors import OverloadedError
from tests.api.test_llm import GOOD, TOXIC
from tests.operations.load import own_answer
from tests.servers import Api, aegis_server, completion, eventually


def test_the_excess_is_refused_and_the_rest_get_their_own_answers(split):
    with aegis_server("gateway", queue_characters=1000, **split) as server, Api(server.url) as api:
        with ThreadPoolExecutor(40) as pool:
            replies = list(pool.map(lambda _: own_answer(api), range(300)))
        assert {reply.status_code for reply in replies} == {200, 503}
        assert {reply.json()["error"]["code"] for reply in replies if reply.is_error} == {"overloaded"}
        assert api.metric("aegis_queue_characters") == 0
        assert own_answer(api).status_code == 200


def test_a_full_server_refuses_without_reading_the_body(split, llm):
    release = threading.Event()
    llm.reply = lambda body: release.wait(30) and completion(GOOD)
    with (
        aegis_server("gateway", llm_url=llm.url, queue_characters=100, **split) as server,
        Api(server.url) as api,
        ThreadPoolExecutor(1) as pool,
    ):
        first = pool.submit(api.detoxify, TOXIC)
        eventually(lambda: llm.requests)
        assert api.post("/detect", content=b"not JSON").json()["error"]["code"] == "overloaded"
        assert api.metric('aegis_requests_total{route="/detect",status="503"}') == 1
        release.set()
        assert first.result()["text"] == GOOD


@pytest.mark.parametrize("seconds_each", [0.002, 0.05])
def test_the_expected_wait_follows_the_detectors_speed_and_ignores_idle_time(seconds_each):
    now = [0.0]
    pace = Pace(lambda: now[0])
    for _ in range(2000):
        with pace.doing(100):
            now[0] += seconds_each
        now[0] += 60
    with pace.doing(5000):
        assert pace.expected_seconds == pytest.approx(50 * seconds_each, rel=0.05)


def test_batches_are_shed_first():
    backlog = Backlog(1000)
    with backlog.holding(["a" * 500]):
        with pytest.raises(OverloadedError), backlog.holding(["a", "b"]):
            pass
        with backlog.holding(["a"]):
            pass


@given(st.lists(st.lists(st.integers(0, 3000), min_size=1, max_size=4), max_size=40))
def test_the_backlog_is_bounded_and_an_idle_one_takes_anything(requests):
    backlog, taken = Backlog(1000), []
    with ExitStack() as stack:
        for lengths in requests:
            try:
                stack.enter_context(backlog.holding(["a" * length for length in lengths]))
                taken.append(sum(lengths))
            except OverloadedError:
                assert taken
    # Each lane may go over by the one request that it took while it had room.
    assert sum(sorted(taken)[:-2]) <= 6 * 1000


def test_a_full_llm_gives_way_to_the_editor(split, llm):
    release = threading.Event()
    llm.reply = lambda body: release.wait(30) and completion(GOOD)
    with (
        aegis_server("gateway", llm_url=llm.url, llm_concurrency=1, **split) as server,
        Api(server.url) as api,
        ThreadPoolExecutor(1) as pool,
    ):
        first = pool.submit(api.detoxify, TOXIC)
        eventually(lambda: llm.requests)
        second = api.detoxify("The fucking bus was late again.")
        release.set()
        assert (second["rewriter"], second["degraded"]) == ("editor", True)
        assert first.result()["text"] == GOOD
