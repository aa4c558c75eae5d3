"""The sweeps, benchmarks and papers' experiments that a person has started, kept in the library.

Like a run's recipe, a file says only what to run. The results come from the cache.
"""

import json
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.base import digest_of
from tracking.storage import atomic, library_folder
from tracking.trackers.parameters import Value

FORMAT = 1
RESULT_BYTES = 200 * limits.MEGABYTE
"""Of other trackers' result files, for each person."""
UNUSED_SECONDS = 24 * 3600
"""How long result files are kept that no saved benchmark uses."""


@dataclass(frozen=True)
class SavedExperiment:
    page: str
    clips: tuple[str, ...]
    """Ids in the library."""
    options: dict[str, str]
    title: str = ""
    details: str = ""
    values: dict[str, dict[str, Value]] = field(default_factory=dict)
    """Every parameter of each tracker that the options name, so that a retuned preset changes nothing."""
    outcome: str = ""
    time: float = field(default_factory=time.time)

    @property
    def key(self) -> str:
        return digest_of(self.page, self.clips, sorted(self.options.items()))


class SavedExperiments:
    """One person's. Each has a small file, so that no write can harm another."""

    def __init__(self, owner: str) -> None:
        self.folder = _root() / digest_of(owner)

    def add(self, experiment: SavedExperiment) -> None:
        with _writing(self.folder / f"{experiment.key}.json") as draft:
            draft.write_text(json.dumps({"format": FORMAT, **asdict(experiment)}), "utf-8")

    def get(self, key: str) -> SavedExperiment | None:
        return _read(self.folder / f"{key}.json")

    def listed(self) -> list[SavedExperiment]:
        """Newest first."""
        return sorted(_all_in(self.folder), key=lambda experiment: -experiment.time)

    def remove(self, experiment: SavedExperiment) -> None:
        _remove(self.folder, experiment)

    def adopt(self, other_owner: str) -> None:
        """Take over another owner's experiments and result files."""
        with suppress(OSError):
            for path in SavedExperiments(other_owner).folder.iterdir():
                self.folder.mkdir(exist_ok=True)
                path.replace(self.folder / path.name)

    def keep_results(self, name: str, archive: bytes) -> str:
        """Store a zip file of other trackers' results. Whoever has the token that this gives can read it."""
        for folder in self.folder.glob("*/"):
            if time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
                _drop_if_unused(folder)
        size = len(archive) + sum(path.stat().st_size for path in self.folder.glob("*/*.zip"))
        limits.check("Your store of result files", size, RESULT_BYTES, "bytes")
        token, stem = secrets.token_hex(16), re.sub(r"[^\w+ -]+", "_", name)[:60] or "results"
        with _writing(self.folder / token / f"{stem}.zip") as draft:
            draft.write_bytes(archive)
        return token


def kept_results(token: str) -> Path:
    """The zip file behind a token of `keep_results`."""
    for path in _root().glob(f"*/{token}/[!.]*.zip") if re.fullmatch("[0-9a-f]{32}", token) else ():
        return path
    raise InputError("A folder of results in this benchmark has been deleted.")


def forget_experiments(uses: Callable[[str], bool]) -> None:
    """Remove everyone's experiments that have a clip whose id `uses` picks."""
    for folder in _root().glob("*/"):
        for experiment in _all_in(folder):
            if any(map(uses, experiment.clips)):
                _remove(folder, experiment)


def _root() -> Path:
    return library_folder() / "experiments"


@contextmanager
def _writing(path: Path) -> Iterator[Path]:
    try:
        with atomic(path) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"This could not be saved: {error.strerror}.") from error


def _all_in(folder: Path) -> list[SavedExperiment]:
    return list(filter(None, map(_read, folder.glob("[!.]*.json"))))


def _read(path: Path) -> SavedExperiment | None:
    """A file that cannot be read is left where it is."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        content = json.loads(path.read_bytes())
        if content.pop("format") <= FORMAT:
            return SavedExperiment(**content | {"clips": tuple(content["clips"])})
    return None


def _remove(folder: Path, experiment: SavedExperiment) -> None:
    (folder / f"{experiment.key}.json").unlink(missing_ok=True)
    for results in folder.glob("*/"):
        if _uses(experiment, results):
            _drop_if_unused(results)


def _drop_if_unused(results: Path) -> None:
    if not any(_uses(experiment, results) for experiment in _all_in(results.parent)):
        shutil.rmtree(results, ignore_errors=True)


def _uses(experiment: SavedExperiment, results: Path) -> bool:
    return results.name in experiment.options.get("rivals", "")
