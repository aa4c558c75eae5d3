"""A file of trackers that a user wrote: running it, and forgetting it so that it can run again."""

import hashlib
import importlib
import os
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType

from tracking.errors import InputError, one_line
from tracking.trackers.dependencies import Dependencies

FILES_VARIABLE = "TRACKLENS_TRACKERS"
"""Python files that register trackers, separated as in PATH. Worker processes inherit it."""


def named_files() -> list[Path]:
    names = filter(None, os.environ.get(FILES_VARIABLE, "").split(os.pathsep))
    return [Path(name).expanduser().absolute() for name in names]


def execute(path: Path, dependencies: Dependencies) -> None:
    if not (path.is_file() and path.suffix == ".py"):
        raise InputError(f"The tracker file {path} is not a Python file.")
    name = f"tracklens_custom_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    sys.modules[name] = module = ModuleType(name)
    module.__file__ = str(path)
    add_folder(path.parent)
    try:
        with dependencies.watching():
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"The tracker file {path.name} failed to load: {described(error, dependencies)}") from error


def add_folder(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def forget_modules(files: Iterable[Path]) -> None:
    """Make the next import of each file read it again."""
    paths = set(files)
    names = {path.name for path in paths}
    for name, module in list(sys.modules.items()):
        file = isinstance(module, ModuleType) and vars(module).get("__file__")
        if file and name != "__main__" and Path(file).name in names and Path(file).resolve() in paths:
            del sys.modules[name]
    for path in paths:
        with suppress(OSError):  # Compiled copies are dated in whole seconds, so they can hide a quick edit.
            Path(cache_from_source(str(path))).unlink()
    importlib.invalidate_caches()


def described(error: BaseException, dependencies: Dependencies | None) -> str:
    """An exception in one line, with the last place in the user's own code that it passed through."""
    code = dependencies.code if dependencies else []
    places = [place for place in traceback.extract_tb(error.__traceback__) if Path(place.filename).resolve() in code]
    return one_line(error) + (f" ({Path(places[-1].filename).name}, line {places[-1].lineno})" if places else "")
