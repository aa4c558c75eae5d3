"""A run, and the ways to get one."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tracking.errors import ReplayError
from tracking.geometry import Boxes, Frame
from tracking.runs import cache, jobs
from tracking.runs.engine import Engine
from tracking.runs.recipe import Imported, Recipe, checked_frame
from tracking.runs.record import Record, Vector
from tracking.runs.replay import internals_at, model_at
from tracking.sequences import Sequence, open_sequence, read_result
from tracking.trackers.parameters import Parameters
from tracking.trackers.protocol import NO_BOX, Event, Internals, Status, Step, Tracker
from tracking.trackers.showing import Kind
from tracking.trackers.threads import one_thread

if TYPE_CHECKING:
    from tracking.analysis.drift import Episode

Progress = Callable[[int, int, Step | None], object]
"""Called with the frames done, the frames in all, and the latest step. It may raise to stop the run."""


class Run:
    """A tracker's result on a sequence. The arrays have one row for each frame, and are read-only."""

    def __init__(self, recipe: Recipe, sequence: Sequence, record: Record, engine: Engine | None = None) -> None:
        self.recipe, self.sequence, self.record = recipe, sequence, record
        self._engine = engine or Engine(recipe, sequence)
        self._engine.known = record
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
        return Run, (self.recipe, self.sequence, self.record)

    def _repr_html_(self) -> str:
        from tracking.exports import notebook_html

        return notebook_html(self)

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
        """What the tracker computed on this frame: as recorded, or replayed through its own code.

        If the replay differs from the run, there is only the step, and a `note` that says so.
        """
        frame = checked_frame(frame, len(self))
        if self._all_in_record:
            return self._from_record(frame)
        try:
            return internals_at(self._engine, frame)
        except ReplayError as error:
            return self._from_record(frame, str(error))

    @property
    def _all_in_record(self) -> bool:
        return not self.record.extended and set(self.shown_names.values()) <= {"number"}

    def _from_record(self, frame: int, note: str = "") -> Internals:
        step = self.step(frame)
        numbers = {name: number for name, number in step.series.items() if name in self.shown_names}
        return Internals(frame, step, shown=numbers, note=note)

    def replay(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[Frame, Internals]]:
        """The pixels and internals of each frame from `start` up to `stop`, as `inspect` gives them."""
        start, stop, _ = slice(start, stop).indices(len(self))
        if start < stop and not (self._all_in_record or self.record.costly or self._engine.recorded(stop - 1)):
            with suppress(ReplayError), closing(self._engine.steps(start, stop, watched=True)) as steps:
                for pixels, internals, *_ in steps:
                    if internals.index == start:
                        yield pixels, internals
                        start += 1
        yield from zip(self.sequence.frames(start, stop), map(self.inspect, range(start, stop)), strict=True)

    def tracker_at(self, frame: int) -> Tracker[Any]:
        """A tracker of the caller's own, as it was just after this frame."""
        frame = checked_frame(frame, len(self))
        return deque(self._engine.steps(frame, frame + 1), maxlen=1)[0].tracker

    def scorer(self, frame: int) -> Callable[[Boxes], Vector] | None:
        """Scores boxes on this frame under the model that searched it. None if that model cannot be had."""
        frame = checked_frame(frame, len(self))
        if self.recipe.imported or not self._engine.entry.load().scores():
            return None
        tracker = model_at(self._engine, frame if self.recipe.box_at(frame) else frame - 1, not self.record.costly)
        if tracker is None:
            return None
        pixels = self.sequence[frame]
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
        result, name = read_result(sequence, path), name or path.stem
        sequence = sequence.changed(truth_paths=(*sequence.truth_paths, str(path.resolve())))  # No export replaces it.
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
    if (record := cache.peek("runs", engine.key, sequence)) is None:
        if progress:
            progress(0, len(sequence), None)
        with cache.locked("runs", engine.key, sequence):
            engine.refile()
            if (record := cache.peek("runs", engine.key, sequence)) is None:
                if recipe.parent and (parent is None or parent._engine.entry is not engine.entry):
                    parent = cached_run(recipe.parent, sequence)
                record = _tracked(engine, parent, sparse, progress)
                engine.refile()
                cache.put("runs", engine.key, record, sequence)
    return Run(recipe, sequence, record, engine)


def cached_run(recipe: Recipe, sequence: Sequence | None = None) -> Run | None:
    """The recipe's run if it is at hand, without tracking anything."""
    sequence = recipe.sequence.open() if sequence is None else sequence
    if recipe.imported:
        return run_recipe(recipe, sequence=sequence)
    engine = Engine(recipe, sequence)
    record = cache.peek("runs", engine.key, sequence)
    if record is None and (job := run_job(recipe)) and job.state == "done":
        record = job.result().record  # The worker could not store it.
    return record and Run(recipe, sequence, record, engine)


def start_run(recipe: Recipe, owner: str) -> jobs.Job:
    """Run in the background. The job's preview is the latest step, and its result is the run."""
    label = f"{recipe.label} on {recipe.sequence.name}"
    return jobs.submit(owner, run_recipe, recipe, key=_job_key(recipe), label=label)


def run_job(recipe: Recipe) -> jobs.Job | None:
    """The job that `start_run` made for this recipe, in whatever state."""
    return jobs.find(_job_key(recipe))


def _job_key(recipe: Recipe) -> tuple[Recipe, str]:
    files = recipe.entry.dependencies
    return recipe, files.first_revision if files else ""


def _tracked(engine: Engine, parent: Run | None, sparse: bool, progress: Progress | None) -> Record:
    """The parent's steps up to the fork, and the tracker's from there."""
    count, shared = len(engine.sequence), engine.recipe.interventions[-1].frame if parent else 0
    timed: list[tuple[Step, float]] = []
    names: dict[str, Kind] = {}
    extended = False
    if parent:
        engine.known, extended = parent.record.before(shared), parent.record.extended
        timed += [(parent.record.step(index), parent.record.seconds[index]) for index in range(shared)]
        names |= parent.shown_names
    with one_thread(), closing(engine.steps(shared, count, sparse=sparse)) as steps:
        for _, internals, seconds, tracker in steps:
            names |= tracker.shown_names
            extended |= type(internals) is not Internals
            if internals.index >= shared:
                timed.append((internals.step, seconds))
            if progress:
                progress(len(timed), count, internals.step)
    return replace(Record.of(timed, count), shown_names=names, extended=extended, costly=engine.costly)


def _imported_record(imported: Imported) -> Record:
    missing = Step(NO_BOX, 0.0, Status.LOST)
    return Record.of(((Step(box) if box else missing, np.nan) for box in imported.boxes), len(imported.boxes))
