"""Start the app from any folder."""

import os
import sys
from pathlib import Path

from tracking.errors import InputError

OPEN_BROWSER = "TRACKLENS_OPEN_BROWSER"
"""Tells the server to open the host's link, which only it can write, once it knows its port."""


def launch(host: str = "127.0.0.1", port: int | None = None, data: Path | str | None = None) -> None:
    """Serve the app until it is interrupted. Without a `port`, it takes the first free one from 8501."""
    from tracking.figures.player import APP_FOLDER
    from tracking.ui.internals import run_streamlit

    if data := data or os.environ.get("TRACKLENS_DATA"):
        folder = Path(data).expanduser()
        if not folder.is_dir():
            raise InputError(f"The data folder {data} does not exist.")
        os.environ["TRACKLENS_DATA"] = str(folder.resolve())
    # With no screen, Python would open a text browser over the server's own terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        os.environ[OPEN_BROWSER] = "1"
    options = [f"--server.address={host}", "--server.headless=true", *([f"--server.port={port}"] if port else [])]
    run_streamlit(["run", str(APP_FOLDER / "app.py"), *options])
