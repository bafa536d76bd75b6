"""Platt scaling of the toxicity score, per language, on the dev splits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from detector_service.model.checkpoint import Checkpoint
from detector_service.model.config import Calibration
from detector_service.model.onnx_runtime import OnnxRuntime
from detector_service.reader import Reader
from detector_service.training.corpus import Source
from detector_service.training.shares import fit_to_shares
from shared.taxonomy import LANGUAGES

_ROWS_PER_SOURCE = 1500
_MIN_ROWS_PER_VERDICT = 50


def calibrated(checkpoint: Checkpoint, sources: Sequence[Source]) -> Checkpoint:
    """Fitted on the int8 runtime that serves. A language with too few dev rows keeps the calibration it had."""
    reader = Reader(checkpoint, OnnxRuntime(checkpoint))
    # A set's size gives it no more say, so that the largest does not draw the line for all.
    rows = [
        (example, source.dev_weight / len(sample))
        for source in sources
        if (sample := source.dev[:: 1 + len(source.dev) // _ROWS_PER_SOURCE])
        for example in sample
    ]
    calibration = dict(checkpoint.config.calibration)
    for language in LANGUAGES:
        log_odds, shares, weights = [], [], []
        for example, weight in tqdm([row for row in rows if row[0].language == language], f"Calibrating {language}"):
            windows = reader.read([example.text])[0].windows
            if example.toxic is not None and len(windows) == 1:
                ngrams = 0 if language == "en" else reader.ngrams.toxic_log_odds(windows[0].window.text)
                log_odds.append([windows[0].scores.toxic_log_odds, ngrams])
                shares.append(example.toxic)
                weights.append(weight)
        if min(sum(shares), len(shares) - sum(shares)) >= _MIN_ROWS_PER_VERDICT:
            calibration[language] = _fitted(log_odds, shares, weights)
    return replace(checkpoint, config=checkpoint.config.model_copy(update={"calibration": calibration}))


def _fitted(log_odds: list[list[float]], shares: list[float], weights: list[float]) -> Calibration:
    fit = LogisticRegression(C=1e4)
    fit_to_shares(fit, np.array(log_odds), shares, weights)
    slope, ngram_slope = fit.coef_[0].round(4)
    return Calibration(slope=slope, ngram_slope=ngram_slope, intercept=round(fit.intercept_[0], 4))
