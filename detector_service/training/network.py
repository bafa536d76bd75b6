"""The encoder and its heads in torch, for training. `model/heads.py` serves the same weights."""

from typing import NamedTuple

import torch
from torch import nn
from torchcrf import CRF

from detector_service.model.checkpoint import Checkpoint, ModelConfig
from detector_service.model.crf import TAGS
from detector_service.model.torch_runtime import empty_encoder
from detector_service.text.windows import CHARACTER_SLOTS
from shared.taxonomy import CATEGORIES, TARGETS


class Logits(NamedTuple):
    classes: torch.Tensor  # (rows, classes)
    targets: torch.Tensor  # (rows, targets)
    kinds: torch.Tensor  # (rows, categories)
    rewritable: torch.Tensor  # (rows,)
    tags: torch.Tensor  # (rows, tokens, character slots, tags)
    categories: torch.Tensor  # (rows, tokens, categories)
    edited: torch.Tensor  # (rows, tokens)
    phrases: torch.Tensor  # (the tokens that were asked for, phrases)
    flawed: torch.Tensor  # (rows, tokens)


class Network(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.encoder.hidden_size
        self.encoder = empty_encoder(config.encoder)
        self.class_head = nn.Linear(2 * width, len(config.classes))
        self.target_head = nn.Linear(2 * width, len(TARGETS))
        self.kind_head = nn.Linear(2 * width, len(CATEGORIES))
        self.rewritable_head = nn.Linear(2 * width, 1)
        self.tag_head = nn.Linear(width, CHARACTER_SLOTS * len(TAGS))
        self.category_head = nn.Linear(width, len(CATEGORIES))
        self.edit_head = nn.Linear(width, 1)
        self.phrase_head = nn.Linear(width, len(config.phrases))
        self.flaw_head = nn.Linear(width, 1)
        self.crf = CRF(len(TAGS), batch_first=True)

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> "Network":
        network = cls(checkpoint.config)
        network.load_state_dict({name: torch.from_numpy(checkpoint.dequantised(name)) for name in network.state_dict()})
        return network

    def to_checkpoint(self, config: ModelConfig, tokenizer_json: str) -> Checkpoint:
        weights = {name: tensor.float().cpu().numpy() for name, tensor in self.state_dict().items()}
        return Checkpoint.quantised(config, tokenizer_json, weights)

    def forward(
        self,
        ids: torch.Tensor,
        mask: torch.Tensor,
        replaced: torch.Tensor | None = None,
        push: torch.Tensor | float = 0.0,
    ) -> Logits:
        """The phrase head is large, so it scores only the `replaced` tokens, counted across rows.

        `push` is added to the word embeddings.
        """
        words = self.encoder.get_input_embeddings()(ids) + push
        states = self.encoder(inputs_embeds=words, attention_mask=mask).last_hidden_state
        present = mask[..., None]
        # The mean carries the drift of a comment, and the maximum one bad word among many.
        mean = (states * present).sum(dim=1) / present.sum(dim=1)
        pooled = torch.cat([mean, states.masked_fill(~present, -1e4).amax(dim=1)], dim=-1)
        return Logits(
            self.class_head(pooled).float(),
            self.target_head(pooled).float(),
            self.kind_head(pooled).float(),
            self.rewritable_head(pooled)[:, 0].float(),
            self.tag_head(states).unflatten(-1, (CHARACTER_SLOTS, len(TAGS))).float(),
            self.category_head(states).float(),
            self.edit_head(states)[..., 0].float(),
            self.phrase_head(states.flatten(0, 1)[replaced] if replaced is not None else states[0, :0]).float(),
            self.flaw_head(states)[..., 0].float(),
        )
