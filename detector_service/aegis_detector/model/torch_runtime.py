"""The encoder in torch, from the same weights, dequantised. Half precision on CUDA."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, PreTrainedModel

from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.config import EncoderShape
from aegis_detector.model.cuda_graphs import MAX_ROWS, Graphs, Pass
from aegis_detector.model.runtime import States, Stop

_NOTHING = -1
# A CPU pays for padding in full, and gains little from a large batch.
_CPU_ROWS = 8


def empty_encoder(shape: EncoderShape) -> PreTrainedModel:
    # cuDNN plans its attention afresh for every new shape, and comments come in all lengths.
    torch.backends.cuda.enable_cudnn_sdp(False)
    encoder: PreTrainedModel = AutoModel.from_config(
        AutoConfig.for_model(**shape.model_dump(exclude={"pruned_to"})), add_pooling_layer=False
    )
    # In transformers all layers are of one width, so those that were pruned are narrowed here.
    tensors = shape.tensors
    for name, part in list(encoder.named_modules()):
        if isinstance(part, torch.nn.Linear) and part.weight.shape != tensors[f"{name}.weight"]:
            outputs, inputs = tensors[f"{name}.weight"]
            encoder.set_submodule(name, torch.nn.Linear(inputs, outputs))
    return encoder


def pad(rows: Sequence[Sequence[int]], value: int) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows])


def padding_mask(rows: Sequence[Sequence[int]]) -> torch.Tensor:
    lengths = torch.tensor([len(row) for row in rows])
    return torch.arange(int(lengths.max())) < lengths[:, None]


class TorchRuntime:
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._config = checkpoint.config
        encoder: torch.nn.Module = empty_encoder(checkpoint.config.encoder)
        weights = checkpoint.weights("encoder.")
        encoder.load_state_dict({name: torch.from_numpy(weight) for name, weight in weights.items()})
        precision = torch.float16 if device == "cuda" else torch.float32
        self._encoder: Any = encoder.to(device, precision).eval().requires_grad_(False)
        self._pass: Pass = (
            Graphs(self._states, self._config.window_tokens, _NOTHING) if device == "cuda" else self._states
        )
        self._rows = MAX_ROWS if device == "cuda" else _CPU_ROWS
        self._in_use = threading.Lock() if device == "cuda" else nullcontext()

    def encode(self, windows: Sequence[Sequence[int]], stop: Stop | None = None) -> list[States]:
        """A batch runs through every layer, so it has nothing to gain by stopping."""
        by_length = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        states: dict[int, States] = {}
        for first in range(0, len(windows), self._rows):
            batch = by_length[first : first + self._rows]
            states.update(zip(batch, self._encode_batch([windows[index] for index in batch]), strict=True))
        return [states[index] for index in range(len(windows))]

    def _encode_batch(self, windows: list[Sequence[int]]) -> list[States]:
        with self._in_use:
            states = self._pass(pad(windows, _NOTHING)).cpu().numpy()
        # Copies, so that a state that is kept does not hold its whole batch in memory.
        return [States(*states[row, :, : len(ids)].copy()) for row, ids in enumerate(windows)]

    def _states(self, ids: torch.Tensor) -> torch.Tensor:
        """Of shape (rows, 2, tokens, hidden). The model's own call inspects the mask, which no graph can record."""
        present = ids != _NOTHING
        layers = [self._encoder.embeddings(input_ids=ids.where(present, self._config.encoder.pad_token_id))]
        for layer in self._encoder.encoder.layer:
            layers.append(layer(layers[-1], attention_mask=present[:, None, None]))
        return torch.stack([layers[-1], layers[self._config.critic_layer]], dim=1).float()
