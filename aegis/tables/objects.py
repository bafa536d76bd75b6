"""JSON and JSON Lines, and finding the comment in an object."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TextIO

import ijson

from aegis.tables.table import OPENING_ROWS, Announce, Row, the_text_column
from aegis_shared.errors import UnreadableFileError

_MAX_NESTING = 10


class _Unparsed(str):
    pass


def json_line_rows(lines: Iterable[tuple[int, str]], column: str | None, announce: Announce) -> Iterator[Row]:
    def parsed(line: str) -> object:
        try:
            return json.loads(line, parse_float=Decimal)
        except (ValueError, ArithmeticError, RecursionError):
            return _Unparsed(line)

    return object_rows(((number, parsed(line)) for number, line in lines), column, announce)


def json_rows(text: TextIO, column: str | None, announce: Announce) -> Iterator[Row]:
    """From the top array, or from the one array in the top object."""

    def events() -> Iterator[tuple[str, str, Any]]:
        text.seek(0)
        chunks = (chunk.encode(errors="replace") for chunk in iter(lambda: text.read(1 << 16), ""))
        yield from ijson.parse(ijson.from_iter(chunks))

    try:
        item = _comments_path(events(), announce)
        yield from object_rows(enumerate(ijson.items(events(), item), 1), column, announce)
    except (ijson.JSONError, ArithmeticError):
        raise UnreadableFileError("The file is not one valid JSON value. Name a JSON Lines file .jsonl.") from None


def _comments_path(events: Iterable[tuple[str, str, Any]], announce: Announce) -> str:
    """Where the comments are, as ijson names it. Objects in any other array could be comments too."""
    top, with_objects = dict[str, None](), dict[str, None]()
    for path, event, _ in events:
        if event == "start_array" and "." not in path:
            top[path] = None
        elif event == "start_map" and path.endswith(".item") and ".item." not in path:
            with_objects[path] = None
    if "" in top:
        return "item"
    item = f"{next(iter(top), '')}.item"
    others = [path.removesuffix(".item") for path in with_objects if path != item]
    if len(top) != 1 or (others and item not in with_objects):
        raise UnreadableFileError("The JSON should be an array of comments, or an object that holds one array.")
    if others:
        announce(f"Read the array {next(iter(top))!r}, and passed over {others[0]!r}, which also holds objects.")
    return item


def object_rows(items: Iterator[tuple[int, Any]], column: str | None, announce: Announce) -> Iterator[Row]:
    opening = list(islice(items, OPENING_ROWS))
    names = list(dict.fromkeys(name for _, item in opening if isinstance(item, dict) for name in fields_of(item)))
    key = the_text_column(names, column) if names else "text"
    announced = set[str]()
    for line, item in chain(opening, items):
        cells = item if isinstance(item, dict) else {key: item}
        fields = fields_of(cells)
        text = None if isinstance(item, list) else _text_of(fields.get(key))
        problem = f"The row has no text in {key}." if text is None else None
        if isinstance(item, _Unparsed):
            problem = "The line is not valid JSON."
        for name in _lists_of_replies(fields, key, text):
            if name not in announced:
                announced.add(name)
                announce(f"Passed over the list {name!r} inside a row, which seems to hold more comments.")
        yield Row(line, cells, text or "", problem, key)


def fields_of(item: dict[str, Any], levels: int = _MAX_NESTING) -> dict[str, Any]:
    """The values in nested objects too, by names such as `snippet.textOriginal`."""
    fields: dict[str, Any] = {}
    for name, value in item.items():
        if isinstance(value, dict) and levels:
            for inner_name, inner_value in fields_of(value, levels - 1).items():
                fields.setdefault(f"{name}.{inner_name}", inner_value)
        else:
            fields[name] = value
    return fields


def _text_of(value: object) -> str | None:
    """Telegram cuts a message into a list of fragments: strings, and objects with a `text` for links and styles."""
    if isinstance(value, list):
        fragments: list[Any] = [part.get("text") if isinstance(part, dict) else part for part in value]
        return "".join(fragments) if all(isinstance(fragment, str) for fragment in fragments) else None
    return str(value) if isinstance(value, str | int | float | Decimal) else None


def _lists_of_replies(fields: dict[str, Any], key: str, text: str | None) -> Iterator[str]:
    """Lists of objects that have a field named like the comment's, unless they only repeat its fragments."""
    own_name = key.rpartition(".")[2]
    for name, value in fields.items():
        if isinstance(value, list) and _text_of(value) != (text or ""):
            inner_names = (inner for part in value if isinstance(part, dict) for inner in fields_of(part))
            if any(inner.rpartition(".")[2] == own_name for inner in inner_names):
                yield name
