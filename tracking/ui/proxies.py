"""The small H.264 copy of a sequence that the player plays. Until it is ready, the player shows stills.

Copies are encoded on threads of the server, so that a long clip never takes a worker from a run.
"""

import logging
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from tracking.exports import playable
from tracking.exports.video import Progress
from tracking.runs import cache
from tracking.sequences import Sequence

LONGEST_SIDE = 960
PATIENCE_SECONDS = 65
"""A copy that no player has asked for in this long is abandoned. A hidden tab asks once a minute."""
GIVE_WAY_SECONDS = 10
RETRY_SECONDS = 60

Key = tuple[str, float, int, int]

_encoders = ThreadPoolExecutor(3, thread_name_prefix="proxy")
_asked: dict[Key, float] = {}
"""The copies under way, and when each was last asked for."""
_failed: dict[Key, float] = {}
_closing = threading.Event()
_lock = threading.Lock()


def proxy(sequence: Sequence) -> Path | None:
    """The copy, if it is ready. Otherwise its encoding starts or goes on."""
    key = _key(sequence)
    if path := cache.peek_file("proxies", key, ".mp4", sequence):
        return path
    with _lock:
        if time.monotonic() > _failed.get(key, 0) and not _closing.is_set():
            if key not in _asked:
                _encoders.submit(_encode, sequence, key)
            _asked[key] = time.monotonic()
    return None


def prepare(sequence: Sequence, progress: Progress | None = None) -> Path:
    """Make the copy now, if it is missing. `progress` may raise to abandon it."""

    def write(path: Path) -> None:
        playable.write_playable(sequence, path, LONGEST_SIDE, progress=progress)

    return cache.file("proxies", _key(sequence), ".mp4", write, sequence)


def close() -> None:
    _closing.set()


def _key(sequence: Sequence) -> Key:
    return sequence.fingerprint, sequence.fps, LONGEST_SIDE, playable.FORMAT


def _encode(sequence: Sequence, key: Key) -> None:
    try:
        with suppress(CancelledError):
            prepare(sequence, lambda done: _check_wanted(key))
    except Exception as error:  # Whatever went wrong, stills carry on, and name an unreadable frame themselves.
        logging.getLogger(__name__).warning("No video could be made of %s: %s", sequence.name, error)
        _failed[key] = time.monotonic() + RETRY_SECONDS
    finally:
        with _lock:
            del _asked[key]


def _check_wanted(key: Key) -> None:
    with _lock:
        unasked = time.monotonic() - _asked[key]
        # Someone who leafs through clips leaves a trail of copies, which give way to any that is wanted now.
        superseded = unasked > GIVE_WAY_SECONDS and max(_asked.values()) > _asked[key]
    if superseded or unasked > PATIENCE_SECONDS or _closing.is_set():
        raise CancelledError
