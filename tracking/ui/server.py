"""What happens around the pages: routes, cookies, and the server's start and end."""

import asyncio
import os
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from tracking.runs import jobs
from tracking.ui import internals, proxies
from tracking.ui.addresses import is_loopback, listening_on, network_urls, own_url
from tracking.ui.launch import OPEN_BROWSER
from tracking.ui.preloading import import_pages, preload
from tracking.ui.routes import routes
from tracking.ui.visitors import Cookies, host_key, quota

__all__ = ["lifespan", "middleware", "routes"]

WARM_UP_SECONDS = 3
"""The first page gets the processor before the workers do. A run that cannot wait starts one itself."""
LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"]


def middleware() -> list[Middleware]:
    return [Middleware(Cookies), Middleware(internals.LargeUploads)]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    if is_loopback(listening_on()) and not st.get_option("server.allowedHosts"):
        # Otherwise any website could point its own name at this machine, and come in as a visitor.
        internals.allow_hosts([*LOOPBACK_NAMES, listening_on()])
    internals.quieten_log()
    quota()  # A mistake in it is reported here, not on a page.
    import_pages()
    loop = asyncio.get_running_loop()
    loop.call_later(WARM_UP_SECONDS, threading.Thread(target=preload, daemon=True, name="preload").start)
    link = _announce()
    if os.environ.pop(OPEN_BROWSER, ""):
        opener = threading.Thread(target=webbrowser.open, args=(link,), daemon=True)
        loop.call_later(0.1, opener.start)
    try:
        yield
    finally:
        proxies.close()
        jobs.pool.stop()


def _announce() -> str:
    """Print where the app is, and return the host's link."""
    link = f"{own_url()}?host={host_key()}"
    lines = ["TrackLens is running. Press Ctrl+C to stop it.", f"Your link, as the host (keep it private): {link}"]
    lines += [f"For everyone else: {url}" for url in network_urls()]
    print("", *(f"  {line}" for line in lines), "", sep="\n", flush=True)
    return link
