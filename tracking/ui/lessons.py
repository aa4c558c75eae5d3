"""The Lessons page: a list of lessons, or one step of a lesson. The place in it lives in the link."""

from dataclasses import replace
from functools import partial

import streamlit as st
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from tracking.figures.compare import overlap_over_time
from tracking.figures.inspection.panel import Focus
from tracking.figures.shapes import Layer
from tracking.lessons.facts import Facts, facts_of, filled, frame_of, holds
from tracking.lessons.lesson import Lesson, Screen, Step, lesson_named, lessons
from tracking.runs import Run
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.inspection import panels
from tracking.ui.inspection.layers import ready_layers
from tracking.ui.notices import problems
from tracking.ui.page import controls, go
from tracking.ui.playback import player
from tracking.ui.progress import ensure_runs
from tracking.ui.queries import checked_overlays
from tracking.ui.view import View
from tracking.ui.visitors import library

COLUMNS = 3
PRESENTED = 2, 3
"""The widths of the video and the view, whose type is larger in presenter mode."""
LETTERS = "ABCDE"
OVERLAP_HEIGHT = 460


def chosen_lesson() -> Lesson | None:
    with problems():
        if name := state.linked("lesson"):
            return lesson_named(name)
    return None


def contents() -> None:
    state.show(View(), lesson="", step="", answer="", guess="")
    st.markdown(
        "**Five minutes each.** Every step asks for a prediction, and then shows the answer on a real run. "
        "**Present**, at the top right, enlarges the type and hides the controls; a clicker then steps through."
    )
    listed = list(lessons().values())
    for start in range(0, len(listed), COLUMNS):
        for position, (column, lesson) in enumerate(zip(st.columns(COLUMNS), listed[start:], strict=False), start + 1):
            with column, st.container(border=True, height="stretch", key=f"lesson-card-{position}", gap="xsmall"):
                st.image(library().thumbnail(next(iter(lesson.runs.values())).sequence), width="stretch")
                st.markdown(f"**{position}. {lesson.title}**  \n{lesson.summary}")
                st.space("stretch")
                st.button(
                    "Start",
                    key=f"start-{lesson.name}",
                    icon=":material/play_arrow:",
                    shortcut="PageDown" if position == 1 else None,
                    on_click=_open,
                    args=(lesson.name,),
                )


