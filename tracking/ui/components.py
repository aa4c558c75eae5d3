"""The browser code in assets/player, as Streamlit components."""

import json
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
        js=f"const module = await import({url});\nexport default module.mount{name};",
        isolate_styles=False,
    )

    def callback(event: str) -> Callable[[], None]:
        def call() -> None:
            if details := st.session_state[key].get(event):
                handlers[event](details)

        return call

    callbacks: dict[str, Any] = {f"on_{event}_change": callback(event) for event in handlers}
    component(key=key, data=data, **callbacks)
