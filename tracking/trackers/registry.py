"""Every tracker by name. Listing them, or their parameters, compiles nothing."""

import re
import threading
from typing import Any

from tracking.errors import InputError
from tracking.trackers import custom
from tracking.trackers.builtin import BUILT_IN
from tracking.trackers.entry import IMPORTED, Entry
from tracking.trackers.protocol import Tracker

_entries = {entry.name: entry for entry in BUILT_IN}
_loading = threading.RLock()


def entries() -> dict[str, Entry]:
    """The trackers that can run here."""
    return {name: entry for name, entry in _known().items() if entry.installed}


def lookup(name: str) -> Entry:
    entry = IMPORTED if name == IMPORTED.name else _known().get(str(name).lower())
    if entry is None:
        raise InputError(f"There is no tracker {name!r}. Choose from {', '.join(entries())}.")
    if not entry.installed:
        raise InputError(f"{entry.title} needs opencv-contrib-python-headless in place of opencv-python-headless.")
    return entry


def register(name: str, tracker: type[Tracker[Any]], title: str = "") -> None:
    """Add a tracker of your own."""
    if not re.fullmatch(r"[\w-]+", name) or name.lower() in {entry.name for entry in (*BUILT_IN, IMPORTED)}:
        raise InputError(f"A tracker's name must be new, and made of letters, digits and dashes, not {name!r}.")
    if not (isinstance(tracker, type) and issubclass(tracker, Tracker)):
        raise InputError(f"Register a subclass of tracking.Tracker, not {tracker!r}.")
    summary = (tracker.__doc__ or "").strip().partition("\n")[0]
    revision = custom.revision(tracker)
    add(Entry(name.lower(), title or name, summary, tracker.parameters_type, tracker, revision=revision))


def add(entry: Entry) -> None:
    _entries[entry.name] = entry


def create(name: str, preset: str = "tuned", seed: int = 0, **parameters: object) -> Tracker[Any]:
    """A new tracker, with a preset's parameters and any changes to them."""
    entry = lookup(name)
    return entry.load()(entry.parameters(preset, **parameters), seed)


def _known() -> dict[str, Entry]:
    with _loading:
        custom.load_files()
    return _entries
