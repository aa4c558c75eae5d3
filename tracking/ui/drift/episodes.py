"""A run's episodes: waiting for them, choosing one, and showing it as a strip of frames."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from tracking import figures
from tracking.analysis import metrics
from tracking.analysis.drift import Episode, find_episodes, find_spans
from tracking.analysis.drift.spans import OFF, STEADY, has_truth
from tracking.analysis.drift.stored import analysis_key, peek
from tracking.runs import Recipe, Run, jobs
from tracking.trackers.registry import entries
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.drift.asking import ask, estimate_note, mending
from tracking.ui.drift.screen import Screen, lead, show_view
from tracking.ui.progress import background
from tracking.ui.visitors import library, visitor


def with_episode(view: Callable[[Run, Episode], Screen], run: Run) -> Screen:
    """A view of the chosen episode, once there is one that true boxes confirm."""
    if waiting := mending(run):
        return waiting
    if not find_spans(run):
        return _held(run) if has_truth(run) else ask(run, None)
    key, label = f"episodes-{analysis_key(run)}", "Diagnosing drift"
    submit = partial(jobs.submit, visitor(), find_episodes, run, key=key, label=label)
    episodes: list[Episode] | None = peek("episodes", run) or background(label, submit, key=key)
    if not episodes:
        return episode_screen(run, None)
    episode = _picker(run, episodes, _chosen(run, episodes))
    return ask(run, episode) if episode.suspected else view(run, episode)


def episode_screen(run: Run, episode: Episode | None, **options: Any) -> Screen:
    """The run with its episodes marked, over the chosen one's filmstrip."""
    below = partial(filmstrip, run, episode) if episode else None
    return Screen([run], {"marks": figures.episode_marks(run), **options}, below)


def filmstrip(run: Run, episode: Episode, fork: Run | None = None) -> None:
    def seek(point: dict[str, Any]) -> None:
        state.set_frame(int(point["customdata"]))

    figure, identity = partial(figures.episode_filmstrip, run, episode, fork), (analysis_key(run), fork and fork.key)
    chart(figure, key="filmstrip", cache=(identity, episode.start), stretch=True, on_click=seek)


def _chosen(run: Run, episodes: list[Episode]) -> Episode:
    """The episode that the link names, or else the one nearest to the frame on screen."""
    by_onset = {str(run.sequence.start + episode.start): episode for episode in episodes}
    if chosen := by_onset.get(state.linked("episode")):
        return chosen
    frame = state.frame()
    chosen = min(episodes, key=lambda each: (each.suspected, max(each.start - frame, frame - each.end, 0)))
    # A frame that someone chose stays. The first frame and that of the question were chosen by nobody.
    onset = chosen.start if not chosen.suspected and (frame == 0 or state.linked("asked")) else None
    asked = state.linked("asked") if chosen.suspected else ""
    state.show(state.view(), onset, episode=run.sequence.start + chosen.start, asked=asked)
    return chosen


def _picker(run: Run, episodes: list[Episode], chosen: Episode) -> Episode:
    def choose(episode: Episode) -> None:
        onset = run.sequence.start + episode.start
        show_view(state.linked("view"), episode.start, episode=onset, remedy="", every="", finding="", asked="")

    place = episodes.index(chosen)
    titles = [_title(run, episode, number, len(episodes)) for number, episode in enumerate(episodes, 1)]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        st.selectbox(
            "Episode",
            titles,
            key=state.mirror("episode", titles[place]),
            on_change=lambda: choose(dict(zip(titles, episodes, strict=True)).get(st.session_state["episode"], chosen)),
            label_visibility="collapsed",
        )
        for name, icon, step in (("Previous", "chevron_left", -1), ("Next", "chevron_right", 1)) * (len(episodes) > 1):
            other = episodes[(place + step) % len(episodes)]
            st.button(
                f":material/{icon}:", key=f"episode-{name}", help=f"{name} episode", on_click=choose, args=(other,)
            )
    return chosen


def _title(run: Run, episode: Episode, number: int, count: int) -> str:
    first = run.sequence.start
    loss = "" if episode.suspected else f"loss {first + episode.loss}, "
    ending = "no recovery" if episode.recovery is None else f"recovery {first + episode.recovery}"
    return f"Episode {number} of {count}: onset {first + episode.start}, {loss}{ending} ({episode.label})"


def _held(run: Run) -> Screen:
    boxed = metrics.scored_frames(run.sequence)
    where = "Its" if boxed == len(run) else f"On the {boxed:,} of {len(run):,} frames with a true box, its"
    lead("This run held its target", f"{where} overlap never stayed under {OFF} for {STEADY} frames in a row.")
    estimate_note(run)
    if run.sequence.labelled.all() and not run.sequence.estimated:
        st.button("Show one that fails", icon=":material/troubleshoot:", on_click=_open_example)
    else:
        st.button("Check the path", icon=":material/edit:", on_click=show_view, args=("truth",))
    return episode_screen(run, None)


def _open_example() -> None:
    recipe = Recipe.of(library().open("demo:occlusion"), next(iter(entries())), preset="paper")
    state.show(recipe, 0, view="cause", episode="")
