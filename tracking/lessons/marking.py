"""A class's hand-ins as tables. Every verdict comes from running the recipe again."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from tracking import limits
from tracking.analysis.reports import Sheet
from tracking.errors import InputError
from tracking.lessons.exercises import Exercise, described
from tracking.lessons.files import read_file
from tracking.lessons.lesson import Lesson, Opener, Step
from tracking.lessons.work import KIND, Attempt, Coursework, HandIn
from tracking.runs import Recipe
from tracking.runs.batch import Outcome

COLUMNS = ("Student", "Lesson", "Right answers", "Exercise", "Verdict", "Change", "Worst overlap", "Note")
ANSWER_COLUMNS = ("Student", "Lesson", "Question", "Answer", "Right")
ALIKE = 0.02
"""How far a file's overlap may lie from the one measured before the table remarks on it."""


@dataclass
class _Row:
    cells: dict[str, str]
    exercise: Exercise | None = None
    recipes: list[Recipe] = field(default_factory=list)
    claimed: list[float] = field(default_factory=list)


class Marking:
    def __init__(self, files: Iterable[tuple[str, bytes]], lessons: Mapping[str, Lesson], opener: Opener) -> None:
        """`files` are names and contents. One that cannot be read gets a row that says why."""
        files = list(files)
        limits.check("The class", len(files), limits.HAND_INS, "files")
        self._lessons, self._rows, self._answers = lessons, list[_Row](), list[tuple[str, ...]]()
        self._exercise = cache(lambda name, place: Exercise.of(lessons[name], lessons[name].steps[place], opener))
        for name, data in files:
            try:
                work = read_file(KIND, HandIn, data)
                if not work.lessons:
                    raise InputError("This file holds no work.")
            except InputError as error:
                self._rows.append(_Row({"Student": name, "Verdict": "not read", "Note": str(error)}))
                continue
            for lesson, done in work.lessons.items():
                self._rows += self._rows_of(work.student or name, lesson, done)
        self.recipes = list(dict.fromkeys(recipe for row in self._rows for recipe in row.recipes))
        """What has to be run."""

    def sheets(self, outcomes: Mapping[Recipe, Outcome]) -> tuple[Sheet, Sheet]:
        """The verdicts, and every answer."""
        rows = pd.DataFrame([row.cells | _verdict(row, outcomes) for row in self._rows], columns=COLUMNS).fillna("")
        caption = "Every recipe was run again here. Among choices, the first guess counts."
        verdicts, answers = (
            table.sort_values("Student", key=lambda names: names.str.casefold(), kind="stable")
            for table in (rows, pd.DataFrame(self._answers, columns=ANSWER_COLUMNS, dtype=str))
        )
        return Sheet("hand-ins", caption, verdicts), Sheet("answers", "Every answer, as it was given.", answers)

    def _rows_of(self, student: str, name: str, done: Coursework) -> Iterator[_Row]:
        if (lesson := self._lessons.get(name)) is None:
            note = "This lesson is not in your library."
            yield _Row({"Student": student, "Lesson": done.title, "Verdict": "not checked", "Note": note})
            return
        given = [(step, done.answers[step.key]) for step in lesson.steps if step.key in done.answers]
        self._answers += [(student, lesson.title, step.title, text, _right(step, text)) for step, text in given]
        right, asked = sum(_right(*each) == "yes" for each in given), sum(bool(step.correct) for step in lesson.steps)
        cells = {"Student": student, "Lesson": lesson.title, "Right answers": f"{right} of {asked}" * bool(asked)}
        tasks = [(place, step) for place, step in enumerate(lesson.steps) if step.task]
        for place, step in tasks:
            yield self._attempt_row(cells | {"Exercise": step.title}, name, place, done.recipes.get(step.key))
        if not tasks:
            yield _Row(cells)

    def _attempt_row(self, cells: dict[str, str], lesson: str, place: int, attempt: Attempt | None) -> _Row:
        if attempt is None:
            return _Row(cells | {"Verdict": "not tried"})
        verdict = "not checked"
        try:
            exercise, verdict = self._exercise(lesson, place), "failed"
            change = described(exercise.changes(attempt.changes))
            return _Row(cells | {"Change": change}, exercise, exercise.recipes(attempt.changes), attempt.overlaps)
        except InputError as error:
            return _Row(cells | {"Verdict": verdict, "Change": described(attempt.changes), "Note": str(error)})


def _right(step: Step, answer: str) -> str:
    return "" if not step.correct else "yes" if answer == step.correct else "no"


def _verdict(row: _Row, outcomes: Mapping[Recipe, Outcome]) -> dict[str, str]:
    if row.exercise is None:
        return {}
    overlaps = []
    for outcome in map(outcomes.get, row.recipes):
        if outcome is None or isinstance(outcome, InputError):
            return {"Verdict": "not checked", "Note": str(outcome or "")}
        overlaps.append(row.exercise.overlap(outcome))
    differs = bool(row.claimed) and not np.isclose(min(row.claimed), min(overlaps), rtol=0, atol=ALIKE)
    return {
        "Verdict": "passed" if row.exercise.passes(overlaps) else "failed",
        "Worst overlap": f"{min(overlaps):.3f}",
        "Note": f"The file says {min(row.claimed):.3f}." if differs else "",
    }
