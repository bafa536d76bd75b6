"""CSV and TSV, with whichever separator gives a header, or the most even rows."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TextIO

from aegis.tables.table import (
    OPENING_ROWS,
    Announce,
    Record,
    Row,
    check_titles,
    column_number,
    find_header,
    refuse_headless,
    rows_under,
    usual_length,
)

_SEPARATORS = ",\t;|"
_MAX_CELL_CHARACTERS = 1_000_000


def delimited_rows(file: TextIO, column: str | None, usual_separator: str, announce: Announce) -> Iterator[Row]:
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    openings = {}
    for separator in dict.fromkeys(usual_separator + _SEPARATORS):
        file.seek(0)
        openings[separator] = list(islice(_records(file, separator), OPENING_ROWS))
    if column_number(column):  # There may be no header to go by.
        openings = dict([max(openings.items(), key=lambda item: _evenness(item[1]))])
    headers = {separator: header for separator, rows in openings.items() if (header := find_header(rows, column))}
    if len(headers) < len(openings):  # A file of one column has its header whatever the separator.
        headers = {separator: header for separator, header in headers.items() if len(header.cells) > 1}
    if not headers:
        refuse_headless(max(openings.values(), key=lambda rows: sum(row.width > 1 for row in rows)), column)
        return
    separator = max(headers, key=lambda separator: len(headers[separator].cells))
    header = headers[separator]
    check_titles(header, openings[separator], column, announce)
    # Some programs end every row but the header with a separator.
    room = max(len(header.cells), min((len(r.cells) for r in openings[separator] if r.line > header.line), default=0))

    def checked(record: Record) -> Record:
        if len(header.cells) == 1:  # With one column, nothing needed quoting.
            return record._replace(cells=[separator.join(record.cells)])
        # A separator was left unquoted, so the comment may be cut short.
        if len(record.cells) > room or record.width > len(header.cells):
            return record._replace(
                problem=f"The row has {len(record.cells)} cells, and should have {len(header.cells)}."
            )
        return record

    file.seek(0)
    yield from rows_under(header, map(checked, _records(file, separator)), column, separator)


def _evenness(opening: list[Record]) -> tuple[int, int]:
    """The rows that split into the usual number of cells, and that number. Splits before a space may be prose."""
    length = usual_length(opening)
    even = [record.cells for record in opening if len(record.cells) == length > 1]
    return sum(2 - any(cell.startswith(" ") for cell in cells[1:]) for cells in even), length


def _records(file: Iterable[str], separator: str) -> Iterator[Record]:
    """A stray quotation mark spoils its own line only, where the csv module would let it swallow the next."""
    lines, again, taken = enumerate(file, 1), deque[tuple[int, str]](), list[tuple[int, str]]()

    def supply() -> Iterator[str]:
        while numbered := again.popleft() if again else next(lines, None):
            taken.append(numbered)
            yield numbered[1]

    while True:
        try:
            for cells in csv.reader(supply(), delimiter=separator, strict=True):
                record = Record(taken[0][0], cells)
                taken.clear()
                if record.width:
                    yield record
            return
        except csv.Error:
            number, line = taken[0]
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            cells = line.rstrip("\r\n").split(separator)
            quoted = sum(cell.startswith('"') for cell in cells) > 1
            yield Record(number, cells, "The row's quotation marks do not pair up." if quoted else None)
