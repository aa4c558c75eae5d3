"""The Cause view: one sentence, one picture, and the parameters that bear on it."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from tracking import figures
from tracking.analysis.drift import Cause, Episode
from tracking.analysis.drift.fixes import obstacle
from tracking.analysis.drift.remedies import fork_frame, relevant_parameters
from tracking.analysis.drift.scoring import why_unscored
from tracking.analysis.drift.stored import analysis_key
from tracking.figures import style
from tracking.figures.shapes import Dots, Mark, Shape
from tracking.geometry import centers
from tracking.runs import Run
from tracking.runs.recipe import shown
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.drift.asking import estimate_note
from tracking.ui.drift.episodes import episode_screen
from tracking.ui.drift.fixes import find_fix_button
from tracking.ui.drift.screen import Screen, lead, show_view, tabs
from tracking.ui.notices import plain
from tracking.ui.page import go


def cause_view(run: Run, episode: Episode) -> Screen:
    lead(episode.headline, plain(episode.explanation))
    findings, finding = {str(each.cause): each for each in episode.findings}, episode.finding
    if len(findings) > 1:
        finding = findings[tabs("finding", {name: name.capitalize() for name in findings}, "Evidence for")]
    identity = analysis_key(run), episode.start, finding.cause
    chart(partial(figures.cause_figure, run, episode, finding), key="cause", cache=identity, stretch=True)
    _actions(run, episode)
    _parameters(run, episode)
    estimate_note(run)
    if reason := why_unscored(run):
        st.caption(f"{plain(reason)}, so whether the target was out-scored or unlearned is not known.")
    marks, evidence, shapes = figures.episode_marks(run), episode.evidence, list[Shape]()
    if evidence.update is not None:
        marks.append(Mark(evidence.update, label="update to blame", color=style.ACCENT))
    if evidence.particles is not None and finding.cause is Cause.UNSAMPLED and state.frame() == finding.frame:
        shapes.append(Dots(centers(evidence.particles), style.ACCENT, radius=1.5))
    step = "cause", f"{run.sequence.start + episode.start},{finding.cause}"
    return replace(episode_screen(run, episode, marks=marks, shapes=shapes), step=step)


def _parameters(run: Run, episode: Episode) -> None:
    parameters = run.parameters_at(fork_frame(episode))
    if not (names := [name for name in relevant_parameters(run, episode) if name in parameters.in_use()]):
        return
    declarations = [parameters.declarations()[name] for name in names]
    badges = (f":gray-badge[{plain(each.label)} **{shown(getattr(parameters, each.name))}**]" for each in declarations)
    st.markdown(
        f":small[What bears on it:] {' '.join(badges)}",
        help="\n\n".join(f"**{plain(each.label)}.** {plain(each.help)}" for each in declarations),
    )


def _actions(run: Run, episode: Episode) -> None:
    reason, evidence = obstacle(run, episode), episode.evidence
    with st.container(horizontal=True, gap="xsmall"):
        if not reason:
            find_fix_button(run, episode)
        if not run.recipe.imported:
            how, frame = ("box", episode.loss) if reason else ("parameters", fork_frame(episode))
            label = "Redraw the box" if reason else "Fork by hand"
            st.button(label, icon=":material/call_split:", on_click=partial(show_view, "fork", frame, how=how))
        if evidence.update is not None:
            st.button(
                "See that update", icon=":material/school:", on_click=show_view, args=("updates", evidence.update)
            )
        if len(gap := episode.start + np.flatnonzero(~run.sequence.labelled[episode.start : episode.loss])):
            st.button("Add a box", icon=":material/edit:", on_click=show_view, args=("truth", gap[len(gap) // 2]))
        inspect = partial(go, "inspect", run, evidence.frame)
        label = f"Inspect frame {run.sequence.start + evidence.frame}"
        st.button(label, type="tertiary", icon=":material/search:", on_click=inspect)
    if reason:
        st.caption(plain(reason))
