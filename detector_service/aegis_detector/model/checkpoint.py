"""A checkpoint folder: `config.json`, `tokenizer.json` and `model.safetensors`. None of them holds code."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import ValidationError
from pydantic_core import to_json

from aegis_detector.model.config import FORMAT_VERSION, HeadLabels, ModelConfig
from aegis_detector.model.migration import in_oldest_format, upgraded
from aegis_detector.text.tokenizer import Tokenizer
from aegis_shared.errors import SetupError

BUNDLED = Path(__file__).parent.parent / "weights"
PROGRESS_FILE = "progress.pt"
"""In a folder whose training has not ended."""
SCALE_SUFFIX = ".scale"
_CHECKSUM = "sha256"
_MAX_NUDGE = 0.499

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Checkpoint:
    config: ModelConfig
    tokenizer_json: str
    tensors: Mapping[str, NDArray[Any]]
    """Named as in the torch network. An int8 matrix has a scale for each row, under `NAME.scale`."""

    @classmethod
    def load(cls, folder: Path = BUNDLED) -> "Checkpoint":
        try:
            config = _read_config(folder / "config.json")
            with safetensors.safe_open(folder / "model.safetensors", "numpy") as file:
                checksum = (file.metadata() or {}).get(_CHECKSUM)
            tensors = safetensors.numpy.load_file(folder / "model.safetensors")
            checkpoint = cls(config, (folder / "tokenizer.json").read_text(encoding="utf-8"), tensors)
            checkpoint._check(checksum)
        except Exception as error:  # Each file format has errors of its own.
            raise SetupError(f"{folder} is not a readable AEGIS checkpoint: {error}") from error
        return checkpoint

    @classmethod
    def quantised(
        cls, config: ModelConfig, tokenizer_json: str, weights: Mapping[str, Floats], *, by_chance: bool = False
    ) -> "Checkpoint":
        """Rounding by chance keeps, on average, changes of under half a step to weights that were quantised before."""
        tensors: dict[str, NDArray[Any]] = {}
        chance = np.random.default_rng(0)
        for name, weight in weights.items():
            if _is_int8(name, weight.shape):
                scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(127)
                nudges = chance.uniform(-_MAX_NUDGE, _MAX_NUDGE, weight.shape) if by_chance else 0
                tensors[name] = np.rint(weight / scale[:, None] + nudges).astype(np.int8)
                tensors[name + SCALE_SUFFIX] = scale
            else:
                tensors[name] = weight
        return cls(config, tokenizer_json, tensors)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "tokenizer.json").write_text(self.tokenizer_json, encoding="utf-8")
        (folder / "config.json").write_text(self.config.model_dump_json(indent=1, exclude_none=True) + "\n", "utf-8")
        # The weights come last and all at once: where they are, training counts as finished.
        unfinished = folder / "model.partial"
        unfinished.write_bytes(safetensors.numpy.save(dict(self.tensors), {_CHECKSUM: self._checksum()}))
        unfinished.replace(folder / "model.safetensors")

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.tokenizer_json)

    @cached_property
    def version(self) -> str:
        """The name and a digest of the contents, so that two checkpoints never share cached results."""
        fields = in_oldest_format(self.config.model_dump(mode="json", exclude_none=True))
        digest = self._checksum(to_json(fields).decode() + self.tokenizer_json)
        return f"{self.config.name}-{digest[:10]}"

    def dequantised(self, name: str) -> Floats:
        return dequantised(self.tensors, name)

    def weights(self, prefix: str = "") -> dict[str, Floats]:
        """The dequantised tensors whose names start with the prefix, named without it."""
        return {
            name.removeprefix(prefix): self.dequantised(name)
            for name in self.tensors
            if name.startswith(prefix) and not name.endswith(SCALE_SUFFIX)
        }

    def _checksum(self, prefix: str = "") -> str:
        digest = hashlib.sha256(prefix.encode())
        for name in sorted(self.tensors):
            digest.update(np.ascontiguousarray(self.tensors[name]).data)
        return digest.hexdigest()

    def _check(self, checksum: str | None) -> None:
        """Weights of the wrong shape would fail only on some later comment, and changed ones would never fail."""
        shapes = self.config.tensors
        shapes |= {name + SCALE_SUFFIX: shape[:1] for name, shape in shapes.items() if _is_int8(name, shape)}
        for name, shape in shapes.items():
            if name not in self.tensors or self.tensors[name].shape != shape:
                raise ValueError(f"config.json calls for {name} of shape {shape}, which model.safetensors lacks.")
        if spare := [name for name in self.tensors if name.startswith("encoder.") and name not in shapes]:
            raise ValueError(f"model.safetensors holds {spare[0]}, for which config.json has no place.")
        if checksum and checksum != self._checksum():
            raise ValueError("model.safetensors is damaged: it does not match its own checksum.")
        if not all(np.isfinite(tensor).all() for tensor in self.tensors.values() if tensor.dtype.kind == "f"):
            raise ValueError("model.safetensors holds weights that are not numbers.")
        if len(self.tokenizer) != self.config.encoder.vocab_size:
            raise ValueError("tokenizer.json is another model's: its vocabulary has a different size.")


def dequantised(tensors: Mapping[str, NDArray[Any]], name: str) -> Floats:
    weight = tensors[name].astype(np.float32)
    scale = tensors.get(name + SCALE_SUFFIX)
    return weight if scale is None else weight * scale[:, None]


def _is_int8(name: str, shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and name.startswith("encoder.")


def _read_config(path: Path) -> ModelConfig:
    fields = json.loads(path.read_bytes())
    if "format_version" not in fields:
        raise ValueError("its config.json is another program's. `aegis train` makes a checkpoint from an encoder.")
    fields = upgraded(fields)
    if (version := fields["format_version"]) != FORMAT_VERSION:
        raise ValueError(f"it has format version {version}, and this release reads versions up to {FORMAT_VERSION}.")
    if unnamed := {"languages", "labels"} - fields.keys() or HeadLabels.model_fields.keys() - fields["labels"].keys():
        raise ValueError(f"config.json does not name its {min(unnamed)}.")
    try:
        return ModelConfig.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(": ".join(["config.json", *map(str, fault["loc"]), fault["msg"]])) from None
