"""The Cause view: one sentence, one picture, and the parameters that bear on it."""

from functools import partial

import streamlit as st

from tracking import figures
from tracking.analysis.drift import Cause, Episode
from tracking.analysis.drift.fixes import obstacle
from tracking.analysis.drift.remedies import fork_frame, relevant_parameters
from tracking.analysis.drift.scoring import can_score
from tracking.analysis.drift.stored import analysis_key
from tracking.figures import style
from tracking.figures.shapes import Dots, Mark, Shape
from tracking.geometry import centers
from tracking.runs import Run
from tracking.runs.recipe import shown
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.drift.episodes import chosen_episode, episode_screen
from tracking.ui.drift.fixes import start_search
from tracking.ui.drift.screen import Screen, draw_truth_button, lead, show_view
from tracking.ui.notices import plain
from tracking.ui.page import go


def cause_view(run: Run) -> Screen:
    episode = chosen_episode(run)
    if episode is None:
        return episode_screen(run, None)
    lead(episode.headline, episode.explanation)
    chart(
        partial(figures.cause_figure, run, episode), key="cause", cache=(analysis_key(run), episode.start), stretch=True
    )
    _parameters(run, episode)
    _actions(run, episode)
    if not (episode.suspected or can_score(run)):
        st.caption(_limits(run))
    marks, evidence = figures.episode_marks(run), episode.evidence
    if evidence.update is not None:
        marks.append(Mark(evidence.update, label="update to blame", color=style.ACCENT))
    shapes: list[Shape] = []
    if evidence.particles is not None and episode.cause is Cause.UNSAMPLED and state.current_frame() == evidence.frame:
        shapes.append(Dots(centers(evidence.particles), style.ACCENT, radius=1.5))
    return episode_screen(run, episode, marks=marks, shapes=shapes)


def _parameters(run: Run, episode: Episode) -> None:
    if episode.suspected or not (names := relevant_parameters(run, episode)):
        return
    parameters = run.parameters_at(fork_frame(episode))
    declarations = [parameters.declarations()[name] for name in names]
    badges = " ".join(f":gray-badge[{each.label} **{shown(getattr(parameters, each.name))}**]" for each in declarations)
    st.markdown(
        f":small[What bears on it:] {badges}",
        help="\n\n".join(f"**{each.label}.** {plain(each.help)}" for each in declarations),
    )


def _actions(run: Run, episode: Episode) -> None:
    reason, evidence = obstacle(run, episode), episode.evidence

    def inspect() -> None:
        state.set_frame(evidence.frame)
        go("inspect")

    with st.container(horizontal=True, gap="xsmall"):
        if episode.suspected:
            draw_truth_button(type="primary")
        elif not reason:
            st.button(
                "Find a fix", type="primary", icon=":material/healing:", on_click=start_search, args=(run, episode)
            )
        if not run.recipe.imported:
            how, frame = ("box", episode.loss) if reason else ("parameters", fork_frame(episode))
            label = "Redraw the box" if reason else "Fork by hand"
            st.button(label, icon=":material/call_split:", on_click=partial(show_view, "fork", frame, how=how))
        if evidence.update is not None:
            st.button(
                "See that update", icon=":material/school:", on_click=show_view, args=("updates", evidence.update)
            )
        st.button(f"Inspect frame {evidence.frame}", type="tertiary", icon=":material/search:", on_click=inspect)
    if reason:
        st.caption(plain(reason))


def _limits(run: Run) -> str:
    name = "An imported result" if run.recipe.imported else plain(run.recipe.entry.title)
    return f"{name} cannot score the true box, so this page cannot tell whether the target was out-scored or unlearned."
