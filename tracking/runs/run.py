"""A run, and the ways to get one."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tracking.geometry import Box, Boxes, Frame
from tracking.runs import cache, jobs
from tracking.runs.engine import Engine
from tracking.runs.recipe import Imported, Recipe, checked_frame
from tracking.runs.record import Record, Vector
from tracking.runs.replay import internals_at
from tracking.sequences import Sequence, open_sequence, read_boxes
from tracking.trackers.parameters import Parameters
from tracking.trackers.protocol import Event, Internals, Status, Step, Tracker
from tracking.trackers.showing import Kind
from tracking.trackers.threads import one_thread

if TYPE_CHECKING:
    from tracking.analysis.drift import Episode

Progress = Callable[[int, int, Step | None], object]
"""Called with the frames done, the frames in all, and the latest step. It may raise to stop the run."""


class Run:
    """A tracker's result on a sequence. The arrays have one row for each frame, and are read-only."""

    def __init__(self, recipe: Recipe, sequence: Sequence, record: Record) -> None:
        self.recipe, self.sequence, self.record = recipe, sequence, record
        self.boxes: Boxes = record.boxes
        self.angles: Vector = record.angles
        self.confidences: Vector = record.confidences
        self.statuses: tuple[Status, ...] = record.statuses
        self.events: tuple[tuple[Event, ...], ...] = record.events
        self.series: Mapping[str, Vector] = record.series
        self.shown_names: Mapping[str, Kind] = record.shown_names
        for array in (self.boxes, self.angles, self.confidences, *self.series.values()):
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.boxes)

    def __repr__(self) -> str:
        return f"<Run of {self.label} on {self.sequence.name}, {len(self)} frames>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.recipe, self.sequence.truth, self.record)

    def _repr_html_(self) -> str:
        from tracking.exports import notebook_html

        return notebook_html(self)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.recipe, self.sequence)

    @property
    def key(self) -> str:
        """A hash of all that decides the result: pixels, settings, code and library versions, but not the truth."""
        return self._engine.key

    @property
    def label(self) -> str:
        return self.recipe.label

    @property
    def fps(self) -> float:
        """Frames per processor second inside the tracker. NaN for an imported result."""
        return len(self) / max(float(self.record.seconds.sum()), 1e-9)

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Accuracy against the ground truth. Empty without one."""
        from tracking.analysis import metrics

        return metrics.summary(self.boxes, self.sequence.truth)

    @cached_property
    def overlaps(self) -> Vector:
        from tracking.analysis import metrics

        return metrics.overlaps(self.boxes, self._truth)

    @cached_property
    def center_errors(self) -> Vector:
        from tracking.analysis import metrics

        return metrics.center_errors(self.boxes, self._truth)

    @property
    def _truth(self) -> Boxes:
        return np.full((len(self), 4), np.nan) if self.sequence.truth is None else self.sequence.truth

    def parameters_at(self, frame: int) -> Parameters:
        return self.recipe.parameters_at(checked_frame(frame, len(self)))

    def step(self, frame: int) -> Step:
        return self.record.step(checked_frame(frame, len(self)))

    def inspect(self, frame: int) -> Internals:
        """What the tracker computed on this frame, replayed through its own code."""
        frame = checked_frame(frame, len(self))
        if not self.recipe.entry.inspectable:
            return Internals(frame, self.step(frame))
        return internals_at(self._engine, frame)

    def replay(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[Frame, Internals]]:
        """The pixels and internals of each frame from `start` up to `stop`."""
        start, stop, _ = slice(start, stop).indices(len(self))
        if start >= stop:
            return
        if not self.recipe.entry.inspectable:
            yield from zip(self.sequence.frames(start, stop), map(self.inspect, range(start, stop)), strict=True)
            return
        with closing(self._engine.steps(start, stop, watched=True)) as steps:
            yield from ((stepped.frame, stepped.internals) for stepped in steps if stepped.internals.index >= start)

    def tracker_at(self, frame: int) -> Tracker[Any]:
        """A tracker of the caller's own, as it was just after this frame."""
        frame = checked_frame(frame, len(self))
        return deque(self._engine.steps(frame, frame + 1), maxlen=1)[0].tracker

    def scorer(self, frame: int) -> Callable[[Boxes], Vector] | None:
        """Scores boxes on this frame under the model that searched it. None if that model cannot be had."""
        frame = checked_frame(frame, len(self))
        if not (self.recipe.entry.inspectable and self.recipe.entry.load().scores()):
            return None
        tracker, pixels = self.tracker_at(frame if self.recipe.box_at(frame) else frame - 1), self.sequence[frame]
        return lambda boxes: np.asarray(tracker.score(pixels, np.asarray(boxes, float).reshape(-1, 4)), float)

    def fork(
        self,
        frame: int,
        /,
        box: Iterable[float] | None = None,
        until: int | None = None,
        seed: int | None = None,
        **changes: object,
    ) -> "Run":
        """A run that shares the frames before `frame`. The changes hold from there, up to `until` if it is given."""
        return run_recipe(self.recipe.forked(frame, box, until, seed, **changes), sequence=self.sequence, parent=self)

    def divergence(self, other: "Run") -> int | None:
        """The first frame on which the two runs' boxes differ."""
        count = min(len(self), len(other))
        same = np.isclose(self.boxes[:count], other.boxes[:count], rtol=0, atol=0, equal_nan=True).all(axis=1)
        return None if same.all() else int(same.argmin())

    def drifts(self) -> "list[Episode]":
        """The episodes in which the run lost its target, each with its cause."""
        from tracking.analysis.drift import find_episodes

        return find_episodes(self)


