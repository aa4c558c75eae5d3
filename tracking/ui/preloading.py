"""Loads in the background what the first visit to each page would otherwise wait for."""

import importlib
from contextlib import suppress

import pandas  # noqa: F401 - Before any thread starts: Plotly fails if it meets pandas half loaded by another.

from tracking.errors import InputError
from tracking.figures import style
from tracking.runs import jobs
from tracking.runs.warmup import COMPILED, warm
from tracking.sequences import Library

OWNER = "server"
PAGE_MODULES = ("inspection.workbench", "sequences", "scene_builder", "drift.screen", "experiments", "lessons")


def preload() -> None:
    jobs.start()
    for name in PAGE_MODULES:
        importlib.import_module(f"tracking.ui.{name}")
    style.figure({"type": "scatter"}, {"type": "heatmap"}, {"type": "bar"}).to_json()
    library = Library(OWNER)
    with suppress(InputError):  # The page that needs it will say what is wrong.
        for entry in library.entries():
            library.thumbnail(entry.id)
    for family in COMPILED:
        jobs.submit(OWNER, warm, family).wait()  # Compiling here would hold up every page.
        warm(family)
