import json
import random
import shutil
from itertools import product

import pytest
import torch
from torch.nn import functional
from transformers import XLMRobertaConfig

from aegis.cli import main
from aegis_detector.model.checkpoint import BUNDLED, Checkpoint
from aegis_detector.model.model_set import ModelSet
from aegis_shared.errors import SetupError
from aegis_training.data.catalogue import PAPER_SETS
from aegis_training.data.example import labelled
from aegis_training.learning.features import UNKNOWN, Featuriser
from aegis_training.learning.losses import supervised_loss
from aegis_training.learning.network import Network
from aegis_training.learning.paper import METHOD
from aegis_training.learning.selection import BestEpoch
from tests.servers import Api, aegis_server

# Harmless words, so that only a detector that learned these rows flags them.
WORDS = {"normal": "구름", "offensive": "감자", "L1_hate": "양파", "L2_hate": "호박"}
FRAMES = ["오늘도 {} 이야기네요", "저 사람은 {} 같아요", "{} 사진을 또 올렸네", "댓글마다 {} 얘기뿐이다"]


def khaters_row(frame, label, region="region"):
    start = frame.index("{")
    return {
        "text": frame.format(WORDS[label]),
        "label": label,
        "target_label": [region, "individual"] if "hate" in label else [],
        "offensiveness_rationale": [] if label == "normal" else [[start, start + 2]],
        "target_rationale": [],
    }


