"""Setting all of a checkpoint's thresholds on the dev splits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.config import ModelConfig
from aegis_detector.spans import SpanFinder
from aegis_detector.text.boundaries import Boundaries
from aegis_shared.errors import SetupError
from aegis_shared.languages import DEFAULT_LANGUAGE
from aegis_shared.profiles import DEFAULT_PROFILE
from aegis_shared.taxonomy import ConcernName
from aegis_training.evaluation.measures import character_f1
from aegis_training.learning.calibration import calibrations
from aegis_training.learning.corpus import Source
from aegis_training.learning.dev_readings import DevRow, dev_rows, unhurried_encoder

_FALSE_ALARMS = 0.003
_LOWEST_LIMITS: dict[ConcernName, float] = {"self_harm": -2.0, "doxxing": -0.5, "sexual": -0.5}
"""Few dev rows look like a concern, so those alone would allow any limit. A missed self-harm costs most."""
_RECALL_LOST = 0.003
_CONFIDENCES = (0.5, 0.6, 0.7, 0.8)
_SPAN_ROWS_PER_SOURCE = 250


def with_thresholds(checkpoint: Checkpoint, sources: Sequence[Source]) -> Checkpoint:
    encoder = unhurried_encoder(checkpoint)
    if not (rows := dev_rows(encoder, sources)):
        raise SetupError("The sets have no dev rows to set thresholds on.")
    changes = {
        "calibration": calibrations(checkpoint.config, rows),
        "concern_limits": {name: _concern_limit(name, rows) for name in checkpoint.config.labels.concern} or None,
        "span_confidence": _span_confidence(encoder, sources),
    }
    config = checkpoint.config.model_copy(update=changes)
    if config.exit_limits is not None:
        config = config.model_copy(update={"exit_limits": _exit_limits(config, rows)})
    return replace(checkpoint, config=config)


def _concern_limit(name: ConcernName, rows: Sequence[DevRow]) -> float:
    """Few harmless English rows lie over it. They are the most like real traffic."""
    highest = [
        max(stretch.outlook.concerns[name] for stretch in row.windows + row.sentences)
        for row in rows
        if row.example.language == DEFAULT_LANGUAGE and row.example.toxic == 0 and not row.example.concerns.get(name)
    ]
    return max(_LOWEST_LIMITS[name], _quantile(highest, 1 - _FALSE_ALARMS)) if highest else 0.0


def _exit_limits(config: ModelConfig, rows: Sequence[DevRow]) -> dict[str, float]:
    """Under each lies a small share of what the whole model flags, in every category. Empty if that is not known."""
    flagged: dict[tuple[str, str], list[float]] = {}
    for row in rows:
        calibration = config.calibration[row.example.language]
        for stretch in row.windows + row.sentences:
            assert stretch.foreseen
            if calibration.log_odds(stretch.outlook.toxic, stretch.ngrams) >= 0:
                flagged.setdefault(("toxic", stretch.kind), []).append(stretch.foreseen.toxic)
            for name, limit in (config.concern_limits or {}).items():
                if stretch.outlook.concerns[name] >= limit:
                    flagged.setdefault((name, ""), []).append(stretch.foreseen.concerns[name])
    limits: dict[str, float] = {}
    for (head, _), foreseen in flagged.items():
        limits[head] = min(limits.get(head, 0.0), _quantile(foreseen, _RECALL_LOST))
    return limits if len(limits) > len(config.labels.concern) else {}


def _span_confidence(encoder: TextEncoder, sources: Sequence[Source]) -> float | None:
    """The best for character F1, with an equal say for each set that has spans."""
    finders = {least: SpanFinder(encoder, DEFAULT_PROFILE, None, least) for least in _CONFIDENCES}
    totals = dict.fromkeys(_CONFIDENCES, 0.0)
    for source in sources:
        examples = [example for example in source.dev if example.spans][:_SPAN_ROWS_PER_SOURCE]
        encoded = encoder.encode([example.text for example in examples])
        rows = [(e, each.windows[0]) for e, each in zip(examples, encoded, strict=True) if len(each.windows) == 1]
        for least, finder in finders.items() if rows else ():
            totals[least] += fmean(
                character_f1(
                    e.spans or (), finder.spans(e.text, Boundaries(e.text), read.window, encoder.depth(read).states, [])
                )
                for e, read in rows
            )
    return max(totals, key=totals.__getitem__) if any(totals.values()) else None


def _quantile(values: Iterable[float], share: float) -> float:
    return round(float(np.quantile(list(values), share)), 3)
