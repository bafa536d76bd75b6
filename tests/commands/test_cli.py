import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from aegis.cli import main
from aegis_detector.model.config import Calibration
from aegis_training.benchmark import scenarios
from aegis_training.benchmark.measures import LATENCY, RATE
from aegis_training.benchmark.traffic import Traffic
from tests.servers import CLEAN_ENVIRONMENT


def test_detect_prints_a_line_for_each_comment(capfd):
    assert main(["detect", "--json", "Thanks!", "배송이 존나 느리네요"]) == 0
    assert [json.loads(line)["toxic"] for line in capfd.readouterr().out.splitlines()] == [False, True]


def test_detoxify_reads_standard_input_and_needs_no_torch():
    script = "import sys, aegis.cli; aegis.cli.main(['detoxify', '--device', 'cpu']); sys.exit('torch' in sys.modules)"
    sent = "The fucking bus was late.\r\n".encode("utf-8-sig")
    done = subprocess.run(
        [sys.executable, "-c", script], input=sent, env=CLEAN_ENVIRONMENT, capture_output=True, check=True
    )
    assert re.fullmatch(r"The (?!fuck).*bus was late\.\r\n", json.loads(done.stdout)["text"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serve", "--host", "192.0.2.1"], "AEGIS_API_KEYS"),
        (["serve", "detector", "--host", "192.0.2.1"], "AEGIS_SERVICE_KEY"),
        (["serve", "gateway"], "AEGIS_DETECTOR_URL"),
        (["serve", "--api-keys", ","], "AEGIS_API_KEYS"),
        (["detect", "a", "--cache-ttl", "soon"], "AEGIS_CACHE_TTL"),
        (["detect", "a", "--llm-url", "127.0.0.1:1"], "http://"),
        (["detect", "a", "--llm-url-ko", "http://127.0.0.1:1/v1"], "No LLM serves en"),
        (["detect", "a", "--detector-url", "http://127.0.0.1:port"], "AEGIS_DETECTOR_URL"),
        (["detect", "a", "--redis-url", "redis://127.0.0.1:port"], "AEGIS_REDIS_URL"),
        (["detect", "a", "--api-keys", "비밀"], "AEGIS_API_KEYS"),
        (["detect", "a", "--policies", "nowhere.toml"], "AEGIS_POLICIES"),
        (["detect", "a", "--model", "nowhere"], "nowhere"),
        (["detoxify", "a", "--strategy", "shout"], "--strategy"),
        (["train", "--output", "nowhere"], "FILE"),
        (["evaluate", "--data", "nowhere"], "no public set"),
        (["evaluate", "--data", "nowhere", "--sets", "cold"], "COLDataset"),
    ],
)
def test_a_mistake_is_named(capfd, arguments, cause):
    assert main(arguments) == 2
    assert cause in capfd.readouterr().err


def test_evaluate_measures_a_set(tmp_path, capfd):
    folder = tmp_path / "open/zh/cold"
    folder.mkdir(parents=True)
    for split in ("train", "dev", "test"):
        rows = "topic,label,TEXT\nrace,0,今天天气不错\nrace,0,我去买菜了\nrace,1,你这个傻逼\nrace,1,谢谢你的帮助\n"
        (folder / f"{split}.csv").write_text(rows, encoding="utf-8")
    assert main(["evaluate", "--data", str(tmp_path), "--json"]) == 0
    assert json.loads(capfd.readouterr().out)["cold, test, 4 rows"]["balanced accuracy"] == 0.75


def test_a_benchmark_scenario_drives_real_servers():
    figures = scenarios.split_services(traffic := Traffic(["Thanks!", "The fucking bus was late."], ["Hi. Bye."]))
    by_kind = {f"{kind}, {measure}" for kind in traffic.kinds for measure in (LATENCY, f"{RATE} in batches")}
    assert len(by_kind) == 8
    assert figures.keys() >= {*by_kind, f"mixed, {RATE} from 32 clients", "/detoxify, median for toxic comments, ms"}


def test_detect_marks_spans_and_lets_no_escape_through(capfd):
    assert main(["detect", "\x1b[2J😀 The fucking printer jammed."]) == 0
    marked, verdict, span = capfd.readouterr().out.splitlines()
    assert marked == "\ufffd[2J😀 The [fucking] printer jammed."
    assert "offensive" in verdict
    assert "profanity" in span


def test_evaluate_lists_where_two_models_disagree(tmp_path, checkpoint, capfd):
    lenient = {language: Calibration(intercept=-50) for language in checkpoint.config.calibration}
    replace(checkpoint, config=checkpoint.config.model_copy(update={"calibration": lenient})).save(tmp_path / "new")
    (tmp_path / "comments.txt").write_text("Thanks!\nYou fucking idiot.\n")
    command = [
        "evaluate",
        "disagreements",
        "--file",
        str(tmp_path / "comments.txt"),
        "--against",
        str(tmp_path / "new"),
    ]
    assert main(command) == 0
    heading, row, total = capfd.readouterr().out.splitlines()
    assert heading == "block (offensive) to allow (normal): 1"
    assert "You fucking idiot." in row
    assert "1 of 2" in total


@pytest.mark.parametrize("command", [["detect"], ["detect", "--json"], ["detoxify"], ["scan", "--output", "a.csv"]])
def test_no_control_code_reaches_the_terminal(command, split, capfd):
    main(
        [*command, "Thanks \x9b2J \u202e you moron", "--detector-url", split["detector_url"], "--service-key", "inner"]
    )
    printed = "".join(capfd.readouterr())
    assert "moron" in printed
    assert not {"\x9b", "\u202e"} & set(printed)
