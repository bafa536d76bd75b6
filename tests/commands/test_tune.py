import csv
import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aegis import Aegis
from aegis.cli import main
from aegis.tables.table import Row
from aegis.tune.curve import curve_of, threshold_for_load
from aegis.tune.labels import labelled_comments
from aegis_shared.errors import SetupError

THINGS = ["patch", "map", "boss", "server", "quest", "skin", "match", "mode", "raid", "menu", "shop", "level"]
# This community minds insults, and not mild grumbling.
ROWS = [
    *((f"You are a fucking idiot and your {thing} is trash", "removed") for thing in THINGS),
    *((f"This {thing} is kind of dumb", "approved") for thing in THINGS),
    *((f"Thanks for the new {thing}", "approved") for thing in THINGS),
]


@pytest.fixture
def labelled(tmp_path):
    with (tmp_path / "labelled.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("Comment", "Label"), *ROWS, ("Not read yet", "")])
    return ["tune", str(tmp_path / "labelled.csv"), "--output", str(tmp_path / "out")]


def test_the_written_policy_gives_the_wanted_precision_and_keeps_the_rest(labelled, tmp_path, capsys):
    (tmp_path / "old.toml").write_text('# Ours.\n[policies.games]\nblock = 0.6\nblock_words = ["blorvik"]\n')
    command = [*labelled, "--precision", "1", "--policies", str(tmp_path / "old.toml"), "--policy", "games"]
    assert main(command) == 0
    printed, written = capsys.readouterr(), (tmp_path / "out/policies.toml").read_text()
    assert "Left out 1 rows that have no label" in printed.err
    assert "After, on every row: precision 1.000, recall 1.000, 33.3% flagged" in printed.out
    assert written.startswith("# Ours.")
    assert tomllib.loads(written)["policies"]["games"]["block_words"] == ["blorvik"]
    assert (tmp_path / "out/thresholds.png").read_bytes().startswith(b"\x89PNG")
    with Aegis(policies=tmp_path / "out/policies.toml") as aegis:
        flagged = [found.toxic for found in aegis.detect_many([text for text, _ in ROWS], policy="games")]
    assert flagged == [label == "removed" for _, label in ROWS]
    assert main(command) == 2
    assert "--force" in capsys.readouterr().err


def test_without_a_wish_it_reports_the_worst_errors_and_writes_no_policy(tmp_path, capsys):
    rows = [{"body": "You fucking idiot\x1b[2J", "toxic": False}, {"body": "Nice weather today", "toxic": True}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert main(["tune", str(tmp_path / "rows.jsonl"), "--output", str(tmp_path)]) == 0
    flagged, missed = capsys.readouterr().out.split("Labelled toxic, but missed")
    assert "row 1: You fucking idiot\ufffd" in flagged
    assert "row 2: Nice weather today" in missed
    assert not (tmp_path / "policies.toml").exists()


def toxic_of(name, labels, column=None, toxic_labels=()):
    rows = [Row(line, {"text": "Hello", name: label}, "Hello") for line, label in enumerate(labels)]
    return [comment.is_toxic for comment in labelled_comments(rows, column, toxic_labels, print)]


def test_labels_are_read_as_people_write_them():
    assert toxic_of("Is Toxic", [True, "FALSE", 1, " no "]) == [True, False, True, False]
    assert toxic_of("approved", ["1", "0", "-1"], "approved", ["0", "-1"]) == [False, True, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("verdict", ["hate", "normal"]), "--label-column"),
        (("approved", ["1", "0"], "approved"), "--toxic-labels"),
        (("label", ["0", "1", "2"]), "--toxic-labels"),
        (("label", ["spam", "ham"], None, ["eggs"]), "No comment is labelled eggs"),
        (("label", ["normal", "clean"]), "both kinds"),
    ],
)
def test_unclear_labels_are_refused_with_the_cause(arguments, cause):
    with pytest.raises(SetupError, match=cause):
        toxic_of(*arguments)


@given(st.lists(st.tuples(st.floats(0, 0.99), st.booleans()), min_size=1, max_size=30), st.floats(0.01, 1))
def test_no_threshold_within_the_load_has_more_recall(rows, load):
    curve = curve_of(*zip(*rows, strict=True))
    chosen = curve[threshold_for_load(curve, load)]
    assert chosen.load <= load
    assert all(other.recall <= chosen.recall for other in curve.values() if other.load <= load)
