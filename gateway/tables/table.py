"""Rows, and finding the header and the comment among them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from statistics import multimode
from typing import Any, NamedTuple

import regex

from shared.errors import UnreadableFileError

OBVIOUS_COLUMNS = (
    {"text", "comment", "commenttext", "commentbody", "댓글내용", "评论内容"},
    # In an export of posts, `comments` is a count.
    {"body", "content", "message", "tweet", "sentence", "내용", "본문", "内容", "文本", "comments", "댓글", "评论"},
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
    def width(self) -> int:
        """Up to its last cell that is not blank."""
        return max((number for number, cell in enumerate(self.cells, 1) if as_text(cell).strip()), default=0)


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
    if len(found) != 1:
        raise _no_text_column(names, found, column)
    return found[0]


def _no_text_column(names: Sequence[Any], found: Sequence[Any], column: str | None) -> UnreadableFileError:
    cause = "Several columns could" if found else f"No column named {column} can" if column else "No column seems to"
    listed = ", ".join(repr(as_text(name)[:30]) for name in (found or names)[:_MAX_LISTED_COLUMNS])
    return UnreadableFileError(f"{cause} hold the comments. Name one with --column. Found: {listed or 'no columns'}.")


def find_header(opening: Sequence[Record], column: str | None) -> Record | None:
    """A title above the header may say `Comments`, and a row below it `comment`. Their widths tell them apart."""
    usual = max(multimode(record.width for record in opening[1:]), default=1)
    named = [record for record in opening if text_columns(record.cells, column)]
    unnamed = [record for record in opening if record not in named]

    def could_be_a_title(record: Record) -> bool:
        return not column and list(map(_plain, text_columns(record.cells, None))) == ["comments"]

    def is_possible(record: Record) -> bool:
        under_a_header = any(row.line < record.line and row.width >= record.width > 1 for row in unnamed)
        above_a_table = could_be_a_title(record) and record.width == 1 < usual
        return bool(column) or not (under_a_header or above_a_table)

    return max(filter(is_possible, named), key=lambda r: (min(r.width, usual), not could_be_a_title(r)), default=None)


def refuse_headless(records: Iterable[Record], column: str | None) -> None:
    """For a table in which no header was found. An empty one is no fault."""
    if widest := max(records, key=lambda record: record.width, default=None):
        raise _no_text_column(widest.cells, [], column)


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
        if len(cells) <= place:
            problem = problem or f"The row ends before its {names[place]} cell."
        width = Record(line, cells).width
        extra = distinct((f"column_{number + 1}" for number in range(len(names), width)), names)
        named = dict.fromkeys(names, "") | dict(zip(names + extra, cells, strict=False))
        yield Row(line, named, as_text(named[names[place]]), problem)


def as_text(cell: object) -> str:
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return "" if cell is None else str(cell)
