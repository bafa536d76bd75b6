"""Excel workbooks."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO
from zipfile import BadZipFile

import openpyxl
from openpyxl.utils.escape import unescape

from gateway.tables.table import OPENING_ROWS, Record, Row, find_header, refuse_headless, rows_under
from shared.errors import UnreadableFileError

_ZERO_PADDED = re.compile("00+")


def sheet_rows(file: BinaryIO, column: str | None) -> Iterator[Row]:
    """From the one sheet that has a comment column."""
    try:
        books = (openpyxl.load_workbook(file, read_only=True, data_only=values) for values in (True, False))
        sheets = list(zip(*(book.worksheets for book in books), strict=True))
        openings = {sheet: opening for sheet in sheets if (opening := list(islice(_records(*sheet), OPENING_ROWS)))}
        headers = {sheet: header for sheet, opening in openings.items() if (header := find_header(opening, column))}
        if len(headers) > 1:
            titles = " and ".join(sheet.title for sheet, _ in headers)
            raise UnreadableFileError(f"The sheets {titles} all hold comments. Save each as a file of its own.")
        for (values, formulas), header in headers.items():
            yield from rows_under(header, _records(values, formulas, len(header.cells)), column)
        if not headers:
            refuse_headless(chain(*openings.values()), column)
    except (BadZipFile, KeyError, SyntaxError, ValueError, OSError):
        raise UnreadableFileError("The file is not a readable xlsx workbook.") from None


def _records(values: Any, formulas: Any, width: int = 0) -> Iterator[Record]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs write them wrong, which would hide rows.
    for number, (cells, typed) in enumerate(
        zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True), 1
    ):
        record = Record(number, [*map(_shown, cells, typed), *[None] * (width - len(cells))])
        if record.width:
            yield record


def _shown(cell: Any, typed: Any) -> Any:
    """A comment that a program wrote with a leading `=` is a formula without a value."""
    if (cell.value is None and cell.data_type != "str") or cell.data_type == "e":
        return typed
    if isinstance(cell.value, str):
        return unescape(cell.value)
    if isinstance(cell.value, int) and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value
