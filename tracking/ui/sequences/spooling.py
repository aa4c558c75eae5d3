"""Keeps large uploads on disk. Streamlit would hold each in memory, and a phone video can be gigabytes."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tracking import limits
from tracking.sequences.reader import digest_of
from tracking.storage import library_folder

LARGE_BYTES = 32 * limits.MEGABYTE
UNCLAIMED_SECONDS = 3600
LONGEST_PART_HEADERS = 2**16


def spooled(file_id: str) -> Path:
    """Where a large upload waits. It is beside the library's files, so that storing it takes no copying."""
    return library_folder() / "incoming" / digest_of(file_id)


class LargeUploads:
    """Middleware that shows Streamlit a large upload with its content left out, and spools the real one.

    Streamlit goes first, so its checks of the session and of the size apply before anything is written.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_upload = scope.get("method") == "PUT" and "/_stcore/upload_file/" in scope["path"]
        is_large = is_upload and int(Headers(scope=scope).get("content-length", 0)) >= LARGE_BYTES
        with suppress(ClientDisconnect):
            await (self._divert if is_large else self.app)(scope, receive, send)

    async def _divert(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The body is a form of one part: a boundary, headers, a blank line, the file, and a closing boundary."""
        chunks, start = Request(scope, receive).stream(), b""
        async for chunk in chunks:
            start += chunk
            if b"\r\n\r\n" in start or len(start) > LONGEST_PART_HEADERS:
                break
        headers, blank, content = start.partition(b"\r\n\r\n")
        closing = b"\r\n" + headers.partition(b"\r\n")[0] + b"--\r\n"
        reply: list[Message] = []

        async def receive_emptied() -> Message:
            return {"type": "http.request", "body": headers + blank + closing}

        async def hold(message: Message) -> None:
            reply.append(message)

        await self.app(scope, receive_emptied, hold)
        try:
            if reply[0]["status"] < 300:
                await _spool(spooled(scope["path"].rpartition("/")[2]), content, chunks, closing)
        except OSError as error:
            await PlainTextResponse(error.strerror, 507)(scope, receive, send)
        else:
            for message in reply:
                await send(message)


async def _spool(path: Path, start: bytes, chunks: AsyncIterator[bytes], closing: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for other in path.parent.iterdir():
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > UNCLAIMED_SECONDS:
                other.unlink()
    try:
        with path.open("wb") as file:
            file.write(start)
            async for chunk in chunks:
                await run_in_threadpool(file.write, chunk)
            file.truncate(file.tell() - len(closing))
    except BaseException:
        path.unlink(missing_ok=True)
        raise
