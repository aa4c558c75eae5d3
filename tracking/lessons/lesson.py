"""A lesson as its file describes it."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from tracking.errors import InputError
from tracking.figures.inspection.catalog import views_of
from tracking.figures.inspection.panel import Focus, Panel
from tracking.figures.player import APP_FOLDER
from tracking.runs import Recipe
from tracking.sequences import Sequence, open_sequence
from tracking.trackers.parameters import Value

OVERLAP_VIEW = "overlap"
"""The one view that is not of a single run: every shown run's overlap over time."""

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
    set: Mapping[str, Value] = field(default_factory=dict)
    fork: Mapping[str, Any] = field(default_factory=dict)
    """A frame, and the changes from there on."""

    def recipe(self, seed: int, opener: Opener) -> Recipe:
        recipe = Recipe.of(opener(self.sequence), self.tracker, None, self.preset, seed, self.set)
        changes = dict(self.fork)
        return recipe.forked(changes.pop("frame"), **changes) if changes else recipe


@dataclass(frozen=True)
class Screen:
    """What the player and the view show. The view is of the first of `runs`."""

    runs: list[str]
    frame: Moment = 0
    view: str = OVERLAP_VIEW
    choice: str = ""
    overlays: list[str] = field(default_factory=lambda: ["box"])
    layers: list[str] = field(default_factory=list)
    play: bool = False
    formula: str | None = None
    """LaTeX in place of the view's own equation. A question shows none unless it is given here."""
    revealed: bool = False

    def panel(self, focus: Focus) -> Panel | None:
        """The view, without the worked numbers and the charts over time that would answer a question too soon."""
        if self.view == OVERLAP_VIEW:
            return None
        panel = views_of(focus.run)[self.view].panel(focus)
        equation = panel.equation * self.revealed if self.formula is None else self.formula
        return replace(panel, equation=equation, timelines=panel.timelines * self.revealed)


@dataclass(frozen=True)
class Step:
    """A question about the screen `before`, which the screen `after` answers. Its texts may name facts in braces."""

    title: str
    question: str
    choices: list[str]
    correct: str
    answer: str
    claims: list[str]
    """Comparisons of facts, which must hold for the answer to be true."""
    before: Screen
    after: Screen


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    summary: str
    runs: dict[str, Trial]
    facts: dict[str, dict[str, Any]]
    steps: list[Step]

    @classmethod
    def read(cls, path: Path) -> "Lesson":
        data = tomllib.loads(path.read_text("utf-8"))
        runs = {name: Trial(**trial) for name, trial in data.pop("runs").items()}
        steps = []
        for step in data.pop("steps"):
            before = Screen(**step.pop("before"))
            steps.append(
                Step(
                    before=before,
                    after=replace(before, **{"revealed": True, "formula": None} | step.pop("after")),
                    **step,
                )
            )
        return cls(path.stem.partition("-")[2], runs=runs, steps=steps, **data)

    def recipes(self, seed: int = 0, opener: Opener = open_sequence) -> dict[str, Recipe]:
        return {name: trial.recipe(seed, opener) for name, trial in self.runs.items()}

    @property
    def screens(self) -> list[Screen]:
        return [screen for step in self.steps for screen in (step.before, step.after)]


@cache
def lessons() -> dict[str, Lesson]:
    """By name, in the order of the numbers that their files start with."""
    found = map(Lesson.read, sorted((APP_FOLDER / "assets" / "lessons").glob("*.toml")))
    return {lesson.name: lesson for lesson in found}


def lesson_named(name: str) -> Lesson:
    if name not in lessons():
        raise InputError(f"There is no lesson {name!r}. Choose from {', '.join(lessons())}.")
    return lessons()[name]
