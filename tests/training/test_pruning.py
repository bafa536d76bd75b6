from dataclasses import replace

import numpy as np
import pytest
import torch

from aegis.cli import main
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.model.torch_runtime import TorchRuntime
from aegis_training.learning.corpus import Source
from aegis_training.learning.network import Network
from aegis_training.learning.pruning import pruned
from aegis_training.learning.recipes import prune
from aegis_training.learning.schedule import Schedule
from tests.training.test_training import ROWS

SOURCES = [Source("rows", "ours", ROWS, ROWS)]
LAYER = "encoder.encoder.layer.1"


@pytest.fixture(scope="module")
def wasteful(checkpoint):
    """In its second layer, the two heads are twins, and half of the neurons are not read."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64, "num_hidden_layers": 2}
    shape = checkpoint.config.encoder.model_copy(update=sizes | {"pruned_to": None})
    config = checkpoint.config.model_copy(update={"encoder": shape, "critic_layer": 1, "exit_limits": None})
    weights = Network(config).weights(config)
    weights |= {name: 10 * weight for name, weight in weights.items() if ".layer." in name and weight.ndim == 2}
    for part in ("query", "key", "value"):
        weights[f"{LAYER}.attention.self.{part}.weight"][16:] = weights[f"{LAYER}.attention.self.{part}.weight"][:16]
    weights[f"{LAYER}.output.dense.weight"][:, 32:] = 0
    return Checkpoint.quantised(config, checkpoint.tokenizer_json, weights)


def last_states(checkpoint, runtime):
    [encoded] = TextEncoder(checkpoint, runtime).encode([ROWS[0].text])
    return encoded.windows[0].depth.states


def test_what_adds_nothing_goes_first_and_both_runtimes_serve_what_is_left(wasteful):
    words = [piece.strip("▁") for piece in map(wasteful.tokenizer.piece, range(100, 900))]
    rows = [replace(ROWS[0], text=" ".join(words[first : first + 20])) for first in range(0, len(words), 20)]
    lean = pruned(wasteful, 0.76, [Source("rows", "ours", rows)])
    assert [(layer.heads, layer.neurons) for layer in lean.config.encoder.widths] == [(2, 64), (1, 32)]
    whole = last_states(wasteful, TorchRuntime(wasteful, "cpu"))
    for runtime in (TorchRuntime(lean, "cpu"), OnnxRuntime(lean)):
        assert np.abs(last_states(lean, runtime) - whole).mean() < 0.1 * np.abs(whole).mean()


def test_the_recipe_saves_a_narrower_checkpoint(wasteful, tmp_path):
    wasteful.save(tmp_path / "whole")
    prune(tmp_path / "whole", 0.5, lambda: SOURCES, Schedule(1, 8, 1e-4), tmp_path / "lean")
    widths = Checkpoint.load(tmp_path / "lean").config.encoder.widths
    assert {(layer.heads, layer.neurons) for layer in widths} == {(1, 32)}


@pytest.mark.parametrize("keep", [[], ["--keep", "1"], ["--keep", "nan"]])
def test_a_share_that_cannot_be_kept_is_refused_at_once(keep, tmp_path, capsys):
    assert main(["train", "--recipe", "prune", "--data", str(tmp_path), "--output", str(tmp_path), *keep]) == 2
    assert "--keep" in capsys.readouterr().err
