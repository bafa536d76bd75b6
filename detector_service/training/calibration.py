"""Platt scaling of the toxicity score, per language, on the dev splits."""

from collections.abc import Sequence
from dataclasses import replace

from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from detector_service.data.listed_words import with_swearing_offensive
from detector_service.model.checkpoint import Calibration, Checkpoint
from detector_service.model.onnx_runtime import OnnxRuntime
from detector_service.reader import Reader
from detector_service.training.corpus import Source
from shared.taxonomy import LANGUAGES

_ROWS_PER_SOURCE = 1500
_MIN_ROWS_PER_VERDICT = 50


def calibrated(checkpoint: Checkpoint, sources: Sequence[Source]) -> Checkpoint:
    """Fitted on the int8 runtime that serves. A language with too few dev rows keeps the calibration it had."""
    reader = Reader(checkpoint, OnnxRuntime(checkpoint))
    rows = [
        (with_swearing_offensive(example), 1 / len(sample))
        for source in sources
        if (sample := source.dev[:: 1 + len(source.dev) // _ROWS_PER_SOURCE])
        for example in sample
    ]
    calibration = dict(checkpoint.config.calibration)
    for language in LANGUAGES:
        log_odds, verdicts, weights = [], [], []
        for example, weight in tqdm([row for row in rows if row[0].language == language], f"Calibrating {language}"):
            windows = reader.read([example.text])[0].windows
            if example.toxic is not None and len(windows) == 1:
                log_odds.append([windows[0].scores.toxic_log_odds])
                verdicts.append(example.toxic >= 0.5)
                weights.append(weight)
        if min(verdicts.count(True), verdicts.count(False)) >= _MIN_ROWS_PER_VERDICT:
            # Each set counts the same, so that the largest does not draw the line for all.
            fit = LogisticRegression(C=1e4).fit(log_odds, verdicts, sample_weight=weights)
            calibration[language] = Calibration(slope=round(fit.coef_[0, 0], 4), intercept=round(fit.intercept_[0], 4))
    return replace(checkpoint, config=checkpoint.config.model_copy(update={"calibration": calibration}))
