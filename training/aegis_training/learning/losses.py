"""The combined loss. Each head learns only from the rows that have its label."""

import torch
from torch.nn import functional

from aegis_training.learning.features import UNKNOWN, Batch
from aegis_training.learning.network import Logits

_SPAN_TAG_WEIGHT = 2.0
_CONCERN_WEIGHT = 5.0
"""Few rows have a concern, and their loss is a mean over three."""


def toxic_log_odds(class_logits: torch.Tensor) -> torch.Tensor:
    return class_logits[:, 1:].logsumexp(dim=-1) - class_logits[:, 0]


def supervised_loss(logits: Logits, batch: Batch, toxic_class_weight: float) -> torch.Tensor:
    # Cross-entropy over the classes, in two factors, because many sets say "toxic" but not which kind.
    kind = -(batch.classes * logits.classes[:, 1:].log_softmax(dim=-1)).sum(dim=-1)
    tag_weights = torch.where(batch.tags > 0, _SPAN_TAG_WEIGHT, 1.0)
    return (
        _binary(toxic_log_odds(logits.classes), batch.toxic)
        + toxic_class_weight * (kind * batch.toxic.clamp(min=0)).mean()
        + _categorical(logits.tags, batch.tags, tag_weights)
        + _binary(logits.targets, batch.targets)
        + 0.2 * _categorical(logits.categories, batch.categories)
        + 0.3 * _binary(logits.kinds, batch.kinds)
        + 0.2 * _binary(logits.rewritable, batch.rewritable)
        + _CONCERN_WEIGHT * _binary(logits.concerns, batch.concerns)
        + 0.3 * _binary(logits.extents, batch.extents)
        + 0.3 * foresight_loss(logits)
    )


def foresight_loss(logits: Logits) -> torch.Tensor | float:
    """The early exit learns what the last layer will say, and not the labels."""
    if logits.foreseen is None:
        return 0.0
    final = torch.cat([toxic_log_odds(logits.classes)[:, None], logits.concerns], dim=1).detach().sigmoid()
    losses = functional.binary_cross_entropy_with_logits(logits.foreseen, final, reduction="none")
    return losses[:, 0].mean() + _CONCERN_WEIGHT * losses[:, 1:].mean()


def _binary(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, labels.clamp(min=0), reduction="none")
    return _mean(losses, labels != UNKNOWN)


def _categorical(logits: torch.Tensor, labels: torch.Tensor, weights: torch.Tensor | float = 1.0) -> torch.Tensor:
    losses = functional.cross_entropy(logits.flatten(0, -2), labels.flatten(), ignore_index=UNKNOWN, reduction="none")
    return _mean(losses.view_as(labels), weights * (labels != UNKNOWN))


def _mean(losses: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (losses * weights).sum() / weights.sum().clamp(min=1)
