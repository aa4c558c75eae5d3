"""One screen of a lesson: a step's question, or its answer."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tracking.analysis.drift.stored import analysis_key, peek
from tracking.figures.inspection.maps import on_player
from tracking.figures.shapes import Layer
from tracking.lessons.authoring import LETTERS
from tracking.lessons.exercises import Exercise
from tracking.lessons.facts import Facts, facts_of, frame_of, holds, unusual
from tracking.lessons.lesson import OVERLAP_VIEW, Lesson, Screen, Step, lessons
from tracking.lessons.views import ANALYSES, focus_of, marks_of, overlap_figure, panel_of
from tracking.runs import Run, jobs
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.inspection import panels
from tracking.ui.inspection.layers import ready_layers
from tracking.ui.lessons.common import EDITING, desk, offer_sharing, shelf, turn_to, words
from tracking.ui.lessons.contents import hand_in_button
from tracking.ui.lessons.exercise import exercise_screen
from tracking.ui.lessons.saving import save_button
from tracking.ui.lessons.toy import toy_screen
from tracking.ui.notices import guarded, plain, problems, show_refusal
from tracking.ui.page import controls, go
from tracking.ui.playback import player
from tracking.ui.progress import background, ensure_runs
from tracking.ui.queries import checked_overlays
from tracking.ui.view import View
from tracking.ui.visitors import library, visitor

PRESENTED = 2, 3
"""The widths of the video and the view, whose type is larger in presenter mode."""


def teach(lesson: Lesson) -> None:
    offer_sharing(lesson)
    if not lesson.steps:
        st.info("This lesson has no step yet.")
        st.button("All lessons", on_click=turn_to)
        return
    place = _place(lesson)
    step, screen, revealed = lesson.steps[place // 2], lesson.screens[place], bool(place % 2)
    _navigation(lesson, place)
    needed = list(lesson.runs) if lesson.facts else screen.runs
    with st.empty(), st.container():
        made = ensure_runs([lesson.runs[name].recipe(0, library().open) for name in needed], key="lesson")
        runs = dict(zip(needed, made or (), strict=False))
        layers = None if made is None else _prepared(screen, runs)
    if layers is None:
        st.caption("A lesson's runs and maps are computed once. `tracklens lessons` prepares them all before class.")
        return
    facts, shown = facts_of(lesson, runs), [runs[name] for name in screen.runs]
    on_screen = state.view().recipe
    if shown and not (on_screen and on_screen.key == shown[0].recipe.key):  # A link keeps its own frame.
        staged = replace(View.of(shown[0].recipe, shown[0].sequence), overlays=checked_overlays(screen.overlays))
        state.show(staged, frame_of(screen.frame, facts), screen.play)
    exercise = step.task and Exercise.of(lesson, step, library().open)
    with st.container(key="card"), st.container(key="revealed" if revealed else "predicting", gap="xsmall"):
        if exercise:
            st.markdown(f"{words(lesson, step.answer if revealed else step.question, facts)} **{exercise.rules}**")
        else:
            (_answer if revealed else _question)(lesson, place, step, facts)
    with st.container(key="lesson-screen"):
        left, right = st.columns(PRESENTED if state.presenting() else 2, gap="medium")
    beside = right.container(key="large" if state.presenting() else "usual", gap="xsmall")
    with left:
        if screen.toy:
            toy_screen(screen, beside)
        elif exercise:
            exercise_screen(lesson, step, exercise, shown[0], beside)
        else:
            _frame(screen, shown, [lesson.runs[name].label for name in screen.runs], layers, beside)


def _prepared(screen: Screen, runs: dict[str, Run]) -> list[Layer] | None:
    """The screen's layers, once they and any analysis are ready. A step that plays must not start without its map."""
    if not screen.runs:
        return []
    run = runs[screen.runs[0]]
    if screen.page == "drift" and screen.view in ANALYSES:
        name, analyse = ANALYSES[screen.view]
        key, label = f"{name}-{analysis_key(run)}", "Analysing the run"
        start = partial(jobs.submit, visitor(), analyse, run, key=key, label=label)
        if peek(name, run) is None and background(label, start, key=key) is None:
            return None
    layers = ready_layers(run, screen.layers)
    return layers if len(layers) == len(screen.layers) else None


@st.fragment
def _frame(screen: Screen, runs: list[Run], labels: list[str], layers: list[Layer], place: DeltaGenerator) -> None:
    """The video stays live, so the class can check an answer on other frames."""
    focus, panel = focus_of(screen, runs[0], state.frame()), None
    with place, problems():
        panel = panel_of(screen, focus)
    named = labels if labels[1:] or screen.page == "inspect" else [""]
    player(runs, labels=named, layers=layers, marks=marks_of(screen, runs[0]), clicker=False, **on_player(panel, focus))
    with place:
        if panel and panel.cards:
            panels.show_cards(panel.cards, focus)
        elif panel:
            if panel.note:
                st.markdown(plain(panel.note))
            panels.show_charts(panel, focus, screen.view)
            panels.show_equation(panel)
        elif screen.view == OVERLAP_VIEW:
            with st.container(key="charts"):
                identity = [analysis_key(run) for run in runs], labels
                chart(partial(overlap_figure, runs, labels), key="overlaps", time=True, stretch=True, cache=identity)


