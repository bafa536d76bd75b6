"""Our model-labelled spans for rows of the open Korean and Chinese sets, which are stored by text hash."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from detector_service.data.example import Example, MarkedSpan, only_targets
from detector_service.data.files import json_lines
from shared.edits import Edit


def read_span_labels(labels: Path) -> dict[str, dict[str, Any]]:
    return {row["sha256"]: row for path in sorted(labels.glob("spans/*.jsonl")) for row in json_lines(path)}


def with_span_labels(example: Example, row: dict[str, Any]) -> Example:
    """The set's verdict and ours count half each. Spans, class and targets are ours."""
    toxic = row["label"] != "normal"
    lead = len(example.text) - len(example.text.lstrip())
    spans = [span | {"start": span["start"] + lead, "end": span["end"] + lead} for span in row["spans"]]
    edits = tuple(Edit(s["start"], s["end"], s["replacement"]) for s in spans if s["replacement"] is not None)
    return replace(
        example,
        toxic=((example.toxic or 0) + toxic) / 2,
        classes={row["label"]: 1.0} if toxic else None,
        targets=only_targets(row["targets"]),
        spans=tuple(MarkedSpan(s["start"], s["end"], s["intensity"], s["category"]) for s in spans) or None,
        edits=edits if toxic and len(edits) == len(spans) else None,
        rewritable=float(len(edits) == len(spans)) if toxic else None,
    )
