"""A new language is a folder, and weights that name it."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import aegis_shared
from tests.servers import CLEAN_ENVIRONMENT

DUTCH = "Morgen gaan we bij mijn grootouders in het dorp op bezoek."


def test_a_language_is_judged_once_it_has_a_folder_and_weights(checkpoint, tmp_path):
    package = shutil.copytree(Path(aegis_shared.__file__).parent, tmp_path / "aegis_shared")
    shutil.copytree(
        package / "languages/en", package / "languages/nl", ignore=shutil.ignore_patterns("common_words.txt")
    )
    config = checkpoint.config
    named = {
        "languages": (*config.languages, "nl"),
        "calibration": config.calibration | {"nl": config.calibration["en"]},
    }
    replace(checkpoint, config=config.model_copy(update=named)).save(tmp_path / "model")
    (tmp_path / "policies.toml").write_text("[policies.default.languages]\nnl = { review = 0.0001 }")

    def verdicts(*flags):
        command = [sys.executable, "-m", "aegis", "detect", "--json", DUTCH, "Thanks for the help!", *flags]
        printed = subprocess.check_output(command, cwd=tmp_path, env=CLEAN_ENVIRONMENT | {"PYTHONPATH": str(tmp_path)})
        return [(reply["language"], reply["toxic"]) for reply in map(json.loads, printed.splitlines())]

    assert verdicts() == [("nl", None), ("en", False)]
    assert verdicts("--model", "model", "--policies", "policies.toml") == [("nl", True), ("en", False)]
