"""A checkpoint folder: `config.json`, `tokenizer.json` and `model.safetensors`. None of them holds code."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict
from tokenizers import Tokenizer

from shared.errors import SetupError
from shared.taxonomy import LABELS, LANGUAGES, Label, Language

BUNDLED = Path(__file__).parent.parent / "weights"
SCALE_SUFFIX = ".scale"

Floats = NDArray[np.float32]


class EncoderShape(BaseModel):
    """The fields of the transformers configuration that define the encoder."""

    model_type: Literal["bert", "xlm-roberta"]
    vocab_size: int
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    intermediate_size: int
    max_position_embeddings: int
    type_vocab_size: int
    layer_norm_eps: float
    pad_token_id: int

    @property
    def first_position(self) -> int:
        return self.pad_token_id + 1 if self.model_type == "xlm-roberta" else 0


class Calibration(BaseModel):
    """Joins the class head's and the n-gram model's log-odds of toxicity into a probability, for one language."""

    slope: float = 1.0
    ngram_slope: float = 0.0
    intercept: float = 0.0


class ModelConfig(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1] = 1
    name: str
    encoder: EncoderShape
    window_tokens: int = 128
    critic_layer: int
    classes: dict[str, Label] = {label: label for label in LABELS}
    """The class head's own names, the harmless one first, each with the label that the API gives it."""
    phrases: list[str] = [""]
    """What the edit head can put in place of a span. The first deletes it."""
    calibration: dict[Language, Calibration] = {language: Calibration() for language in LANGUAGES}
    trained_on: dict[str, str] = {}
    """Each training set and its terms."""


@dataclass(frozen=True)
class Checkpoint:
    config: ModelConfig
    tokenizer_json: str
    tensors: Mapping[str, NDArray[Any]]
    """Named as in the torch network. An int8 matrix has a scale for each row, under `NAME.scale`."""

    @classmethod
    def load(cls, folder: Path = BUNDLED) -> "Checkpoint":
        try:
            checkpoint = cls(
                ModelConfig.model_validate_json((folder / "config.json").read_bytes()),
                (folder / "tokenizer.json").read_text(encoding="utf-8"),
                safetensors.numpy.load_file(folder / "model.safetensors"),
            )
            _ = checkpoint.tokenizer
        except Exception as error:  # `tokenizers` raises nothing narrower.
            raise SetupError(f"{folder} is not a readable AEGIS checkpoint: {error}") from error
        return checkpoint

    @classmethod
    def quantised(cls, config: ModelConfig, tokenizer_json: str, weights: Mapping[str, Floats]) -> "Checkpoint":
        tensors: dict[str, NDArray[Any]] = {}
        for name, weight in weights.items():
            if weight.ndim == 2 and name.startswith(("encoder.", "phrase_head.")):
                scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(127)
                tensors[name] = np.rint(weight / scale[:, None]).astype(np.int8)
                tensors[name + SCALE_SUFFIX] = scale
            else:
                tensors[name] = weight
        return cls(config, tokenizer_json, tensors)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.safetensors").write_bytes(safetensors.numpy.save(dict(self.tensors)))
        (folder / "tokenizer.json").write_text(self.tokenizer_json, encoding="utf-8")
        (folder / "config.json").write_text(self.config.model_dump_json(indent=1) + "\n", encoding="utf-8")

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_str(self.tokenizer_json)

    @cached_property
    def version(self) -> str:
        """The name and a digest of the contents, so that two checkpoints never share cached results."""
        digest = hashlib.sha256((self.config.model_dump_json() + self.tokenizer_json).encode())
        for name in sorted(self.tensors):
            digest.update(np.ascontiguousarray(self.tensors[name]).data)
        return f"{self.config.name}-{digest.hexdigest()[:10]}"

    def dequantised(self, name: str) -> Floats:
        weight = self.tensors[name].astype(np.float32)
        scale = self.tensors.get(name + SCALE_SUFFIX)
        return weight if scale is None else weight * scale[:, None]

    def weights(self, prefix: str = "") -> dict[str, Floats]:
        """The dequantised tensors whose names start with the prefix, named without it."""
        return {
            name.removeprefix(prefix): self.dequantised(name)
            for name in self.tensors
            if name.startswith(prefix) and not name.endswith(SCALE_SUFFIX)
        }
