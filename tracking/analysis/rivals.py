"""Other trackers' result files, a folder at a time."""

import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from tracking import limits
from tracking.errors import InputError
from tracking.runs.recipe import Recipe
from tracking.sequences import Sequence, read_result

SUFFIXES = (".txt", ".csv")
Files = Mapping[PurePosixPath, Callable[[], bytes]]
"""Each file's reader, by its path from the top folder's name on."""


@dataclass(frozen=True)
class Rival:
    name: str
    results: tuple[tuple[Recipe | InputError, ...], ...]
    """For each sequence, one or more repeats: a recipe, or why there is none."""


def read_rivals(source: str | os.PathLike[str], sequences: Iterable[Sequence]) -> list[Rival]:
    """The trackers in a folder or zip file of results, laid on these sequences by their names.

    A file is TRACKER/SEQUENCE.txt, TRACKER/…/SEQUENCE/SEQUENCE_001.txt or SEQUENCE_TRACKER.txt.
    """
    clips, path = list(sequences), Path(source)
    with _files(path) as files:
        found = _match(sorted(files), {_key(clip.name) for clip in clips})
        if not found:
            raise InputError(f"{path.name} holds no result for these sequences, such as TRACKER/{clips[0].name}.txt.")
        return [
            Rival(name, tuple(_repeats(name, clip, paths.get(_key(clip.name), []), files) for clip in clips))
            for name, paths in zip(_names(list(found)), found.values(), strict=True)
        ]


@contextmanager
def _files(path: Path) -> Iterator[Files]:
    def wanted(name: PurePosixPath) -> bool:
        return name.suffix.lower() in SUFFIXES and not any(part.startswith((".", "__MACOSX")) for part in name.parts)

    if path.is_dir():
        names = {PurePosixPath(file.relative_to(path).as_posix()): file for file in path.rglob("*")}
        limits.check(path.name, len(names), limits.FILES, "files")
        top = path.resolve().name
        yield {top / name: file.read_bytes for name, file in names.items() if wanted(name) and file.is_file()}
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names_in_zip = {PurePosixPath(entry.filename): entry for entry in archive.infolist()}
            limits.check(path.name, len(names_in_zip), limits.FILES, "files")
            yield {path.stem / n: partial(_unzipped, archive, each) for n, each in names_in_zip.items() if wanted(n)}
    else:
        raise InputError(f"{path} is not a folder or a zip file of results.")


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    limits.check(entry.filename, entry.file_size, limits.ANNOTATION_BYTES, "bytes")
    try:
        return archive.read(entry)
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
        raise InputError(f"{entry.filename} cannot be unpacked: {error}.") from None


def _key(name: str) -> str:
    """Toolkits differ in case, and write a second target as Jogging-2, Jogging.2 or Jogging_2."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def _match(paths: list[PurePosixPath], keys: set[str]) -> dict[tuple[str, ...], dict[str, list[PurePosixPath]]]:
    """The files of each tracker's folder, by sequence."""
    found: dict[tuple[str, ...], dict[str, list[PurePosixPath]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        folder, key = path.parent.parts, _key(path.stem)
        if _key(folder[-1]) in keys and re.fullmatch(rf"{_key(folder[-1])}(_\d+)?", key):
            folder, key = folder[:-1] or folder, _key(folder[-1])
        if key in keys:
            found[tuple(re.sub(r"\+\d+$", "", part) for part in folder)][key].append(path)
    if not found:
        for path in paths:
            sequence, _, tracker = path.stem.rpartition("_")
            if _key(sequence) in keys and tracker != "time" and not tracker.isdecimal():
                found[(*path.parent.parts, tracker)][_key(sequence)].append(path)
    return found


def _names(folders: list[tuple[str, ...]]) -> list[str]:
    """What tells each tracker's folder from the others. VOT and LaSOT add words of their own."""
    shared = set.intersection(*map(set, folders))
    names = []
    for folder in folders:
        parts = [part for part in folder if part not in ("baseline", "unsupervised")] or list(folder)
        own = [part for part in parts if part not in shared]
        names.append("/".join(own or parts[-1:]).removesuffix("_tracking_result"))
    return names


def _repeats(name: str, clip: Sequence, paths: list[PurePosixPath], files: Files) -> tuple[Recipe | InputError, ...]:
    def read(path: PurePosixPath) -> Recipe | InputError:
        try:
            return Recipe.of_result(clip, read_result(clip, path.name, files[path]()), name)
        except InputError as error:
            return error

    return tuple(map(read, paths)) or (InputError("It has no result file for this sequence."),)
