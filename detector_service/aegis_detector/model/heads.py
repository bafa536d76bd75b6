"""The linear heads over the encoder's last states. They run in NumPy, and only where they are needed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aegis_detector.model.checkpoint import Checkpoint, Floats
from aegis_detector.model.crf import CrfDecoder
from aegis_detector.text.windows import CHARACTER_SLOTS, Unit
from aegis_shared.taxonomy import CATEGORIES, TAGS, Category, ConcernName, TargetName


def sigmoid(logits: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits) / 2), dtype=np.float32)


def log_softmax(logits: Floats) -> Floats:
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))


def probability(log_odds: float) -> float:
    return round(0.5 + 0.5 * math.tanh(log_odds / 2), 4)


class Outlook(NamedTuple):
    """A window's log-odds, before calibration."""

    toxic: float
    concerns: dict[ConcernName, float]


class SentenceScores(NamedTuple):
    """What the class head makes of one window."""

    classes: Floats
    """Logits, the harmless class first."""
    pooled: Floats
    """What the other sentence heads take. Only toxic windows need them."""


class Heads:
    """`states` are the last states of one window, of shape (tokens, hidden)."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._labels = checkpoint.config.labels
        self._linear = {
            name: (checkpoint.dequantised(f"{name}_head.weight").T, checkpoint.dequantised(f"{name}_head.bias"))
            for name in checkpoint.config.heads
        }
        crf = checkpoint.weights("crf.")
        self.crf = CrfDecoder(crf["start_transitions"], crf["transitions"], crf["end_transitions"])

    def sentence(self, states: Floats) -> SentenceScores:
        pooled = _pooled(states)
        return SentenceScores(self._apply("class", pooled), pooled)

    def outlook(self, scores: SentenceScores) -> Outlook:
        concerns = self._apply("concern", scores.pooled).tolist() if "concern" in self._linear else []
        toxic = float(np.logaddexp.reduce(scores.classes[1:]) - scores.classes[0])
        return Outlook(toxic, dict(zip(self._labels.concern, concerns, strict=False)))

    def foreseen(self, middle_states: Floats) -> Outlook:
        toxic, *concerns = self._apply("exit", _pooled(middle_states)).tolist()
        return Outlook(toxic, dict(zip(self._labels.concern, concerns, strict=True)))

    def extent(self, states: Floats, name: ConcernName) -> Floats:
        """The probability that each token is part of the concern, if the window has it."""
        return sigmoid(self._apply("extent", states)[:, self._labels.concern.index(name)])

    def targets(self, scores: SentenceScores) -> dict[TargetName, float]:
        return dict(zip(self._labels.target, sigmoid(self._apply("target", scores.pooled)).tolist(), strict=True))

    def kinds(self, scores: SentenceScores) -> dict[Category, float]:
        """The probability of each kind of abuse, if the window is toxic. It is 0 for one that the model lacks."""
        chances = zip(self._labels.kind, sigmoid(self._apply("kind", scores.pooled)).tolist(), strict=True)
        return dict.fromkeys(CATEGORIES, 0.0) | dict(chances)

    def rewritable(self, scores: SentenceScores) -> float:
        """The probability that rewording can save the window, if it is toxic."""
        return float(sigmoid(self._apply("rewritable", scores.pooled))[0])

    def tags(self, states: Floats, units: Sequence[Unit]) -> Floats:
        """Log-probabilities of shape (units, tags)."""
        logits = self._apply("tag", states).reshape(-1, CHARACTER_SLOTS, len(TAGS))
        return log_softmax(logits[[unit.token for unit in units], [unit.slot for unit in units]])

    def category(self, states: Floats, tokens: Sequence[int]) -> Category:
        return self._labels.category[int(log_softmax(self._apply("category", states[tokens])).mean(axis=0).argmax())]

    def _apply(self, name: str, inputs: Floats) -> Floats:
        weight, bias = self._linear[name]
        return inputs @ weight + bias


def _pooled(states: Floats) -> Floats:
    return np.concatenate([np.add.reduce(states) / len(states), np.maximum.reduce(states)])
