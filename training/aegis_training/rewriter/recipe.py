"""The whole training run of the bundled rewriter."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from aegis_detector.detector import Detector
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import PROGRESS_FILE, Checkpoint
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.rewriter.checkpoint import RewriterCheckpoint
from aegis_detector.rewriter.pieces import Vocabulary
from aegis_detector.workers import usable_cpus
from aegis_shared.edits import Range
from aegis_training.learning.progress import make_folder
from aegis_training.learning.schedule import Schedule
from aegis_training.rewriter.base import untrained_rewriter
from aegis_training.rewriter.curriculum import Passes, Sources, lessons_from, writable_pieces
from aegis_training.rewriter.trainer import learn

ENCODER = "FacebookAI/xlm-roberta-base"
PIECES = 38_000
SCHEDULE = Schedule(epochs=1, batch_size=48, learning_rate=1.3e-4, dropout=0)
PASSES = {
    "rewrites/*/edits*": Passes(writing=3.5, withholding=4.5),
    "rewrites/*/harm*": Passes(writing=2.5, withholding=3),
    "rewrites/*/judged*": Passes(judging=1.9),
    "rewrites/*": Passes(writing=2.2, judging=3.8),
    "strays/*": Passes(judging=0.5),
    "edits/*": Passes(judging=1),
    # Hateful rows are most of these, and much alike.
    "written/en": Passes(writing=0.4, withholding=0.03),
    "written/*": Passes(writing=1.1, withholding=0.1),
    "spans/cold": Passes(writing=0.4, withholding=0.2),
    "spans/*": Passes(writing=1, withholding=2),
}


def train_rewriter(
    sources: Sources, terms: Mapping[str, str], schedule: Schedule, output: Path, encoder: str = ENCODER
) -> RewriterCheckpoint:
    """The same call after an interruption resumes. The epochs multiply every source's passes."""
    make_folder(output)
    comments = [comment for own in sources.values() for comment in own]
    languages = sorted({comment.language for comment in comments})
    texts = [text for comment in comments for text in (comment.text, comment.rewrite, *comment.drafts)]
    network, tokenizer_json = untrained_rewriter(encoder, texts, PIECES, languages)
    vocabulary = Vocabulary(tokenizer_json)
    passes = {name: Passes(*(schedule.epochs * count for count in own)) for name, own in PASSES.items()}
    lessons = lessons_from(sources, passes, vocabulary, _detected_spans, schedule.seed)
    writable = writable_pieces(lessons, sources, vocabulary, languages)
    learn(network, lessons, writable, schedule, output / PROGRESS_FILE)
    learned = network.to_checkpoint(tokenizer_json, writable)
    learned = replace(learned, config=learned.config.model_copy(update={"trained_on": dict(terms)}))
    learned.save(output)
    (output / PROGRESS_FILE).unlink(missing_ok=True)
    return learned


def _detected_spans(texts: list[str]) -> dict[str, Sequence[Range]]:
    checkpoint = Checkpoint.load()
    detections = Detector(TextEncoder(checkpoint, OnnxRuntime(checkpoint, usable_cpus()))).detect(texts)
    return {text: [(s.start, s.end) for s in found.spans] for text, found in zip(texts, detections, strict=True)}
