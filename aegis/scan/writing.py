"""Writing rows as CSV, xlsx or JSON Lines, so that a spreadsheet runs none of them as a formula."""

import csv
import datetime
import json
import re
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from gateway.tables.table import as_text
from shared.errors import SetupError

Rows = Iterable[dict[str, Any]]

_SHEET_ROWS, _SHEET_CELL_CHARACTERS, _SHEET_DIGITS = 1_048_575, 32_767, 15
_TOO_LONG = "(Too long for a cell. A .csv or .jsonl output has it whole.)"
_FORMULA = re.compile(r"\s*(?:[=@]|[+\-](?![\d\s.,%\-]*$))")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _write_csv(path: Path, columns: list[str], rows: Rows) -> None:
    # Without the byte order mark, Excel garbles Korean and Chinese.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        for cells in chain([columns], (map(row.get, columns) for row in rows)):
            writer.writerow("'" + text if _FORMULA.match(text) else text for text in map(as_text, cells))


def _write_xlsx(path: Path, columns: list[str], rows: Rows) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Comments")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        exact = isinstance(value, int | float) and abs(value) < 10**_SHEET_DIGITS
        if value is None or exact or isinstance(value, datetime.date | datetime.time | datetime.timedelta):
            return value
        text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))
        # The survey has checked the input's own cells, so this can only be a result's.
        written = WriteOnlyCell(sheet, text if len(text) <= _SHEET_CELL_CHARACTERS else _TOO_LONG)
        written.data_type = "s"
        return written

    for cells in chain([columns], (map(row.get, columns) for row in rows)):
        sheet.append([cell(value) for value in cells])
    book.save(path)


def _write_json_lines(path: Path, _: list[str], rows: Rows) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines(json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in rows)


def check_fits_a_sheet(rows: int, longest_cell: int) -> None:
    if rows > _SHEET_ROWS or longest_cell > _SHEET_CELL_CHARACTERS:
        raise SetupError(
            f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_CELL_CHARACTERS:,} characters a cell, and this needs "
            "more. Name an --output that ends in .csv or .jsonl."
        )


WRITERS: dict[str, Callable[[Path, list[str], Rows], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
}
