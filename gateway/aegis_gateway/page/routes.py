"""The page's own files, and the route for the file that a moderator drops on it."""

import asyncio
import mimetypes
from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, Request, Response

from aegis_shared.replies import JsonReply

_STATIC = Path(__file__).with_name("static")
_FILES = {
    "/" if path.name == "index.html" else f"/static/{path.relative_to(_STATIC).as_posix()}": path
    for path in _STATIC.rglob("*.*")
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

PATHS = tuple(_FILES)

ReadUpload = Callable[[bytes, str, str, str], object]
"""Takes a file's content and name, and the column and encoding that the moderator named."""


def page_routes(read_upload: ReadUpload) -> APIRouter:
    router, one_at_a_time = APIRouter(include_in_schema=False), asyncio.Lock()

    def serve(address: str, path: Path) -> None:
        # Windows can be set to call scripts plain text.
        content, kind = path.read_bytes(), mimetypes.MimeTypes().guess_type(path)[0]
        router.add_api_route(address, lambda: Response(content, media_type=kind, headers=_HEADERS))

    for address, path in _FILES.items():
        serve(address, path)

    @router.post("/page/rows")
    async def rows(request: Request, name: str, column: str = "", encoding: str = "") -> JsonReply:
        content = await request.body()
        async with one_at_a_time:
            return JsonReply(await asyncio.to_thread(read_upload, content, name, column, encoding))

    return router
