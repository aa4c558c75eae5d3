"""The Fix view: the remedies for an episode, tried as forks and ranked."""

from functools import partial

import streamlit as st

from tracking import figures
from tracking.analysis.drift import Episode, FixSearch, Trial, find_fix
from tracking.analysis.drift.fixes import SEEDS, obstacle, search_key
from tracking.analysis.drift.remedies import fork_frame, remedies_for
from tracking.figures.drift.marks import divergence_marks
from tracking.runs import Run, cache, jobs
from tracking.runs.jobs import Job
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.drift.episodes import chosen_episode, episode_screen, filmstrip
from tracking.ui.drift.forks import outcome
from tracking.ui.drift.screen import Screen, draw_truth_button, lead, open_fork, show_view
from tracking.ui.notices import plain
from tracking.ui.progress import background, ensure_runs
from tracking.ui.visitors import visitor


def start_search(run: Run, episode: Episode) -> None:
    st.session_state.setdefault("fix-searches", set()).add(search_key(run, episode))
    show_view("fix", remedy="")


def fix_view(run: Run) -> Screen:
    episode = chosen_episode(run)
    search = _search(run, episode) if episode else None
    if episode is None or search is None:
        return episode_screen(run, episode)
    trials = {trial.remedy.title: trial for trial in search.trials}
    trial = trials.get(state.linked("remedy")) or search.cure or search.trials[0]
    lead("Found a fix" if search.cure else "No proven fix", search.summary)
    chart(
        partial(figures.fix_figure, search),
        key="remedies",
        cache=search_key(run, episode),
        stretch=True,
        on_click=lambda point: state.set_linked("remedy", [*trials, ""][min(point["curve"], len(trials))]),
    )
    return _preview(run, episode, trial, list(trials)) or episode_screen(run, episode)


def _search(run: Run, episode: Episode) -> FixSearch | None:
    """The finished search. Until then, the button that starts it or its progress."""
    if reason := obstacle(run, episode):
        lead("No fix can be tried", plain(reason))
        if episode.suspected:
            draw_truth_button(type="primary")
        return None
    key = search_key(run, episode)
    if found := cache.peek("fix-searches", key, run.sequence):
        return found
    job = jobs.find(key)
    if key not in st.session_state.get("fix-searches", ()) and (job is None or job.finished):
        remedies = remedies_for(run, episode)
        lead(
            f"{len(remedies)} {'remedies' if remedies[1:] else 'remedy'} to try",
            f"Each is forked from frame {fork_frame(episode)} on {SEEDS} seeds, beside a control that changes nothing.",
        )
        st.markdown("\n".join(f"- {remedy.title}" for remedy in remedies))
        st.button("Find a fix", type="primary", icon=":material/healing:", on_click=start_search, args=(run, episode))
        return None

    def so_far(job: Job) -> None:
        if job.preview:
            chart(figures.fix_figure(job.preview, final=False), key="remedies-so-far", stretch=True)

    submit = partial(jobs.submit, visitor(), find_fix, run, episode, key=key)
    return background("Trying remedies", submit, key="fix-{}-{}-{}-{}".format(*key), preview=so_far)


def _preview(run: Run, episode: Episode, trial: Trial, titles: list[str]) -> Screen | None:
    """One remedy's fork over the whole clip, beside the run."""
    recipe = trial.remedy.recipe(run, trial.typical_seed)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        st.selectbox(
            "Remedy to play",
            titles,
            key=state.mirror("remedy", trial.remedy.title),
            on_change=lambda: state.set_linked("remedy", st.session_state["remedy"]),
            label_visibility="collapsed",
        )
        st.button("Keep this fork", type="primary", icon=":material/check:", on_click=open_fork, args=(recipe,))
    forks = ensure_runs([recipe], key="remedy")
    if forks is None:
        return None
    fork = forks[0]
    st.markdown(f"Playing on its median seed: {plain(recipe.interventions[-1].label)}. {outcome(fork, run)}")
    if st.session_state.get("remedy-played") != recipe.key:
        st.session_state["remedy-played"] = recipe.key
        state.set_frame(trial.remedy.frame, play=True)
    options = {"labels": ["Unchanged", trial.remedy.title], "marks": divergence_marks(fork, run)}
    return Screen([run, fork], options, partial(filmstrip, run, episode, fork))
