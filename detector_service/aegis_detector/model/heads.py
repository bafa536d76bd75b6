"""The linear heads over the encoder's last states. They run in NumPy, and only where they are needed."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from aegis_detector.model.checkpoint import Checkpoint, Floats
from aegis_detector.model.crf import CrfDecoder
from aegis_detector.model.runtime import Outlook
from aegis_detector.text.windows import CHARACTER_SLOTS, Unit
from aegis_shared.taxonomy import CATEGORIES, TAGS, Category, ConcernName, TargetName

_SENTENCE_HEADS = ("class", "concern", "kind", "target", "rewritable")
_NO_KINDS = dict.fromkeys(CATEGORIES, 0.0)


def sigmoid(logits: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits) / 2), dtype=np.float32)


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


def probability(log_odds: float) -> float:
    return round(0.5 + 0.5 * math.tanh(log_odds / 2), 4)


class SentenceScores(NamedTuple):
    """What the heads make of one window as a whole. What the model lacks has a probability of 0."""

    outlook: Outlook
    classes: list[float]
    """Logits, the harmless class first."""
    kinds: dict[Category, float]
    """The probability of each kind of abuse, if the window is toxic."""
    targets: dict[TargetName, float]
    rewritable: float
    """The probability that rewording can save the window, if it is toxic."""


class Heads:
    """`states` are the last states of one window, of shape (tokens, hidden)."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._labels = checkpoint.config.labels
        self._linear = {
            name: (checkpoint.dequantised(f"{name}_head.weight").T, checkpoint.dequantised(f"{name}_head.bias"))
            for name in checkpoint.config.heads
        }
        # A product of this size costs no more than the call, so these heads share one.
        own = [self._linear.pop(name, None) for name in _SENTENCE_HEADS]
        weights, biases = zip(*filter(None, own), strict=True)
        self._linear["sentence"] = np.hstack(weights), np.hstack(biases)
        edges = accumulate((len(head[1]) if head else 0 for head in own), initial=0)
        self._columns = [slice(*columns) for columns in pairwise(edges)]
        crf = checkpoint.weights("crf.")
        self.crf = CrfDecoder(crf["start_transitions"], crf["transitions"], crf["end_transitions"])

    def sentence(self, states: Floats) -> SentenceScores:
        logits = self._apply("sentence", _pooled(states))
        raw, chances = logits.tolist(), sigmoid(logits).tolist()
        classes, concerns, kinds, targets, rewritable = self._columns
        toxic = float(np.logaddexp.reduce(logits[1 : classes.stop])) - raw[0]
        return SentenceScores(
            Outlook(toxic, dict(zip(self._labels.concern, raw[concerns], strict=False))),
            raw[classes],
            _NO_KINDS | dict(zip(self._labels.kind, chances[kinds], strict=False)),
            dict(zip(self._labels.target, chances[targets], strict=True)),
            sum(chances[rewritable]),
        )

    def foreseen(self, middle_states: Floats) -> Outlook:
        toxic, *concerns = self._apply("exit", _pooled(middle_states)).tolist()
        return Outlook(toxic, dict(zip(self._labels.concern, concerns, strict=True)))

    def extent(self, states: Floats, name: ConcernName) -> Floats:
        """The probability that each token is part of the concern, if the window has it."""
        return sigmoid(self._apply("extent", states)[:, self._labels.concern.index(name)])

    def tags(self, states: Floats, units: Sequence[Unit]) -> Floats:
        """Log-probabilities of shape (units, tags)."""
        logits = self._apply("tag", states).reshape(-1, len(TAGS))
        return log_softmax(logits.take([unit.token * CHARACTER_SLOTS + unit.slot for unit in units], axis=0))

    def category(self, states: Floats, tokens: Sequence[int]) -> Category:
        """The likeliest for all these tokens together."""
        return self._labels.category[int(self._apply("category", states.take(tokens, axis=0)).sum(axis=0).argmax())]

    def _apply(self, name: str, inputs: Floats) -> Floats:
        weight, bias = self._linear[name]
        return inputs @ weight + bias


def _pooled(states: Floats) -> Floats:
    return np.concatenate([np.add.reduce(states) / len(states), np.maximum.reduce(states)])
