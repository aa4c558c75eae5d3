"""A step with a task: choose settings, and have them checked on every seed."""

from dataclasses import replace
from functools import partial

import streamlit as st
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from tracking.analysis.drift.stored import analysis_key
from tracking.figures import style
from tracking.figures.shapes import Mark
from tracking.lessons.exercises import Exercise, described
from tracking.lessons.lesson import Lesson, Step
from tracking.lessons.views import overlap_figure
from tracking.lessons.work import Attempt
from tracking.runs import Run
from tracking.trackers.parameters import Value
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.lessons.common import desk
from tracking.ui.notices import guarded, plain, problems, show_refusal
from tracking.ui.page import go
from tracking.ui.parameters import parameter_widgets
from tracking.ui.playback import player
from tracking.ui.progress import ensure_runs

CHART_HEIGHT = 250


def exercise_screen(lesson: Lesson, step: Step, exercise: Exercise, base: Run, beside: DeltaGenerator) -> None:
    """The settings on screen are the link's, or else this visitor's last."""
    kept, changes, runs = desk().on(lesson).recipes.get(step.key), dict[str, Value](), None
    with beside:
        with st.empty(), problems():
            linked = dict(item.partition(":")[::2] for item in state.linked("tried").split(",") if item)
            changes = exercise.changes(linked or (kept.changes if kept else {}))
        _form(lesson, step, exercise, changes)
        with st.container():
            runs = ensure_runs(exercise.recipes(changes), key="attempt") if changes else None
        shown, labels = [base], ["Unchanged"]
        if runs:
            overlaps = [exercise.overlap(run) for run in runs]
            worst = runs[overlaps.index(min(overlaps))]
            shown, labels = [base, worst], [*labels, f"Yours, seed {worst.recipe.seed}"]
            _verdict(exercise, changes, overlaps, worst)
            if kept and kept.changes == changes and kept.overlaps != overlaps:
                desk().attempt(lesson, step, replace(kept, overlaps=overlaps))
        with st.container(key="charts"):
            figure, identity = partial(_figure, exercise, shown, labels), list(map(analysis_key, shown))
            chart(figure, key="attempt", time=True, stretch=True, cache=(identity, exercise.task))
    mark = Mark(*exercise.task.frames, "the task's frames", style.ACCENT)
    player(shown, labels=labels, marks=[mark], events=False, clicker=False)


def _form(lesson: Lesson, step: Step, exercise: Exercise, changes: dict[str, Value]) -> None:
    parameters, key = exercise.base.parameters_at(0), f"task-{lesson.name}-{step.key}"
    declarations = parameters.declarations()
    edits = st.session_state.setdefault(f"{key}-edits", dict(changes))

    def check() -> None:
        """The edits are read here, since a number that was just typed arrives with the press."""
        wanted = {name: st.session_state.get(f"{key}-{name}", edits.get(name)) for name in filter(None, names)}
        tried = exercise.changes(wanted)
        state.set_linked("tried", ",".join(f"{name}:{value}" for name, value in tried.items()))
        desk().attempt(lesson, step, Attempt(tried))

    names: list[str | None] = []
    for place in range(exercise.task.changes):
        options = [name for name in exercise.settings if name not in names]
        earlier = next((name for name in changes if name in options), None)
        left, right = st.columns(2, vertical_alignment="center")
        name = left.selectbox(
            "Setting" if exercise.task.changes == 1 else f"Setting {place + 1}",
            options,
            options.index(earlier) if earlier else None,
            format_func=lambda name: declarations[name].label,
            placeholder="Choose one to change",
            key=f"{key}-choice-{place}",
        )
        with right:
            parameter_widgets(parameters, key=key, only=[name] if name else [])
        names.append(name)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.button(
            "Check", type="primary", icon=":material/rule:", disabled=not any(names), on_click=guarded(key, check)
        )
        st.caption(" ".join(plain(declarations[name].help) for name in names if name), width="stretch")
    show_refusal(key)


def _verdict(exercise: Exercise, changes: dict[str, Value], overlaps: list[float], worst: Run) -> None:
    badge = ":green-badge[Passed]" if exercise.passes(overlaps) else ":orange-badge[Not yet]"
    numbers = ", ".join(f"**{each:.3f}**" for each in overlaps)
    with st.container(key="verdict", horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"{badge} With {plain(described(changes))}, the overlap is {numbers}.", width="stretch")
        st.button("Look inside", type="tertiary", icon=":material/troubleshoot:", on_click=go, args=("inspect", worst))


def _figure(exercise: Exercise, runs: list[Run], labels: list[str]) -> Figure:
    (first, last), start, least = exercise.task.frames, runs[0].sequence.start, exercise.task.overlap
    place = {"x0": start + first, "x1": start + last, "y0": least, "y1": 1, "line_width": 0, "layer": "below"}
    return overlap_figure(runs, labels, CHART_HEIGHT).add_shape(fillcolor=style.faded(style.ACCENT, 0.18), **place)
