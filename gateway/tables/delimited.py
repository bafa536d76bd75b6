"""CSV and TSV, with whichever separator gives a header."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TextIO

from gateway.tables.table import OPENING_ROWS, Record, Row, find_header, rows_under, the_text_column

_SEPARATORS = ",\t;|"
_MAX_CELL_CHARACTERS = 1_000_000


def delimited_rows(file: TextIO, column: str | None, usual_separator: str) -> Iterator[Row]:
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    openings = {}
    for separator in dict.fromkeys(usual_separator + _SEPARATORS):
        file.seek(0)
        openings[separator] = list(islice(_records(file, separator), OPENING_ROWS))
    headers = {separator: header for separator, rows in openings.items() if (header := find_header(rows, column))}
    if not headers:
        firsts = [record for opening in openings.values() for record in opening[:1]]
        if firsts:
            the_text_column(max(firsts, key=lambda record: record.filled).cells, column)
        return
    separator = max(headers, key=lambda separator: len(headers[separator].cells))
    file.seek(0)
    records = _records(file, separator)
    if len(headers[separator].cells) == 1:  # With one column, nothing needed quoting.
        records = (Record(line, [separator.join(cells)], problem) for line, cells, problem in records)
    yield from rows_under(headers[separator], records, column)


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
                if record.filled:
                    yield record
            return
        except csv.Error:
            number, line = taken[0]
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            yield Record(number, line.rstrip("\r\n").split(separator))
