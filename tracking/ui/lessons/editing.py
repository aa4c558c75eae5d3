"""A teacher's lesson as a form. Every change is saved at once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from tracking import limits
from tracking.exports import Overlays, export_frame
from tracking.lessons.authoring import MOST_SEEDS, question_screen, with_changed_step, with_moved_step, without_step
from tracking.lessons.exercises import Exercise
from tracking.lessons.lesson import Lesson, Step, Task
from tracking.runs import Recipe, cached_run
from tracking.sequences.thumbnails import data_address
from tracking.ui import state
from tracking.ui.lessons.common import offer_sharing, shelf, turn_to
from tracking.ui.lessons.saving import save_button
from tracking.ui.notices import guarded, plain, problems, show_refusal
from tracking.ui.visitors import library

PICTURE_SIDE, TASK_FRAMES = 400, 30
NO_ANSWER = "None is marked"


def edit(lesson: Lesson) -> None:
    offer_sharing(lesson)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.button("All lessons", type="tertiary", icon=":material/apps:", on_click=turn_to)
        st.space("stretch")
        if shelf().is_shared(lesson.name):
            about = "Links to this lesson stop working. Its clips have their own Stop sharing, on the Sequences page."
            st.button("Stop sharing", type="tertiary", help=about, on_click=shelf().unshare, args=(lesson.name,))
        with st.popover("Delete", icon=":material/delete:", type="tertiary"):
            st.button("Delete this lesson for good", type="primary", on_click=_delete, args=(lesson.name,))
        save_button(lesson)
        start = partial(turn_to, lesson.name, 0)
        st.button("Start", type="primary", icon=":material/play_arrow:", disabled=not lesson.steps, on_click=start)
    show_refusal("editing")
    left, right = st.columns([2, 3])
    rename = _changing(lesson, lambda kept, text: replace(kept, title=text.strip() or kept.title))
    _field(left.text_input, "Title", "lesson-name", lesson.title, rename, max_chars=200)
    describe = _changing(lesson, lambda kept, text: replace(kept, summary=text))
    _field(right.text_input, "Summary", "lesson-summary", lesson.summary, describe, max_chars=500)
    for place, step in enumerate(lesson.steps):
        with st.container(border=True, key=f"step-{step.key}"):
            _step(lesson, step, place)
    st.caption("For another step, press **Add to lesson** at the top of Track, Inspect or Drift.")


def _delete(name: str) -> None:
    shelf().remove(name)
    turn_to()


def _changing(lesson: Lesson, change: Callable[..., Lesson]) -> Callable[..., None]:
    return guarded("editing", lambda *values: shelf().change(lesson.name, lambda kept: change(kept, *values)))


def _field(
    widget: Callable[..., Any], label: str, key: str, value: object, save: Callable[[Any], None], **options: Any
) -> None:
    widget(label, key=state.mirror(key, value), on_change=lambda: save(st.session_state[key]), **options)


def _step(lesson: Lesson, step: Step, place: int) -> None:
    def field(
        widget: Callable[..., Any], label: str, value: object, changes: Callable[[Any], dict[str, Any]], **options: Any
    ) -> None:
        save = _changing(lesson, lambda kept, new: with_changed_step(kept, step.key, **changes(new)))
        _field(widget, label, f"step-{step.key}-{label}", value, save, **options)

    picture, question, answer = st.columns([2, 3, 3])
    recipe, text = None, {"max_chars": limits.LESSON_TEXT, "height": 90}
    with picture:
        with st.container(gap="xsmall"), problems():
            _picture(recipe := lesson.runs[step.after.runs[0]].recipe(0, library().open), step)
        _buttons(lesson, step, place)
    with question:
        title = f"Title of step {place + 1}"
        field(st.text_input, title, step.title, lambda new: {"title": new.strip() or step.title}, max_chars=200)
        field(st.text_area, "Question", step.question, lambda new: {"question": new}, **text)
        field(st.text_area, "Hint" if step.task else "Answer", step.answer, lambda new: {"answer": new}, **text)
    with answer:
        if recipe:
            count, frame = recipe.sequence.stop - recipe.sequence.start, int(step.after.frame)
            first = Task((frame, min(frame + TASK_FRAMES, count - 1)))
            about = "Students change settings to hold the target, and the app checks them."
            field(st.toggle, "Set a task", bool(step.task), lambda on: {"task": first if on else None}, help=about)
        if step.task and recipe:
            _task(field, step.task, recipe)
            with problems():
                st.caption(Exercise.of(lesson, step, library().open).rules)
            return
        lines = "\n".join(step.choices)
        field(
            st.text_area,
            "Choices, one on each line",
            lines,
            _choices,
            placeholder="Without any, students write.",
            **text,
        )
        if step.choices:
            options = {"options": ["", *step.choices], "format_func": lambda choice: choice or NO_ANSWER}
            field(st.selectbox, "The right one", step.correct, lambda new: {"correct": new}, **options)
        label = "Show the view with the question"
        field(st.checkbox, label, bool(step.before.view), lambda on: {"before": question_screen(step.after, on)})
        field(st.checkbox, "Play on Reveal", step.after.play, lambda on: {"after": replace(step.after, play=on)})


def _choices(lines: str) -> dict[str, Any]:
    return {"choices": list(dict.fromkeys(filter(None, map(str.strip, lines.splitlines()))))}


def _picture(recipe: Recipe, step: Step) -> None:
    frame = min(int(step.after.frame), recipe.sequence.stop - recipe.sequence.start - 1)
    if run := cached_run(recipe):
        st.image(data_address(export_frame([run], frame, Overlays(), longest_side=PICTURE_SIDE)), width="stretch")
    st.caption(f"{plain(recipe.label)} on {plain(recipe.sequence.name)}, frame {recipe.sequence.start + frame}")


def _buttons(lesson: Lesson, step: Step, place: int) -> None:
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        for word, icon, by in (("Earlier", "arrow_upward", -1), ("Later", "arrow_downward", 1)):
            st.button(
                f":material/{icon}:",
                key=f"{word.lower()}-{step.key}",
                help=word,
                disabled=not 0 <= place + by < len(lesson.steps),
                on_click=_changing(lesson, with_moved_step),
                args=(step.key, by),
            )
        st.button("Show", key=f"show-{step.key}", on_click=turn_to, args=(lesson.name, 2 * place))
        with st.popover(":material/delete:", help="Remove this step", key=f"removing-{step.key}"):
            remove = _changing(lesson, without_step)
            st.button("Remove this step", key=f"remove-{step.key}", type="primary", on_click=remove, args=(step.key,))


def _task(field: Callable[..., None], task: Task, recipe: Recipe) -> None:
    def changed(**values: Any) -> dict[str, Any]:
        return {"task": replace(task, **values)}

    start, last = recipe.sequence.start, recipe.sequence.stop - 1
    if last > start:
        frames = tuple(min(start + each, last) for each in task.frames)
        ends = {"min_value": start, "max_value": last}
        field(st.slider, "Frames", frames, lambda new: changed(frames=(new[0] - start, new[1] - start)), **ends)
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        for label, name, low, high, by in (
            ("Overlap", "overlap", 0.05, 1.0, 0.05),
            ("Settings", "changes", 1, 5, 1),
            ("Seeds", "seeds", 1, MOST_SEEDS, 1),
        ):
            value, limit = min(max(getattr(task, name), low), high), {"min_value": low, "max_value": high, "step": by}
            field(st.number_input, label, value, lambda new, name=name: changed(**{name: round(new, 2)}), **limit)
