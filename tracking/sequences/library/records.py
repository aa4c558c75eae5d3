"""The library's files: versioned JSON and uploaded bytes, each written whole or not at all."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import FileLock

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.files import CHUNK, is_clutter, path_parts
from tracking.sequences.reader import digest_of
from tracking.storage import atomic

FORMAT_VERSION = 1
LONGEST_NAME_BYTES = 200
_LETTERS = str.maketrans("0123456789", "ghijklmnop")

Incoming = tuple[str, IO[bytes] | Path]
"""A file's relative name and its content. A path is moved, not copied."""


@contextmanager
def saving() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"This could not be saved: {error.strerror}. What was stored before is unchanged.") from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lets one thread or process at a time read, change and write a folder's records."""
    with saving(), FileLock(folder / "lock"):
        yield


def read_record(path: Path) -> dict[str, Any]:
    """The values in a record, or none if there is no such record."""
    try:
        record = json.loads(path.read_bytes())
        newer = record["version"] > FORMAT_VERSION
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"The library's file {path.parent.name}/{path.name} is damaged.") from error
    if newer:
        raise InputError("A newer TrackLens stored this. Upgrade to open it.")
    return dict(record)


def write_record(path: Path, **values: object) -> None:
    with saving(), atomic(path) as draft:
        draft.write_text(json.dumps({**values, "version": FORMAT_VERSION}, allow_nan=False), encoding="utf-8")


def write_files(folder: Path, files: Iterable[Incoming], check_size: Callable[[int], None]) -> dict[str, list[str]]:
    """Store files as they came, under names that every file system takes. Gives each stored path's original steps."""
    planned: dict[str, tuple[list[str], IO[bytes] | Path]] = {}
    total = 0
    for name, content in files:
        parts = path_parts(name, "The upload")
        if not parts or any(map(is_clutter, parts)):
            continue
        stored = "/".join(map(_storable, parts))
        if stored in planned:
            raise InputError(f"The upload has two files named {name}. Upload their folder, or a zip of it.")
        planned[stored] = parts, content
        total += content.stat().st_size if isinstance(content, Path) else content.seek(0, os.SEEK_END)
        limits.check("The upload", total, limits.UPLOAD_BYTES, "bytes")
        limits.check("The upload", len(planned), limits.FILES, "files")
    check_size(total)
    for stored, (_, content) in planned.items():
        with saving(), atomic(folder / stored) as draft:
            if isinstance(content, Path):
                content.replace(draft)
            else:
                content.seek(0)
                with draft.open("wb") as copy:
                    shutil.copyfileobj(content, copy, CHUNK)
    return {stored: original for stored, (original, _) in planned.items()}


def bytes_below(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):
            total += path.stat().st_size * path.is_file()
    return total


def _storable(name: str) -> str:
    """A long name's words are replaced by their hashes, so that files still match by name and sort by number."""
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", name)
    for words in (r"[^\x00-\x7f\d]+", r"[^\d._]{12,}"):
        if len(name.encode(errors="replace")) > LONGEST_NAME_BYTES:
            name = re.sub(words, lambda word: digest_of(word[0]).translate(_LETTERS)[: min(3 * len(word[0]), 6)], name)
    return name
