"""The XML that WordPress and Disqus export."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from aegis.tables.objects import fields_of
from aegis_shared.errors import UnreadableFileError

ENTITIES_REFUSED = "The file declares XML entities, which could make it grow without limit, so it is not read."

_WORDPRESS_POST = ("rss", "channel", "item")
_WORDPRESS_COMMENT = (*_WORDPRESS_POST, "comment")
_DISQUS_THREAD, _DISQUS_COMMENT = ("disqus", "thread"), ("disqus", "post")
_KEPT = (_WORDPRESS_POST, _DISQUS_THREAD, _DISQUS_COMMENT)
_MAX_DEPTH = 50
# The parser starts an unfinished tag afresh with each chunk, so small chunks make a huge tag very slow.
_CHUNK_CHARACTERS = 1 << 20


def xml_comments(text: TextIO) -> Iterator[dict[str, Any]]:
    """Each comment's fields, with dotted names for those that are nested."""
    export = _Export()
    parser = DefusedXMLParser(target=export)
    text.seek(0)
    try:
        while chunk := text.read(_CHUNK_CHARACTERS):
            parser.feed(chunk)
            yield from export.take_comments()
        parser.close()
    except DefusedXmlException:
        raise UnreadableFileError(ENTITIES_REFUSED) from None
    except ParseError as error:
        raise UnreadableFileError(f"The file is not valid XML: {error}.") from None
    yield from export.take_comments()


@dataclass
class _Element:
    path: tuple[str, ...]
    children: dict[str, Any]
    """Its attributes too. A name that is repeated has a list."""
    text: list[str] = field(default_factory=list)

    @property
    def value(self) -> str | dict[str, Any]:
        text = "".join(self.text)
        return {"text": text} | self.children if text.strip() and self.children else self.children or text

    def add(self, name: str, value: Any) -> None:
        earlier = self.children.get(name)
        if isinstance(earlier, list):
            earlier.append(value)
        else:
            self.children[name] = value if earlier is None else [earlier, value]


class _Export:
    """The parser's target. It holds only the elements that are open, so memory stays flat."""

    def __init__(self) -> None:
        self._open: list[_Element] = []
        self._threads: dict[str, dict[str, Any]] = {}
        self._comments: list[dict[str, Any]] = []

    def take_comments(self) -> list[dict[str, Any]]:
        comments, self._comments = self._comments, []
        return comments

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        path = (*(self._open[-1].path if self._open else ()), _local_name(tag))
        if not any(path[0] == kept[0] for kept in _KEPT):
            raise UnreadableFileError("The XML is not an export from WordPress or Disqus.")
        if len(path) > _MAX_DEPTH:
            raise UnreadableFileError(f"The XML is nested more than {_MAX_DEPTH} deep.")
        # Disqus gives a post both a `dsq:id` attribute and an `id` element.
        named = {name.replace("{http://disqus.com/disqus-internals}", "dsq:"): v for name, v in attributes.items()}
        self._open.append(_Element(path, named))

    def data(self, text: str) -> None:
        self._open[-1].text.append(text)

    def end(self, _: str) -> None:
        element = self._open.pop()
        path, children = element.path, element.children
        if path == _WORDPRESS_COMMENT:
            self._comments.append(fields_of(children | {"post": _title_and_link(self._open[-1].children)}))
        elif path == _DISQUS_COMMENT:
            comment = fields_of(children)
            thread = self._threads.get(str(comment.get("thread.dsq:id")), {})
            self._comments.append(comment | fields_of({"thread": thread}))
        elif path == _DISQUS_THREAD:
            self._threads[str(children.get("dsq:id"))] = _title_and_link(children)
        elif any(path[: len(kept)] == kept != path for kept in _KEPT):
            self._open[-1].add(path[-1], element.value)


def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _title_and_link(post: dict[str, Any]) -> dict[str, Any]:
    return {name: post.get(name, "") for name in ("title", "link")}
