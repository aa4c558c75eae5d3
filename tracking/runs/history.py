"""The runs that a person has made, kept in the library as recipes."""

import hashlib
import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from tracking.errors import InputError
from tracking.runs.recipe import FORMAT, Recipe
from tracking.storage import atomic, library_folder
from tracking.trackers.registry import entries

_KEY = re.compile("[0-9a-f]{32}")
_DAMAGED = OSError, ValueError, KeyError, TypeError, AttributeError


@dataclass(frozen=True)
class Remembered:
    recipe: Recipe
    sequence_id: str
    """The library's name for the sequence. Open it by this name to get its current ground truth."""
    time: float
    key: str
    """Its name in the history. That of a run which an earlier release stored differs from its recipe's."""
    outcome: str = ""
    """How it ended, in a few words, such as its score."""

    @property
    def details(self) -> str:
        """What tells it apart from other runs with the same label."""
        (x, y, w, h), ref = self.recipe.box, self.recipe.sequence
        return f"box {x:.4g}, {y:.4g}, {w:.4g}×{h:.4g} · frames {ref.start}–{ref.stop - 1}"


class History:
    """One small file for each recipe, so that no write can harm another."""

    def __init__(self, owner: str) -> None:
        self.folder = _folder() / hashlib.sha256(owner.encode()).hexdigest()[:32]

    def add(self, recipe: Recipe, sequence_id: str = "", outcome: str = "") -> None:
        """Remember a recipe, or move it to the top. Without an outcome, it keeps the one that it had."""
        sequence_id, path = sequence_id or recipe.sequence.id, self.folder / f"{recipe.key}.json"
        if sequence_id:
            recipe = replace(recipe, sequence=replace(recipe.sequence, truth=None))
        if not outcome and (earlier := _read(path, _plugins())):
            outcome = earlier.outcome
        content = {"format": FORMAT, "time": time.time(), "sequence_id": sequence_id, "outcome": outcome}
        try:
            with atomic(path) as draft:
                draft.write_text(json.dumps(content | {"recipe": recipe.to_json()}), "utf-8")
        except OSError as error:
            raise InputError(f"The run could not be added to the list of runs: {error.strerror}.") from error

    def take_over(self, other: "History") -> None:
        """Move another owner's runs here, each just as it was stored."""
        for path in other.folder.glob("*.json"):
            self.folder.mkdir(parents=True, exist_ok=True)
            path.replace(self.folder / path.name)

    def get(self, key: str) -> Remembered | None:
        """By its own key, or its recipe's."""
        if not _KEY.fullmatch(key):
            return None
        found = _read(self.folder / f"{key}.json", _plugins())
        return found or next((item for item in self._all() if item.recipe.key == key), None)

    def get_anyones(self, key: str) -> Remembered | None:
        """This owner's, or else another's. A key cannot be guessed, so whoever has one was given it."""
        paths = _folder().glob(f"*/{key}.json") if _KEY.fullmatch(key) else ()
        return self.get(key) or next(filter(None, (_read(path, _plugins()) for path in paths)), None)

    def remove(self, key: str) -> None:
        gone = self.get(key)
        for item in self._all():
            if gone and _identity(item) == _identity(gone):
                (self.folder / f"{item.key}.json").unlink(missing_ok=True)

    def _all(self) -> list[Remembered]:
        plugins = _plugins()
        found = (_read(path, plugins) for path in self.folder.glob("[0-9a-f]*.json"))
        return sorted(filter(None, found), key=lambda item: -item.time)

    def list(self) -> list[Remembered]:
        """Newest first. A file that cannot be read is left where it is."""
        newest: dict[object, Remembered] = {}
        for item in self._all():
            newest.setdefault(_identity(item), item)
        return list(newest.values())


def remove_everyones(is_gone: Callable[[str], bool]) -> None:
    """Remove the runs of the clips whose source `is_gone`."""
    for path in _folder().glob("*/*.json"):
        with suppress(*_DAMAGED):
            if is_gone(json.loads(path.read_bytes())["recipe"]["sequence"]["source"]):
                path.unlink()


def _folder() -> Path:
    return library_folder() / "runs"


def _identity(item: Remembered) -> object:
    return item.recipe.key, tuple(item.recipe.dropped.items())


def _plugins() -> tuple[object, ...]:
    """Changes when a user's tracker does, whose parameters decide how a recipe is read."""
    return tuple(entry.parameters_type for entry in entries().values() if entry.dependencies)


def _read(path: Path, plugins: tuple[object, ...]) -> Remembered | None:
    try:
        status = path.stat()
        return _parsed(path, status.st_ino, status.st_mtime_ns, plugins)
    except _DAMAGED:
        return None


@lru_cache(maxsize=4096)
def _parsed(path: Path, inode: int, modified: int, plugins: tuple[object, ...]) -> Remembered | None:
    content = json.loads(path.read_bytes())
    if content["format"] > FORMAT:
        return None
    recipe = Recipe.from_json(content["recipe"])
    return Remembered(recipe, content["sequence_id"], content["time"], path.stem, content.get("outcome", ""))
