"""Reading the public sets' files."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aegis_training.data.example import Example, Split

Rows = Iterator[tuple[Split, Example]]


def table(path: Path, **options: Any) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="," if path.suffix == ".csv" else "\t", **options))


def lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def document(path: Path) -> Any:
    return json.loads(path.read_bytes())


def json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