def track(
    sequence: Sequence | str | os.PathLike[str],
    tracker: str = "mkb",
    box: Iterable[float] | None = None,
    preset: str = "tuned",
    seed: int = 0,
    **parameters: object,
) -> Run:
    """Run a tracker, or fetch the same run from the cache. The box defaults to the ground truth's first."""
    sequence = opened(sequence)
    return run_recipe(Recipe.of(sequence, tracker, box, preset, seed, parameters), sequence=sequence)


def import_result(sequence: Sequence, result: str | os.PathLike[str] | Boxes, name: str = "") -> Run:
    """Another tracker's result file, or its (N, 4) boxes, as a run that can be played and compared."""
    if isinstance(result, str | os.PathLike):
        path = Path(os.fspath(result))
        result, name = read_boxes(path), name or path.stem
    return run_recipe(Recipe.of_result(sequence, result, name or "Imported"), sequence=sequence)


def opened(source: Sequence | str | os.PathLike[str]) -> Sequence:
    return open_sequence(source) if isinstance(source, str | os.PathLike) else source


def run_recipe(
    recipe: Recipe,
    progress: Progress | None = None,
    sequence: Sequence | None = None,
    parent: Run | None = None,
    sparse: bool = False,
) -> Run:
    """The recipe's run. A `sparse` one keeps few checkpoints, so it is small, and slower to inspect at first."""
    sequence = recipe.sequence.open() if sequence is None else sequence
    if recipe.imported:
        return Run(recipe, sequence, _imported_record(recipe.imported))
    engine = Engine(recipe, sequence)

    def compute() -> Record:
        if progress:
            progress(0, len(sequence), None)
        source = parent or (cached_run(recipe.parent, sequence) if recipe.parent else None)
        names = dict(source.shown_names) if source else {}
        with one_thread(), closing(_timed_steps(engine, source, sparse, progress, names)) as steps:
            return replace(Record.of(steps, len(sequence)), shown_names=names)

    return Run(recipe, sequence, cache.value("runs", engine.key, compute))


def cached_run(recipe: Recipe, sequence: Sequence | None = None) -> Run | None:
    """The recipe's run if it is at hand, without tracking anything."""
    sequence = recipe.sequence.open() if sequence is None else sequence
    if recipe.imported:
        return run_recipe(recipe, sequence=sequence)
    record = cache.peek("runs", Engine(recipe, sequence).key)
    if record is None and (job := run_job(recipe)) and job.state == "done":
        record = job.result().record  # The worker could not store it.
    return record and Run(recipe, sequence, record)


def start_run(recipe: Recipe, owner: str) -> jobs.Job:
    """Run in the background. The job's preview is the latest step, and its result is the run."""
    return jobs.submit(owner, run_recipe, recipe, key=recipe, label=recipe.label)


def run_job(recipe: Recipe) -> jobs.Job | None:
    """The job that `start_run` made for this recipe, in whatever state."""
    return jobs.find(recipe)


def _timed_steps(
    engine: Engine, parent: Run | None, sparse: bool, progress: Progress | None, names: dict[str, Kind]
) -> Generator[tuple[Step, float], None, None]:
    """Each frame's step and time: the parent's up to the fork, and the tracker's from there."""
    count, shared = len(engine.sequence), 0
    if parent:
        shared = engine.recipe.interventions[-1].frame
        yield from ((parent.record.step(index), parent.record.seconds[index]) for index in range(shared))
    with closing(engine.steps(shared, count, sparse=sparse)) as steps:
        for _, internals, seconds, tracker in steps:
            names.update(tracker.shown_names)
            if progress:
                progress(max(internals.index + 1, shared), count, internals.step)
            if internals.index >= shared:
                yield internals.step, seconds


def _imported_record(imported: Imported) -> Record:
    missing = Step(Box(*[np.nan] * 4), 0.0, Status.LOST)
    return Record.of(((Step(box) if box else missing, np.nan) for box in imported.boxes), len(imported.boxes))


def _reopened(recipe: Recipe, truth: Boxes | None, record: Record) -> Run:
    return Run(recipe, recipe.sequence.open().with_truth(truth), record)
