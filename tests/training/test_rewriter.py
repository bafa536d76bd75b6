import json
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import PreTrainedTokenizerFast, XLMRobertaConfig, XLMRobertaForMaskedLM

from aegis import Aegis
from aegis_detector.rewriter.checkpoint import BUNDLED_REWRITER
from aegis_shared.edits import Edit, apply_edits
from aegis_shared.errors import SetupError
from aegis_training.data.fitting import fitted
from aegis_training.data.rewrites import written_comments
from aegis_training.learning.corpus import wording
from aegis_training.learning.schedule import Schedule
from aegis_training.rewriter.recipe import train_rewriter

LABELS = Path(__file__).parents[2] / "training/labels"
ROWS = """
o The [[fucking|blue]] printer jammed again.
b The the printer jammed again.
o My [[damn|]] bus was late.
c My bus was early.
"""


def comments_in(tmp_path, rows):
    (tmp_path / "en").mkdir(exist_ok=True)
    (tmp_path / "en/rows.txt").write_text(rows, encoding="utf-8")
    return written_comments(tmp_path / "en/rows.txt")


def test_a_file_gives_comments_with_their_edits_and_drafts(tmp_path):
    first, second = comments_in(tmp_path, "# Topic\no It is [[shit|bad|poor]].\nc It is good.\nh Those [[damn]] people")
    assert (first.text, first.rewrite, first.drafts) == ("It is shit.", "It is bad.", {"It is good.": ("changed",)})
    assert (second.text, second.edits, second.harm_lingers) == ("Those damn people", (), True)
    with pytest.raises(SetupError, match="line 1"):
        comments_in(tmp_path, "g A draft of nothing.")


@pytest.mark.parametrize("language", ["en", "ko", "zh"])
def test_our_rewrite_labels_are_well_formed_and_dev_is_not_test(language):
    files = {path.stem: written_comments(path) for path in (LABELS / "rewrites" / language).glob("*.txt")}
    assert not [c.text for comments in files.values() for c in comments if "[[" in c.text or "]]" in c.text]
    assert not {wording(c.text) for c in files["dev"]} & {wording(c.text) for c in files["test"]}


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        ("He is an idiot.", "idiot", "fool", "He is a fool."),
        ("Go home, you moron.", "you moron", "", "Go home."),
        ("그 새끼가 왔다", "새끼", "사람", "그 사람이 왔다"),
        ("妈的，又坏了", "妈的", "", "又坏了"),
    ],
)
def test_a_span_label_becomes_an_exact_edit(text, old, new, result):
    start = text.index(old)
    assert apply_edits(text, fitted(text, [Edit(start, start + len(old), new)])) == result


def test_a_rewriter_learns_its_labels_and_serves_them(tmp_path):
    torch.manual_seed(0)
    layout = json.loads((BUNDLED_REWRITER / "tokenizer.json").read_bytes())
    sizes = {"hidden_size": 64, "num_attention_heads": 2, "intermediate_size": 64, "num_hidden_layers": 2}
    config = XLMRobertaConfig(vocab_size=len(layout["model"]["vocab"]), max_position_embeddings=514, **sizes)
    XLMRobertaForMaskedLM(config).save_pretrained(tmp_path / "base")
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(BUNDLED_REWRITER / "tokenizer.json"), mask_token="<pad>")
    tokenizer.save_pretrained(tmp_path / "base")
    comments = comments_in(tmp_path, ROWS)
    for comment in comments:
        comment.drafts[" ".join(comment.rewrite.split())] = ("good",)

    sources = {"rewrites/en/edits": comments, "rewrites/en/drafts": comments}
    learned = train_rewriter(sources, {}, Schedule(50, 8, 5e-3), tmp_path / "model", str(tmp_path / "base"))
    assert learned.tensors["encoder.encoder.layer.0.output.dense.weight"].dtype == np.int8
    with Aegis(rewriter_model=tmp_path / "model") as aegis:
        rewrites = aegis.detoxify_many([*(comment.text for comment in comments), "배송이 존나 느리네요"])
    assert [rewrite.text for rewrite in rewrites[:2]] == ["The blue printer jammed again.", "My bus was late."]
    assert rewrites[2].status == "redacted"  # It was taught no Korean.
