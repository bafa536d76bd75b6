"""A pretrained encoder, and the same with fewer pieces in its vocabulary."""

import json
from dataclasses import dataclass
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.config import WORD_TABLE, EncoderShape
from aegis_detector.text.tokenizer import SPECIAL_PIECES, Tokenizer
from aegis_shared.errors import SetupError

REVISIONS = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
"""The Hub's commits behind the bundled models."""

Piece = tuple[str, float]


@dataclass(frozen=True)
class Pretrained:
    shape: EncoderShape
    layout: dict[str, Any]
    """Of the tokenizer."""
    weights: dict[str, torch.Tensor]

    @classmethod
    def load(cls, name: str) -> "Pretrained":
        revision = REVISIONS.get(name)
        try:
            encoder = AutoModel.from_pretrained(name, revision=revision, add_pooling_layer=False, dtype=torch.float32)
            layout = json.loads(AutoTokenizer.from_pretrained(name, revision=revision).backend_tokenizer.to_str())
            shape = EncoderShape.model_validate(encoder.config.to_dict())
        except Exception as error:  # Each file format has errors of its own.
            raise SetupError(f"{name} does not load as an encoder of XLM-R's kind: {error}") from error
        if layout["model"]["type"] != "Unigram" or len(layout["model"]["vocab"]) > shape.vocab_size:
            raise SetupError(f"{name} does not have a tokenizer of XLM-R's kind.")
        # Our own normaliser runs first, and windows take the place of truncation.
        layout |= {"normalizer": None, "truncation": None, "padding": None}
        layout["added_tokens"] = [token for token in layout["added_tokens"] if token["id"] < SPECIAL_PIECES]
        # Some encoders have word vectors to spare.
        pieces, weights = layout["model"]["vocab"], encoder.state_dict()
        return cls(shape, layout, weights).with_vocabulary(pieces, weights[WORD_TABLE][: len(pieces)])

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "Pretrained":
        weights = {name: torch.from_numpy(weight) for name, weight in checkpoint.weights("encoder.").items()}
        return cls(checkpoint.config.encoder, json.loads(checkpoint.tokenizer_json), weights)

    @property
    def pieces(self) -> list[Piece]:
        return list(self.layout["model"]["vocab"])

    @property
    def tokenizer_json(self) -> str:
        return json.dumps(self.layout, ensure_ascii=False, separators=(",", ":"))

    def pieces_in(self, normalised: list[str]) -> list[int]:
        """The number of every piece in the texts, as often as it occurs."""
        tokenizer = Tokenizer(self.tokenizer_json)
        return [index for text in normalised for index in tokenizer.split(" ".join(["", *text.split()]))[0]]

    def with_vocabulary(self, pieces: list[Piece], table: torch.Tensor) -> "Pretrained":
        return Pretrained(
            self.shape.model_copy(update={"vocab_size": len(pieces)}),
            self.layout | {"model": self.layout["model"] | {"vocab": pieces}},
            self.weights | {WORD_TABLE: table},
        )
