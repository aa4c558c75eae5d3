"""A run's episodes: waiting for them, choosing one, and showing it as a strip of frames."""

from functools import partial
from typing import Any

import streamlit as st

from tracking import figures
from tracking.analysis.drift import Episode, find_episodes, find_spans
from tracking.analysis.drift.spans import OFF, STEADY, has_truth, true_boxes
from tracking.analysis.drift.stored import analysis_key, peek
from tracking.analysis.metrics import visible
from tracking.runs import Run, jobs
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.drift.screen import Screen, draw_truth_button, lead, show_view
from tracking.ui.progress import background
from tracking.ui.visitors import visitor


def chosen_episode(run: Run) -> Episode | None:
    """The episode that the link names, under a picker. None while they are being diagnosed, or if there are none."""
    if not find_spans(run):
        _nothing_found(run)
        return None
    key = f"episodes-{analysis_key(run)}"
    episodes: list[Episode] | None = peek("episodes", run) or background(
        "Replaying each onset", partial(jobs.submit, visitor(), find_episodes, run, key=key), key=key
    )
    if not episodes:
        return None
    by_start = {str(episode.start): episode for episode in episodes}
    if state.linked("episode") not in by_start:
        frame = state.current_frame()
        here = next((episode for episode in episodes if episode.start <= frame <= episode.end), episodes[0])
        state.set_linked("episode", here.start)
        if frame == 0:
            state.set_frame(here.evidence.frame)
    chosen = by_start[state.linked("episode")]

    def choose(episode: Episode) -> None:
        show_view(state.linked("view"), episode.evidence.frame, episode=episode.start, remedy="")

    place = episodes.index(chosen)
    titles = {
        start: _title(episode, number, len(episodes)) for number, (start, episode) in enumerate(by_start.items(), 1)
    }
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        st.selectbox(
            "Episode",
            list(titles),
            format_func=titles.__getitem__,
            key=state.mirror("episode", str(chosen.start)),
            on_change=lambda: choose(by_start.get(st.session_state["episode"], chosen)),
            label_visibility="collapsed",
        )
        for name, icon, step in (("Previous", "chevron_left", -1), ("Next", "chevron_right", 1)) * (len(episodes) > 1):
            other = episodes[(place + step) % len(episodes)]
            st.button(
                f":material/{icon}:", key=f"episode-{name}", help=f"{name} episode", on_click=choose, args=(other,)
            )
    return chosen


def episode_screen(run: Run, episode: Episode | None, **options: Any) -> Screen:
    """The run with its episodes marked, over the chosen one's filmstrip."""
    below = partial(filmstrip, run, episode) if episode else None
    return Screen([run], {"marks": figures.episode_marks(run), **options}, below)


def filmstrip(run: Run, episode: Episode, fork: Run | None = None) -> None:
    def seek(point: dict[str, Any]) -> None:
        state.set_frame(int(point["customdata"]))

    identity = analysis_key(run), episode.start, fork and fork.key
    chart(
        partial(figures.episode_filmstrip, run, episode, fork),
        key="filmstrip",
        cache=identity,
        stretch=True,
        on_click=seek,
    )


def _title(episode: Episode, number: int, count: int) -> str:
    ending = "no recovery" if episode.recovery is None else f"recovery {episode.recovery}"
    if episode.suspected:
        return f"Suspected episode {number} of {count}: onset {episode.start}, {ending}"
    return f"Episode {number} of {count}: onset {episode.start}, loss {episode.loss}, {ending} ({episode.cause})"


def _nothing_found(run: Run) -> None:
    if has_truth(run):
        boxed = int(visible(true_boxes(run)).sum())
        where = "Its" if boxed == len(run) else f"On the {boxed:,} frames with a true box, its"
        lead("This run held its target", f"{where} overlap never stayed under {OFF} for {STEADY} frames in a row.")
        st.caption("To study a failure, try a paper preset, or a scene that breaks it.")
        st.button("Show one that fails", icon=":material/troubleshoot:", on_click=_open_example)
        return
    if run.confidences.min() == run.confidences.max():
        lead("Nothing to go on", "This run reports no confidence, and the clip has no ground truth to compare it with.")
    else:
        lead(
            "No drift is suspected",
            "The tracker stayed sure of itself. A tracker can be sure and wrong, and only ground truth shows that.",
        )
    draw_truth_button(type="primary")


def _open_example() -> None:
    state.choose_sequence("demo:occlusion")
    state.choose_tracker("mkb", "paper")
    state.current_view().wanted = True
    show_view("cause", episode="")
