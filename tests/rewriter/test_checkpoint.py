import os
import shutil
from pathlib import Path

import pytest

from aegis import Aegis
from aegis_detector.rewriter.checkpoint import BUNDLED_REWRITER, WEIGHTS_FILE
from aegis_shared.errors import SetupError


def test_the_bundled_rewriter_is_under_85_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED_REWRITER.iterdir()) < 85e6


@pytest.fixture
def weights(tmp_path):
    return shutil.copytree(BUNDLED_REWRITER, tmp_path / "rewriter") / WEIGHTS_FILE


def test_only_a_toxic_comment_loads_the_weights_and_damage_is_named(weights):
    with weights.open("r+b") as file:
        file.seek(1_000_000)
        file.write(bytes(100))
    with Aegis(rewriter_model=weights.parent) as aegis:
        assert aegis.detoxify("Thanks for the help!").status == "clean"
        assert aegis.detect("The fucking printer jammed.").toxic
        with pytest.raises(SetupError, match="not a readable AEGIS rewriter"):
            aegis.detoxify("The fucking printer jammed.")


@pytest.mark.parametrize(
    "spoil",
    [Path.unlink, lambda path: os.truncate(path, 1_000_000), lambda path: path.with_name("config.json").unlink()],
    ids=["no weights", "cut short", "no config"],
)
def test_an_incomplete_rewriter_stops_start_up(weights, spoil):
    spoil(weights)
    with pytest.raises(SetupError, match="not a readable AEGIS rewriter"):
        Aegis(rewriter_model=weights.parent)
