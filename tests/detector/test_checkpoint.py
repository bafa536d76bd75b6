import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from transformers import XLMRobertaConfig

from detector_service.model.checkpoint import BUNDLED, Checkpoint
from shared.errors import SetupError


@pytest.fixture
def folder(checkpoint, tmp_path):
    checkpoint.save(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_truncated_file_is_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(SetupError, match="not a readable AEGIS checkpoint"):
        Checkpoint.load(folder)


def test_one_changed_weight_is_noticed(folder):
    content = bytearray((folder / "model.safetensors").read_bytes())
    content[len(content) // 2] ^= 1
    (folder / "model.safetensors").write_bytes(content)
    with pytest.raises(SetupError, match="damaged"):
        Checkpoint.load(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2, "novelty": 1}, "format version 2, and this release reads version 1"),
        ({"classes": {"fine": "normal", "rude": "offensive"}}, "calls for class_head.weight"),
        ({"classes": {"hate": "hate", "normal": "normal", "rude": "offensive"}}, "first class"),
        ({"critic_layer": 99}, "no critic_layer"),
        ({"window_tokens": 9999}, "more than the encoder can read"),
        ({"calibration": {"en": {}}}, "no calibration for ko"),
    ],
)
def test_a_config_that_does_not_fit_names_the_cause(folder, change, cause):
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | change))
    with pytest.raises(SetupError, match=cause):
        Checkpoint.load(folder)


def test_weights_with_more_layers_than_the_config_are_refused(folder):
    config = json.loads((folder / "config.json").read_bytes())
    config["encoder"]["num_hidden_layers"] -= 1
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(SetupError, match="has no place"):
        Checkpoint.load(folder)


def test_another_programs_model_is_called_that(folder):
    XLMRobertaConfig().save_pretrained(folder)
    with pytest.raises(SetupError, match="another program's"):
        Checkpoint.load(folder)


def test_another_models_tokenizer_is_refused(folder):
    layout = json.loads((folder / "tokenizer.json").read_bytes())
    del layout["model"]["vocab"][-1]
    (folder / "tokenizer.json").write_text(json.dumps(layout))
    with pytest.raises(SetupError, match="another model's"):
        Checkpoint.load(folder)


def test_weights_from_a_run_that_diverged_are_refused(checkpoint, tmp_path):
    diverged = {"class_head.bias": np.full(3, np.nan, np.float32)}
    replace(checkpoint, tensors=checkpoint.tensors | diverged).save(tmp_path)
    with pytest.raises(SetupError, match="not numbers"):
        Checkpoint.load(tmp_path)


def test_a_checkpoint_without_a_checksum_and_with_a_config_saved_on_windows_opens_whole(checkpoint, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    safetensors.numpy.save_file(checkpoint.tensors, folder / "model.safetensors")
    (folder / "config.json").write_text((BUNDLED / "config.json").read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert Checkpoint.load(folder).version == checkpoint.version
