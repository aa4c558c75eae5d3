"""The list of a visitor's sweeps, benchmarks and papers' experiments."""

import time

import streamlit as st

from tracking.analysis.axes import restored_tracker
from tracking.analysis.saved import SavedExperiment, SavedExperiments
from tracking.ui import state
from tracking.ui.experiments import choices
from tracking.ui.experiments.running import batch_of
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.page import go
from tracking.ui.view import View
from tracking.ui.visitors import library, visitor

POPOVER = "saved-experiments"
TRACKER_OPTIONS = ("base", "trackers")
HEIGHT, ROWS_IN_HEIGHT = 420, 4


def saved_experiments() -> None:
    popover = st.popover("Saved", icon=":material/history:", key=POPOVER, on_change="rerun")
    if not popover.open:
        return
    saved = SavedExperiments(visitor()).listed()
    with popover, st.container(width=600, height=HEIGHT if saved[ROWS_IN_HEIGHT:] else "content", border=False):
        show_refusal(POPOVER)
        if not saved:
            st.markdown("Every sweep, benchmark and paper's experiment that you start is kept here.")
        for each in saved:
            _row(each)


def _row(saved: SavedExperiment) -> None:
    when = time.strftime("%d %b %Y, %H:%M", time.localtime(saved.time))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        lines = f"**{plain(saved.title)}**", plain(_progress(saved)), f":gray[{plain(saved.details)} · {when}]"
        st.markdown("  \n".join(filter(None, lines)), width="stretch")
        st.button("Open", key=f"open-{saved.key}", on_click=guarded(POPOVER, _open), args=(saved,))
        st.button("Delete", key=f"delete-{saved.key}", type="tertiary", on_click=_delete, args=(saved,))


def _progress(saved: SavedExperiment) -> str:
    batch = batch_of(saved)
    if batch and len(batch.results) < batch.total:
        return f"{'Stopped after' if batch.finished else 'Running:'} {len(batch.results):,} of {batch.total:,} runs."
    return saved.outcome or "Finished." * bool(batch)


def _open(saved: SavedExperiment) -> None:
    clips, options = tuple(map(library().open, saved.clips)), dict(saved.options)
    restored = {text: restored_tracker(text, values) for text, values in saved.values.items()}
    for name in options.keys() & TRACKER_OPTIONS:
        texts = options[name].split(choices.SEPARATOR)
        options[name] = choices.joined(restored[text][0] if text in restored else text for text in texts)
    if dropped := sorted({name for _, names in restored.values() for name in names}):
        state.tab().warnings.append(f"This experiment had settings that no longer exist: {', '.join(dropped)}.")
    st.session_state[POPOVER] = False
    go(saved.page, View(clips=clips, options=options))


def _delete(saved: SavedExperiment) -> None:
    """Its runs stay in the cache, as any run does."""
    if batch := batch_of(saved):
        batch.cancel()
        batch.deleted = True
    SavedExperiments(visitor()).remove(saved)
    view = state.view()
    if tuple(clip.id for clip in view.clips) == saved.clips and saved.options.items() <= view.options.items():
        choices.edit(rivals="")
