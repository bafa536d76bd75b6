"""Rows, and finding the header and the comment among them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import Any, NamedTuple

import regex

from shared.errors import UnreadableFileError

OBVIOUS_COLUMNS = (
    {"text", "comment", "comments", "commenttext", "commentbody", "댓글", "댓글내용", "评论", "评论内容"},
    {"body", "content", "message", "tweet", "sentence", "내용", "본문", "内容", "文本"},
)
"""A name of the first kind wins over one of the second."""

OPENING_ROWS = 30
_MAX_LISTED_COLUMNS = 12


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    """As typed, in order."""
    text: str
    problem: str | None = None


class Record(NamedTuple):
    line: int
    cells: list[Any]
    problem: str | None = None

    @property
    def filled(self) -> int:
        return sum(cell is not None and bool(str(cell).strip()) for cell in self.cells)


def _plain(name: object) -> str:
    return regex.sub(r"[\s_\-\ufeff]+", "", str(name)).casefold()


def text_columns(names: Iterable[Any], column: str | None) -> list[Any]:
    """The names that could be the comment's."""
    names = list(names)
    if column in names and column:
        return [name for name in names if name == column]
    kinds = [{_plain(column)}] if column else OBVIOUS_COLUMNS
    return next(filter(None, ([name for name in names if _plain(name) in kind] for kind in kinds)), [])


def the_text_column(names: Sequence[Any], column: str | None) -> Any:
    found = text_columns(names, column)
    if len(found) == 1:
        return found[0]
    cause = "Several columns could" if found else f"No column named {column} can" if column else "No column seems to"
    listed = ", ".join(repr(str(name)[:30]) for name in (found or names)[:_MAX_LISTED_COLUMNS])
    raise UnreadableFileError(f"{cause} hold the comments. Name one with --column. Found: {listed or 'no columns'}.")


def find_header(opening: Sequence[Record], column: str | None) -> Record | None:
    """Titles may stand above the header, and one may itself say `Comments`. But a title is narrower than the rows."""
    named = [record for record in opening if text_columns(record.cells, column)]
    if named and named[0].filled == 1:
        wide, *below = list(dropwhile(lambda record: record.filled == 1, opening[opening.index(named[0]) :])) or [None]
        if wide in named and 2 * sum(record.filled > 1 for record in below) > len(below):
            return wide
    return named[0] if named else None


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A name that is taken gets a number."""
    used, result = set(taken), []
    for name in names:
        free, number = name, 1
        while free in used:
            number += 1
            free = f"{name}_{number}"
        used.add(free)
        result.append(free)
    return result


def rows_under(header: Record, records: Iterable[Record], column: str | None) -> Iterator[Row]:
    given = list(map(as_text, header.cells))
    place = given.index(the_text_column(given, column))
    names = distinct(given)
    for line, cells, problem in records:
        if line <= header.line:
            continue
        # Cells beyond the header mean that a separator was left unquoted, so the comment may be cut short.
        if Record(line, cells[len(names) :]).filled:
            problem = problem or f"The row has {len(cells)} cells, and the header {len(names)}."
        elif len(cells) <= place:
            problem = problem or f"The row ends before its {names[place]} cell."
        extra = distinct((f"column_{n + 1}" for n in range(len(names), len(cells)) if problem), names)
        named = dict.fromkeys(names, "") | dict(zip(names + extra, cells, strict=False))
        yield Row(line, named, as_text(named[names[place]]), problem)


def as_text(cell: object) -> str:
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return "" if cell is None else str(cell)
