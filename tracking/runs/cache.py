"""The bounded disk cache for everything that can be computed again.

Entries live in a `joblib.Memory` store, one folder each. Everything carries a checksum, so a damaged or half-written
entry counts as missing. Failing to store a value is never an error.

An entry is filed under the `clip` that it is about. One that names no clip goes whenever any clip is deleted.
"""

import hashlib
import math
import os
import pickle
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import joblib
from filelock import FileLock

from tracking.errors import InputError
from tracking.sequences import Sequence
from tracking.storage import atomic, cache_folder, clip_cache

T = TypeVar("T")

DEFAULT_GIGABYTES = 5.0
TRIM_SECONDS = 300
BLOCK = 4096
STAMP = "output.pkl"
"""joblib keeps an entry's value in this file, and evicts by the time of its last use."""
UNFILED = "*/" + "[0-9a-f]" * 32


def limit() -> int:
    """The most bytes that the cache keeps."""
    text = os.environ.get("TRACKLENS_CACHE_GB") or str(DEFAULT_GIGABYTES)
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return int(float(text) * 1e9)
    raise InputError(f"TRACKLENS_CACHE_GB must be a number above 0, not {text!r}.")


def size() -> int:
    return sum(item.size for item in _memory().store_backend.get_items()) if cache_folder().exists() else 0


def clear() -> None:
    forget(path.name.removeprefix(clip_cache("").name) for path in cache_folder().glob(clip_cache("*").name))


def forget(clips: Iterable[str]) -> None:
    """Delete all that is, or might be, about the clips with these digests."""
    for path in [*map(clip_cache, clips), *cache_folder().glob(UNFILED)]:
        shutil.rmtree(path, ignore_errors=True)


def value(kind: str, key: object, compute: Callable[[], T], clip: Sequence | None = None) -> T:
    """The stored value, or else `compute()`, which one process calls while any others wait."""
    if (found := peek(kind, key, clip)) is not None:
        return found
    with locked(kind, key, clip):
        if (found := peek(kind, key, clip)) is None:
            found = compute()
            put(kind, key, found, clip)
    return found


def peek(kind: str, key: object, clip: Sequence | None = None) -> Any:
    """The stored value, or None."""
    return load(folder(kind, key, clip) / STAMP)


def put(kind: str, key: object, item: object, clip: Sequence | None = None) -> None:
    store(folder(kind, key, clip) / STAMP, zlib.compress(pickle.dumps(item, pickle.HIGHEST_PROTOCOL), 1))


def load(path: Path) -> Any:
    """The value in one file of an entry, or None."""
    try:
        found = pickle.loads(zlib.decompress(path.read_bytes()))
    except Exception:  # A damaged pickle can raise anything.
        return None
    mark_used(path.parent)
    return found


def store(path: Path, packed: bytes) -> None:
    """Write one file of an entry: a pickle in zlib's format, whose checksum exposes a write that was cut short."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(packed)
        note_written(path.parent, len(packed))


def file(kind: str, key: object, suffix: str, write: Callable[[Path], object], clip: Sequence | None = None) -> Path:
    """The stored file, which `write(path)` makes if it is missing."""
    if path := peek_file(kind, key, suffix, clip):
        return path
    with locked(kind, key, clip):
        if path := peek_file(kind, key, suffix, clip):
            return path
        path = folder(kind, key, clip) / f"content{suffix}"
        try:
            with atomic(path) as draft:
                write(draft)
                note_written(path.parent, draft.stat().st_size)
            put(kind, key, _checksum(path), clip)
            return path
        except FileNotFoundError:
            if path.parent.exists():
                raise
    if clip is not None:
        clip.ref.open()  # Refuses a clip that has been deleted.
    return file(kind, key, suffix, write, clip)  # The cache was cleared meanwhile.


def peek_file(kind: str, key: object, suffix: str, clip: Sequence | None = None) -> Path | None:
    path = folder(kind, key, clip) / f"content{suffix}"
    with suppress(OSError):
        if peek(kind, key, clip) == _checksum(path):
            return path
    return None


def folder(kind: str, key: object, clip: Sequence | None = None) -> Path:
    """Where an entry's files lie. It may vanish at any time."""
    return (cache_folder() if clip is None else clip_cache(clip.reader.digest)) / kind / joblib.hash(key)


@contextmanager
def locked(kind: str, key: object, clip: Sequence | None = None) -> Iterator[None]:
    """Keep other processes from repeating the same work. Where no lock can be made, the work goes ahead without."""
    entry = folder(kind, key, clip)
    with ExitStack() as stack:
        with suppress(OSError):
            entry.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(entry / "lock"))
        yield


def mark_used(entry: Path) -> None:
    with suppress(OSError):
        (entry / STAMP).touch()


def note_written(entry: Path, count: int) -> None:
    """Evict the entries that have gone unused longest, now and then, but never this one."""
    mark_used(entry)
    tally, stamp = cache_folder() / "written", cache_folder() / "trimmed"
    with suppress(OSError):
        with tally.open("ab") as marks:  # One byte for each block that any process has written since the last trim.
            marks.write(bytes(count // BLOCK + 1))
            written = marks.tell() * BLOCK
        if written > limit() / 20 or not stamp.exists() or time.time() - stamp.stat().st_mtime > TRIM_SECONDS:
            tally.write_bytes(b"")
            stamp.touch()
            kept = sum(path.stat().st_size for path in entry.iterdir())
            _memory().reduce_size(bytes_limit=max(int(0.9 * limit()), kept))


@cache
def source_fingerprint(*paths: Path) -> str:
    """A hash of these Python files and of those under these folders, for keys that must change with the code."""
    files = [file for path in paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])]
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def _memory() -> joblib.Memory:
    return joblib.Memory(cache_folder(), verbose=0)


def _checksum(path: Path) -> str:
    status = path.stat()
    return _digest(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1024)
def _digest(path: Path, size: int, modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
