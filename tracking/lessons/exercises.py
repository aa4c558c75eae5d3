"""A task's rules, and its verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from tracking.errors import InputError
from tracking.lessons.lesson import Lesson, Opener, Step, Task
from tracking.runs import Recipe, Run
from tracking.runs.recipe import shown
from tracking.trackers.parameters import Value


@dataclass(frozen=True)
class Exercise:
    task: Task
    base: Recipe
    """The run that is to be mended."""

    @classmethod
    def of(cls, lesson: Lesson, step: Step, opener: Opener) -> "Exercise":
        assert step.task
        base = lesson.runs[step.before.runs[0]].recipe(0, opener)
        truth, (first, last), start = base.sequence.open().truth, step.task.frames, base.sequence.start
        if base.imported:
            raise InputError("An imported result has no settings to change.")
        if truth is None or np.isnan(truth[first : last + 1]).all():
            raise InputError(
                f"A task needs a true box on frames {start + first} to {start + last}. Draw some with Correct the path."
            )
        return cls(step.task, base)

    @property
    def seeds(self) -> int:
        return self.task.seeds if self.base.entry.random else 1

    @property
    def settings(self) -> list[str]:
        """Those that may change."""
        return [name for name in self.base.parameters_at(0).in_use() if name not in self.task.barred]

    @property
    def rules(self) -> str:
        task, (first, last) = self.task, (self.base.sequence.start + each for each in self.task.frames)
        changes = "one setting" if task.changes == 1 else f"up to {task.changes} settings"
        seeds = f", on each of {self.seeds} seeds" * (self.seeds > 1)
        return (
            f"Change {changes} so that the mean overlap on frames {first} to {last} is {task.overlap:g} or more{seeds}."
        )

    def changes(self, wanted: Mapping[str, object]) -> dict[str, Value]:
        """What really differs from the run, if the rules allow it."""
        before = self.base.values
        changes = {name: new for name, new in self.base.changed(**wanted).values.items() if new != before[name]}
        if len(changes) > self.task.changes:
            raise InputError(f"{len(changes)} settings were changed, and the task allows {self.task.changes}.")
        for name in sorted(changes.keys() - set(self.settings)):
            raise InputError(f"The task does not allow a change of {name}.")
        return changes

    def recipes(self, wanted: Mapping[str, object]) -> list[Recipe]:
        """One for each seed."""
        changed = self.base.changed(**self.changes(wanted))
        return [replace(changed, seed=changed.seed + seed) for seed in range(self.seeds)]

    def overlap(self, run: Run) -> float:
        """Cut, not rounded, to three digits, so that a figure that reads as a pass is one."""
        first, last = self.task.frames
        return float(np.floor(1000 * np.nanmean(run.overlaps[first : last + 1])) / 1000)

    def passes(self, overlaps: Iterable[float]) -> bool:
        return min(overlaps) >= self.task.overlap


def described(changes: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} = {shown(value)}" for name, value in changes.items()) or "no change"
