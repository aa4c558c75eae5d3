"""Drives a tracker through a recipe. Tracking, replaying and forking are all this one loop.

Checkpoints only save time: without any, the loop starts at frame 0.
"""

import os
import platform
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from functools import cache as memoize
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np

from tracking.errors import InputError, ReplayError, TrackerError
from tracking.geometry import Box, Frame
from tracking.runs import cache, snapshots
from tracking.runs.recipe import Recipe
from tracking.runs.record import Record
from tracking.runs.warmup import warm
from tracking.sequences import Sequence
from tracking.trackers.custom import described
from tracking.trackers.parameters import Parameters
from tracking.trackers.protocol import Internals, Step, Tracker

FRAMES_AHEAD = 6
FORK_PIXELS = 1.0
"""How far from its parent a replay may stray and still carry a fork, as sums on a graphics card make it."""
NUMERIC_LIBRARIES = ("av", "numba", "numpy", "pillow", "scikit-image", "scikit-learn", "scipy")

_clock = time.perf_counter if os.name == "nt" else time.thread_time
"""Windows counts processor time in ticks of 15.6 ms, longer than most frames take."""


class Turn(NamedTuple):
    """The tracker's setting from one frame on."""

    frame: int
    parameters: Parameters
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
    def __init__(self, recipe: Recipe, sequence: Sequence, known: Record | None = None) -> None:
        """`known` is what the first frames, or all of them, gave before. A replay that differs raises `ReplayError`."""
        self.recipe, self.sequence, self.known, self.entry = recipe, sequence, known, recipe.entry
        self.turns: dict[int, Turn] = {}
        edges = {frame for i in recipe.interventions for frame in (i.frame, i.until) if frame is not None}
        setting = None
        for frame in sorted({0, *(edge for edge in edges if edge < len(sequence))}):
            turn = Turn(frame, recipe.parameters_at(frame), recipe.seed_at(frame), recipe.box_at(frame))
            if turn.box or (turn.parameters, turn.seed) != setting:
                self.turns[frame], setting = turn, (turn.parameters, turn.seed)
        self.keys = self._keys()
        """For each turn, a hash of all that decides the frames from there to the next turn."""
        self.costly = False
        """Whether the latest `steps` found the tracker too slow to replay, or impossible to restore."""

    @property
    def key(self) -> str:
        return self.keys[max(self.keys)]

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
        warm(self.entry.family)
        first, tracker = self._restore(start, tracker)
        keeper = snapshots.Keeper(self._folder, len(self.sequence), self.entry.inspectable, sparse)
        with closing(_read_ahead(self.sequence, first, stop)) as frames:
            for index, frame in enumerate(frames, first):
                began, wall = _clock(), time.perf_counter()
                tracker = self._step(tracker, index, frame, watched or (save and keeper.recording))
                seconds, waited = _clock() - began, time.perf_counter() - wall
                internals = tracker.internals
                assert internals
                if not self._as_before(index, internals.step):
                    self._refuse_unless_close(index, internals.step)
                elif save:
                    keeper.keep(tracker, internals, None if self._starts(index) else waited)
                    self.costly = keeper.costly
                yield Stepped(frame, internals, seconds, tracker)

    def checkpoint(self, index: int) -> Tracker[Any] | None:
        """The tracker as it was just after this frame, if that was stored."""
        found = cache.load(self._folder(snapshots.CHECKPOINTS, index) / str(index))
        return found[0] if found and self._as_before(index, found[1]) else None

    def recorded(self, index: int) -> Internals | None:
        found = cache.load(self._folder(snapshots.SHOWN, index) / str(index))
        return found if found and self._as_before(index, found.step) else None

    def refile(self) -> None:
        """Take into the keys the files that a user's tracker has been seen to read."""
        old, self.keys = self.keys, self._keys()
        for frame in self.keys:
            for kind in snapshots.KINDS if old[frame] != self.keys[frame] else ():
                with suppress(OSError):
                    cache.folder(kind, old[frame], self.sequence).rename(self._folder(kind, frame))

    def _keys(self) -> dict[int, str]:
        tracker = self.recipe.key if self.recipe.imported else (self.entry.family, self.entry.revision)
        keys, key = {}, repr((code_fingerprint(), tracker, self.sequence.fingerprint))
        for frame, turn in self.turns.items():
            keys[frame] = key = joblib.hash(key + repr(turn))
        return keys

    def _folder(self, kind: str, index: int) -> Path:
        return cache.folder(kind, self.key_at(index), self.sequence)

    def _starts(self, index: int) -> bool:
        return index in self.turns and self.turns[index].box is not None

    def _step(self, tracker: Tracker[Any] | None, index: int, frame: Frame, watched: bool) -> Tracker[Any]:
        turn, files = self.turns.get(index), self.entry.dependencies
        try:
            with files.watching() if files else nullcontext():
                if turn and turn.box:
                    tracker = self.entry.load()(turn.parameters, turn.seed)
                    tracker.watched = watched
                    tracker.init(frame, turn.box, index)
                    return tracker
                assert tracker
                if turn:
                    tracker.change(**turn.parameters.values())
                    tracker.seed = turn.seed
                tracker.watched = watched
                tracker.update(frame)
                return tracker
        except (Exception, SystemExit) as error:
            if isinstance(error, InputError) and not files and self._starts(index):
                raise
            raise TrackerError(
                f"{self.entry.title} failed on frame {self.sequence.start + index}: {described(error, files)}"
            ) from error

    def _as_before(self, index: int, step: Step) -> bool:
        return self.known is None or index >= len(self.known) or self.known.holds(index, step)

    def _refuse_unless_close(self, index: int, step: Step) -> None:
        assert self.known
        forking = len(self.known) < len(self.sequence)
        if not (forking and np.allclose(step.box, self.known.boxes[index], 0, FORK_PIXELS, equal_nan=True)):
            raise ReplayError(
                f"{self.entry.title} does not repeat itself: replayed, it differs from the run on frame "
                f"{self.sequence.start + index}. Draw random numbers only from `random` and keep all state on `self`, "
                "or set `checkpoints = False` to have what it shows recorded."
            )

    def _restore(self, start: int, kept: Tracker[Any] | None) -> tuple[int, Tracker[Any] | None]:
        """The frame to step first, and the tracker as it was just before it."""
        restart = max(frame for frame, turn in self.turns.items() if turn.box and frame <= start)
        first, tracker = (kept.index + 1, kept) if kept and restart <= kept.index < start else (restart, None)
        for index in self._checkpoints(first, start):
            if restored := self.checkpoint(index):
                return index + 1, restored
        return first, tracker

    def _checkpoints(self, start: int, stop: int) -> Iterator[int]:
        """Those of these frames that have a checkpoint, latest first."""
        for frame in reversed(self.keys):
            if max(frame, start) < stop:
                with suppress(OSError):
                    names = os.listdir(self._folder(snapshots.CHECKPOINTS, frame))  # noqa: PTH208
                    indices = sorted((int(name) for name in names if name.isdigit()), reverse=True)
                    yield from (index for index in indices if start <= index < stop)
                stop = frame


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
