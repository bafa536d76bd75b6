"""Reading a file that a moderator drops on the page."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from aegis.tables.archives import unpacked
from aegis.tables.objects import fields_of
from aegis.tables.questions import UnclearColumnError, UnclearEncodingError
from aegis.tables.reading import format_of, read_rows
from aegis.tables.table import Row, as_text, column_number, plain_name
from aegis_shared.errors import UnreadableFileError

_MAX_ROWS = 20_000
_MAX_CELLS = 12_000_000
_MAX_CHOICES = 200
_BLANK = ("", None)
_MAY_LACK_A_HEADER = ("csv", "tsv", "xlsx", "txt")
# The likeliest first.
_ID_NAMES = ("commentid", "dsq:id", "id", "messageid", "cid", "번호", "编号")
_AUTHOR_NAMES = (
    "author", "commentauthor", "authorname", "author.name", "authordisplayname", "username", "user", "user.name",
    "from", "from.name", "sender", "sendername", "nickname", "screenname", "작성자", "닉네임", "作者", "用户", "用户名",
    "昵称", "name", "authorid", "userid",
)  # fmt: skip


def rows_of_upload(content: bytes, name: str, column: str, encoding: str) -> dict[str, object]:
    """The rows, or else a `question` for the moderator. Either comes with the columns that she may choose from."""
    kind, notes = format_of(name), list[str]()
    # All the rows are held at once, so an archive gets no more room for being large.
    file = unpacked(io.BytesIO(content), max_growth=0)
    try:
        rows = _within_limits(read_rows(file, kind, notes.append, column or None, encoding or None))
    except UnclearColumnError as error:
        return {"question": "column", "cause": error.cause, "choices": _choices(error.columns, kind)}
    except UnclearEncodingError as error:
        return {"question": "encoding", "cause": error.cause}
    names = list(dict.fromkeys(name for row in rows for name in fields_of(row.cells)))
    choices = _choices(names, kind)
    if column_number(column) and column not in names:
        choices["names"] = []  # They are only made up.
    else:
        column = rows[0].column
    others = [name for name in names if name != rows[0].column]
    byline = {"reference": _likeliest(others, _ID_NAMES), "author": _likeliest(others, _AUTHOR_NAMES)}
    shown = [_for_the_page(row, byline) for row in rows]
    return {"rows": shown, "notes": notes, "column": column, "choices": choices}


def _within_limits(rows: Iterable[Row]) -> list[Row]:
    """Blank cells are dropped to save memory, except from the first row, which names all the columns."""
    kept: list[Row] = []
    cells = 0
    for row in rows:
        cells += len(row.cells)
        if len(kept) == _MAX_ROWS or cells > _MAX_CELLS:
            raise UnreadableFileError(
                f"The page takes {_MAX_ROWS:,} rows and {_MAX_CELLS:,} cells. Split the file into smaller ones."
            )
        kept.append(row._replace(cells={n: cell for n, cell in row.cells.items() if cell not in _BLANK or not kept}))
    if not kept:
        raise UnreadableFileError("The file holds no comments.")
    return kept


def _choices(names: Sequence[str], kind: str) -> dict[str, Any]:
    """The columns by name, and how many can be chosen by number."""
    names = names[:_MAX_CHOICES]
    return {
        "names": list(filter(str.strip, dict.fromkeys(names))),
        "numbers": len(names) * (kind in _MAY_LACK_A_HEADER),
    }


def _likeliest(names: Sequence[str], wanted: Sequence[str]) -> str | None:
    """An outer field comes before a nested one, such as a comment's `id` before its `author.id`."""
    for nested in (False, True):
        for usual in wanted:
            for name in names:
                if plain_name(name.rpartition(".")[2] if nested else name) == usual:
                    return name
    return None


def _for_the_page(row: Row, byline: dict[str, str | None]) -> dict[str, object]:
    fields = fields_of(row.cells)
    return {
        "line": row.line,
        "text": row.text,
        "problem": row.problem,
        # As pairs, because JavaScript would reorder columns whose names are numbers.
        "cells": [(name, as_text(cell)) for name, cell in row.cells.items()],
        **{part: as_text(fields.get(name)) for part, name in byline.items() if name},
    }
