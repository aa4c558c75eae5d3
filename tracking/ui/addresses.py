"""Where the server can be reached."""

import ipaddress
import socket
from contextlib import suppress

import streamlit as st

EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
"""The addresses that listen on every network, each with its loopback address."""


def root() -> str:
    """The path under which the app is served, without a closing slash."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def listening_on() -> str:
    return st.get_option("server.address") or "0.0.0.0"


def is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return name == "localhost"


def own_url() -> str:
    """For a browser on the server's own machine."""
    return _url(EVERYWHERE.get(listening_on(), listening_on()))


def network_urls() -> list[str]:
    """For other machines. None if the server listens on loopback alone."""
    import psutil

    names = [listening_on()]
    if listening_on() in EVERYWHERE:
        found = (each for interface in psutil.net_if_addrs().values() for each in interface)
        names = [each.address for each in found if each.family == socket.AF_INET]
    return [_url(name) for name in names if not is_loopback(name)]


def _url(name: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    machine = f"[{name}]" if ":" in name else name
    return f"{scheme}://{machine}:{st.get_option('server.port')}{root()}/"
