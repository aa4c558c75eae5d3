"""All that TrackLens needs of Streamlit beyond its public interface. Check this file when Streamlit is upgraded."""

import errno
import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from click import Abort
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import config
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.cli import main

from tracking import limits
from tracking.sequences.library.records import bytes_below
from tracking.sequences.reader import digest_of
from tracking.storage import library_folder
from tracking.ui.visitors import library_of, owner_in

LARGE_BYTES = 32 * limits.MEGABYTE
UNCLAIMED_SECONDS = 3600
LONGEST_PART_HEADERS = 2**16


def run_streamlit(arguments: list[str]) -> None:
    """Its command line, in this process."""
    with suppress(Abort):  # Ctrl+C is the ordinary way to stop.
        main(arguments, prog_name="streamlit", standalone_mode=False)


def allow_hosts(names: list[str]) -> None:
    """`st.set_option` refuses the server's options, and the config file cannot make one depend on another."""
    config.set_option("server.allowedHosts", names)


def quieten_log() -> None:
    """A progress bar's last poll often arrives just after the rerun that removed it. That is no news."""
    logging.getLogger("streamlit.runtime.app_session").addFilter(
        lambda note: "does not exist anymore" not in str(note.msg)
    )


def spooled(owner: str, file_id: str) -> Path:
    """Where a large upload waits. It is beside the library's files, so that storing it takes no copying."""
    return library_folder() / "incoming" / digest_of(owner) / digest_of(file_id)


def free_upload(owner: str, file_id: str) -> None:
    """Streamlit would keep the file for as long as the tab is open."""
    spooled(owner, file_id).unlink(missing_ok=True)
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


class LargeUploads:
    """Middleware that spools a large upload to disk, and shows Streamlit, which would hold it in memory, an empty one.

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
        request = Request(scope, receive)
        chunks, start, owner = request.stream(), b"", owner_in(request.cookies)
        path = spooled(owner, scope["path"].rpartition("/")[2])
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
                size = int(request.headers["content-length"]) - len(headers + blank + closing)
                _reserve(path, size, await run_in_threadpool(library_of(owner).room))
                await _spool(path, content, chunks, closing)
        except OSError as error:
            await PlainTextResponse(error.strerror, 507)(scope, receive, send)
        else:
            for message in reply:
                await send(message)


def _reserve(path: Path, size: int, room: int) -> None:
    """Files on their way in count against their owner's room, at their full size."""
    for other in path.parents[1].rglob("*"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > UNCLAIMED_SECONDS:
                other.unlink()
    if bytes_below(path.parent) + size > room:
        raise OSError(errno.ENOSPC, "There is no room for this upload.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)


async def _spool(path: Path, start: bytes, chunks: AsyncIterator[bytes], closing: bytes) -> None:
    try:
        with path.open("r+b") as file:
            file.write(start)
            async for chunk in chunks:
                await run_in_threadpool(file.write, chunk)
            file.truncate(file.tell() - len(closing))
    except BaseException:
        path.unlink(missing_ok=True)
        raise
