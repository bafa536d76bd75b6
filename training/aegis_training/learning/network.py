"""The encoder and its heads in torch, for training. `model/heads.py` serves the same weights."""

from typing import NamedTuple

import torch
from torch import nn
from torchcrf import CRF

from aegis_detector.model.checkpoint import Checkpoint, Floats
from aegis_detector.model.config import ModelConfig
from aegis_detector.model.torch_runtime import empty_encoder
from aegis_detector.text.windows import CHARACTER_SLOTS
from aegis_shared.taxonomy import CONCERNS, TAGS

_RARE = -4.0


class Logits(NamedTuple):
    classes: torch.Tensor  # (rows, classes)
    targets: torch.Tensor  # (rows, targets)
    kinds: torch.Tensor  # (rows, categories)
    rewritable: torch.Tensor  # (rows,)
    tags: torch.Tensor  # (rows, tokens, character slots, tags)
    categories: torch.Tensor  # (rows, tokens, categories)
    concerns: torch.Tensor  # (rows, concerns)
    extents: torch.Tensor  # (rows, tokens, concerns)
    foreseen: torch.Tensor | None = None  # (rows, 1 + concerns), from the early exit


class Network(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self._critic_layer = config.critic_layer
        self.encoder = empty_encoder(config.encoder)
        # A detector for one language has no labels for most heads. They idle here, and its checkpoint leaves them out.
        labels = config.labels.model_copy(update={"concern": config.labels.concern or CONCERNS})
        shapes = config.model_copy(update={"language": None, "labels": labels}).heads

        def head(name: str) -> nn.Linear:
            outputs, inputs = shapes[name]
            return nn.Linear(inputs, outputs)

        def silent_head(name: str) -> nn.Linear:
            """Where a checkpoint lacks it, two networks made from that checkpoint must still agree."""
            linear = head(name)
            nn.init.zeros_(linear.weight)
            nn.init.constant_(linear.bias, _RARE)
            return linear

        self.class_head = head("class")
        self.target_head = head("target")
        self.kind_head = head("kind")
        self.rewritable_head = head("rewritable")
        self.tag_head = head("tag")
        self.category_head = head("category")
        self.concern_head = silent_head("concern")
        self.extent_head = silent_head("extent")
        self.exit_head = silent_head("exit") if "exit" in shapes else None
        self.crf = CRF(len(TAGS), batch_first=True)

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> "Network":
        network = cls(checkpoint.config)
        names = checkpoint.config.tensors.keys() & checkpoint.tensors.keys()  # A base may lack the heads to be learned.
        stored = {name: torch.from_numpy(checkpoint.dequantised(name)) for name in names}
        network.load_state_dict(network.state_dict() | stored)
        return network

    def weights(self, config: ModelConfig) -> dict[str, Floats]:
        state = self.state_dict()
        return {name: state[name].float().cpu().numpy() for name in config.tensors}

    def to_checkpoint(self, config: ModelConfig, tokenizer_json: str, *, by_chance: bool = False) -> Checkpoint:
        return Checkpoint.quantised(config, tokenizer_json, self.weights(config), by_chance=by_chance)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, push: torch.Tensor | float = 0.0) -> Logits:
        return self.heads(*self.states(ids, mask, push), mask)

    def states(
        self, ids: torch.Tensor, mask: torch.Tensor, push: torch.Tensor | float = 0.0
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The critic's and the last. `push` is added to the word embeddings."""
        words = self.encoder.get_input_embeddings()(ids) + push
        layers = self.encoder(inputs_embeds=words, attention_mask=mask, output_hidden_states=True).hidden_states
        return layers[self._critic_layer], layers[-1]

    def heads(self, middle: torch.Tensor, states: torch.Tensor, mask: torch.Tensor) -> Logits:
        pooled = _pooled(states, mask)
        return Logits(
            self.class_head(pooled).float(),
            self.target_head(pooled).float(),
            self.kind_head(pooled).float(),
            self.rewritable_head(pooled)[:, 0].float(),
            self.tag_head(states).unflatten(-1, (CHARACTER_SLOTS, len(TAGS))).float(),
            self.category_head(states).float(),
            self.concern_head(pooled).float(),
            self.extent_head(states).float(),
            self.exit_head(_pooled(middle, mask)).float() if self.exit_head else None,
        )


def _pooled(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The mean carries the drift of a comment, and the maximum one bad word among many."""
    present = mask[..., None]
    mean = (states * present).sum(dim=1) / present.sum(dim=1)
    return torch.cat([mean, states.masked_fill(~present, -1e4).amax(dim=1)], dim=-1)
