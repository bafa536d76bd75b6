"""Which rows of a file are labelled toxic."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from aegis.tables.objects import fields_of
from aegis.tables.table import Announce, Row, as_text, plain_name
from aegis_gateway.text_length import length_error
from aegis_shared.errors import SetupError

_LABEL_COLUMNS = {"label", "toxic", "istoxic", "abusive", "offensive", "라벨", "标签"}
_TOXIC = {"offensive", "hate", "toxic", "abusive", "removed", "rejected"}
_HARMLESS = {"normal", "clean", "harmless", "ok", "nontoxic", "nottoxic", "approved"}
_YES, _NO = {"1", "1.0", "true", "yes"}, {"0", "0.0", "false", "no"}
_LISTED = 10


class Labelled(NamedTuple):
    line: int
    text: str
    is_toxic: bool


def labelled_comments(
    rows: Iterable[Row], column: str | None, toxic_labels: Collection[str], announce: Announce
) -> list[Labelled]:
    found: list[tuple[Row, str]] = []
    names: dict[str, None] = {}
    left_out: Counter[str] = Counter()
    for row in rows:
        cells = fields_of(row.cells)
        names |= dict.fromkeys(cells)
        if row.problem or not row.text.strip() or length_error(row.text):
            left_out["cannot be judged. `aegis scan` says why"] += 1
        elif label := _label_of(cells, column):
            found.append((row, label))
        else:
            left_out["have no label"] += 1
    if not found:
        raise SetupError(f"No comment has a label. Name their column with --label-column. Found: {_listed(names)}.")
    for cause, count in left_out.items():
        announce(f"Left out {count:,} rows that {cause}.")
    toxic = _toxic_among({label for _, label in found}, column, toxic_labels)
    return [Labelled(row.line, row.text, label in toxic) for row, label in found]


def _label_of(cells: Mapping[str, Any], column: str | None) -> str:
    wanted = {plain_name(column), plain_name(f"column_{column}")} if column else _LABEL_COLUMNS
    names = [name for name in cells if plain_name(name) in wanted]
    if len(names) > 1:
        raise SetupError(f"Several columns could hold the labels. Name one with --label-column: {_listed(names)}.")
    return _plain(as_text(cells[names[0]])) if names else ""


def _toxic_among(labels: set[str], column: str | None, named: Collection[str]) -> set[str]:
    toxic = set(map(_plain, named))
    if missing := toxic - labels:
        raise SetupError(f"No comment is labelled {min(missing)}. The labels are {_listed(sorted(labels))}.")
    # Under `approved`, a 1 means the opposite of what it does under `toxic`.
    yes, no = (_YES, _NO) if not column or plain_name(column) in _LABEL_COLUMNS else (set(), set())
    if not toxic and labels - _TOXIC - _HARMLESS - yes - no:
        raise SetupError(f"Say with --toxic-labels which of these labels mean toxic: {_listed(sorted(labels))}.")
    toxic = toxic or labels & (_TOXIC | yes)
    if not toxic or toxic == labels:
        raise SetupError(f"Every comment is labelled {'toxic' if toxic else 'harmless'}. Tuning needs both kinds.")
    return toxic


def _plain(label: str) -> str:
    """It keeps the sign of -1."""
    return "-" * label.strip().startswith("-") + plain_name(label)


def _listed(names: Collection[str]) -> str:
    shown = [repr(name[:40]) for name in list(names)[:_LISTED]]
    return ", ".join(shown + ["…"] * (len(names) > _LISTED)) or "nothing"
