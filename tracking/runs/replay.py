"""Internals and models at any frame. The latest are kept, so that stepping either way rarely replays anything."""

import pickle
import threading
from contextlib import suppress
from typing import Any

from cachetools import LRUCache

from tracking.runs.engine import Engine
from tracking.runs.snapshots import pickled
from tracking.trackers.protocol import Internals, Tracker

KEPT_BYTES = 250_000_000
INTERNALS_BYTES = 2_000_000
"""About what one frame's internals take, beside the frame itself and what is shown."""
KEPT_TRACKERS = 16

_lock = threading.Lock()
_frames: LRUCache[tuple[str, str, int], tuple[Any, int]] = LRUCache(KEPT_BYTES, lambda item: item[1])
_trackers: LRUCache[str, Tracker[Any]] = LRUCache(KEPT_TRACKERS)


def internals_at(engine: Engine, index: int) -> Internals:
    if found := _kept("internals", engine, index) or engine.recorded(index):
        return found
    with _lock:
        tracker = _trackers.pop(engine.key, None)
    for frame, internals, _, tracker in engine.steps(index, index + 1, tracker, watched=True):  # noqa: B020, B007
        size = INTERNALS_BYTES + frame.nbytes + sum(getattr(value, "nbytes", 0) for value in internals.shown.values())
        _keep("internals", engine, internals.index, internals, size)
    assert tracker
    with _lock:
        _trackers[engine.key] = tracker
    return internals


def model_at(engine: Engine, index: int, replay: bool) -> Tracker[Any] | None:
    """A copy of the tracker as it was just after this frame. Without `replay`, only if that is stored."""

    def copied(frame: int) -> Tracker[Any] | None:
        data = _kept("tracker", engine, frame) if frame >= 0 else None
        return pickle.loads(data) if data else None

    tracker = copied(index) or engine.checkpoint(index)
    if replay and not tracker:
        for *_, tracker in engine.steps(index, index + 1, copied(index - 1)):
            _keep("tracker", engine, tracker.index, data := pickled(tracker), len(data) + 1)
    return tracker


def forget() -> None:
    with _lock:
        _frames.clear()
        _trackers.clear()


def _kept(kind: str, engine: Engine, index: int) -> Any:
    with _lock:
        return _frames.get((kind, engine.key_at(index), index), (None, 0))[0]


def _keep(kind: str, engine: Engine, index: int, item: object, size: int) -> None:
    with _lock, suppress(ValueError):  # Larger than the whole bound.
        _frames[kind, engine.key_at(index), index] = item, size
