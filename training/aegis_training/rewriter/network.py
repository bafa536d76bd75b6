"""The rewriter in torch, for training. `aegis_detector.rewriter.runtime` serves the same weights."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from aegis_detector.model.checkpoint import SCALE_SUFFIX, Floats
from aegis_detector.model.torch_runtime import empty_encoder
from aegis_detector.rewriter.checkpoint import HARM_LOGIT, OVERLOOKED_LOGIT, RewriterCheckpoint, RewriterConfig
from aegis_detector.rewriter.layout import Role

_STEPS_PER_DEVIATION = 11
"""Rounding this coarsely leaves about 5.5 bits a weight once they are compressed."""
_MIN_QUANTISED_ROWS = 64


class RewriterNetwork(nn.Module):
    def __init__(self, config: RewriterConfig) -> None:
        super().__init__()
        self.config = config
        width = config.encoder.hidden_size
        encoder: Any = empty_encoder(config.encoder)
        # The fused attention is slow to differentiate in bfloat16 on a CPU.
        encoder.set_attn_implementation("eager")
        encoder.embeddings.requires_grad_(False)
        encoder.encoder.layer[: config.role_layer].requires_grad_(False)
        self.encoder = encoder
        self.roles = nn.Embedding(len(Role), width, padding_idx=Role.PLAIN)
        self.token_head = nn.Linear(width, OVERLOOKED_LOGIT + 1)
        self.guess = nn.Sequential(
            nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width, config.encoder.layer_norm_eps)
        )
        self.piece_bias = nn.Parameter(torch.zeros(config.encoder.vocab_size))
        with torch.no_grad():
            self.roles.weight *= 0.1
            self.token_head.weight.zero_()
            # Few of a passage's tokens should raise these, so each starts small.
            self.token_head.bias.zero_()[HARM_LOGIT:] = -4.5
        self.eval()  # Dropout would take half as long again.

    def frozen(self, pieces: torch.Tensor, positions: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
        """The states below the layers that learn."""
        states = self.encoder.embeddings(pieces, position_ids=positions + self.config.encoder.first_position)
        return _through(self.encoder.encoder.layer[: self.config.role_layer], states, visible)

    def forward(self, frozen: torch.Tensor, roles: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
        return _through(self.encoder.encoder.layer[self.config.role_layer :], frozen + self.roles(roles), visible)

    def piece_logits(self, states: torch.Tensor, writable: torch.Tensor) -> torch.Tensor:
        table = self.encoder.embeddings.word_embeddings.weight
        return nn.functional.linear(self.guess(states), table[writable], self.piece_bias[writable]).float()

    def to_checkpoint(self, tokenizer_json: str, writable: Mapping[str, list[int]]) -> RewriterCheckpoint:
        tensors: dict[str, NDArray[Any]] = {f"writable.{code}": np.array(ids) for code, ids in writable.items()}
        for name, tensor in self.state_dict().items():
            weight = tensor.float().cpu().numpy()
            if weight.ndim == 2 and len(weight) >= _MIN_QUANTISED_ROWS:
                tensors[name], tensors[name + SCALE_SUFFIX] = _quantised(weight, is_coarse="position" not in name)
            else:
                tensors[name] = weight
        digest = hashlib.sha256(b"".join(tensors[name].tobytes() for name in sorted(tensors))).hexdigest()
        config = self.config.model_copy(update={"name": f"{self.config.name}-{digest[:10]}"})
        return RewriterCheckpoint(config, tokenizer_json, tensors)


def _through(layers: nn.ModuleList, states: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
    bias = torch.where(visible, 0.0, -1e4)[:, None]
    for layer in layers:
        states = layer(states, bias)
    return states


def _quantised(weight: Floats, *, is_coarse: bool) -> tuple[NDArray[np.int8], Floats]:
    finest = np.maximum(np.abs(weight).max(axis=1) / 127, 1e-12)
    scale = np.maximum(finest, is_coarse * weight.std(axis=1) / _STEPS_PER_DEVIATION).astype(np.float32)
    return np.rint(weight / scale[:, None]).astype(np.int8), scale
