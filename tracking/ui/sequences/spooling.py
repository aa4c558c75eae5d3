"""Keeps large uploads on disk. Streamlit would hold each in memory, and a phone video can be gigabytes."""

import time
from typing import IO

from starlette.datastructures import Headers, UploadFile
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tracking import limits

LARGE_BYTES = 32 * limits.MEGABYTE
UNCLAIMED_SECONDS = 3600

_waiting: dict[str, tuple[float, IO[bytes]]] = {}


def claim(file_id: str) -> IO[bytes] | None:
    """The content of an uploaded file, if it was too large for Streamlit to be given. Closing it frees the disk."""
    return _waiting.pop(file_id, (0, None))[1]


class LargeUploads:
    """Middleware that shows Streamlit a large upload with its content left out, and spools the real one.

    Streamlit goes first, so its checks of the session and of the size apply before anything is written.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_upload = scope.get("method") == "PUT" and "/_stcore/upload_file/" in scope["path"]
        is_large = is_upload and int(Headers(scope=scope).get("content-length", 0)) >= LARGE_BYTES
        await (self._divert if is_large else self.app)(scope, receive, send)

    async def _divert(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = b""
        while b"\r\n\r\n" not in start and len(start) < 2**16 and (chunk := (await receive()).get("body")):
            start += chunk
        part_headers = start.partition(b"\r\n\r\n")[0]
        emptied = part_headers + b"\r\n\r\n\r\n" + part_headers.partition(b"\r\n")[0] + b"--\r\n"
        reply: list[Message] = []
        unread: list[Message] = [{"type": "http.request", "body": start, "more_body": True}]

        async def receive_emptied() -> Message:
            return {"type": "http.request", "body": emptied}

        async def receive_whole() -> Message:
            return unread.pop() if unread else await receive()

        async def hold(message: Message) -> None:
            reply.append(message)

        await self.app(scope, receive_emptied, hold)
        if reply[0]["status"] < 300:
            try:
                await _spool(Request(scope, receive_whole))
            except OSError as error:
                await PlainTextResponse(error.strerror, 507)(scope, receive, send)
                return
        for message in reply:
            await send(message)


async def _spool(request: Request) -> None:
    for file_id, (arrived, _) in list(_waiting.items()):
        if time.monotonic() - arrived > UNCLAIMED_SECONDS and (unclaimed := claim(file_id)):
            unclaimed.close()
    for value in (await request.form(max_files=1)).values():
        if isinstance(value, UploadFile):
            _waiting[request.url.path.rpartition("/")[2]] = time.monotonic(), value.file
