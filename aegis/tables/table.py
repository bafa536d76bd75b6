"""Rows, and finding the header and the comment among them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import multimode
from typing import Any, NamedTuple

import regex
import simplejson

from aegis.tables.questions import UnclearColumnError
from aegis_shared.errors import UnreadableFileError

OBVIOUS_COLUMNS = (
    {"text", "comment", "commenttext", "commentbody", "댓글내용", "评论内容"},
    # In an export of posts, `comments` is a count.
    {"body", "content", "message", "tweet", "sentence", "내용", "본문", "内容", "文本", "comments", "댓글", "评论"},
    # WordPress's and YouTube's.
    {"commentcontent", "textoriginal"},
)
"""A name of an earlier kind wins over one of a later."""

OPENING_ROWS = 30
_MAX_LISTED_COLUMNS = 30
_LISTED_CHARACTERS = 60
_MAX_COLUMNS = 16_384
_QUOTED_CHARACTERS = 40

Announce = Callable[[str], None]
"""Tells the user of a part of the file that is passed over."""


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    """As typed, in order."""
    text: str
    """In a row with a problem, the best guess."""
    problem: str | None = None
    column: str = ""
    """Where the text is from. A file of plain lines has no columns."""


class Record(NamedTuple):
    line: int
    cells: list[Any]
    problem: str | None = None

    @property
    def width(self) -> int:
        """Up to its last cell that is not blank."""
        numbers = range(len(self.cells), 0, -1)
        return next((n for n in numbers if self.cells[n - 1] is not None and as_text(self.cells[n - 1]).strip()), 0)


def plain_name(name: object) -> str:
    return regex.sub(r"[\s_\-\ufeff]+", "", str(name)).casefold()


def _numbered(number: object) -> str:
    """The name of a column that has no header."""
    return f"column_{number}"


def column_number(column: str | None) -> int:
    """Counted from 1. A name gives 0."""
    return int(column) if column and regex.fullmatch("[0-9]{1,5}", column) else 0


def text_columns(names: Iterable[Any], column: str | None) -> list[Any]:
    """The names that could be the comment's."""
    names = list(names)
    if column in names and column:
        return [name for name in names if name == column]
    kinds = [{plain_name(column)}, {plain_name(_numbered(column))}] if column else OBVIOUS_COLUMNS
    return next(filter(None, ([name for name in names if plain_name(name) in kind] for kind in kinds)), [])


def the_text_column(names: Sequence[Any], column: str | None) -> Any:
    found = text_columns(names, column)
    if len(found) != 1:
        raise _no_text_column(names, found, column)
    return found[0]


def _no_text_column(names: Sequence[Any], found: Sequence[Any], column: str | None) -> UnclearColumnError:
    cause = "Several columns could" if found else f"No column named {column} can" if column else "No column seems to"
    listed = ", ".join(repr(as_text(name)[:_LISTED_CHARACTERS]) for name in (found or names)[:_MAX_LISTED_COLUMNS])
    advice = f"Name one with --column, or give its number if a table has no header. Found: {listed or 'no columns'}."
    return UnclearColumnError(f"{cause} hold the comments.", advice, map(as_text, names))


def find_header(opening: Sequence[Record], column: str | None) -> Record | None:
    """A title above the header may say `Comments`, and a row below it `comment`. Their widths tell them apart."""
    if column and column.isdecimal():
        return _header_for_number(opening, column)
    usual = max(multimode(record.width for record in opening[1:]), default=1)
    named = [record for record in opening if text_columns(record.cells, column)]
    unnamed = [record for record in opening if record not in named]

    def could_be_a_title(record: Record) -> bool:
        return not column and list(map(plain_name, text_columns(record.cells, None))) == ["comments"]

    def is_possible(record: Record) -> bool:
        under_a_header = any(row.line < record.line and row.width >= record.width > 1 for row in unnamed)
        above_a_table = could_be_a_title(record) and record.width == 1 < usual
        return bool(column) or not (under_a_header or above_a_table)

    return max(filter(is_possible, named), key=lambda r: (min(r.width, usual), not could_be_a_title(r)), default=None)


