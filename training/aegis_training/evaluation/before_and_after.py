"""What fine-tuning changed, on the platform's own rows."""

from collections.abc import Iterator, Sequence

from aegis_detector.detector import Detector
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.workers import usable_cpus
from aegis_training.data.example import Example
from aegis_training.learning.corpus import Source

_MAX_ROWS = 2000


def before_and_after(base: Checkpoint, tuned: Checkpoint, sources: Sequence[Source]) -> Iterator[str]:
    detectors = [Detector(TextEncoder(each, OnnxRuntime(each, usable_cpus()))) for each in (base, tuned)]
    for source in sources:
        for name, rows in (("learned from", source.train), ("kept aside", source.dev)):
            if sample := rows[:: 1 + len(rows) // (_MAX_ROWS + 1)]:
                before, after = (_errors(detector, sample) for detector in detectors)
                yield f"{source.name}, {len(sample):,} rows {name}: {before} before; {after} after."
        if not source.dev:
            yield f"{source.name} has too few rows to keep any aside, so how it does on new comments is unknown."


def _errors(detector: Detector, rows: Sequence[Example]) -> str:
    detections = detector.detect([row.text for row in rows])
    wrong = [row.toxic for row, found in zip(rows, detections, strict=True) if bool(found.toxic) != bool(row.toxic)]
    return f"{sum(map(bool, wrong))} missed and {wrong.count(0)} wrongly flagged"
