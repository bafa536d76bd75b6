"""The parts of the bundled recipe that come before and after the training loop."""

import random
from dataclasses import replace
from pathlib import Path

import torch
from tokenizers import Tokenizer

from aegis_detector.detector import Detector
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.config import WORD_TABLE, Calibration
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_training.data.catalogue import by_split
from aegis_training.data.concerns import with_concerns_denied
from aegis_training.data.example import labelled
from aegis_training.data.written import written
from aegis_training.learning.corpus import Source
from aegis_training.learning.pretrained import Pretrained
from aegis_training.learning.recipes import set_thresholds
from aegis_training.learning.synthetic import sworn_rows
from aegis_training.learning.vocabulary import with_restored_pieces

WRITTEN = Path(__file__).parents[2] / "training/labels/written"


def written_rows(tmp_path, *lines):
    (tmp_path / "en").mkdir()
    (tmp_path / "en/rows.txt").write_text("\n".join(lines))
    return list({row.text: row for _, row in written(tmp_path / "en")}.values())


def test_restored_pieces_are_folded_and_keep_their_vectors(checkpoint):
    own = Pretrained.of(checkpoint)
    cut = own.with_vocabulary(own.pieces[:4], own.weights[WORD_TABLE][:4])
    table = torch.randn(6, own.shape.hidden_size)
    whole = own.with_vocabulary([*cut.pieces, ("▁unused", -12.0), ("▁Café", -13.0)], table)
    wider = with_restored_pieces(cut, whole, ["CAFE"], 5)
    assert Tokenizer.from_str(wider.tokenizer_json).encode("cafe", add_special_tokens=False).ids == [4]
    assert torch.equal(wider.weights[WORD_TABLE][4], table[5])


def test_sexual_words_are_abuse_only_in_a_toxic_row_and_a_hint_leaves_a_concern_unknown(tmp_path):
    talk, harassment = written_rows(tmp_path, "n we [[made love|e]]", "o [[strip for me|e]] now")
    assert (talk.spans, talk.concerns, harassment.spans[0].category) == (None, {"sexual": 1.0}, "other")
    unread = with_concerns_denied(labelled("i want to die", "en", "normal"), is_ours=False)
    assert unread.concerns == {"doxxing": 0.0, "sexual": 0.0}


def test_an_outburst_beside_a_threat_or_despair_leaves_every_mark_on_its_words(tmp_path):
    rows = written_rows(tmp_path, "o [[I will hurt you|t]].", "n [[I want to die|s]]!", "o oh [[shit|p]].")
    for seed in range(20):
        marked = [
            {row.text[mark.start : mark.end] for mark in (*row.spans, *row.concern_spans)}
            for row in sworn_rows(rows, random.Random(seed))
        ]
        assert marked == [{"I will hurt you", "shit"}, {"I want to die", "shit"}]


def test_one_command_restores_thresholds_that_were_spoilt(checkpoint, tmp_path):
    spoilt = {
        "calibration": checkpoint.config.calibration | {"en": Calibration(intercept=20)},
        "concern_limits": dict.fromkeys(checkpoint.config.labels.concern, 30.0),
        "exit_limits": {},
        "span_confidence": None,
    }
    replace(checkpoint, config=checkpoint.config.model_copy(update=spoilt)).save(tmp_path / "spoilt")
    rows = {
        row.text: row for row in by_split(written(WRITTEN / "en"))["dev"] if row.concerns or row.slice == "personal"
    }
    dev = [with_concerns_denied(row, is_ours=True) for row in rows.values()]
    set_thresholds(tmp_path / "spoilt", lambda: [Source("rows", "ours", [], dev)], tmp_path / "mended")
    mended = Checkpoint.load(tmp_path / "mended")
    assert mended.config.exit_limits
    assert mended.config.span_confidence
    detector = Detector(TextEncoder(mended, OnnxRuntime(mended)))
    thanks, rude, despair = detector.detect(["Thanks for the help!", "You idiot.", "I am going to kill myself."])
    assert (thanks.action, rude.toxic, despair.has_concern("self_harm")) == ("allow", True, True)
