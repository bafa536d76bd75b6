"""Teaching a smaller model to give what a trained one gives."""

import math
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import torch
from torch.nn.utils.rnn import pad_sequence

from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.text.tokenizer import SPECIAL_PIECES
from aegis_detector.workers import usable_cpus
from aegis_shared.errors import SetupError
from aegis_training.data.example import Example
from aegis_training.learning.corpus import Source
from aegis_training.learning.features import Batch
from aegis_training.learning.losses import foresight_loss, supervised_loss, toxic_log_odds
from aegis_training.learning.network import Logits, Network
from aegis_training.learning.schedule import OUR_METHOD, Method

_LAYER = re.compile(r"(?<=encoder\.layer\.)\d+")
_SENTENCE_WEIGHTS = {"classes": 1.0, "targets": 0.1, "kinds": 0.1, "rewritable": 0.2, "concerns": 0.3}
_TOKEN_WEIGHTS = {"tags": 0.2, "categories": 0.05, "extents": 0.02}
_STATE_WEIGHT = 1.5
_NOISY_BATCHES, _SWAPPED_TOKENS = 0.25, 0.2
_SOFTNESS = 2.0
_CONCERNS_DECIDED_AT = -2.0

Weight = TypeVar("Weight")


def student_of(teacher: Checkpoint, layers: int) -> Checkpoint:
    """The teacher with evenly spread layers left out."""
    config, depth = teacher.config, teacher.config.encoder.num_hidden_layers
    if config.language:
        raise SetupError("Only a model for all languages can be distilled.")
    if not 2 <= layers < depth:
        raise SetupError(f"--layers must be at least 2, and fewer than the model's {depth}.")
    kept = _kept_layers(depth, layers)
    widths = config.encoder.pruned_to and tuple(config.encoder.pruned_to[layer] for layer in kept)
    changes = {
        "encoder": config.encoder.model_copy(update={"num_hidden_layers": layers, "pruned_to": widths}),
        "critic_layer": sum(layer < config.critic_layer for layer in kept),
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


def likeness(
    network: Network, middle: torch.Tensor, last: torch.Tensor, mask: torch.Tensor
) -> tuple[Logits, list[torch.Tensor]]:
    """With all that a student must match, scaled so that its loss is the plain sum of the squared differences.

    The states count as well as the logits: the critic reads them.
    """
    logits, tokens = network.heads(middle, last, mask), int(mask.sum())
    named = logits._asdict()

    def of_rows(values: torch.Tensor, weight: float) -> torch.Tensor:
        return values * math.sqrt(weight / values.numel())

    def of_tokens(values: torch.Tensor, weight: float) -> torch.Tensor:
        flat = values.flatten(2)
        return flat * (mask[..., None] * math.sqrt(weight / (tokens * flat.shape[-1])))

    return logits, [
        *(of_tokens(states / states.detach()[mask].std(), _STATE_WEIGHT) for states in (middle, last)),
        of_rows(_near_the_line(toxic_log_odds(logits.classes)), 1.0),
        of_rows(_near_the_line(logits.concerns - _CONCERNS_DECIDED_AT), 3.0),
        *(of_rows(named[name], weight) for name, weight in _SENTENCE_WEIGHTS.items()),
        *(of_tokens(named[name], weight) for name, weight in _TOKEN_WEIGHTS.items()),
    ]


def _near_the_line(log_odds: torch.Tensor) -> torch.Tensor:
    """The same slope where a verdict turns, and none far from there."""
    return 4 * _SOFTNESS * (log_odds / _SOFTNESS).sigmoid()


class Teacher:
    def __init__(self, checkpoint: Checkpoint, device: torch.device, method: Method = OUR_METHOD) -> None:
        self._network = Network.from_checkpoint(checkpoint).to(device).eval().requires_grad_(False)
        self._pieces = checkpoint.config.encoder.vocab_size
        self._method = method
        self._in_int8 = OnnxRuntime(checkpoint) if device.type == "cpu" else None

    def loss(self, student: Network, batch: Batch) -> torch.Tensor:
        is_noisy = bool(torch.rand(()) < _NOISY_BATCHES)
        ids = self._noisy(batch.ids) if is_noisy else batch.ids
        _, wanted = likeness(self._network, *self._states(ids, batch.mask), batch.mask)
        logits, found = likeness(student, *student.states(ids, batch.mask), batch.mask)
        loss = torch.stack([(a - b).square().sum() for a, b in zip(found, wanted, strict=True)]).sum()
        if self._method.label_weight and not is_noisy:
            loss = loss + self._method.label_weight * supervised_loss(logits, batch, self._method.toxic_class_weight)
        return loss + foresight_loss(logits)

    def _states(self, ids: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """On a CPU, the runtime that serves takes a third of torch's time."""
        if not (runtime := self._in_int8):
            return self._network.states(ids, mask)
        windows = [[row[present].tolist()] for row, present in zip(ids, mask, strict=True)]
        with ThreadPoolExecutor(usable_cpus()) as pool:
            rows = list(pool.map(lambda window: next(runtime.encode(window)), windows))
        last, middle = (pad_sequence(list(map(torch.from_numpy, each)), True) for each in zip(*rows, strict=True))
        return middle, last

    def _noisy(self, ids: torch.Tensor) -> torch.Tensor:
        """Pieces from the next row and from anywhere, so that the student follows on text unlike the corpus too."""

        def chance() -> torch.Tensor:
            return torch.rand(ids.shape, device=ids.device)

        anywhere = torch.randint_like(ids, SPECIAL_PIECES, self._pieces)
        others = torch.where(chance() < 0.7, ids.roll(1, dims=0), anywhere)
        swapped = chance() < _SWAPPED_TOKENS
        return torch.where(swapped & (ids >= SPECIAL_PIECES) & (others >= SPECIAL_PIECES), others, ids)
