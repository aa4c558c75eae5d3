"""The Track page's tabs: parameters, the start box, the true path, and earlier runs."""

from contextlib import suppress

import streamlit as st

from tracking.errors import InputError
from tracking.runs import Remembered
from tracking.trackers.parameters import Declaration
from tracking.ui import state
from tracking.ui.exports import recipe_import
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.page import listed_runs, open_remembered, run_details
from tracking.ui.parameters import parameter_widget, show_form
from tracking.ui.scores import brief_score
from tracking.ui.track.editing import edit, remembered_run, settings
from tracking.ui.track.settings import seed_input
from tracking.ui.track.start_box import PATH_PANEL, START_PANEL, start_panel
from tracking.ui.visitors import history, library

PANELS = {"": "Parameters", START_PANEL: "Start box", PATH_PANEL: "Correct the path", "runs": "Runs"}
CORRECTING_KEYS = """
| Key | Does |
|---|---|
| N | Next frame worth checking |
| K, X | The box is right; not visible |
| [ ] | Previous or next key frame |
| Delete | Remove this key frame |
| Ctrl+Z | Undo; with Shift, redo |
"""
RUNS_A_PAGE = 12


def panels() -> None:
    def switched() -> None:
        name = next(name for name, title in PANELS.items() if title == st.session_state["track-panel"])
        state.show(state.view(), 0 if name == START_PANEL else None, panel=name)

    key = state.mirror("track-panel", PANELS.get(state.linked("panel"), PANELS[""]))
    tabs = st.tabs(list(PANELS.values()), key=key, on_change=switched)
    for tab, panel in zip(tabs, (parameters, start_panel, _path, _runs), strict=True):
        if tab.open:
            with tab:
                panel()


def parameters() -> None:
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
    show_form(list(preset.changed(**changes).in_use().values()), widget, key="set")


def _path() -> None:
    st.markdown(
        "Pause anywhere and drag the box onto the target, or press **Not visible**. "
        "The path mends in both directions, and runs are scored on the frames where it is sure."
    )
    st.markdown(CORRECTING_KEYS)


def _runs() -> None:
    items, current = listed_runs(), state.view().recipe
    show_refusal("runs")
    if not items:
        st.caption("Every run that you make is listed here.")
    pages = -(-len(items) // RUNS_A_PAGE)
    page = min(st.session_state.get("runs-page", 1), max(pages, 1))
    with st.container(key="runs", gap="xxsmall"):
        for item in items[(page - 1) * RUNS_A_PAGE :][:RUNS_A_PAGE]:
            _row(item, shown=current is not None and item.recipe.key == current.key)
    if pages > 1:
        st.pagination(pages, key="runs-page")
    recipe_import()


def _row(item: Remembered, shown: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        details = plain(run_details(item, _present_outcome(item)))
        st.button(
            f"**{plain(item.recipe.label)}** on {plain(item.recipe.sequence.name)}  \n:small[:gray[{details}]]",
            key=f"open-{item.key}",
            icon=f":material/radio_button_{'checked' if shown else 'unchecked'}:",
            width="stretch",
            wrap=True,
            on_click=guarded("runs", open_remembered),
            args=(item,),
        )
        remove = {"on_click": history().remove, "args": (item.key,), "help": "Remove from this list"}
        st.button(":material/close:", key=f"forget-{item.key}", type="tertiary", **remove)  # type: ignore[arg-type]


def _present_outcome(item: Remembered) -> str:
    """A run may have ended, or its ground truth changed, since it was last on screen."""
    with suppress(InputError):
        if run := remembered_run(item, library().open(item.sequence_id)):
            return brief_score(run)
    return ""
