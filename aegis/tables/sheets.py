"""Excel workbooks."""

import re
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO
from zipfile import BadZipFile

from defusedxml import DefusedXmlException
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from aegis.tables.table import (
    OPENING_ROWS,
    Announce,
    Record,
    Row,
    check_titles,
    find_header,
    refuse_headless,
    rows_under,
)
from aegis.tables.xml_exports import ENTITIES_REFUSED
from aegis_shared.errors import UnreadableFileError

_ZERO_PADDED = re.compile("00+")


def sheet_rows(file: BinaryIO, column: str | None, announce: Announce) -> Iterator[Row]:
    """From the one sheet that has a comment column."""
    try:
        books = (_workbook(file, values=values) for values in (True, False))
        sheets = list(zip(*(book.worksheets for book in books), strict=True))
        openings = {sheet: opening for sheet in sheets if (opening := list(islice(_records(*sheet), OPENING_ROWS)))}
        headers = {sheet: header for sheet, opening in openings.items() if (header := find_header(opening, column))}
        if len(headers) > 1:
            titles = " and ".join(sheet.title for sheet, _ in headers)
            raise UnreadableFileError(f"The sheets {titles} all hold comments. Save each as a file of its own.")
        for (values, formulas), header in headers.items():
            check_titles(header, openings[values, formulas], column, announce)
            for other, _ in openings.keys() - headers.keys():
                announce(f"Passed over the sheet {other.title!r}, which has no column of comments.")
            yield from rows_under(header, _records(values, formulas, len(header.cells)), column)
        if not headers:
            refuse_headless(chain(*openings.values()), column)
    except (BadZipFile, KeyError, SyntaxError, ValueError, OSError, zlib.error) as error:
        # openpyxl parses with defusedxml, and wraps some of its errors.
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise UnreadableFileError(ENTITIES_REFUSED) from None
        raise UnreadableFileError("The file is not a readable xlsx workbook.") from None


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """openpyxl's own undoes half of the escaping, after which a typed `_x0041_` looks like an escaped `A`."""
        package: Any = self.package
        if table := package.find(SHARED_STRINGS):
            with self.archive.open(table.PartName[1:]) as source:
                for _, node in iterparse(source):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        text = Text.from_tree(node)
                        self.shared_strings.append(text.content if text else "")
                        node.clear()


def _workbook(file: BinaryIO, *, values: bool) -> Any:
    reader = _Reader(file, read_only=True, data_only=values)
    reader.read()
    return reader.wb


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
