"""The browser code in assets/player, as Streamlit components."""

import json
import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from tracking.ui.routes import script_address


def mount(name: str, key: str, data: dict[str, Any], **handlers: Callable[[dict[str, Any]], object]) -> None:
    """Show what the script's `mount<name>` makes. Each handler gets the details of the event that it is named for."""
    # The browser fetches the script once, so a rerun sends only this line and the data.
    url = f"new URL({json.dumps(script_address('player.js'))}, location.origin)"
    component = st.components.v2.component(
        f"tracklens_{name.lower()}",
        js=f"const module = await import({url});\nexport default module.inOrder(module.mount{name});",
        isolate_styles=False,
    )

    def callback(event: str) -> Callable[[], None]:
        def call() -> None:
            if details := st.session_state[key].get(event):
                handlers[event](details)

        return call

    callbacks: dict[str, Any] = {f"on_{event}_change": callback(event) for event in handlers}
    component(key=key, data={"edition": _edition(key, data), "content": data}, **callbacks)


def _edition(key: str, data: dict[str, Any]) -> float:
    """A number that rises when a component's data changes, from one session to the next too."""
    editions: dict[str, tuple[int, float]] = st.session_state.setdefault("editions", {})
    digest, (last_digest, last) = hash(repr(data)), editions.get(key, (None, 0.0))
    if digest != last_digest:
        editions[key] = digest, max(time.time(), last + 0.001)
    return editions[key][1]
