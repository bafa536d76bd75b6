import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from aegis.cli import main
from aegis_detector.detector import Detector
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_shared.errors import SetupError
from aegis_training.data.example import Example, MarkedSpan, labelled
from aegis_training.learning.augment import augmented, in_context
from aegis_training.learning.calibration import balanced
from aegis_training.learning.corpus import Source
from aegis_training.learning.distillation import Teacher, student_of
from aegis_training.learning.features import Featuriser
from aegis_training.learning.losses import supervised_loss
from aegis_training.learning.network import Network
from aegis_training.learning.progress import Progress
from aegis_training.learning.recipes import distil
from aegis_training.learning.schedule import Schedule
from aegis_training.learning.trainer import Trainer
from tests.servers import Api, aegis_server

ROWS = [labelled(f"you are an idiot {n}", "en", "offensive") for n in range(4)] + [
    labelled("고마워요", "ko", "normal")
] * 4


@pytest.fixture(scope="module")
def tiny(checkpoint):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16, "num_hidden_layers": 2}
    shape = checkpoint.config.encoder.model_copy(update=sizes | {"pruned_to": None})
    config = checkpoint.config.model_copy(update={"encoder": shape, "critic_layer": 1})
    return Network(config).to_checkpoint(config, checkpoint.tokenizer_json)


def test_a_row_supervises_only_the_heads_that_it_has_labels_for(tiny):
    featuriser, network = Featuriser(tiny), Network.from_checkpoint(tiny)
    example = Example("you idiot", "en", toxic=1.0)
    batch = featuriser.batch([(example, featuriser.window(example, random.Random(0)))])
    supervised_loss(network(batch.ids, batch.mask), batch, 1).backward()
    taught = [name for name, weight in network.named_parameters() if "_head.weight" in name and weight.grad.any()]
    assert taught == ["class_head.weight", "exit_head.weight"]  # The exit learns from the last layer.


def test_an_interrupted_run_resumes_to_the_same_weights(tiny, tmp_path, monkeypatch):
    def trainer(name, epochs=3):
        return Trainer(tiny, [Source("rows", "ours", ROWS)], Schedule(epochs, 4, 1e-3), tmp_path / name)

    whole = trainer("whole.pt").run()
    interrupted, save = trainer("parts.pt"), Progress.save

    def save_and_stop(self, step):
        save(self, step)
        if step == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Progress, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        interrupted.run(save_every_seconds=0)
    with pytest.raises(SetupError, match="other data or settings"):
        trainer("parts.pt", epochs=4).run()
    torch.testing.assert_close(trainer("parts.pt").run().state_dict(), whole.state_dict())


@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([("<user> said 2, ", "moron", "."), ("저 ", "병신", "아"), ("你是", "蠢货", "吗")]),
)
def test_augmenting_keeps_the_span_on_its_word(seed, parts):
    chance, (before, word, _) = random.Random(seed), parts
    span = MarkedSpan(len(before), len(before + word), "soft")
    example = replace(labelled("".join(parts), "en", "offensive"), spans=(span,))
    changed = augmented(in_context(example, ["Fine, thanks."], chance), chance)
    marked = changed.text[changed.spans[0].start : changed.spans[0].end]
    # A disguise may respell every letter, as pinyin or as the keys that type them, but it stays inside the span.
    assert word not in changed.text[: changed.spans[0].start] + changed.text[changed.spans[0].end :]
    assert marked.lower() == word or word not in changed.text.lower()
    assert 0 < len(marked) <= len(word) + 6
    assert before.strip()[-1] not in marked


