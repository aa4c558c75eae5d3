"""Drives a tracker through a recipe. Tracking, replaying and forking are all this one loop.

A checkpoint is filed under the part of the recipe that led up to it. So a fork finds its parent's checkpoints, and one
left by a run that was killed is still right. Checkpoints only save time: without any, the loop starts at frame 0.
"""

import os
import pickle
import platform
import time
import zlib
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache as memoize
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import joblib

from tracking.geometry import Box, Frame
from tracking.runs import cache
from tracking.runs.recipe import Recipe
from tracking.runs.warmup import warm
from tracking.sequences import Sequence
from tracking.trackers.protocol import Internals, Tracker

CHECKPOINT_INTERVAL = 16
CHECKPOINT_BYTES = 464_000
"""A tracker with a large state is saved less often, to keep within this many bytes for each interval."""
SPARSE_INTERVAL = 512
"""For a sweep's runs, few of which are ever inspected. Replaying fills in the checkpoints between."""
FRAMES_AHEAD = 6
NUMERIC_LIBRARIES = ("av", "numba", "numpy", "pillow", "scikit-image", "scipy")


class Turn(NamedTuple):
    """The tracker's setting from one frame on."""

    frame: int
    parameters: dict[str, Any]
    seed: int
    box: Box | None


class Stepped(NamedTuple):
    frame: Frame
    internals: Internals
    seconds: float
    tracker: Tracker[Any]
    """The live tracker, which the next step changes."""


@memoize
def code_fingerprint() -> str:
    """Changes whenever an upgrade could change a result."""
    import cv2

    package = Path(__file__).parents[1]
    code = ("trackers", "geometry.py", "runs/engine.py", "runs/recipe.py", "runs/record.py")
    versions = [cv2.__version__, platform.python_version(), platform.machine(), *map(version, NUMERIC_LIBRARIES)]
    return joblib.hash([cache.source_fingerprint(*(package / name for name in code)), *versions])


class Engine:
    def __init__(self, recipe: Recipe, sequence: Sequence) -> None:
        self.recipe, self.sequence = recipe, sequence
        self.turns: dict[int, Turn] = {}
        self.keys: dict[int, str] = {}
        """For each turn, a hash of all that decides the frames from there to the next turn."""
        entry = recipe.entry
        key = joblib.hash(repr((code_fingerprint(), entry.family, entry.revision, sequence.fingerprint)))
        if recipe.imported:
            key = recipe.key
        edges = {frame for i in recipe.interventions for frame in (i.frame, i.until) if frame is not None}
        setting = None
        for frame in sorted({0, *(edge for edge in edges if edge < len(sequence))}):
            turn = Turn(frame, recipe.parameters_at(frame).values(), recipe.seed_at(frame), recipe.box_at(frame))
            if turn.box or (turn.parameters, turn.seed) != setting:
                key, setting = joblib.hash(key + repr(turn)), (turn.parameters, turn.seed)
                self.turns[frame], self.keys[frame] = turn, key
        self.key = key

    def key_at(self, index: int) -> str:
        return self.keys[max(frame for frame in self.keys if frame <= index)]

    def steps(
        self,
        start: int,
        stop: int,
        tracker: Tracker[Any] | None = None,
        save: bool = True,
        sparse: bool = False,
        watched: bool = False,
    ) -> Generator[Stepped, None, None]:
        """Step through frames, from as close before `start` as possible, up to `stop`.

        `tracker` is one that the caller has kept from before `start`. It is used if nothing is closer.
        """
        warm(self.recipe.entry.family)
        first, tracker = self._restore(start, tracker)
        save, interval = save and self.recipe.entry.inspectable, SPARSE_INTERVAL if sparse else CHECKPOINT_INTERVAL
        with closing(_read_ahead(self.sequence, first, stop)) as frames:
            for index, frame in enumerate(frames, first):
                began = time.thread_time()
                tracker = self._step(tracker, index, frame, watched)
                seconds = time.thread_time() - began
                if save and index and index % interval == 0:
                    self._save(tracker)
                assert tracker.internals
                yield Stepped(frame, tracker.internals, seconds, tracker)

    def _step(self, tracker: Tracker[Any] | None, index: int, frame: Frame, watched: bool) -> Tracker[Any]:
        turn = self.turns.get(index)
        if turn and turn.box:
            tracker = self.recipe.entry.load()(self.recipe.parameters_at(index), turn.seed)
            tracker.watched = watched
            tracker.init(frame, turn.box, index)
            return tracker
        assert tracker
        if turn:
            tracker.change(**turn.parameters)
            tracker.seed = turn.seed
        tracker.watched = watched
        tracker.update(frame)
        return tracker

    def _restore(self, start: int, kept: Tracker[Any] | None) -> tuple[int, Tracker[Any] | None]:
        """The frame to step first, and the tracker as it was just before it."""
        restart = max(frame for frame, turn in self.turns.items() if turn.box and frame <= start)
        first, tracker = (kept.index + 1, kept) if kept and restart <= kept.index < start else (restart, None)
        for index, path in self._checkpoints(first, start):
            with suppress(OSError):
                try:
                    restored = pickle.loads(zlib.decompress(path.read_bytes()))
                except zlib.error:
                    path.unlink()
                    continue
                cache.mark_used(path.parent)
                return index + 1, restored
        return first, tracker

    def _checkpoints(self, start: int, stop: int) -> Iterator[tuple[int, Path]]:
        """The stored checkpoints of these frames, latest first."""
        for frame in reversed(self.keys):
            if max(frame, start) < stop:
                folder = cache.folder("checkpoints", self.keys[frame])
                with suppress(OSError):
                    indices = sorted((int(name) for name in os.listdir(folder) if name.isdigit()), reverse=True)  # noqa: PTH208
                    yield from ((index, folder / str(index)) for index in indices if start <= index < stop)
                stop = frame

    def _save(self, tracker: Tracker[Any]) -> None:
        path = cache.folder("checkpoints", self.key_at(tracker.index)) / str(tracker.index)
        # A user's tracker may hold something that cannot be pickled. It is then replayed from its start.
        with suppress(OSError, pickle.PicklingError, AttributeError, TypeError):
            if path.exists():
                return
            data = pickle.dumps(tracker, pickle.HIGHEST_PROTOCOL)
            if tracker.index // CHECKPOINT_INTERVAL % -(-len(data) // CHECKPOINT_BYTES) == 0:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(zlib.compress(data, 0))  # Level 0 only adds a checksum.
                cache.note_written(path.parent, len(data))


def _read_ahead(sequence: Sequence, start: int, stop: int) -> Generator[Frame, None, None]:
    """The frames, decoded on another thread while the caller works on earlier ones."""
    frames = iter(sequence.frames(start, stop))
    decoder = ThreadPoolExecutor(1, "decode")
    try:
        requests = (decoder.submit(next, frames) for _ in range(start, stop))
        ahead = deque(islice(requests, FRAMES_AHEAD))
        while ahead:
            frame = ahead.popleft().result()
            ahead.extend(islice(requests, 1))
            yield frame
    finally:
        decoder.shutdown(cancel_futures=True)
