"""Trackers that users write: loading their files, and telling when their code has changed."""

import hashlib
import importlib.util
import inspect
import os
import sys
import sysconfig
import uuid
from pathlib import Path
from types import ModuleType

from tracking.errors import InputError

FILES_VARIABLE = "TRACKLENS_TRACKERS"
"""Python files that register trackers, separated as in PATH. Worker processes inherit it."""


def load_files() -> None:
    """Run each file that `TRACKLENS_TRACKERS` names, once in each process."""
    for entry in filter(None, os.environ.get(FILES_VARIABLE, "").split(os.pathsep)):
        path = Path(entry).expanduser().absolute()
        name = f"tracklens_custom_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
        if name in sys.modules:
            continue
        spec = importlib.util.spec_from_file_location(name, path)
        if not (path.is_file() and spec and spec.loader):
            raise InputError(f"The tracker file {entry} is not a Python file.")
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.parent))
        try:
            spec.loader.exec_module(module)
        except Exception as error:
            del sys.modules[name]
            raise InputError(f"The tracker file {entry} failed to load: {error!r}") from error


def revision(tracker: type) -> str:
    """A hash of the class's file and of the user's other files that it imports.

    A class without a file, as in a notebook, gets a new revision each time, so no earlier result passes as its own.
    """
    home = inspect.getmodule(tracker)
    if home is None or not _source(home).is_file():
        return uuid.uuid4().hex
    not_theirs = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")] + [
        str(Path(__file__).parents[1])
    ]
    modules = [home]
    for module in modules:
        for value in list(vars(module).values()):
            used = inspect.getmodule(value) if callable(value) or inspect.ismodule(value) else None
            if used and used not in modules and _source(used).is_file():
                modules += [] if any(map(_source(used).is_relative_to, not_theirs)) else [used]
    return hashlib.sha256(
        tracker.__qualname__.encode() + b"".join(_source(m).read_bytes() for m in modules)
    ).hexdigest()


def _source(module: ModuleType) -> Path:
    return Path(getattr(module, "__file__", None) or "")