def _place(lesson: Lesson) -> int:
    """Which of the lesson's screens the link names: a step's question, or its answer."""
    numbers = [str(number) for number in range(1, len(lesson.steps) + 1)]
    step = numbers.index(state.linked("step")) if state.linked("step") in numbers else 0
    return 2 * step + bool(state.linked("answer"))


def _navigation(lesson: Lesson, place: int) -> None:
    link, screen, step = state.linked("lesson"), lesson.screens[place], lesson.steps[place // 2]
    course = {link: lesson} if lesson.own else lessons()
    places = [(name, at) for name, each in course.items() for at in range(len(each.screens))]
    back, _, ahead = [(), *places, ()][places.index((link, place)) :][:3]
    forward = "Finish" if not ahead else "Next" if ahead[0] == link else "Next lesson"

    def turn(to: tuple[str, int] | tuple[()]) -> None:
        """A toy or an exercise stays as it is between a step's two screens."""
        same_step = to and (to[0], to[1] // 2) == (link, place // 2)
        name, at = to or ("", None)
        turn_to(name, at, **{option: state.linked(option) for option in ("points", "tried") if same_step})

    with st.container(key="lesson-bar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        where = f"{words(lesson, lesson.title)}, {place // 2 + 1} of {len(lesson.steps)}"
        st.container(key="lesson-title").markdown(f"**{words(lesson, step.title)}** &ensp; :gray[{where}]")
        with controls("lesson", horizontal=True, width="content", vertical_alignment="center"):
            st.button("All lessons", type="tertiary", icon=":material/apps:", on_click=turn_to)
            if shelf().owns(link):
                st.button(
                    "Edit", type="tertiary", icon=":material/edit:", on_click=partial(turn_to, link, mode=EDITING)
                )
            if screen.runs:
                title = "Drift" if screen.page == "drift" else "Inspect"
                st.button(title, type="tertiary", icon=":material/troubleshoot:", on_click=_look_closer, args=(screen,))
            save_button(lesson)
            if step.task or place // 2 == len(lesson.steps) - 1:
                hand_in_button()
        st.button("Back", key="lesson-back", shortcut="PageUp", on_click=turn, args=(back,), disabled=not back)
        label = forward if place % 2 else "Hint" if step.task else "Reveal"
        st.button(label, key="lesson-next", shortcut="PageDown", type="primary", on_click=turn, args=(ahead,))
    show_refusal("answer")


def _look_closer(screen: Screen) -> None:
    if screen.page == "drift":
        go("drift", view=screen.view, episode=screen.choice.partition(",")[0])
    probe = ",".join(map(str, screen.point or ()))
    go("inspect", view=screen.view, choice=screen.choice, layers=",".join(screen.layers), probe=probe)


def _question(lesson: Lesson, place: int, step: Step, facts: Facts) -> None:
    def guess(letter: str, choice: str) -> None:
        turn_to(state.linked("lesson"), place + 1, guess=letter, points=state.linked("points"))
        desk().answer(lesson, step, choice)

    st.markdown(words(lesson, step.question, facts))
    with st.container(horizontal=True, gap="xsmall"):
        for letter, choice in zip(LETTERS, step.choices, strict=False):
            label = f"**{letter}** &ensp;{words(lesson, choice)}"
            st.button(label, key=f"guess-{letter}", on_click=guarded("answer", guess), args=(letter, choice))
    if step.question and not step.choices and not state.presenting():
        key = state.mirror(f"answer-{step.key}", desk().on(lesson).answers.get(step.key, ""))
        write = guarded("answer", lambda: desk().answer(lesson, step, st.session_state[key]))
        options = {"placeholder": "Your answer", "label_visibility": "collapsed", "max_chars": 2000}
        st.text_input("Your answer", key=key, on_change=write, **options)  # type: ignore[call-overload]


def _answer(lesson: Lesson, place: int, step: Step, facts: Facts) -> None:
    if not all(holds(claim, facts) for claim in step.claims):
        st.markdown(f":orange-badge[A different result] {unusual(step)}")
        return
    guess = dict(zip(LETTERS, step.choices, strict=False)).get(state.linked("guess"))
    verdict = "" if not guess else ":green-badge[Right] " if guess == step.correct else ":orange-badge[Not so] "
    lead = f"{verdict}**{words(lesson, step.correct)}**. " if step.correct else ""
    st.markdown(lead + words(lesson, step.answer, facts))
