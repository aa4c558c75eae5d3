"""Where TrackLens keeps things, and how it writes them."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """The folder that holds everything stored: `TRACKLENS_HOME`, or the platform's user data folder."""
    return Path(os.environ.get("TRACKLENS_HOME") or user_data_path("tracklens", appauthor=False)).absolute()


def library_folder() -> Path:
    """The user's own work, which is never evicted."""
    return home() / "library"


def cache_folder() -> Path:
    """What can be computed again."""
    return home() / "cache"


def clip_cache(name: str) -> Path:
    """The part of the cache that is about one clip, and goes when the clip is deleted."""
    return cache_folder() / f"clip-{name}"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a draft path that replaces `path` once the block ends, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
