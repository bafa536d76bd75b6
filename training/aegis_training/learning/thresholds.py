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
from aegis_training.learning.corpus import OUR_TERMS, Source
from aegis_training.learning.dev_readings import DevRow, Stretch, dev_rows, unhurried_encoder

_FALSE_ALARMS = 0.003
_LOWEST_LIMITS: dict[ConcernName, float] = {"self_harm": -2.5, "doxxing": -3.0, "sexual": -0.5}
"""Few dev rows look like a concern, so those alone would allow any limit."""
_THREAT_ALLOWANCES = (0.0, 0.25, 0.5, 0.75, 1.0)
_ALARMS_FOR_THREATS = 0.0025
_RECALL_LOST = 0.003
_CONCERN_EXIT_MARGIN = 4.0
"""Log-odds under a concern's limit. Its few dev rows are mostly plain cases, which would allow too high an exit."""
_CONFIDENCES = (0.6, 0.7, 0.8)
_NEARLY = 0.99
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
    config = config.model_copy(update={"threat_allowance": _threat_allowance(config, rows)})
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


def _is_flagged(config: ModelConfig, row: DevRow, stretch: Stretch) -> bool:
    return config.log_odds(row.example.language, stretch.outlook.toxic, stretch.ngrams, stretch.kinds["threat"]) >= 0


def _threat_allowance(config: ModelConfig, rows: Sequence[DevRow]) -> float:
    """The largest that flags few more of the harmless rows."""
    harmless = [row for row in rows if row.example.toxic == 0]

    def false_alarms(allowance: float) -> int:
        tried = config.model_copy(update={"threat_allowance": allowance})
        return sum(any(_is_flagged(tried, row, each) for each in row.windows + row.sentences) for row in harmless)

    most = false_alarms(0) + _ALARMS_FOR_THREATS * len(harmless)
    return max(allowance for allowance in _THREAT_ALLOWANCES if false_alarms(allowance) <= most)


def _exit_limits(config: ModelConfig, rows: Sequence[DevRow]) -> dict[str, float]:
    """Under each lies a small share of what the whole model flags, in every category. Empty if that is not known."""
    flagged: dict[tuple[str, str], list[float]] = {}
    for row in rows:
        for stretch in row.windows + row.sentences:
            assert stretch.foreseen
            if _is_flagged(config, row, stretch):
                flagged.setdefault(("toxic", max(stretch.kinds, key=stretch.kinds.__getitem__)), []).append(
                    stretch.foreseen.toxic
                )
            for name, limit in (config.concern_limits or {}).items():
                if stretch.outlook.concerns[name] >= limit:
                    flagged.setdefault((name, ""), []).append(stretch.foreseen.concerns[name])
    limits = dict[str, float]()
    ceilings: dict[str, float] = {
        name: limit - _CONCERN_EXIT_MARGIN for name, limit in (config.concern_limits or {}).items()
    }
    for (head, _), foreseen in flagged.items():
        limits[head] = min(limits.get(head, round(ceilings.get(head, 0.0), 3)), _quantile(foreseen, _RECALL_LOST))
    return limits if len(limits) > len(config.labels.concern) else {}


def _span_confidence(encoder: TextEncoder, sources: Sequence[Source]) -> float | None:
    """The lowest that is nearly the best for character F1. Each set whose spans people marked has an equal say."""
    finders = {least: SpanFinder(encoder, DEFAULT_PROFILE, None, least) for least in _CONFIDENCES}
    totals = dict.fromkeys(_CONFIDENCES, 0.0)
    for source in (source for source in sources if source.terms != OUR_TERMS):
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
    best = max(totals.values())
    return min(least for least, total in totals.items() if total >= _NEARLY * best) if best else None


def _quantile(values: Iterable[float], share: float) -> float:
    return round(float(np.quantile(list(values), share)), 3)
