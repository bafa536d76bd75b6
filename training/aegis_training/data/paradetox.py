"""ParaDetox: toxic sentences with people's rewrites, and those that people could not rewrite."""

import json
import re
from pathlib import Path

from aegis_training.data.example import Example, Split, hashed_split
from aegis_training.data.files import Rows, table


def detokenised(text: str) -> str:
    text = re.sub(r" ?' ?(s|t|re|ve|ll|d|m)\b", r"'\1", text.strip().strip('"').replace("’", "'"))
    return re.sub(r" ([.,!?;:%]|n't)", r"\1", text)


def rewrite_pairs(folder: Path) -> list[tuple[str, list[str]]]:
    return [
        (detokenised(row.pop("toxic")), [detokenised(rewrite) for rewrite in row.values() if rewrite])
        for row in table(folder / "paradetox.tsv")
    ]


def paradetox_split(text: str) -> Split:
    return hashed_split(text, dev=0.05, test=0.05)


def paradetox(folder: Path) -> Rows:
    for text, _ in rewrite_pairs(folder):
        yield paradetox_split(text), Example(text, "en", 1.0, {"offensive": 1.0}, rewritable=1.0)


def paradetox_rewrites(folder: Path) -> Rows:
    """Some rewrites keep a sting, so they count as very probably harmless."""
    for text, rewrites in rewrite_pairs(folder):
        for rewrite in rewrites:
            yield paradetox_split(text), Example(rewrite, "en", toxic=0.1)


def paradetox_unrewritable(folder: Path) -> Rows:
    for row in table(folder / "paradetox_cannot_rewrite.tsv"):
        if json.loads(row["OUTPUT:reasons"]) == {"toxic_content": True}:
            text = detokenised(row["INPUT:toxic_comment"])
            yield paradetox_split(text), Example(text, "en", toxic=1.0, rewritable=0.0)
