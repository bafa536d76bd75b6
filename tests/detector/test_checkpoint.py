import json
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from transformers import XLMRobertaConfig

from aegis_detector.detector import Detector
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.config import EncoderShape, ModelConfig
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_shared.errors import SetupError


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
        ({"format_version": 3, "novelty": 1}, "format version 3, and this release reads versions up to 2"),
        ({"classes": {"fine": "normal", "rude": "offensive"}}, "calls for class_head.weight"),
        ({"classes": {"hate": "hate", "normal": "normal", "rude": "offensive"}}, "first class"),
        ({"labels": {"tag": ["O"]}}, "does not name its category"),
        ({"critic_layer": 99}, "no critic_layer"),
        ({"window_tokens": 9999}, "more than the encoder can read"),
        ({"calibration": {"en": {}}}, "no calibration for de"),
        ({"exit_limits": {"toxic": -3}}, "one for each concern"),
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
    with pytest.raises(SetupError, match="one entry for each layer"):
        Checkpoint.load(folder)
    del config["encoder"]["pruned_to"][-1]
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


TEXTS = ["The damn printer jammed.", "I will kill you.", "Muslims are vermin.", "你就是个傻逼"]


def verdicts(checkpoint):
    detections = Detector(TextEncoder(checkpoint, OnnxRuntime(checkpoint))).detect(TEXTS)
    return [[(span.category, set(span.targets)) for span in detection.spans] for detection in detections]


def in_format_1(checkpoint, folder):
    """Without all that later formats added, and with the editor's head and phrases, which they dropped."""
    tensors = {n: t for n, t in checkpoint.tensors.items() if not n.startswith(("concern_", "extent_", "exit_"))}
    replace(checkpoint, tensors=tensors | {"phrase_head.bias": np.zeros(2, np.float32)}).save(folder)
    kept = {"name", "encoder", "window_tokens", "critic_layer", "classes", "trained_on"}
    calibration = {code: {"slope": 0.9, "ngram_slope": 0.0, "intercept": 0.1} for code in ("en", "ko", "zh")}
    config = checkpoint.config.model_dump(include=kept, exclude_none=True) | {
        "phrases": ["", "person"],
        "calibration": calibration,
    }
    (folder / "config.json").write_text(json.dumps({"format_version": 1} | config), "utf-8-sig", newline="\r\n")
    return folder


@pytest.mark.parametrize("has_checksum", [False, True])
def test_a_format_1_checkpoint_opens_whole_and_judges_its_three_languages(checkpoint, tmp_path, has_checksum):
    weights = in_format_1(checkpoint, tmp_path) / "model.safetensors"
    if not has_checksum:
        safetensors.numpy.save_file(safetensors.numpy.load(weights.read_bytes()), weights)
    opened = Checkpoint.load(tmp_path)
    assert (opened.config.phrases, "phrase_head.bias" in opened.tensors) == (["", "person"], True)
    assert verdicts(opened) == verdicts(checkpoint)
    [spanish] = Detector(TextEncoder(opened, OnnxRuntime(opened))).detect(["Mañana vamos a visitar a mis abuelos."])
    assert (spanish.language, spanish.toxic, spanish.concerns) == ("es", None, [])


def test_a_format_1_checkpoint_keeps_the_name_that_the_first_release_gave_it(tmp_path):
    sizes = dict.fromkeys(set(EncoderShape.model_fields) - {"model_type", "layer_norm_eps", "pruned_to"}, 2)
    shape = EncoderShape(
        **sizes | {"max_position_embeddings": 128, "vocab_size": 5}, model_type="bert", layer_norm_eps=1e-12
    )
    config = ModelConfig(name="tiny", encoder=shape, critic_layer=1)
    tokenizer = json.dumps({"model": {"type": "Unigram", "unk_id": 3, "vocab": [[piece, -1.0] for piece in "abcd▁"]}})
    ones = {name: np.ones(size, np.float32) for name, size in config.tensors.items()}
    assert (
        Checkpoint.load(in_format_1(Checkpoint.quantised(config, tokenizer, ones), tmp_path)).version
        == "tiny-766295fa1a"
    )


def test_a_head_is_read_by_the_labels_that_its_checkpoint_names(checkpoint):
    heads = ("target", "kind", "category")
    rows = {name: tensor[::-1] for name, tensor in checkpoint.tensors.items() if name.partition("_head.")[0] in heads}
    labels = checkpoint.config.labels
    turned = labels.model_copy(update={head: getattr(labels, head)[::-1] for head in heads})
    other = replace(
        checkpoint, config=checkpoint.config.model_copy(update={"labels": turned}), tensors=checkpoint.tensors | rows
    )
    assert verdicts(other) == verdicts(checkpoint)
    assert other.version != checkpoint.version
