"""Making and changing a teacher's lesson, and carrying it to another library as a file."""

import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tracking import limits
from tracking.errors import InputError
from tracking.figures.player import OVERLAYS
from tracking.lessons.files import file_text, read_file
from tracking.lessons.lesson import OVERLAP_VIEW, Lesson, Screen, Step, Trial
from tracking.runs import Recipe
from tracking.runs.sharing import recipe_data
from tracking.sequences import Library, SequenceId
from tracking.sequences.base import SCENE_PREFIXES

NAME = re.compile("[0-9a-f]{16}")
LETTERS = "ABCDEFGH"
"""One for each of a question's choices."""
MOST_SEEDS = 10


def new_lesson(title: str) -> Lesson:
    return Lesson(secrets.token_hex(8), title.strip() or "My lesson", own=True)


def with_step(lesson: Lesson, title: str, runs: Iterable[tuple[str, Recipe]], screen: Screen) -> Lesson:
    """One more step, of these labelled runs. A view that tells how the run ends waits for Reveal."""
    key = secrets.token_hex(8)
    trials = {
        f"{key}-{place}": Trial(label, recipe.sequence.id, recipe.tracker, recorded=recipe_data(recipe))
        for place, (label, recipe) in enumerate(runs)
    }
    after = replace(screen, runs=list(trials), revealed=True)
    step = Step(key, title, question_screen(after, screen.view not in (OVERLAP_VIEW, "cause")), after)
    return replace(lesson, runs=lesson.runs | trials, steps=[*lesson.steps, step])


def question_screen(after: Screen, with_view: bool) -> Screen:
    return replace(after, revealed=False, play=False, view=after.view * with_view)


def with_changed_step(lesson: Lesson, key: str, **changes: Any) -> Lesson:
    """A right answer that is no longer among the choices is dropped."""
    steps = [replace(step, **changes) if step.key == key else step for step in lesson.steps]
    return replace(
        lesson, steps=[replace(step, correct=step.correct * (step.correct in step.choices)) for step in steps]
    )


def with_moved_step(lesson: Lesson, key: str, by: int) -> Lesson:
    steps = list(lesson.steps)
    for place in [place for place, step in enumerate(steps) if step.key == key]:
        steps.insert(max(place + by, 0), steps.pop(place))
    return replace(lesson, steps=steps)


def without_step(lesson: Lesson, key: str) -> Lesson:
    steps = [step for step in lesson.steps if step.key != key]
    return replace(lesson, steps=steps, runs={name: lesson.runs[name] for step in steps for name in step.after.runs})


def check_lesson(lesson: Lesson) -> Lesson:
    """Refuse what the app could not have made, or is past a limit."""
    limits.check("The lesson", len(lesson.steps), limits.LESSON_STEPS, "steps")
    for step in lesson.steps:
        limits.check("A question", len(step.choices), len(LETTERS), "choices")
        for text in (lesson.title, lesson.summary, step.title, step.question, step.answer, *step.choices):
            limits.check("One of the lesson's texts", len(text), limits.LESSON_TEXT, "letters")
    sound = [
        lesson.own and NAME.fullmatch(lesson.name) and not lesson.facts,
        len({step.key for step in lesson.steps if NAME.fullmatch(step.key)}) == len(lesson.steps),
        all(trial.recorded for trial in lesson.runs.values()),
        *(_is_sound(screen, lesson) for screen in lesson.screens),
        *(not step.claims for step in lesson.steps),
        *(0 < task.seeds <= MOST_SEEDS and min(task.frames) >= 0 for step in lesson.steps if (task := step.task)),
    ]
    if not all(sound):
        raise InputError("This lesson is damaged: its parts do not fit together.")
    return lesson


def _is_sound(screen: Screen, lesson: Lesson) -> bool:
    known = bool(screen.runs) and lesson.runs.keys() >= set(screen.runs) and set(screen.overlays) <= set(OVERLAYS)
    return known and isinstance(screen.frame, int) and not (screen.toy or screen.formula)


def lesson_file(lesson: Lesson, library: Library) -> str:
    """It holds the runs' recipes and ground truth, but no footage."""
    runs = {}
    for name, trial in lesson.runs.items():
        ref = trial.recipe(0, library.open).sequence
        runs[name] = replace(trial, truth=(ref.truth, ref.estimated))
    return file_text("lesson", replace(lesson, runs=runs))


def read_lesson_file(data: bytes, library: Library) -> Lesson:
    """The lesson on this library's clips, which are recognised by their frames."""
    lesson = check_lesson(read_file("lesson", Lesson, data))
    bases = [SequenceId.parse(entry.id).base for entry in library.entries()]
    lesson = replace(lesson, runs={name: _rehomed(trial, library, bases) for name, trial in lesson.runs.items()})
    lesson.recipes(opener=library.open)
    return lesson


def _rehomed(trial: Trial, library: Library, bases: list[SequenceId]) -> Trial:
    try:
        clip = (trial.recorded or {})["sequence"]
        name, fingerprint, (start, stop) = clip["name"], clip["fingerprint"], map(int, clip["range"])
    except (KeyError, TypeError, ValueError):
        raise InputError("This lesson is damaged: one of its runs names no clip.") from None
    if trial.sequence.startswith(SCENE_PREFIXES):
        return trial
    named = SequenceId.parse(trial.sequence)
    for source in (named, *(base.changed(start=start, stop=stop) for base in (named.base, *bases))):
        with suppress(InputError):
            if library.open(str(source)).fingerprint == fingerprint:
                return replace(trial, sequence=str(source))
    raise InputError(f"This lesson needs the clip {name}. Add it on the Sequences page, and import the lesson again.")
