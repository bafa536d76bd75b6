"""Turning labelled rows into the tensors that the losses read. `UNKNOWN` marks what a row does not say."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch

from aegis_detector.model.checkpoint import Checkpoint, Floats
from aegis_detector.model.crf import B_HARD, B_SOFT, OUTSIDE
from aegis_detector.text.windows import CHARACTER_SLOTS, Unit, Window, Windower
from aegis_shared.taxonomy import CONCERNS
from aegis_training.data.example import Example, MarkedSpan

UNKNOWN = -1


class Batch(NamedTuple):
    ids: torch.Tensor  # (rows, tokens)
    mask: torch.Tensor  # (rows, tokens)
    toxic: torch.Tensor  # (rows,)
    classes: torch.Tensor  # (rows, toxic classes), all zero where unknown
    targets: torch.Tensor  # (rows, targets)
    kinds: torch.Tensor  # (rows, categories)
    rewritable: torch.Tensor  # (rows,)
    concerns: torch.Tensor  # (rows, concerns)
    tags: torch.Tensor  # (rows, tokens, character slots)
    categories: torch.Tensor  # (rows, tokens)
    extents: torch.Tensor  # (rows, tokens, concerns)

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device, non_blocking=True) for tensor in self))


def unit_tags(example: Example, units: Sequence[Unit]) -> list[tuple[int, MarkedSpan | None]]:
    tags: list[tuple[int, MarkedSpan | None]] = []
    previous = None
    for unit in units:
        span = next((s for s in example.spans or () if s.start < unit.end and unit.start < s.end), None)
        if span:
            tags.append(((B_HARD if span.intensity == "hard" else B_SOFT) + (span is previous), span))
        else:
            doubtful = any(start < unit.end and unit.start < end for start, end in example.doubtful)
            tags.append((UNKNOWN if doubtful else OUTSIDE, None))
        previous = span
    return tags


class Featuriser:
    def __init__(self, checkpoint: Checkpoint, *, tags_harmless_rows: bool = False) -> None:
        self._tags_harmless_rows = tags_harmless_rows
        self._config = checkpoint.config
        self._concerns = checkpoint.config.labels.concern or CONCERNS
        self._tokenizer = checkpoint.tokenizer
        self._windower = Windower(checkpoint.tokenizer, checkpoint.config.window_tokens)

    def rough_lengths(self, texts: Sequence[str]) -> list[int]:
        """In tokens, without the cost of normalising."""
        return [2 + len(self._tokenizer.split(" ".join(["", *text.lower().split()]))[0]) for text in texts]

    def window(self, example: Example, chance: random.Random) -> Window | None:
        """A window that the row's labels are true of. A long toxic row without spans has none."""
        windows = self._windower.windows(example.text)
        harms = (example.spans or () if (example.toxic or 0) >= 0.5 else None, example.concern_spans or None)
        for spans in harms if len(windows) > 1 else ():
            if spans is not None:
                windows = [w for w in windows if any(w.range[0] <= span.start < w.range[1] for span in spans)]
        return chance.choice(windows) if windows else None

    def batch(self, rows: Sequence[tuple[Example, Window]]) -> Batch:
        labels = self._config.labels
        shape = (len(rows), max(len(window.ids) for _, window in rows))
        ids, mask = np.full(shape, self._config.encoder.pad_token_id), np.zeros(shape, bool)
        tags = np.full((*shape, CHARACTER_SLOTS), UNKNOWN)
        categories = np.full(shape, UNKNOWN)
        extents = np.full((*shape, len(self._concerns)), UNKNOWN, np.float32)
        for row, (example, window) in enumerate(rows):
            if example.concern_spans:
                self._mark_extents(example, window, extents[row])
            ids[row, : len(window.ids)], mask[row, : len(window.ids)] = window.ids, True
            tagged = example.spans is not None if self._tags_harmless_rows else bool(example.spans)
            if tagged:
                units = window.units()
                for unit, (tag, span) in zip(units, unit_tags(example, units), strict=True):
                    tags[row, unit.token, unit.slot] = tag
                    if span and span.category and span.category in labels.category:
                        categories[row, unit.token] = labels.category.index(span.category)
        examples = [example for example, _ in rows]
        sentence_labels = (
            [_known(e.toxic) for e in examples],
            [self._class_shares(e.classes or {}) for e in examples],
            [[e.targets.get(name, UNKNOWN) for name in labels.target] for e in examples],
            [[e.categories.get(name, UNKNOWN) for name in labels.kind] for e in examples],
            [_known(e.rewritable) for e in examples],
            [[e.concerns.get(name, UNKNOWN) for name in self._concerns] for e in examples],
        )
        return Batch(
            *map(torch.from_numpy, (ids, mask)),
            *(torch.tensor(each, dtype=torch.float32) for each in sentence_labels),
            *map(torch.from_numpy, (tags, categories, extents)),
        )

    def _mark_extents(self, example: Example, window: Window, extents: Floats) -> None:
        """Extents are read only where a concern is found, so they are learned only there."""
        units = window.units()
        for column, name in enumerate(self._concerns):
            if spans := [span for span in example.concern_spans if span.name == name]:
                for unit in units:
                    extents[unit.token, column] = any(s.start < unit.end and unit.start < s.end for s in spans)

    def _class_shares(self, votes: Mapping[str, float]) -> list[float]:
        """Votes for a label, such as `hate`, are spread over the classes that have it."""
        _, *toxic = self._config.classes.items()
        labels = [label for _, label in toxic]
        return [votes.get(name, votes.get(label, 0.0) / labels.count(label)) for name, label in toxic]


def _known(value: float | None) -> float:
    return UNKNOWN if value is None else value
