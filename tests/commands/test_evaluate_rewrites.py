import json

import pytest

from aegis.cli import main
from tests.servers import comment_in, completion

PAIRS = {"배송이 존나 느리네요": "배송이 느리네요", "오늘 날씨가 존나 덥네요": "오늘 날씨가 덥네요"}


@pytest.fixture
def evaluate(tmp_path, capfd):
    folder = tmp_path / "research/ko/happy"
    folder.mkdir(parents=True)
    rows = "".join(f"{text},{rewrite}\n" for text, rewrite in PAIRS.items())
    (folder / "hate_purificate_parallel_dataset.csv").write_text(f"text,target\n{rows}", "utf-8")

    def run(*arguments):
        code = main(
            ["evaluate", "rewrites", "--data", str(tmp_path), "--output", str(tmp_path / "out"), "--json", *arguments]
        )
        printed = capfd.readouterr()
        return (
            printed.err if code else {title.rpartition(": ")[2]: row for title, row in json.loads(printed.out).items()}
        )

    return run


def test_the_editor_is_measured_beside_baselines_and_another_systems_file(evaluate, tmp_path):
    (tmp_path / "rival.jsonl").write_text(json.dumps({"text": "배송이 존나 느리네요", "rewrite": "배송이 느리네요"}))
    figures = evaluate("--outputs", str(tmp_path / "rival.jsonl"))
    assert figures["people"]["BLEU"] == pytest.approx(100)
    assert (figures["copy"]["toxic by our detector"], figures["edit"]["rewritten"], figures["rival"]["returned"]) == (
        1,
        1,
        0.5,
    )


def test_a_run_stops_when_the_llm_fails_and_resumes_without_repeating_work(evaluate, llm, tmp_path):
    arguments = ["--systems", "reflect", "--generator", llm.url, "first", "--generator", llm.url, "second"]

    def rewrite(body):
        return completion(PAIRS[comment_in(body)["text"]])

    llm.reply = lambda body: rewrite(body) if body["model"] == "first" else (500, {})
    assert "resumes" in evaluate(*arguments)
    llm.requests, llm.reply = [], rewrite
    figures = evaluate(*arguments)
    assert {request["model"] for request in llm.requests} == {"second"}
    assert [(row["by the LLM"], row["LLM calls a comment"]) for row in figures.values()] == [(1, 3)] * 2
    assert (tmp_path / "out/happy-rounds.png").stat().st_size


def test_a_judges_and_a_perspective_endpoints_scores_are_read(evaluate, llm):
    toxicity = {"attributeScores": {"TOXICITY": {"summaryScore": {"value": 0.25}}}}
    ratings = iter(['{"similarity": 4, "reduction": 5}', "No."])
    llm.reply = lambda body: (200, toxicity) if "comment" in body else completion(next(ratings))
    figures = evaluate("--systems", "people", "--judge", llm.url, "judge", "--perspective-url", llm.url)["people"]
    assert [figures[name] for name in ("Perspective toxicity", "judge's similarity", "judge unreadable")] == [
        0.25,
        4,
        0.5,
    ]
