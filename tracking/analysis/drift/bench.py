"""Runs forks over the frames around one episode, and no further."""

import copy
from dataclasses import fields
from functools import cached_property
from itertools import count, islice

import numpy as np

from tracking.analysis.drift.episode import Episode
from tracking.analysis.drift.remedies import Remedy
from tracking.analysis.drift.spans import Counts, true_boxes
from tracking.analysis.metrics import visible
from tracking.geometry import Boxes, Frame, overlap
from tracking.runs import Run
from tracking.runs.engine import Engine
from tracking.sequences.base import Reader

JUDGED_FRAMES = 50
BUFFER_BYTES = 200e6
SHAKE, NOISE = 1, 3
"""The most by which a shaken frame moves, in pixels, and its values change, of 255."""


def judged_frames(run: Run, episode: Episode) -> Counts:
    """The later half of the first true boxes from the loss on, which gives a fork time to find the target again."""
    during = (episode.loss + np.flatnonzero(visible(true_boxes(run)[episode.loss : episode.end + 1])))[:JUDGED_FRAMES]
    return during[len(during) // 2 :]


class Bench:
    def __init__(self, run: Run, episode: Episode, frame: int) -> None:
        self.run, self.frame, self.judged = run, frame, judged_frames(run, episode)
        self.control = Remedy("No change", self.frame)
        self._tracker, self._footage = run.tracker_at(frame - 1) if frame else None, _Footage(run.sequence.reader)

    def fresh_seeds(self, number: int) -> list[int]:
        own = self.run.recipe.seed_at(self.frame)
        return list(islice((seed for seed in count(1) if seed != own), number))

    def score(self, remedy: Remedy, seed: int | None) -> float:
        """A fork's mean overlap on the judged frames. With no seed, it is the run's own, on the clip as it is."""
        shaken = seed is not None and self.deterministic
        try:
            boxes = self._boxes(remedy, seed, shaken)[self.judged - self.frame]
        except Exception:  # Anyone's tracker may fail on a value that it declares, which is then no remedy.
            if remedy == self.control:
                raise
            return 0.0
        return float(np.nan_to_num(overlap(boxes, true_boxes(self.run)[self.judged])).mean())

    @cached_property
    def deterministic(self) -> bool:
        """Whether other seeds give the very boxes of the run. The footage is then shaken to bring in luck."""
        own = self.run.boxes[self.frame : self.judged[-1] + 1]
        others = (self._boxes(self.control, seed, shaken=False) for seed in self.fresh_seeds(2))
        return all(np.array_equal(boxes, own, equal_nan=True) for boxes in others)

    def _boxes(self, remedy: Remedy, seed: int | None, shaken: bool) -> Boxes:
        self._footage.seed = seed if shaken else None
        engine = Engine(remedy.recipe(self.run, seed), self.run.sequence.changed(reader=self._footage))
        steps = engine.steps(self.frame, int(self.judged[-1]) + 1, copy.deepcopy(self._tracker), save=False)
        return np.array([stepped.internals.box for stepped in steps if stepped.internals.index >= self.frame])


class _Footage(Reader):
    """Keeps the first frames that are read, since every fork reads the same ones. With a seed, it shakes them."""

    def __init__(self, reader: Reader) -> None:
        super().__init__(**{field.name: getattr(reader, field.name) for field in fields(Reader)})
        self._reader, self._frames = reader, dict[int, Frame]()
        self.seed: int | None = None

    def read(self, index: int) -> Frame:
        if (frame := self._frames.get(index)) is None:
            frame = self._reader.read(index)
            if len(self._frames) * frame.nbytes < BUFFER_BYTES:
                self._frames[index] = frame
        if self.seed is None:
            return frame.copy()
        random = np.random.default_rng((self.seed, index))
        moved = np.roll(frame, random.integers(-SHAKE, SHAKE + 1, 2), axis=(0, 1))
        noise = random.integers(-NOISE, NOISE + 1, (*frame.shape[:2], 1), np.int16)
        return (moved + noise).clip(0, 255).astype(np.uint8)
