"""The Fix view: the remedies for an episode, tried as forks and ranked."""

from functools import partial

import streamlit as st

from tracking import figures
from tracking.analysis.drift import Episode, FixSearch, Trial, find_fix
from tracking.analysis.drift.fixes import SEEDS, obstacle, search_key
from tracking.analysis.drift.remedies import remedies_for
from tracking.runs import Run, cache, jobs
from tracking.runs.jobs import Job
from tracking.ui import state
from tracking.ui.charts import chart
from tracking.ui.drift.asking import estimate_note
from tracking.ui.drift.episodes import episode_screen, filmstrip
from tracking.ui.drift.screen import Screen, beside, lead, open_fork, outcome, show_view
from tracking.ui.notices import plain
from tracking.ui.progress import ensure_runs, job_progress
from tracking.ui.visitors import visitor

LABEL = "Trying remedies"
MOST_LISTED = 8


def find_fix_button(run: Run, episode: Episode, every: bool = False) -> None:
    def start() -> None:
        key = search_key(run, episode, every=every)
        jobs.submit(visitor(), find_fix, run, episode, every=every, key=key, label=LABEL, again=True)
        show_view("fix", remedy="", every="1" * every)

    label = "Try every parameter" if every else "Find a fix"
    st.button(label, type="secondary" if every else "primary", icon=":material/healing:", on_click=start)


def fix_view(run: Run, episode: Episode) -> Screen:
    every = state.linked("every") == "1"
    search = _search(run, episode, every)
    if search is None:
        return episode_screen(run, episode)
    trials = {trial.remedy.title: trial for trial in search.trials}
    trial = trials.get(state.linked("remedy"), search.trials[0])

    def choose(title: str) -> None:
        if title in trials:
            state.show(state.view(), trials[title].remedy.frame, play=True, remedy=title)

    headlines = {"cure": "Found a fix", "helps": "Found something that helps"}
    lead(headlines.get(search.verdict(search.trials[0]), "No proven fix"), plain(search.summary))
    chart(
        partial(figures.fix_figure, search),
        key="remedies",
        cache=search_key(run, episode, every=every),
        stretch=True,
        on_click=lambda point: choose(dict(enumerate(trials)).get(point["curve"], "")),
    )
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    row.selectbox(
        "Remedy to play",
        list(trials),
        key=state.mirror("remedy", trial.remedy.title),
        on_change=lambda: choose(st.session_state["remedy"]),
        label_visibility="collapsed",
    )
    forks = ensure_runs([trial.remedy.recipe(run, trial.typical_seed)], key="remedy")
    if forks is None:
        return episode_screen(run, episode)
    fork = forks[0]
    if state.linked("remedy") not in trials:
        choose(trial.remedy.title)
    with row:
        _keep_button(run, fork, search, trial)
        if not (search.cure or every) and len(remedies_for(run, episode, every=True)) > len(trials):
            find_fix_button(run, episode, every=True)
    _describe(run, fork, search)
    options = beside(run, fork, ("Unchanged", trial.remedy.title))
    return Screen([run, fork], options, partial(filmstrip, run, episode, fork))


def _search(run: Run, episode: Episode, every: bool) -> FixSearch | None:
    """The finished search. Until then, the button that starts it or its progress."""
    if reason := obstacle(run, episode):
        lead("No fix can be tried", plain(reason))
        return None
    key = search_key(run, episode, every=every)
    job = jobs.find(key)
    if found := cache.peek("fix-searches", key, run.sequence) or (job and job.state == "done" and job.result()):
        return found

    def so_far(job: Job) -> None:
        if job.preview:
            chart(figures.fix_figure(job.preview, final=False), key="remedies-so-far", stretch=True)

    if job:
        job_progress(job, LABEL, key="fix", preview=so_far)
    if job is None or job.finished:
        remedies = remedies_for(run, episode, every)
        titles = [plain(remedy.title) for remedy in remedies]
        lead(
            f"{len(titles)} {'remedies' if titles[1:] else 'remedy'} to try",
            f"Each is forked from frame {run.sequence.start + remedies[0].frame} up to {SEEDS} times, "
            "beside a control that changes nothing.",
        )
        st.markdown(", ".join(titles) if titles[MOST_LISTED:] else "\n".join(f"- {title}" for title in titles))
        find_fix_button(run, episode, every)
    return None


def _keep_button(run: Run, fork: Run, search: FixSearch, trial: Trial) -> None:
    """It is the main button only for a remedy that is shown to work and costs nothing elsewhere in the clip."""
    good = search.verdict(trial) in ("cure", "helps") and fork.metrics["auc"] > run.metrics["auc"]
    label, kind = ("Keep this fork", "primary") if good else ("Keep it anyway", "tertiary")
    st.button(label, type=kind, icon=":material/check:", on_click=open_fork, args=(fork.recipe,))  # type: ignore[arg-type]


def _describe(run: Run, fork: Run, search: FixSearch) -> None:
    change = plain(fork.recipe.interventions[-1].described(run.sequence.start))
    st.markdown(f"Playing{' on its median seed' * (not search.shaken)}: {change}. {outcome(fork, run)}")
    if search.shaken:
        st.caption("This tracker draws no random numbers, so each take shakes the footage by a pixel and adds noise.")
    estimate_note(run)
