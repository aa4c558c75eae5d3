"""What happens around the pages: routes, cookies, and the server's start and end."""

import asyncio
import ipaddress
import os
import socket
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
EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
"""The addresses that listen on every network, each with its loopback address."""


def middleware() -> list[Middleware]:
    return [Middleware(Cookies)]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    address = st.get_option("server.address") or "0.0.0.0"
    if _is_loopback(address) and not st.get_option("server.allowedHosts"):
        # Otherwise any website could point its own name at this machine, and come in as a visitor.
        config.set_option("server.allowedHosts", [*LOOPBACK_NAMES, address])
    jobs.start()
    link = _announce(address)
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


def _url(name: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    machine = f"[{name}]" if ":" in name else name
    return f"{scheme}://{machine}:{st.get_option('server.port')}{root()}/"


def _network_addresses() -> list[str]:
    import psutil

    found = (each for interface in psutil.net_if_addrs().values() for each in interface)
    return [each.address for each in found if each.family == socket.AF_INET and not _is_loopback(each.address)]


def _announce(address: str) -> str:
    """Print where the app is, and return the host's link."""
    link = f"{_url(EVERYWHERE.get(address, address))}?host={host_key()}"
    shared = _network_addresses() if address in EVERYWHERE else [] if _is_loopback(address) else [address]
    lines = ["TrackLens is running. Press Ctrl+C to stop it.", f"Your link, as the host (keep it private): {link}"]
    lines += [f"For everyone else: {_url(name)}" for name in shared]
    print("", *(f"  {line}" for line in lines), "", sep="\n", flush=True)
    return link
