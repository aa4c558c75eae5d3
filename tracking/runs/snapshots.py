"""What a run leaves on disk beside its record: checkpoints, and what a tracker showed if replaying it would be slow.

Each is filed under the part of the recipe that led up to it. So a fork finds its parent's, and one left by a run that
was killed is still right.
"""

import math
import pickle
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tracking.geometry import Box
from tracking.runs import cache
from tracking.trackers.protocol import Internals, Tracker

KINDS = CHECKPOINTS, SHOWN = "checkpoints", "shown"
CHECKPOINT_INTERVAL = 16
CHECKPOINT_BYTES = 464_000
"""A tracker with a large state is saved less often, to keep within this many bytes for each interval."""
SPARSE_INTERVAL = 512
"""For a sweep's runs, few of which are ever inspected. Replaying fills in the checkpoints between."""
SLOW_SECONDS = 0.02
"""From this much a frame, replaying an interval takes too long for stepping, and copying costs little beside it."""
VERY_SLOW_SECONDS = 0.4
"""From this much a frame, every frame is worth a checkpoint."""
SHOWN_BYTES = 256_000_000
"""For one run."""
COARSER = "The largest pictures and maps of this frame were stored coarser than shown, to bound the run's size."
LEFT_OUT = "Some values of this frame were too large to store."


class Keeper:
    """Decides, from a tracker's pace and size so far, what to store of each step."""

    def __init__(self, folder: Callable[[str, int], Path], frames: int, restorable: bool, sparse: bool) -> None:
        self.folder, self.allowance, self.restorable, self.sparse = folder, SHOWN_BYTES // frames, restorable, sparse
        self.seconds, self.updates = 0.0, 0
        self.spacing = 1
        """The intervals from one checkpoint to the next."""

    @property
    def pace(self) -> float:
        return self.seconds / max(self.updates, 1)

    @property
    def costly(self) -> bool:
        """Whether nobody would wait for a replay."""
        return not self.restorable or self.pace > VERY_SLOW_SECONDS

    @property
    def recording(self) -> bool:
        return not self.updates or self.costly or self.pace * self.spacing > SLOW_SECONDS

    def keep(self, tracker: Tracker[Any], internals: Internals, seconds: float | None) -> None:
        """`seconds` is None for a start, whose time says little about the frames to come."""
        if seconds is not None:
            self.seconds, self.updates = self.seconds + seconds, self.updates + 1
        index = internals.index
        if self.restorable and self._due(index) and (index or not self.sparse):
            self._checkpoint(tracker, internals)
        worth_it = self.recording if type(internals) is Internals else self.costly
        if (
            tracker.watched
            and worth_it
            and (type(internals) is not Internals or set(tracker.shown_names.values()) - {"number"})
        ):
            cache.store(self.folder(SHOWN, index) / str(index), self._fitted(internals, tracker.frame_shape))

    def _due(self, index: int) -> bool:
        interval = 1 if self.costly else SPARSE_INTERVAL if self.sparse else CHECKPOINT_INTERVAL
        return index % (self.spacing * interval) == 0

    def _checkpoint(self, tracker: Tracker[Any], internals: Internals) -> None:
        data, index = pickled((tracker, internals.step)), internals.index
        self.restorable, self.spacing = bool(data), max(math.ceil(len(data) / CHECKPOINT_BYTES), 1)
        if data and self._due(index) and (index or self.spacing == 1):
            # Level 0 only adds a checksum.
            cache.store(self.folder(CHECKPOINTS, index) / str(index), zlib.compress(data, 0))

    def _fitted(self, internals: Internals, shape: tuple[int, ...]) -> bytes:
        """The internals within one frame's share of the bound. The largest value gives way first."""
        data = pickled(internals)
        if data and len(data) <= self.allowance:
            return zlib.compress(data, 0)
        if data and len(packed := zlib.compress(data, 1)) <= self.allowance:
            return packed
        shown, boxes, note = dict(internals.shown), dict(internals.shown_boxes), LEFT_OUT
        while sum(np.asarray(value).nbytes for value in shown.values()) > self.allowance:
            name = max(shown, key=lambda name: np.asarray(shown[name]).nbytes)
            value = shown.pop(name)
            if np.ndim(value) > 1 and min(value.shape[:2]) > 8:
                shown[name], note = value[::2, ::2], COARSER
                if value.shape[:2] == shape[:2]:
                    boxes.setdefault(name, Box(0.0, 0.0, float(shape[1]), float(shape[0])))
            else:
                note = LEFT_OUT
        plain = Internals(internals.index, internals.step, shown=shown, shown_boxes=boxes, note=note)
        return zlib.compress(pickled(plain), 1)


def pickled(value: object) -> bytes:
    """Empty for what cannot be pickled."""
    try:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    except Exception:  # A user's tracker may hold anything, and each library refuses in its own way.
        return b""
