"""What happens around the pages: routes, cookies, and the server's start and end."""

import asyncio
import ipaddress
import os
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st
from starlette.middleware import Middleware
from streamlit import config

from tracking.runs import jobs
from tracking.ui import proxies
from tracking.ui.launch import OPEN_BROWSER
from tracking.ui.published import root
from tracking.ui.routes import routes
from tracking.ui.visitors import Cookies, host_key

__all__ = ["lifespan", "middleware", "routes"]

LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"]


def middleware() -> list[Middleware]:
    return [Middleware(Cookies)]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    address = st.get_option("server.address") or "0.0.0.0"
    if _is_loopback(address) and not st.get_option("server.allowedHosts"):
        # Otherwise any website could point its own name at this machine, and come in as a visitor.
        config.set_option("server.allowedHosts", [*LOOPBACK_NAMES, address])
    jobs.start()
    link = _host_link(address)
    print(f"  Open it as its host (keep this link to yourself): {link}\n", flush=True)
    if os.environ.pop(OPEN_BROWSER, ""):
        opener = threading.Thread(target=webbrowser.open, args=(link,), daemon=True)
        asyncio.get_running_loop().call_later(0.1, opener.start)
    try:
        yield
    finally:
        proxies.close()


def _is_loopback(address: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(address).is_loopback
    return address == "localhost"


def _host_link(address: str) -> str:
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return (
        f"{scheme}://{f'[{name}]' if ':' in name else name}:{st.get_option('server.port')}{root()}/?host={host_key()}"
    )