def teach(lesson: Lesson) -> None:
    place = _place(lesson)
    step, screen, revealed = lesson.steps[place // 2], lesson.screens[place], bool(place % 2)
    _navigation(lesson, place)
    recipes = lesson.recipes(opener=library().open)
    with st.empty(), st.container():
        made = ensure_runs(recipes.values(), key="lesson")
        runs = dict(zip(recipes, made or (), strict=False))
        layers = ready_layers(runs[screen.runs[0]], screen.layers) if runs else []
    if not runs or len(layers) < len(screen.layers):  # A step that plays must not start without its map.
        st.caption("A lesson's runs and maps are computed once. `tracklens lessons` prepares them all before class.")
        return
    facts, shown = facts_of(lesson, runs), [runs[name] for name in screen.runs]
    if state.view().recipe != shown[0].recipe:  # A link that was made on this screen keeps its own frame.
        staged = replace(View.of(shown[0].recipe, shown[0].sequence), overlays=checked_overlays(screen.overlays))
        state.show(staged, frame_of(screen.frame, facts), screen.play)
    with st.container(key="card"), st.container(key="revealed" if revealed else "predicting", gap="xsmall"):
        (_answer if revealed else _question)(lesson, place, step, facts)
    left, right = st.container(key="lesson-screen").columns(PRESENTED if state.presenting() else 2, gap="medium")
    with left:
        labels = [lesson.runs[name].label for name in screen.runs]
        beside = right.container(key="large" if state.presenting() else "usual", gap="xsmall")
        _frame(screen, shown, labels, layers, beside)


@st.fragment
def _frame(screen: Screen, runs: list[Run], labels: list[str], layers: list[Layer], place: DeltaGenerator) -> None:
    """The video stays live, so the class can check an answer on other frames."""
    focus = Focus(runs[0], state.frame(), screen.choice)
    panel = screen.panel(focus)
    player(runs, labels=labels, layers=layers, clicker=False, **panels.on_player(panel, focus))
    with place:
        if panel and panel.cards:
            panels.show_cards(panel.cards, focus)
        elif panel:
            panels.show_charts(panel, focus, screen.view)
            panels.show_equation(panel)
        else:
            with st.container(key="charts"):
                identity = [run.key for run in runs], labels
                chart(partial(_overlaps, runs, labels), key="overlaps", time=True, stretch=True, cache=identity)


def _overlaps(runs: list[Run], labels: list[str]) -> Figure:
    figure = overlap_over_time(runs).update_layout(height=OVERLAP_HEIGHT, showlegend=True)
    for trace, label in zip(figure.data, labels, strict=True):
        trace.update(name=label, line_width=3)
    return figure


def _place(lesson: Lesson) -> int:
    """Which of the lesson's screens the link names: a step's question, or its answer."""
    numbers = [str(number) for number in range(1, len(lesson.steps) + 1)]
    step = numbers.index(state.linked("step")) if state.linked("step") in numbers else 0
    return 2 * step + bool(state.linked("answer"))


def _open(name: str, place: int = 0, guess: str = "") -> None:
    """The view is left without a run, and gets the screen's own once that has been computed."""
    state.show(View(), lesson=name, step=place // 2 + 1 if name else "", answer="1" * (place % 2), guess=guess)


def _navigation(lesson: Lesson, place: int) -> None:
    names, screen, count = list(lessons()), lesson.screens[place], len(lesson.steps)
    places = [(each.name, at) for each in lessons().values() for at in range(len(each.screens))]
    back = [(), *places][places.index((lesson.name, place))]
    if place + 1 < len(lesson.screens):
        forward, ahead = "Next" if place % 2 else "Reveal", (lesson.name, place + 1)
    else:
        following = [*names, ""][names.index(lesson.name) + 1]
        forward, ahead = "Next lesson" if following else "Finish", (following, 0)
    with st.container(key="lesson-bar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        title = f"**{lesson.steps[place // 2].title}** &ensp; :gray[{lesson.title}, {place // 2 + 1} of {count}]"
        st.container(key="lesson-title").markdown(title)
        with controls("lesson", horizontal=True, width="content", wrap=False):
            st.button("All lessons", type="tertiary", icon=":material/apps:", on_click=_open, args=("",))
            st.button("Inspect", type="tertiary", icon=":material/troubleshoot:", on_click=_inspect, args=(screen,))
        st.button("Back", key="lesson-back", shortcut="PageUp", on_click=_open, args=back, disabled=not back)
        st.button(forward, key="lesson-next", shortcut="PageDown", type="primary", on_click=_open, args=ahead)


def _inspect(screen: Screen) -> None:
    go("inspect", view=screen.view, choice=screen.choice, layers=",".join(screen.layers))


def _question(lesson: Lesson, place: int, step: Step, facts: Facts) -> None:
    st.markdown(filled(step.question, facts))
    with st.container(horizontal=True, gap="xsmall"):
        for letter, choice in zip(LETTERS, step.choices, strict=False):
            st.button(
                f"**{letter}** &ensp;{choice}",
                key=f"guess-{letter}",
                on_click=_open,
                args=(lesson.name, place + 1, letter),
            )


def _answer(lesson: Lesson, place: int, step: Step, facts: Facts) -> None:
    if not all(holds(claim, facts) for claim in step.claims):
        st.markdown(
            ":orange-badge[A different result] Rounding differs between processors, and tracking amplifies it. "
            f"The usual answer is **{step.correct}**, but the run on this computer does not bear it out."
        )
        return
    guess = dict(zip(LETTERS, step.choices, strict=False)).get(state.linked("guess"))
    verdict = "" if not guess else ":green-badge[Right] " if guess == step.correct else ":orange-badge[Not so] "
    st.markdown(f"{verdict}**{step.correct}.** {filled(step.answer, facts)}")