def test_a_platform_fine_tunes_the_bundled_model_and_serves_it(tmp_path, checkpoint, capsys):
    things = ["post", "review", "idea", "plan", "reply", "patch", "song", "video"]
    rows = [
        {"text": f"blorvik wrote this {t}", "label": "offensive", "spans": [{"start": 0, "end": 7}]} for t in things
    ]
    rows += [
        {"text": f"{name} wrote this {t}", "label": "normal"}
        for name, t in zip(["maria", "tom"] * 4, things, strict=True)
    ]
    (tmp_path / "rows.jsonl").write_text("\r\n".join(map(json.dumps, rows)), encoding="utf-8-sig")
    command = ["train", str(tmp_path / "rows.jsonl"), "--output", str(tmp_path / "model")]
    assert main([*command, "--batch-size", "4"]) == 0
    assert "16 rows learned from: 8 missed and 0 wrongly flagged before; 0 missed and 0" in capsys.readouterr().out
    assert Checkpoint.load(tmp_path / "model").config.trained_on.keys() == {*checkpoint.config.trained_on, "rows.jsonl"}
    with aegis_server(model=tmp_path / "model") as server, Api(server.url) as api:
        assert [span["text"] for span in api.detect("blorvik wrote this essay")["spans"]] == ["blorvik"]
        assert api.detect("maria wrote this essay")["toxic"] is False
        assert [api.detect(text)["toxic"] for text in ("you wrote this shit", "배송이 빨라요")] == [True, False]
    assert main(command) == 2


def test_a_student_learns_to_give_what_its_teacher_gives(checkpoint, tmp_path):
    featuriser, teacher = Featuriser(checkpoint), Teacher(checkpoint, torch.device("cpu"))
    batch = featuriser.batch([(row, featuriser.window(row, random.Random(0))) for row in ROWS])

    def distance(student):
        torch.manual_seed(0)
        return teacher.loss(Network.from_checkpoint(student).eval(), batch).item()

    distil(None, 3, lambda: [Source("rows", "ours", ROWS)], Schedule(15, 8, 2e-4, dropout=0), tmp_path)
    student = Checkpoint.load(tmp_path)
    assert (student.config.encoder.num_hidden_layers, student.config.calibration) == (3, checkpoint.config.calibration)
    assert distance(checkpoint) < 0.05 * distance(student_of(checkpoint, 3))  # The teacher itself runs in int8.
    assert distance(student) < 0.7 * distance(student_of(checkpoint, 3))
    with pytest.raises(SetupError, match="fewer than the model's 3"):
        student_of(student, 3)


def test_balancing_undoes_a_lean_towards_one_toxic_class(checkpoint):
    def shifted(model, offensive, hate):
        bias = model.tensors["class_head.bias"] + np.array([0, offensive, hate], np.float32)
        return replace(model, tensors=model.tensors | {"class_head.bias": bias})

    def labels(model):
        return [found.label for found in Detector(TextEncoder(model, OnnxRuntime(model))).detect(texts)]

    texts = [f"you are a fucking idiot {n}" for n in range(60)]
    encoded_texts = TextEncoder(checkpoint, OnnxRuntime(checkpoint)).encode(texts)
    even = shifted(
        checkpoint, 0, np.median([-np.diff(encoded.windows[0].depth.scores.classes[1:]) for encoded in encoded_texts])
    )
    wanted, skewed = labels(even), shifted(even, -0.5, 0.5)
    dev = [labelled(text, "en", label) for text, label in zip(texts, wanted, strict=True)]
    assert labels(skewed) != wanted
    assert labels(balanced(skewed, dev + [labelled("Thanks!", "en", "normal")] * 20)) == wanted


def test_quantising_a_loaded_checkpoint_loses_nothing(tiny):
    again = Network.from_checkpoint(tiny).to_checkpoint(tiny.config, tiny.tokenizer_json)
    for name, tensor in tiny.tensors.items():
        np.testing.assert_allclose(again.tensors[name], tensor, rtol=1e-5)


def test_quantising_keeps_changes_of_less_than_half_a_step(tiny):
    name, weights = "encoder.embeddings.word_embeddings.weight", tiny.weights()
    change = 0.2 * tiny.tensors[f"{name}.scale"][:, None] * (abs(tiny.tensors[name]) < 127)
    again = Checkpoint.quantised(
        tiny.config, tiny.tokenizer_json, weights | {name: weights[name] + change}, by_chance=True
    )
    assert (again.dequantised(name) - weights[name]).mean() == pytest.approx(change.mean(), rel=0.05)
