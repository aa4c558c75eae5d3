"""Things worked out from a sequence's files and kept in the cache, where they may vanish at any time."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tracking.sequences.reader import digest_of
from tracking.storage import atomic, cache_folder


def derived_path(kind: str, key: object, name: str) -> Path:
    return cache_folder() / kind / digest_of(key) / name


def remembered(kind: str, key: object, compute: Callable[[], bytes]) -> bytes:
    """The bytes that `compute` gives. A damaged entry is computed again, and a full disk only costs time."""
    path = derived_path(kind, key, "value")
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    value = compute()
    with suppress(OSError), atomic(path) as draft:
        draft.write_bytes(hashlib.sha256(value).digest() + value)
    return value
