"""The rewriter's folder: `config.json`, `tokenizer.json` and `weights.npz`. None of them holds code."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from aegis_detector.model.config import EncoderShape
from aegis_shared.errors import SetupError
from aegis_shared.taxonomy import Language

BUNDLED_REWRITER = Path(__file__).with_name("weights")
WEIGHTS_FILE = "weights.npz"

Verdict = Literal["good", "broken", "changed", "lost", "abusive"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

# The columns of the head that scores every token.
EXTENT_LOGITS = slice(0, 3)
HARM_LOGIT = 3
FLAW_LOGITS = slice(4, 4 + len(VERDICTS) - 1)
OVERLOOKED_LOGIT = FLAW_LOGITS.stop


class RewriterConfig(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    """With a digest of the weights."""
    encoder: EncoderShape
    role_layer: int
    """The first layer that knows the tokens' roles. Those below it are as pretrained."""
    languages: tuple[Language, ...]
    trained_on: dict[str, str] = {}
    """Each training set and its terms."""


@dataclass(frozen=True)
class RewriterCheckpoint:
    config: RewriterConfig
    tokenizer_json: str
    tensors: Mapping[str, NDArray[Any]]
    """Named as in the torch network. An int8 matrix has a scale for each row, under `NAME.scale`."""

    @classmethod
    def load(cls, folder: Path = BUNDLED_REWRITER) -> "RewriterCheckpoint":
        with cls.opened(folder) as stored:
            return replace(stored, tensors=dict(stored.tensors))

    @classmethod
    @contextmanager
    def opened(cls, folder: Path) -> Iterator["RewriterCheckpoint"]:
        """Quick, because a tensor is read only when it is asked for. A missing or cut file shows at once."""
        try:
            config = RewriterConfig.model_validate_json((folder / "config.json").read_bytes())
            with (folder / WEIGHTS_FILE).open("rb") as file, np.load(file) as stored:
                yield cls(config, (folder / "tokenizer.json").read_text(encoding="utf-8"), stored)
        except Exception as error:  # A damaged archive fails its own checksums, with errors of several kinds.
            raise SetupError(f"{folder} is not a readable AEGIS rewriter: {error}") from error

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "tokenizer.json").write_text(self.tokenizer_json, encoding="utf-8")
        (folder / "config.json").write_text(self.config.model_dump_json(indent=1) + "\n", "utf-8")
        # The weights come last and all at once: where they are, training counts as finished.
        unfinished = folder / "partial.npz"
        np.savez_compressed(unfinished, allow_pickle=False, **self.tensors)
        unfinished.replace(folder / WEIGHTS_FILE)
