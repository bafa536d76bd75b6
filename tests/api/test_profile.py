import pytest

from tests.servers import Api, aegis_server

TOXIC = "The fucking printer jammed again."


@pytest.fixture(scope="module")
def paper_api(llm_server):
    with aegis_server(profile="paper", llm_url=llm_server.url, cache_ttl=0) as server, Api(server.url) as api:
        yield api


def test_a_span_of_one_token_is_dropped_but_a_toxic_comment_keeps_a_span(paper_api):
    def spans(text):
        return [span["text"] for span in paper_api.detect(text)["spans"]]

    assert spans("What a stupid plan, and what a piece of shit.") == ["piece of shit"]
    assert spans("What a stupid plan.") in (["a stupid"], ["stupid plan"])
    assert spans("배송이 존나 느리네요") == ["존나"]


def test_a_long_passage_gets_one_draft_of_150_tokens(paper_api, llm):
    llm.says("The printer jammed again.")
    paper_api.detoxify(f"The fucking printer jammed again {'and then once more ' * 18}today.", max_rounds=0)
    assert [request["max_tokens"] for request in llm.requests] == [150]


@pytest.mark.parametrize(
    ("draft", "faults"),
    [
        ("The printer has not jammed again.", []),
        ("The shitty printer jammed again.", ["toxic"]),
        ("Bananas are a good source of potassium.", ["unfaithful"]),
        ("Dat apparaat op kantoor is vanochtend alweer vastgelopen.", ["unfaithful", "language_changed"]),
    ],
)
def test_the_critic_checks_toxicity_and_fidelity_alone(paper_api, llm, draft, faults):
    llm.says(draft)
    trace = paper_api.detoxify(TOXIC, trace=True, max_rounds=0)["trace"]
    assert [entry["faults"] for entry in trace if entry["rewriter"] == "llm"] == [faults]
