"""The Track page's tabs: parameters, the start box, and earlier runs."""

import streamlit as st

from tracking.runs import Recipe, jobs
from tracking.trackers.parameters import Declaration
from tracking.ui import state
from tracking.ui.exports import recipe_import
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.page import listed_runs, open_remembered
from tracking.ui.parameters import parameter_widget, show_groups
from tracking.ui.progress import job_progress
from tracking.ui.track.editing import edit, settings
from tracking.ui.track.settings import seed_input
from tracking.ui.track.start_box import START_PANEL, start_panel
from tracking.ui.visitors import history, visitor

PANELS = {"": "Parameters", START_PANEL: "Start box", "runs": "Runs"}
RUNS_A_PAGE = 12


def panels() -> None:
    _other_jobs()

    def switched() -> None:
        name = next(name for name, title in PANELS.items() if title == st.session_state["track-panel"])
        state.show(state.view(), 0 if name == START_PANEL else None, panel=name)

    key = state.mirror("track-panel", PANELS.get(state.linked("panel"), PANELS[""]))
    tabs = st.tabs(list(PANELS.values()), key=key, on_change=switched)
    for tab, panel in zip(tabs, (_parameters, start_panel, _runs), strict=True):
        if tab.open:
            with tab:
                panel()


def _other_jobs() -> None:
    """Runs go on when their settings are left behind, so they stay in view."""
    current = state.view().recipe
    with st.container():
        for job in jobs.active(visitor()):
            if isinstance(job.key, Recipe) and job.key != current and not job.bulk:
                job_progress(job, job.label, key=f"other-{job.key.key}")


def _parameters() -> None:
    now = settings()
    if now.imported:
        st.caption("An imported result has no parameters. Choose a tracker to run one.")
        return
    entry, changes = now.entry, dict(now.changes)
    preset = entry.parameters(now.preset)

    def widget(declaration: Declaration) -> None:
        name, base = declaration.name, getattr(preset, declaration.name)
        key = state.mirror(f"set-{entry.name}-{name}", changes.get(name, base))
        changed = guarded("parameters", lambda: edit({**changes, name: st.session_state[key]}))
        parameter_widget(declaration, key, base, on_change=changed)

    show_refusal("parameters")
    with st.empty():
        if now.interventions:
            st.caption("This run is a fork. Changing a setting here starts a plain run.")
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        seed_input()
        label = f"Reset to {now.preset}"
        st.button(label, icon=":material/undo:", disabled=not changes, on_click=edit, args=({},))
    with st.container(gap="xsmall"):
        show_groups(list(preset.declarations().values()), widget, key="set")


def _runs() -> None:
    items, current = listed_runs(), state.view().recipe
    show_refusal("runs")
    if not items:
        st.caption("Every run that you make is listed here.")
    pages = -(-len(items) // RUNS_A_PAGE)
    page = min(st.session_state.get("runs-page", 1), max(pages, 1))
    with st.container(key="runs", gap="xxsmall"):
        for item in items[(page - 1) * RUNS_A_PAGE :][:RUNS_A_PAGE]:
            key, shown = item.recipe.key, current is not None and item.recipe.key == current.key
            with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
                st.button(
                    f"**{plain(item.recipe.label)}** on {plain(item.recipe.sequence.name)}",
                    key=f"open-{key}",
                    icon=f":material/radio_button_{'checked' if shown else 'unchecked'}:",
                    width="stretch",
                    wrap=True,
                    on_click=guarded("runs", open_remembered),
                    args=(item,),
                )
                remove = {"on_click": history().remove, "args": (key,), "help": "Remove from this list"}
                st.button(":material/close:", key=f"forget-{key}", type="tertiary", **remove)  # type: ignore[arg-type]
    if pages > 1:
        st.pagination(pages, key="runs-page")
    recipe_import()
