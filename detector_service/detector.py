"""Verdicts on comments."""

import math
from collections.abc import Sequence

import numpy as np

from detector_service.model.heads import sigmoid
from detector_service.reader import Reader, Reading, ReadWindow
from detector_service.spans import find_spans
from detector_service.text.language import other_language
from shared.detection import Detection, Target
from shared.scripts import script_language
from shared.taxonomy import LABELS, TARGETS, Language

REVIEW_THRESHOLD = 0.5
BLOCK_THRESHOLD = 0.9
_TARGET_THRESHOLD = 0.5
_LENGTH_DISCOUNT = 0.5


class Detector:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._classes = list(reader.config.classes.items())

    def detect(self, texts: Sequence[str], hint: Language | None = None) -> list[Detection]:
        return [self.judge(reading, hint) for reading in self._reader.read(texts)]

    def judge(self, reading: Reading, hint: Language | None = None) -> Detection:
        language = script_language(reading.text, default=hint or "en")
        scores = self._window_scores(reading)
        score = max(scores, default=0.0)
        if score < REVIEW_THRESHOLD:
            return self._without_abuse(reading, language, score)
        toxic = [read for read, chance in zip(reading.windows, scores, strict=True) if chance >= REVIEW_THRESHOLD]
        classes = [self._classes[1 + int(read.scores.classes[1:].argmax())] for read in toxic]
        native_label, label = max(classes, key=lambda names: LABELS.index(names[1]))
        targets = [_targets(read, label == "hate") for read, (_, label) in zip(toxic, classes, strict=True)]
        ranked = sorted((target for group in targets for target in group), key=lambda target: target.score)
        names = [[target.name for target in group] for group in targets]
        foreign = other_language(reading.text)
        return Detection(
            # The score is calibrated only for our languages, so a person decides on the others.
            action="block" if score >= BLOCK_THRESHOLD and not foreign else "review",
            toxic=True,
            score=score,
            label=label,
            native_label=native_label,
            language=foreign or language,
            targets=list({target.name: target for target in ranked}.values())[::-1],
            model=self._reader.version,
            spans=find_spans(reading.text, list(zip(toxic, names, strict=True)), self._reader.heads),
        )

    def _window_scores(self, reading: Reading) -> list[float]:
        # Each further window is another chance of a false alarm, so a longer text needs more evidence.
        discount = _LENGTH_DISCOUNT * math.log(max(1, len(reading.windows)))
        scores = []
        for read in reading.windows:
            calibration = self._reader.config.calibration[read.window.language]
            log_odds = calibration.slope * read.scores.toxic_log_odds + calibration.intercept - discount
            scores.append(round(float(sigmoid(log_odds)), 4))
        return scores

    def _without_abuse(self, reading: Reading, language: Language, score: float) -> Detection:
        stretches = (reading.text[slice(*read.window.range)] for read in reading.windows)
        foreign = next(filter(None, map(other_language, stretches)), None)
        native_label, label = self._classes[0]
        return Detection(
            action="review" if foreign else "allow",
            toxic=None if foreign else False,
            score=None if foreign else score,
            label=None if foreign else label,
            native_label=None if foreign else native_label,
            language=foreign or language,
            targets=[],
            model=self._reader.version,
            spans=[],
        )


def _targets(read: ReadWindow, hateful: bool) -> list[Target]:
    """Hate always has a target, so there the likeliest one counts."""
    scores = read.scores.targets
    threshold = min(_TARGET_THRESHOLD, scores.max()) if hateful else _TARGET_THRESHOLD
    chosen = np.flatnonzero(scores >= threshold)
    return [Target(name=TARGETS[index], score=round(float(scores[index]), 4)) for index in chosen]
