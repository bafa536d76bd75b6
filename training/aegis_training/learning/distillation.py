"""Teaching a model with fewer layers to give what a trained one gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import torch
from torch.nn.functional import mse_loss

from aegis_detector.model.checkpoint import Checkpoint
from aegis_shared.errors import SetupError
from aegis_training.data.example import Example
from aegis_training.learning.corpus import Source
from aegis_training.learning.features import Batch
from aegis_training.learning.network import Network
from aegis_training.learning.pretrained import SPECIAL_PIECES

_LAYER = re.compile(r"(?<=encoder\.layer\.)\d+")
_SENTENCE_WEIGHTS = {"classes": 1.0, "targets": 0.1, "kinds": 0.1, "rewritable": 0.2, "concerns": 0.2}
_TOKEN_WEIGHTS = {"tags": 0.2, "categories": 0.05, "extents": 0.02}
_MIDDLE_WEIGHT, _LAST_WEIGHT = 1.5, 3.0
_NOISY_ROWS, _SWAPPED_TOKENS = 0.5, 0.2

Weight = TypeVar("Weight")


def student_of(teacher: Checkpoint, layers: int) -> Checkpoint:
    """The teacher with evenly spread layers left out."""
    config, depth = teacher.config, teacher.config.encoder.num_hidden_layers
    if config.language:
        raise SetupError("Only a model for all languages can be distilled.")
    if not 2 <= layers < depth:
        raise SetupError(f"--layers must be at least 2, and fewer than the model's {depth}.")
    changes = {
        "encoder": config.encoder.model_copy(update={"num_hidden_layers": layers}),
        "critic_layer": sum(layer < config.critic_layer for layer in _kept_layers(depth, layers)),
        "exit_limits": None,
    }
    return Checkpoint(
        config.model_copy(update=changes), teacher.tokenizer_json, with_layers_spread(teacher.tensors, depth, layers)
    )


def with_layers_spread(tensors: Mapping[str, Weight], depth: int, layers: int) -> dict[str, Weight]:
    places, kept = _kept_layers(depth, layers), {}
    for name, tensor in tensors.items():
        if not (layer := _LAYER.search(name)):
            kept[name] = tensor
        elif int(layer[0]) in places:
            kept[_LAYER.sub(str(places.index(int(layer[0]))), name)] = tensor
    return kept


def _kept_layers(depth: int, layers: int) -> list[int]:
    return [round(place * (depth - 1) / (layers - 1)) for place in range(layers)]


def unlabelled(sources: Sequence[Source]) -> list[Source]:
    """Harmless rows stay marked as such, because other rows are set among them."""
    return [
        replace(source, train=[Example(e.text, e.language, 0.0 if e.toxic == 0 else None) for e in source.train])
        for source in sources
    ]


class Teacher:
    def __init__(self, checkpoint: Checkpoint, device: torch.device) -> None:
        self._network = Network.from_checkpoint(checkpoint).to(device).eval().requires_grad_(False)
        self._pieces = checkpoint.config.encoder.vocab_size

    def loss(self, student: Network, batch: Batch) -> torch.Tensor:
        """The states are matched as well as the logits: the critic reads them."""
        ids, mask = self._noisy(batch.ids), batch.mask
        wanted_middle, wanted_last = self._network.states(ids, mask)
        middle, last = student.states(ids, mask)
        wanted, found = self._network.heads(wanted_last, mask)._asdict(), student.heads(last, mask)._asdict()

        def over_tokens(errors: torch.Tensor) -> torch.Tensor:
            return (errors.square().view(*mask.shape, -1).mean(dim=-1) * mask).sum() / mask.sum()

        return (
            _MIDDLE_WEIGHT * over_tokens(middle - wanted_middle) / over_tokens(wanted_middle)
            + _LAST_WEIGHT * over_tokens(last - wanted_last) / over_tokens(wanted_last)
            + sum(weight * mse_loss(found[name], wanted[name]) for name, weight in _SENTENCE_WEIGHTS.items())
            + sum(weight * over_tokens(found[name] - wanted[name]) for name, weight in _TOKEN_WEIGHTS.items())
        )

    def _noisy(self, ids: torch.Tensor) -> torch.Tensor:
        """Pieces from the next row and from anywhere, so that the student follows on text unlike the corpus too."""

        def chance(*shape: int) -> torch.Tensor:
            return torch.rand(shape, device=ids.device)

        anywhere = torch.randint_like(ids, SPECIAL_PIECES, self._pieces)
        others = torch.where(chance(*ids.shape) < 0.7, ids.roll(1, dims=0), anywhere)
        swapped = (chance(len(ids), 1) < _NOISY_ROWS) & (chance(*ids.shape) < _SWAPPED_TOKENS)
        return torch.where(swapped & (ids >= SPECIAL_PIECES) & (others >= SPECIAL_PIECES), others, ids)
