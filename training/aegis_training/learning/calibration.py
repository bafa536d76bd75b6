"""Fitting the class head's probabilities to the dev splits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from tqdm import tqdm

from aegis_detector.model.checkpoint import Checkpoint, Floats
from aegis_detector.model.config import Calibration, ModelConfig
from aegis_shared.taxonomy import Language
from aegis_training.data.example import Example
from aegis_training.learning.corpus import Source
from aegis_training.learning.dev_readings import DevRow, Stretch, dev_rows, unhurried_encoder
from aegis_training.learning.vote_regression import fit_to_shares

_MIN_ROWS_PER_VERDICT = 50
_MIN_ROWS_PER_CLASS = 20
_DOUBTS = [step / 10 for step in range(16)]
_BIAS_STEPS = sorted(np.arange(-2, 2.1, 0.25), key=abs)


def calibrated(checkpoint: Checkpoint, sources: Sequence[Source]) -> Checkpoint:
    calibration = calibrations(checkpoint.config, dev_rows(unhurried_encoder(checkpoint), sources))
    return replace(checkpoint, config=checkpoint.config.model_copy(update={"calibration": calibration}))


def calibrations(config: ModelConfig, rows: Sequence[DevRow]) -> dict[Language, Calibration]:
    """Platt scaling. A language with too few dev rows keeps its calibration."""
    found = dict(config.calibration)
    for language in config.languages:
        own = [row for row in rows if row.example.language == language and row.example.toxic is not None]
        short = [row for row in own if len(row.windows) == 1]
        toxic = sum(row.example.toxic or 0 for row in short)
        if min(toxic, len(short) - toxic) >= _MIN_ROWS_PER_VERDICT:
            fitted = _fitted(short)
            found[language] = fitted.model_copy(update={"window_doubt": _window_doubt(fitted, own)})
    return found


def balanced(checkpoint: Checkpoint, dev: Sequence[Example]) -> Checkpoint:
    """Shift the toxic classes' biases to the best dev macro F1. An epoch leans towards its last batches' classes."""
    encoder, names = unhurried_encoder(checkpoint), list(checkpoint.config.classes)
    logits, truth = [], []
    for example in tqdm([row for row in dev if row.label in names], "Balancing the classes"):
        if len(windows := encoder.encode([example.text])[0].windows) == 1:
            logits.append(encoder.depth(windows[0]).scores.classes)
            truth.append(names.index(example.label or ""))
    if np.bincount(truth, minlength=len(names)).min() < _MIN_ROWS_PER_CLASS:
        return checkpoint
    harmless, toxic = np.split(np.array(logits), [1], axis=1)
    flagged = np.logaddexp.reduce(toxic, axis=1) > harmless[:, 0]

    def macro_f1(shift: Floats) -> float:
        return float(f1_score(truth, flagged * (1 + (toxic + shift).argmax(axis=1)), average="macro"))

    shifts = (np.array([0, *steps], np.float32) for steps in product(_BIAS_STEPS, repeat=len(names) - 2))
    best = max(shifts, key=macro_f1)
    bias = checkpoint.tensors["class_head.bias"] + np.insert(best - best.mean(), 0, 0)
    return replace(checkpoint, tensors={**checkpoint.tensors, "class_head.bias": bias})


def _fitted(rows: Sequence[DevRow]) -> Calibration:
    fit, features = LogisticRegression(C=1e4), [(row.windows[0].outlook.toxic, row.windows[0].ngrams) for row in rows]
    fit_to_shares(fit, np.array(features), [row.example.toxic or 0 for row in rows], [row.weight for row in rows])
    slope, ngram_slope = fit.coef_[0].round(4)
    return Calibration(slope=slope, ngram_slope=ngram_slope, intercept=round(fit.intercept_[0], 4))


def _window_doubt(calibration: Calibration, rows: Sequence[DevRow]) -> float | None:
    """What makes the scores likeliest, among the comments that look toxic though none of their sentences does."""

    def highest(stretches: Sequence[Stretch]) -> float:
        return max(calibration.log_odds(stretch.outlook.toxic, stretch.ngrams) for stretch in stretches)

    doubtful = [row for row in rows if row.sentences and highest(row.sentences) < 0 < highest(row.windows) + 1]
    if len(doubtful) < _MIN_ROWS_PER_VERDICT:
        return None
    log_odds, toxic, weights = np.array([(highest(row.windows), row.example.toxic, row.weight) for row in doubtful]).T
    return min(_DOUBTS, key=lambda doubt: weights @ (np.logaddexp(0, log_odds - doubt) - toxic * (log_odds - doubt)))