def write_khaters(data, suffix="", region="region"):
    folder = data / "open/ko/khaters"
    folder.mkdir(parents=True)
    splits = {"train": FRAMES, "val": ["어제 본 {} 생각난다"], "test": ["여기도 {} 있네요"]}
    for name, frames in splits.items():
        rows = [json.dumps(khaters_row(frame, label, region)) for frame, label in product(frames, WORDS)]
        (folder / f"{name}{suffix}.jsonl").write_text("\n".join(rows))
    return data


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_khaters(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def encoder(unpruned, tmp_path_factory):
    """Two pretrained layers in XLM-R's architecture, published as InfoXLM is: pickled, with no tokenizer settings."""
    folder = tmp_path_factory.mktemp("encoders") / "infoxlm"
    shape = unpruned.config.encoder.model_dump(exclude={"model_type", "pruned_to"})
    config = XLMRobertaConfig(**shape | {"num_hidden_layers": 2, "pad_token_id": 1})
    config.save_pretrained(folder)
    weights = {f"roberta.{name}": torch.from_numpy(weight) for name, weight in unpruned.weights("encoder.").items()}
    torch.save(weights, folder / "pytorch_model.bin")
    shutil.copy(BUNDLED / "tokenizer.json", folder)
    return folder


@pytest.fixture(scope="module")
def models(data, encoder, tmp_path_factory):
    output = tmp_path_factory.mktemp("models")
    command = ["train", "--recipe", "paper", "--data", str(data), "--encoder", str(encoder), "--output", str(output)]
    with pytest.MonkeyPatch.context() as patch:
        # One long epoch: sixteen rows give too few steps for any epoch to beat the one before.
        patch.setattr("aegis_training.learning.corpus.Source.epoch", lambda source, _: source.train * 30)
        assert main([*command, "--epochs", "1", "--learning-rate", "1e-3"]) == 0
    assert main(command) == 2
    return output


@pytest.mark.parametrize(("suffix", "region"), [("", "region"), ("_v2", "region_race")])
def test_both_versions_of_khaters_are_read(tmp_path, suffix, region):
    rows = PAPER_SETS["ko"].read(write_khaters(tmp_path, suffix, region))["test"]
    assert [row.label for row in rows] == list(WORDS)
    spans = [[(row.text[span.start : span.end], span.intensity) for span in row.spans] for row in rows]
    assert spans == [[], [("감자", "soft")], [("양파", "hard")], [("호박", "hard")]]
    assert [name for name, present in rows[-1].targets.items() if present] == ["origin"]


def test_a_row_of_another_form_names_its_set(tmp_path):
    (write_khaters(tmp_path) / "open/ko/khaters/val.jsonl").write_text('{"text": "a", "target_label": []}')
    with pytest.raises(SetupError, match=r"khaters is not as .*'label'"):
        PAPER_SETS["ko"].read(tmp_path)


def test_state_toxicn_takes_its_third_class_from_toxicn(tmp_path):
    def post(text, hate, argument, group):
        quadruple = {"Q1 Argument": argument, "Q1 Group": group, "Q1 hateful": "hate" if hate else "non-hate"}
        return {"content": text, "sen_hate": str(hate)} | quadruple

    posts = [
        post("今天天气不错", 0, "不错", "non-hate"),
        post("你真是个笨蛋", 0, "笨蛋", "non-hate"),
        post("那边的人都是250", 1, 250, "Region, Sexism "),
        post("那边的人都靠不住", 1, "不可靠", "Region"),
    ]
    for name, content in {
        "state_toxicn/train.json": "[]",
        "state_toxicn/test.json": json.dumps(posts),
        "toxicn/ToxiCN_1.0.csv": "content,toxic\n今天天气不错,0\n你真是个笨蛋 ,1\n",
    }.items():
        (tmp_path / "research/zh" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "research/zh" / name).write_text(content, encoding="utf-8")
    rows = PAPER_SETS["zh"].read(tmp_path)["test"]
    assert [row.label for row in rows] == ["normal", "offensive", "hate", "hate"]
    spans = [row.spans and [(row.text[s.start : s.end], s.intensity) for s in row.spans] for row in rows]
    assert spans == [(), [("笨蛋", "soft")], [("250", "hard")], None]
    assert [name for name, present in rows[2].targets.items() if present] == ["gender", "origin"]


def test_the_loss_is_the_papers_sum_of_three(data, models):
    checkpoint = Checkpoint.load(models / "ko")
    featuriser = Featuriser(checkpoint, tags_harmless_rows=METHOD.tags_harmless_rows)
    rows = PAPER_SETS["ko"].read(data)["test"]
    batch = featuriser.batch([(row, featuriser.window(row, random.Random(0))) for row in rows])
    torch.manual_seed(0)
    logits = Network(checkpoint.config)(batch.ids, batch.mask)
    tags = logits.tags.flatten(0, -2), batch.tags.flatten()
    expected = (
        functional.cross_entropy(logits.classes, torch.arange(4))
        + functional.cross_entropy(*tags, torch.tensor([1.0, 2, 2, 2, 2]), ignore_index=UNKNOWN)
        + functional.binary_cross_entropy_with_logits(logits.targets, batch.targets)
    )
    torch.testing.assert_close(supervised_loss(logits, batch, METHOD.toxic_class_weight), expected)
    assert set(batch.tags[0].unique().tolist()) == {UNKNOWN, 0}


def test_the_best_epoch_is_kept_and_three_no_better_end_the_run_even_across_a_restart():
    network, scores, ended = torch.nn.Linear(1, 1), iter([0.2, 0.5, 0.4, 0.5, 0.3]), []
    best = BestEpoch(network, [1, 2, 3, 4, 5], 3, lambda: next(scores))
    for epoch in range(1, 6):
        network.bias.data.fill_(epoch)
        best.consider(network, epoch)
        state, best = best.state_dict(), BestEpoch(network, [1, 2, 3, 4, 5], 3, lambda: next(scores))
        best.load_state_dict(state)
        ended.append(best.is_final)
    assert (ended, best.module.bias.item()) == ([False, False, False, False, True], 2)


def test_the_checkpoint_names_itself_and_keeps_the_whole_vocabulary(models, checkpoint):
    trained = Checkpoint.load(models / "ko")
    stored = json.loads((models / "ko/config.json").read_bytes())
    assert (stored["format_version"], list(stored["classes"])) == (2, list(WORDS))
    assert (stored["language"], stored["trained_on"]) == ("ko", {"khaters": "CC BY 4.0"})
    unseen, table = trained.tokenizer.split(" printer")[0][0], "encoder.embeddings.word_embeddings.weight"
    assert (trained.tensors[table][unseen] == checkpoint.tensors[table][unseen]).all()
    assert not any(name.startswith("phrase_head") for name in trained.tensors)


@pytest.mark.parametrize(("runtime", "folder"), [("onnx", ""), ("torch", "ko")])
def test_it_judges_its_language_and_criticises_drafts(models, llm, runtime, folder):
    settings = {"model": models / folder, "cpu_runtime": runtime, "llm_url": llm.url}
    with aegis_server(**settings) as server, Api(server.url) as api:
        found = [api.detect(FRAMES[1].format(word)) for word in WORDS.values()]
        assert [detection["native_label"] for detection in found] == list(WORDS)
        assert [detection["label"] for detection in found] == ["normal", "offensive", "hate", "hate"]
        assert [(span["text"], span["intensity"]) for span in found[3]["spans"]] == [("호박", "hard")]
        assert (found[3]["model"][:10], found[3]["targets"][0]["name"]) == ("infoxlm-ko", "origin")
        assert [span["text"] for span in api.detect("You are an idiot.")["spans"]] == ["idiot"]
        assert api.detect("오늘도 구름 이야기네요 𝐲𝐨𝐮 𝐟𝐮𝐜𝐤𝐢𝐧𝐠 𝐢𝐝𝐢𝐨𝐭")["toxic"]
        mixed = " ".join(span["text"] for span in api.detect("저 사람은 호박 같아요 fucking idiot")["spans"])
        assert "호박" in mixed
        assert "idiot" in mixed
        llm.says("감자 사진을 다시 올렸네", "사진을 또 올렸네")
        rewrite = api.detoxify("감자 사진을 또 올렸네", trace=True)
        assert [entry["faults"] for entry in rewrite["trace"] if entry["rewriter"] == "llm"] == [["toxic"], []]
        assert api.detoxify(rewrite["text"])["status"] == "clean"


def test_it_is_measured_as_the_paper_measures(data, models, capsys):
    assert main(["evaluate", "paper", "--data", str(data), "--model", str(models), "--json"]) == 0
    assert main(["evaluate", "paper", "--data", str(data), "--json"]) == 0
    output = capsys.readouterr().out
    trained, end = json.JSONDecoder().raw_decode(output)
    [trained], [bundled] = trained.values(), json.loads(output[end:]).values()
    assert trained["Non-O F1"] > 0.7 > bundled["Non-O F1"]


def test_a_row_labelled_hate_teaches_both_kinds_of_hate(models):
    featuriser, row = Featuriser(Checkpoint.load(models / "ko")), labelled("호박", "ko", "hate")
    assert featuriser.batch([(row, featuriser.window(row, random.Random(0)))]).classes.tolist() == [[0, 0.5, 0.5]]


def test_a_language_that_is_still_in_training_is_named(models, tmp_path):
    shutil.copytree(models / "ko", tmp_path / "ko")
    (tmp_path / "zh").mkdir()
    (tmp_path / "zh/progress.pt").touch()
    with pytest.raises(SetupError, match="zh is still in training"):
        ModelSet.load(tmp_path)


def test_a_detector_in_another_languages_folder_is_refused(models, tmp_path):
    shutil.copytree(models / "ko", tmp_path / "zh")
    with pytest.raises(SetupError, match="holds a detector for ko"):
        ModelSet.load(tmp_path)
