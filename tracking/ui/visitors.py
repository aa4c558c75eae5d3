"""Who is asking. Each browser is a visitor with a library of its own, and the host is whoever holds the host key.

No address or header ever grants anything, because behind a proxy every visitor comes from the loopback address.
"""

import math
import os
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tracking import limits
from tracking.analysis.saved import SavedExperiments
from tracking.errors import InputError
from tracking.lessons.shelf import Shelf
from tracking.lessons.work import Desk
from tracking.runs import History
from tracking.sequences import Library
from tracking.storage import atomic, home
from tracking.ui.addresses import root

HOST = "local"
"""The host's name as an owner."""

VISITOR_COOKIE, HOST_COOKIE = "tracklens_visitor", "tracklens_host"
COOKIE_SECONDS = 400 * 24 * 3600  # The most that browsers allow. Each visit renews it.

_SECRET = re.compile("[0-9a-f]{48}")


def visitor() -> str:
    """The owner of this browser's uploads, runs and jobs."""
    if "visitor" not in st.session_state:
        cookies = st.context.cookies
        if (owner := owner_in(cookies)) == HOST:
            _hand_to_host(_visitor_in(cookies))
        st.session_state["visitor"] = owner
    return st.session_state["visitor"]


def owner_in(cookies: Mapping[str, str]) -> str:
    return HOST if _is_host_key(cookies.get(HOST_COOKIE)) else _visitor_in(cookies)


def is_host() -> bool:
    return visitor() == HOST


def library() -> Library:
    return library_of(visitor())


def library_of(owner: str) -> Library:
    folder = os.environ.get("TRACKLENS_DATA")
    return Library(owner, Path(folder) if folder else None, None if owner == HOST else quota())


def quota() -> int:
    """The bytes that each visitor may store. By default, as many as the largest upload has."""
    if not (text := os.environ.get("TRACKLENS_QUOTA_GB")):
        return limits.UPLOAD_BYTES
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return int(float(text) * 1024 * limits.MEGABYTE)
    raise InputError(f"TRACKLENS_QUOTA_GB must be a number, 0 or more, not {text!r}.")


def history() -> History:
    return History(visitor())


@cache
def host_key() -> str:
    """The secret in the host's link. It is kept, so that the host stays the host after a restart."""
    path = home() / "host-key"
    with suppress(OSError, ValueError):
        if _SECRET.fullmatch(key := path.read_text()):
            return key
    key = _new_secret()
    with suppress(OSError), atomic(path) as draft:
        draft.touch(0o600)
        draft.write_text(key)
    return key


class Cookies:
    """Middleware that gives each browser its secret with the page, and turns the host's link into a cookie."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)

        async def send_with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html") or message["status"] == 304:
                    headers.raw.extend(_renewals(request))
            await send(message)

        if "host" not in request.query_params:
            return await self.app(scope, receive, send_with_cookies)
        # The key leaves the address at once, so that no copied link carries it.
        response = RedirectResponse(f"{root()}/" if request.url.path == root() else "./", 303)
        if _is_host_key(request.query_params["host"]):
            _set_cookie(response, request, HOST_COOKIE, host_key())
        return await response(scope, receive, send)


def _renewals(request: Request) -> list[tuple[bytes, bytes]]:
    # An embedding site's request comes without our cookies, and a new secret would displace the real one.
    if request.headers.get("sec-fetch-dest", "document") != "document" or request.method != "GET":
        return []
    response = Response()
    _set_cookie(response, request, VISITOR_COOKIE, _visitor_in(request.cookies))
    if _is_host_key(request.cookies.get(HOST_COOKIE)):
        _set_cookie(response, request, HOST_COOKIE, host_key())
    cookies = [header for header in response.raw_headers if header[0] == b"set-cookie"]
    return [*cookies, (b"cache-control", b"private")]


def _set_cookie(response: Response, request: Request, name: str, value: str) -> None:
    response.set_cookie(name, value, COOKIE_SECONDS, httponly=True, secure=request.url.scheme == "https")


def _new_secret() -> str:
    return secrets.token_hex(24)


def _visitor_in(cookies: Mapping[str, str]) -> str:
    value = str(cookies.get(VISITOR_COOKIE))
    return value if _SECRET.fullmatch(value) else _new_secret()


def _is_host_key(text: object) -> bool:
    return secrets.compare_digest(str(text).encode(), host_key().encode())


def _hand_to_host(owner: str) -> None:
    """What the host did before opening the host's link stays theirs."""
    library_of(HOST).adopt(owner)
    History(HOST).take_over(History(owner))
    SavedExperiments(HOST).adopt(owner)
    Shelf(HOST).adopt(owner)
    Desk(HOST).adopt(owner)