def _header_for_number(opening: Sequence[Record], column: str) -> Record | None:
    """The number is a column's place, and the header is made up, unless a real one names its columns 0, 1, 2."""
    number, usual = column_number(column), usual_length(opening)
    is_a_place = any(0 < number <= len(record.cells) for record in opening)
    full = [record for record in opening if len(record.cells) >= usual]
    for record in full[:1] if is_a_place else full:
        if _names_a_column_of_text(record, opening, column):
            return record
    if not is_a_place:
        return None
    line = opening[0].line if _is_excels_hint(opening[0]) else 0
    return Record(line, [_numbered(place + 1) for place in range(max(number, usual))])


def _names_a_column_of_text(record: Record, opening: Sequence[Record], column: str) -> bool:
    """An id or a count that happens to be the number has more numbers under it."""
    if not (found := text_columns(record.cells, column)):
        return False
    place = record.cells.index(found[0])
    below = [as_text(cell) for row in opening if row.line > record.line for cell in row.cells[place : place + 1]]
    return 2 * sum(bool(regex.search(r"\p{L}", cell)) for cell in below) > len(below)


def usual_length(records: Iterable[Record]) -> int:
    return min(multimode(len(record.cells) for record in records if not _is_excels_hint(record)), default=1)


def refuse_headless(records: Iterable[Record], column: str | None) -> None:
    """For a table in which no header was found. An empty one is no fault."""
    if widest := max(records, key=lambda record: record.width, default=None):
        raise _no_text_column(widest.cells, [], column)


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A name that is taken gets a number."""
    used, numbers, result = set(taken), dict[str, int](), []
    for name in names:
        free = name
        while free in used:
            numbers[name] = numbers.get(name, 1) + 1
            free = f"{name}_{numbers[name]}"
        used.add(free)
        result.append(free)
    return result


def _is_excels_hint(record: Record) -> bool:
    """`sep=;` names the separator."""
    return bool(regex.fullmatch("sep=.?", "".join(map(as_text, record.cells))))


def check_titles(header: Record, opening: Iterable[Record], column: str | None, announce: Announce) -> None:
    """What stands above the header is passed over, but never in silence, and not if it could be comments."""
    above = [row for row in opening if row.line < header.line and not _is_excels_hint(row)]
    if not above:
        return
    if header.width == 1 and above[-1].line == header.line - 1 and not column:
        raise UnclearColumnError(
            f"Line {header.line} could be the header, or a comment like those above it.",
            "If it is the header, name it with --column. If the file has no header, pass --column 1.",
            map(as_text, header.cells[:1]),
        )
    first = " ".join(map(as_text, above[0].cells)).strip()[:_QUOTED_CHARACTERS]
    announce(f"Passed over what stands above the header on line {header.line}, starting with {first!r}.")


def rows_under(header: Record, records: Iterable[Record], column: str | None, separator: str = " ") -> Iterator[Row]:
    given = list(map(as_text, header.cells))
    if len(given) > _MAX_COLUMNS:
        raise UnreadableFileError(f"The header has {len(given):,} columns, and the limit is {_MAX_COLUMNS:,}.")
    place = given.index(the_text_column(given, column))
    names = distinct(given)
    blank = dict.fromkeys(names, "")
    for record in records:
        line, cells, problem = record
        if line <= header.line:
            continue
        comment = cells[place : place + 1]
        if not comment:
            problem, comment = problem or f"The row ends before its {names[place]} cell.", cells
        elif problem:  # Any cells too many are likeliest to be pieces of the comment.
            comment = cells[place : place + 1 + max(0, len(cells) - len(names))]
        named = blank | dict(zip(names, cells, strict=False))
        if len(cells) > len(names):
            extra = distinct((_numbered(number + 1) for number in range(len(names), record.width)), names)
            named |= zip(extra, cells[len(names) :], strict=False)
        yield Row(line, named, separator.join(map(as_text, comment)), problem, names[place])


def as_text(cell: object) -> str:
    if isinstance(cell, bool | list | dict):
        return simplejson.dumps(cell, ensure_ascii=False, allow_nan=True)
    return "" if cell is None else str(cell)
