"""A lesson as its file describes it."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from tracking.errors import InputError
from tracking.figures.player import APP_FOLDER
from tracking.runs import Recipe
from tracking.runs.sharing import read_recipe
from tracking.sequences import Sequence, open_sequence
from tracking.trackers.parameters import Value

OVERLAP_VIEW = "overlap"
"""The one view that is not of a single run: every shown run's overlap over time, or without truth its confidence."""

Opener = Callable[[str], Sequence]
Moment = int | str
"""A frame, or the name of a fact that is one."""


@dataclass(frozen=True)
class Trial:
    """One of a lesson's runs."""

    label: str
    sequence: str
    tracker: str
    preset: str = "tuned"
    set: dict[str, Value] = field(default_factory=dict)
    fork: dict[str, Any] = field(default_factory=dict)
    """A frame, and the changes from there on."""
    recorded: dict[str, Any] | None = None
    """The whole recipe of a run that was on screen, in place of the above."""
    truth: tuple[str | None, bool] | None = None
    """In a lesson from elsewhere: its author's ground truth, and whether that is an estimate."""

    def recipe(self, seed: int, opener: Opener) -> Recipe:
        """`seed` is added to a recorded run's own."""
        clip = opener(self.sequence)
        if self.truth:
            clip = replace(clip.ref, truth=self.truth[0], estimated=self.truth[1]).open()
        if self.recorded:
            recipe = read_recipe(self.recorded, lambda _: clip, clip)[0]
            return replace(recipe, seed=recipe.seed + seed)
        recipe, changes = Recipe.of(clip, self.tracker, None, self.preset, seed, self.set), dict(self.fork)
        return recipe.forked(changes.pop("frame"), **changes) if changes else recipe


@dataclass(frozen=True)
class Screen:
    """What the player and the view show. The view is of the first of `runs`."""

    runs: list[str] = field(default_factory=list)
    frame: Moment = 0
    view: str = OVERLAP_VIEW
    """Empty for none."""
    choice: str = ""
    overlays: list[str] = field(default_factory=lambda: ["box"])
    layers: list[str] = field(default_factory=list)
    play: bool = False
    formula: str | None = None
    """LaTeX in place of the view's own equation. A question shows none unless it is given here."""
    revealed: bool = False
    page: Literal["track", "inspect", "drift"] = "inspect"
    """Whose view it is."""
    point: tuple[float, float] | None = None
    toy: str = ""
    """In place of any run."""


@dataclass(frozen=True)
class Task:
    """Change a few settings of a step's first run, so that it holds the target over some frames on every seed."""

    frames: tuple[int, int]
    """The first and the last, as indices."""
    overlap: float = 0.5
    """The least mean overlap on them."""
    changes: int = 1
    seeds: int = 3
    barred: list[str] = field(default_factory=list)
    """Settings that may not change."""
    solution: dict[str, Value] = field(default_factory=dict)
    """One that is known to pass. The app does not show it."""


@dataclass(frozen=True)
class Step:
    """A question about the screen `before`, which the screen `after` answers."""

    key: str
    """Names it in students' files."""
    title: str
    before: Screen
    after: Screen
    question: str = ""
    answer: str = ""
    """For a task, a hint."""
    choices: list[str] = field(default_factory=list)
    correct: str = ""
    claims: list[str] = field(default_factory=list)
    """Comparisons of facts, which must hold for the answer to be true."""
    task: Task | None = None


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    summary: str = ""
    runs: dict[str, Trial] = field(default_factory=dict)
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    own: bool = False
    """A teacher made it in the app, so its texts are plain. Otherwise they are Markdown, with facts in braces."""

    @classmethod
    def read(cls, path: Path) -> "Lesson":
        data = tomllib.loads(path.read_text("utf-8"))
        runs = {name: Trial(**trial) for name, trial in data.pop("runs").items()}
        steps = []
        for step in data.pop("steps"):
            before, task = Screen(**step.pop("before")), step.pop("task", None)
            after = replace(before, **{"revealed": True, "formula": None} | step.pop("after", {}))
            steps.append(Step(step["title"], before=before, after=after, task=task and Task(**task), **step))
        return cls(path.stem.partition("-")[2], runs=runs, steps=steps, **data)

    def recipes(self, seed: int = 0, opener: Opener = open_sequence) -> dict[str, Recipe]:
        return {name: trial.recipe(seed, opener) for name, trial in self.runs.items()}

    @property
    def screens(self) -> list[Screen]:
        return [screen for step in self.steps for screen in (step.before, step.after)]


@cache
def lessons() -> dict[str, Lesson]:
    """The built-in ones by name, in the order of the numbers that their files start with."""
    found = map(Lesson.read, sorted((APP_FOLDER / "assets" / "lessons").glob("*.toml")))
    return {lesson.name: lesson for lesson in found}


def lesson_named(name: str) -> Lesson:
    if name not in lessons():
        raise InputError(f"There is no lesson {name!r}. Choose from {', '.join(lessons())}.")
    return lessons()[name]
