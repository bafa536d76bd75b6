"""Reading a file of comments a row at a time, by its extension."""

import codecs
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import PurePath
from typing import Any, BinaryIO, TextIO

import chardet
import ijson

from gateway.tables.delimited import delimited_rows
from gateway.tables.sheets import sheet_rows
from gateway.tables.table import OPENING_ROWS, Row, text_columns, the_text_column
from shared.errors import UnreadableFileError

FORMATS = ("csv", "tsv", "jsonl", "json", "xlsx", "txt")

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
_NAME_THE_ENCODING = "Name its encoding with --encoding, such as cp949, gb18030 or cp1252, or save it as UTF-8."


def format_of(name: str) -> str:
    extension = PurePath(name).suffix.lower().removeprefix(".")
    if (found := {"ndjson": "jsonl", "tab": "tsv", "": "txt"}.get(extension, extension)) not in FORMATS:
        raise UnreadableFileError(f"A .{extension[:10]} file cannot be read. Save it as {', '.join(FORMATS)}.")
    return found


def read_rows(file: BinaryIO, kind: str, column: str | None = None, encoding: str | None = None) -> Iterator[Row]:
    """Reads from the file's start, and leaves it open."""
    file.seek(0)
    if kind == "xlsx":
        yield from sheet_rows(file, column)
        return
    try:
        text = io.TextIOWrapper(file, _codec(file, encoding), newline="")
    except LookupError:
        raise UnreadableFileError("--encoding names no known encoding.") from None
    try:
        yield from _text_rows(text, kind, column)
    except UnicodeError:
        raise UnreadableFileError(f"The file is not all in {text.encoding}. {_NAME_THE_ENCODING}") from None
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
        raise UnreadableFileError(f"The file's text encoding is unclear. {_NAME_THE_ENCODING}")
    return trusted


def _text_rows(text: TextIO, kind: str, column: str | None) -> Iterator[Row]:
    lines = ((number, line.rstrip("\r\n")) for number, line in enumerate(iter(text.readline, ""), 1) if line.strip())
    if kind == "json":
        return _object_rows(_array_items(text), column)
    if kind == "jsonl":
        return _object_rows(((number, _parsed(line)) for number, line in lines), column)
    # Excel saves "Unicode text" as tab-separated .txt.
    tabbed = kind == "txt" and any(
        text_columns(line.split("\t"), column) for _, line in islice(lines, OPENING_ROWS) if "\t" in line
    )
    if kind != "txt" or column or tabbed:
        return delimited_rows(text, column, "," if kind == "csv" else "\t")
    text.seek(0)
    return (
        Row(number, {"text": line}, line) for number, raw in enumerate(text, 1) if (line := raw.rstrip("\r\n")).strip()
    )


class _Unparsed(str):
    pass


def _parsed(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return _Unparsed(line)


def _array_items(text: TextIO) -> Iterator[tuple[int, object]]:
    """Of the top array, or of the first array in the top object."""

    def events() -> Iterator[tuple[str, str, Any]]:
        text.seek(0)
        chunks = (chunk.encode(errors="replace") for chunk in iter(lambda: text.read(1 << 16), ""))
        yield from ijson.parse(ijson.from_iter(chunks), use_float=True)

    try:
        arrays = list(dict.fromkeys(path for path, event, _ in events() if event == "start_array" and "." not in path))
        if len(arrays) != 1 and "" not in arrays:
            raise UnreadableFileError("The JSON should be an array of comments, or an object that holds one array.")
        yield from enumerate(ijson.items(events(), f"{arrays[0]}.item".lstrip(".")), 1)
    except ijson.JSONError:
        raise UnreadableFileError("The file is not one valid JSON value. Name a JSON Lines file .jsonl.") from None


def _object_rows(items: Iterable[tuple[int, Any]], column: str | None) -> Iterator[Row]:
    items = iter(items)
    opening = list(islice(items, OPENING_ROWS))
    names = list(dict.fromkeys(name for _, item in opening if isinstance(item, dict) for name in item))
    key = the_text_column(names, column) if names else "text"
    for line, item in chain(opening, items):
        cells = item if isinstance(item, dict) else {key: item}
        text = cells.get(key)
        if isinstance(text, _Unparsed):
            yield Row(line, cells, "", "The line is not valid JSON.")
        elif isinstance(text, str | int | float):
            yield Row(line, cells, str(text))
        else:
            yield Row(line, cells, "", f"The row has no text in {key}.")
