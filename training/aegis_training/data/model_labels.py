"""Our model-labelled spans for rows of the open sets, which are stored by text hash."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from aegis_shared.edits import Edit
from aegis_shared.errors import SetupError
from aegis_training.data.example import Example, MarkedSpan, only_targets, text_hash
from aegis_training.data.files import json_lines


def read_span_labels(labels: Path) -> dict[str, dict[str, Any]]:
    return {row["sha256"]: row for path in sorted(labels.glob("spans/*.jsonl")) for row in json_lines(path)}


def judged_harmless(examples: Iterable[Example], labels: Path) -> list[Example]:
    if not (rows := read_span_labels(labels)):
        raise SetupError(f"{labels} is not the repository's labels folder. Name that with --labels.")
    return [example for example in examples if rows.get(text_hash(example.text), {}).get("label") == "normal"]


def with_span_labels(example: Example, row: dict[str, Any], our_share: float) -> Example:
    """The verdict is a mix of the set's and ours. Class and targets are ours, as are the spans if we marked any."""
    toxic = row["label"] != "normal"
    example = replace(
        example,
        toxic=(1 - our_share) * (example.toxic or 0) + our_share * toxic,
        classes={row["label"]: 1.0} if toxic else None,
        targets=only_targets(row["targets"]),
    )
    if not row["spans"]:
        return example
    lead = len(example.text) - len(example.text.lstrip())
    spans = [span | {"start": span["start"] + lead, "end": span["end"] + lead} for span in row["spans"]]
    edits = tuple(Edit(s["start"], s["end"], s["replacement"]) for s in spans if s["replacement"] is not None)
    return replace(
        example,
        spans=tuple(MarkedSpan(s["start"], s["end"], s["intensity"], s["category"]) for s in spans),
        edits=edits if len(edits) == len(spans) else None,
        rewritable=float(len(edits) == len(spans)),
    )
