"""Internals at any frame. The latest are kept, so that stepping either way rarely replays anything."""

import threading
from collections import OrderedDict
from typing import Any, Generic, TypeVar

from tracking.runs.engine import Engine
from tracking.trackers.protocol import Internals, Tracker

T = TypeVar("T")

KEPT_MEGABYTES = 250
INTERNALS_MEGABYTES = 2
"""About what one frame's internals take, beside the frame itself."""

KEPT_TRACKERS = 16


class _Recent(Generic[T]):
    """A thread-safe mapping that forgets what has gone unused longest."""

    def __init__(self, capacity: float) -> None:
        self._capacity, self._lock = capacity, threading.Lock()
        self._items: OrderedDict[object, tuple[T, float]] = OrderedDict()

    def take(self, key: object) -> T | None:
        with self._lock:
            return self._items.pop(key)[0] if key in self._items else None

    def keep(self, key: object, item: T, size: float = 1) -> None:
        with self._lock:
            self._items[key] = item, size
            self._items.move_to_end(key)
            while sum(size for _, size in self._items.values()) > self._capacity:
                self._items.popitem(last=False)


_internals: _Recent[Internals] = _Recent(KEPT_MEGABYTES)
_trackers: _Recent[Tracker[Any]] = _Recent(KEPT_TRACKERS)


def internals_at(engine: Engine, index: int) -> Internals:
    key = engine.key_at(index), index
    width, height = engine.sequence.size
    megabytes = INTERNALS_MEGABYTES + 3 * width * height / 1e6
    if kept := _internals.take(key):
        _internals.keep(key, kept, megabytes)
        return kept
    for stepped in engine.steps(index, index + 1, _trackers.take(engine.key), watched=True):
        passed = stepped.internals.index
        _internals.keep((engine.key_at(passed), passed), stepped.internals, megabytes)
    _trackers.keep(engine.key, stepped.tracker)
    return stepped.internals
