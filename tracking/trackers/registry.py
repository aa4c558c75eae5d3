"""Every tracker by name. Listing them, or their parameters, compiles nothing.

A file that `TRACKLENS_TRACKERS` names runs again whenever it, or anything that it depends on, has changed.
"""

import inspect
import os
import re
import sys
import threading
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from tracking.errors import InputError
from tracking.trackers import custom
from tracking.trackers.builtin import BUILT_IN
from tracking.trackers.dependencies import Dependencies
from tracking.trackers.entry import IMPORTED, Entry
from tracking.trackers.protocol import Tracker


class Packed(NamedTuple):
    """What another process needs to run a user's tracker."""

    name: str
    dependencies: Dependencies
    file: Path | None
    """The file that registers it, or else:"""
    entry: bytes


_built_in = {entry.name: entry for entry in BUILT_IN}
_entries: dict[str, Entry] = {}
_files: dict[Path, Dependencies] = {}
_running: list[Dependencies] = []
"""Of the file that is being run."""
_lock = threading.RLock()


def entries() -> dict[str, Entry]:
    """The trackers that can run here."""
    return {name: entry for name, entry in (_built_in | _refreshed()).items() if entry.installed}


def lookup(name: str) -> Entry:
    known = str(name).lower()
    entry = IMPORTED if name == IMPORTED.name else _built_in.get(known) or _refreshed(known).get(known)
    if entry is None:
        raise InputError(f"There is no tracker {name!r}. Choose from {', '.join(entries())}.")
    if not entry.installed:
        raise InputError(f"{entry.title} needs opencv-contrib-python-headless in place of opencv-python-headless.")
    return entry


def register(name: str, tracker: type[Tracker[Any]], title: str = "") -> None:
    """Add a tracker of your own."""
    if not re.fullmatch(r"[\w-]+", name) or name.lower() in (*_built_in, IMPORTED.name):
        raise InputError(f"A tracker's name must be new, and made of letters, digits and dashes, not {name!r}.")
    if not (isinstance(tracker, type) and issubclass(tracker, Tracker)):
        raise InputError(f"Register a subclass of tracking.Tracker, not {tracker!r}.")
    summary = (tracker.__doc__ or "").strip().partition("\n")[0]
    constants = getattr(inspect.getmodule(tracker), "__dict__", {})
    with _lock:
        dependencies = _running[-1] if _running else _dependencies(tracker, Path(constants.get("__file__") or ""))
        dependencies.add_named([*vars(tracker).values(), *(value for key, value in constants.items() if key.isupper())])
        entry = Entry(name.lower(), title or name, summary, tracker.parameters_type, tracker, dependencies=dependencies)
        _entries[entry.name] = entry


def create(name: str, preset: str = "tuned", seed: int = 0, **parameters: object) -> Tracker[Any]:
    """A new tracker, with a preset's parameters and any changes to them."""
    entry = lookup(name)
    return entry.load()(entry.parameters(preset, **parameters), seed)


def packed(name: str) -> Packed | None:
    """None for a tracker that every process has, or that none has."""
    with _lock:
        entry = _entries.get(name)
        if not (entry and entry.dependencies):
            return None
        file = next((path for path, dependencies in _files.items() if dependencies is entry.dependencies), None)
    return Packed(name, entry.dependencies, file, b"" if file else cloudpickle.dumps(entry))


def unpack(plugin: Packed) -> None:
    with _lock:
        if plugin.file:
            os.environ[custom.FILES_VARIABLE] = os.pathsep.join(map(str, {*custom.named_files(), plugin.file}))
            return
        known = _entries[plugin.name].dependencies if plugin.name in _entries else None
        if known and known.first_revision != plugin.dependencies.first_revision:
            custom.forget_modules(known.code)
        if plugin.dependencies.source:
            custom.add_folder(plugin.dependencies.source.parent)
        _entries[plugin.name] = cloudpickle.loads(plugin.entry)


def _dependencies(tracker: type, source: Path) -> Dependencies:
    """A class that its file does not settle, as in a notebook or a function, counts as new each time."""
    settled = source.is_file() and "<locals>" not in tracker.__qualname__
    return Dependencies(source if source.is_file() else None, "" if settled else uuid.uuid4().hex)


def _refreshed(wanted: str = "") -> dict[str, Entry]:
    with _lock:
        if not _running:
            _follow_files()
        entry = _entries.get(wanted)
        if entry and (old := entry.dependencies) and old not in _files.values() and old.changed():
            # Its program imported it, so it cannot be loaded again. It may now be part old and part new.
            _entries[wanted] = replace(entry, dependencies=Dependencies(old.source, uuid.uuid4().hex))
        return dict(_entries)


def _follow_files() -> None:
    named = custom.named_files()
    for path in _files.keys() - named:
        _drop(_files.pop(path))
        with suppress(ValueError):
            sys.path.remove(str(path.parent))
    for path in named:
        if path not in _files or _files[path].changed():
            _run(path)


def _run(path: Path) -> None:
    """If an edit breaks the file, its trackers stay listed, and say what is wrong when they are used."""
    earlier = _drop(_files.pop(path)) if path in _files else []
    _running.append(dependencies := Dependencies(path))
    try:
        custom.execute(path, dependencies)
    except InputError as error:
        if not earlier:
            _drop(dependencies)
            raise
        _entries.update({entry.name: replace(entry, dependencies=dependencies, fault=str(error)) for entry in earlier})
    finally:
        _running.pop()
    _files[path] = dependencies


def _drop(dependencies: Dependencies) -> list[Entry]:
    custom.forget_modules(dependencies.code)
    return [_entries.pop(name) for name, entry in list(_entries.items()) if entry.dependencies is dependencies]
