"""Toxic comments with people's rewrites."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from aegis_shared.errors import SetupError
from aegis_shared.taxonomy import Language
from aegis_training.data.catalogue import PUBLIC_SETS
from aegis_training.data.example import Split
from aegis_training.data.files import document, table
from aegis_training.data.paradetox import paradetox_split, rewrite_pairs


class Pair(NamedTuple):
    text: str
    references: list[str]
    language: Language


def _paradetox(folder: Path, split: Split) -> list[Pair]:
    return [Pair(text, rewrites, "en") for text, rewrites in rewrite_pairs(folder) if paradetox_split(text) == split]


def _appdia(folder: Path, split: Split) -> list[Pair]:
    rows = table(folder / "original-test.tsv") if split == "test" else []
    return [Pair(row["offensive-text"], [row["style-transferred-text"]], "en") for row in rows]


def _happy(folder: Path, split: Split) -> list[Pair]:
    rows = table(folder / "hate_purificate_parallel_dataset.csv") if split == "test" else []
    return [Pair(row["text"], [row["target"]], "ko") for row in rows if row["target"]]


def _toxirewritecn(folder: Path, split: Split) -> list[Pair]:
    rows = document(folder / "ToxiRewriteCN.json") if split == "test" else []
    return [Pair(row["toxic"], [row["neutral"]], "zh") for row in rows if row["neutral"]]


READERS: dict[str, Callable[[Path, Split], list[Pair]]] = {
    "paradetox": _paradetox,
    "appdia": _appdia,
    "happy": _happy,
    "toxirewritecn": _toxirewritecn,
}


def read_pairs(name: str, data: Path, split: Split, limit: int | None) -> list[Pair]:
    """A seeded sample, so that a larger limit only adds rows."""
    try:
        pairs = READERS[name](data / PUBLIC_SETS[name].folder, split)
    except FileNotFoundError as error:
        raise SetupError(f"{error.filename} is missing. It comes from {PUBLIC_SETS[name].upstream}") from error
    if not pairs:
        raise SetupError(f"{name} has no {split} split.")
    return random.Random(0).sample(pairs, len(pairs))[:limit]
