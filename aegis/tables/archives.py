"""Compressed files: gzip, and the zip archive that a workbook is."""

import gzip
import io
import zlib
from contextlib import suppress
from typing import BinaryIO, cast
from zipfile import BadZipFile, ZipFile

from aegis_shared.errors import UnreadableFileError

_ALWAYS_ALLOWED_BYTES = 40_000_000
# Real exports shrink to between a third and a thirtieth, and a file made to exhaust memory to a thousandth.
_MAX_GROWTH = 100
_GZIP_SIGNATURE, _ZIP_SIGNATURE = b"\x1f\x8b", b"PK\x03\x04"
_CHUNK_BYTES = 1 << 20


def unpacked(file: BinaryIO, max_growth: int = _MAX_GROWTH) -> BinaryIO:
    """The file without its gzip, if it has any. One that grows too much is refused before any of it is parsed."""
    packed_bytes = file.seek(0, io.SEEK_END)
    content = file
    if _starts_with(file, _GZIP_SIGNATURE):
        content = cast(BinaryIO, gzip.GzipFile(fileobj=file, mode="rb"))
        try:
            # Against the part read so far, so that a large archive is refused as soon as a small one.
            while content.read(_CHUNK_BYTES):
                _check_growth(file.tell(), content.tell(), max_growth)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise UnreadableFileError("The compressed file is damaged or cut short. Download it again.") from None
    if _starts_with(content, _ZIP_SIGNATURE):
        with suppress(BadZipFile):  # The workbook's reader reports it.
            _check_growth(packed_bytes, sum(part.file_size for part in ZipFile(content).infolist()), max_growth)
    content.seek(0)
    return content


def _starts_with(file: BinaryIO, signature: bytes) -> bool:
    file.seek(0)
    start = file.read(len(signature))
    file.seek(0)
    return start == signature


def _check_growth(packed_bytes: int, unpacked_bytes: int, max_growth: int) -> None:
    if unpacked_bytes > (limit := max(_ALWAYS_ALLOWED_BYTES, max_growth * packed_bytes)):
        raise UnreadableFileError(
            f"The file unpacks to over {limit // 1_000_000:,} MB, which is too much for its size. "
            "If you trust it, unpack it or save it as CSV."
        )
