"""The runs that a person has made, kept in the library as recipes."""

import hashlib
import json
import re
import time
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from tracking.errors import InputError
from tracking.runs.recipe import Recipe
from tracking.storage import atomic, library_folder

FORMAT = 1


@dataclass(frozen=True)
class Remembered:
    recipe: Recipe
    sequence_id: str
    """The library's name for the sequence. Open it by this name to get its current ground truth."""
    time: float


class History:
    """One small file for each recipe, so that no write can harm another."""

    def __init__(self, owner: str) -> None:
        self.folder = library_folder() / "runs" / hashlib.sha256(owner.encode()).hexdigest()[:32]

    def add(self, recipe: Recipe, sequence_id: str = "") -> None:
        """Remember a recipe, or move it to the top."""
        sequence_id = sequence_id or recipe.sequence.id
        if sequence_id:
            recipe = replace(recipe, sequence=replace(recipe.sequence, truth=None))
        content = {"format": FORMAT, "time": time.time(), "sequence_id": sequence_id, "recipe": recipe.to_json()}
        try:
            with atomic(self.folder / f"{recipe.key}.json") as draft:
                draft.write_text(json.dumps(content), "utf-8")
        except OSError as error:
            raise InputError(f"The run could not be added to the list of runs: {error.strerror}.") from error

    def get(self, key: str) -> Remembered | None:
        return _read(self.folder / f"{key}.json") if _is_key(key) else None

    def remove(self, key: str) -> None:
        if _is_key(key):
            (self.folder / f"{key}.json").unlink(missing_ok=True)

    def list(self) -> list[Remembered]:
        """Newest first. A file that cannot be read is left where it is."""
        found = (self.get(path.stem) for path in self.folder.glob("*.json"))
        return sorted(filter(None, found), key=lambda item: -item.time)


def _is_key(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{32}", text))


def _read(path: Path) -> Remembered | None:
    try:
        status = path.stat()
        return _parsed(path, status.st_ino, status.st_mtime_ns)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


@lru_cache(maxsize=4096)
def _parsed(path: Path, inode: int, modified: int) -> Remembered | None:
    content = json.loads(path.read_bytes())
    if content["format"] > FORMAT:
        return None
    return Remembered(Recipe.from_json(content["recipe"]), content["sequence_id"], content["time"])
