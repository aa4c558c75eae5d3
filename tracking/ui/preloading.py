"""Loads ahead what the first visit to each page would otherwise wait for."""

import importlib
import pkgutil
from contextlib import suppress

from tracking import ui
from tracking.errors import InputError
from tracking.figures import style
from tracking.runs import jobs
from tracking.runs.warmup import COMPILED, warm
from tracking.sequences import Library

OWNER = "server"


def import_pages() -> None:
    """Call it before any visitor's thread starts: two threads that import one package at once can fail."""
    importlib.import_module("pandas")  # Plotly uses it if it is there, even half loaded.
    for module in pkgutil.walk_packages(ui.__path__, f"{ui.__name__}."):
        importlib.import_module(module.name)


def preload() -> None:
    """The slower part, for a thread of its own."""
    jobs.start()
    style.figure({"type": "scatter"}, {"type": "heatmap"}, {"type": "bar"}).to_json()
    library = Library(OWNER)
    with suppress(InputError):  # The page that needs it will say what is wrong.
        for entry in library.entries():
            library.thumbnail(entry.id)
    for family in COMPILED:
        jobs.submit(OWNER, warm, family).wait()  # Compiling here would hold up every page.
        warm(family)
