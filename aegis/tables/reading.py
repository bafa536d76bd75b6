"""Reading a file of comments a row at a time, by its extension."""

import codecs
import io
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import PurePath
from typing import BinaryIO, TextIO

import chardet

from aegis.tables.archives import unpacked
from aegis.tables.delimited import delimited_rows
from aegis.tables.objects import json_line_rows, json_rows, object_rows
from aegis.tables.questions import UnclearColumnError, UnclearEncodingError
from aegis.tables.sheets import sheet_rows
from aegis.tables.table import OPENING_ROWS, Announce, Row, as_text, text_columns
from aegis.tables.xml_exports import xml_comments
from aegis_shared.errors import UnreadableFileError

FORMATS = ("csv", "tsv", "jsonl", "json", "xlsx", "xml", "txt", "lines")

_JSON_ARRAY = re.compile(r'\[\s*(?:\{|"|\]$)')
_XML = re.compile(r"\s*<(?:\?xml|rss|disqus)\s")
# In prose, a space follows.
_BARE_SEPARATOR = re.compile("[,;|](?! )")
_SAMPLE_BYTES = 200_000
# Other guesses are too often wrong to act on.
_TRUSTED_ENCODINGS = {
    **{name: name for name in ("utf-16", "utf-16-le", "utf-16-be", "cp949", "gb18030", "cp1252")},
    "ascii": "utf-8-sig",
    "utf-8": "utf-8-sig",
    "utf-8-sig": "utf-8-sig",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
}
# A word or two of CP949 and of GB18030 look alike, and get less than this.
_MIN_CONFIDENCE = 0.08


def format_of(name: str) -> str:
    extension = PurePath(name.lower().removesuffix(".gz")).suffix.removeprefix(".")
    if (found := {"ndjson": "jsonl", "tab": "tsv", "wxr": "xml", "": "txt"}.get(extension, extension)) not in FORMATS:
        raise UnreadableFileError(f"A .{extension[:10]} file cannot be read. The formats are {', '.join(FORMATS)}.")
    return found


def read_rows(
    file: BinaryIO, kind: str, announce: Announce, column: str | None = None, encoding: str | None = None
) -> Iterator[Row]:
    """Reads from the file's start, through gzip if it is compressed, and leaves it open."""
    with closing(_rows(unpacked(file), kind, announce, column, encoding)) as rows:
        opening = list(islice(rows, OPENING_ROWS))
        if not column and opening and all(map(_has_a_number_for_text, opening)):
            raise UnclearColumnError(
                "The likeliest column holds only numbers.", "Name the right one with --column.", opening[0].cells
            )
        yield from chain(opening, rows)


def _has_a_number_for_text(row: Row) -> bool:
    return len(row.cells) > 1 and as_text(row.cells.get(row.column)).strip().isdigit()


def _rows(
    file: BinaryIO, kind: str, announce: Announce, column: str | None, encoding: str | None
) -> Generator[Row, None, None]:
    if kind == "xlsx":
        yield from sheet_rows(file, column, announce)
        return
    try:
        text = io.TextIOWrapper(file, _codec(file, encoding), newline="")
    except LookupError:
        raise UnclearEncodingError("There is no such text encoding.") from None
    try:
        yield from _text_rows(text, kind, column, announce)
    except UnicodeError:
        raise UnclearEncodingError(f"The file is not all in {text.encoding.removesuffix('-sig')}.") from None
    finally:
        if not file.closed:
            text.detach()


def _codec(file: BinaryIO, encoding: str | None) -> str:
    if encoding:
        return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    sample = bytearray()
    while len(sample) < _SAMPLE_BYTES and (line := file.readline(_SAMPLE_BYTES)):
        sample += line if not line.isascii() or b"\0" in line else b""
    file.seek(0)
    if not sample:
        return "utf-8"
    guess = chardet.detect(sample)
    trusted = _TRUSTED_ENCODINGS.get(codecs.lookup(guess["encoding"]).name) if guess["encoding"] else None
    if not trusted or guess["confidence"] < _MIN_CONFIDENCE:
        raise UnclearEncodingError("The file's text encoding is unclear.")
    return trusted


def _text_rows(text: TextIO, kind: str, column: str | None, announce: Announce) -> Iterator[Row]:
    def lines() -> Iterator[tuple[int, str]]:
        text.seek(0)
        return ((number, line.rstrip("\r\n")) for number, line in enumerate(text, 1) if line.strip())

    if kind == "txt":
        kind = _kind_of([line for _, line in islice(lines(), OPENING_ROWS)], column)
    if kind == "json":
        return json_rows(text, column, announce)
    if kind == "jsonl":
        return json_line_rows(lines(), column, announce)
    if kind == "xml":
        return object_rows(enumerate(xml_comments(text), 1), column, announce)
    if kind == "lines":
        return (Row(number, {"text": line}, line) for number, line in lines())
    return delimited_rows(text, column, "," if kind == "csv" else "\t", announce)


def _kind_of(opening: list[str], column: str | None) -> str:
    """Standard input has no extension, and Excel saves "Unicode text" as a tab-separated .txt."""
    if _JSON_ARRAY.match("".join(opening[:2])) or opening[:1] == ["{"]:
        return "json"
    if opening and opening[0].startswith('{"'):
        return "jsonl"
    if opening and _XML.match(opening[0]):
        return "xml"
    names = [name.strip('"') for name in _BARE_SEPARATOR.split(opening[0])] if opening else []
    tabbed = 2 * sum("\t" in line for line in opening) > len(opening)
    return "tsv" if tabbed else "csv" if column or (len(names) > 1 and text_columns(names, None)) else "lines"
