"""Changing the settings of the run on screen."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from tracking.runs import Recipe, Remembered, Run, cached_run
from tracking.sequences import Sequence
from tracking.trackers.registry import lookup
from tracking.ui import state
from tracking.ui.view import View
from tracking.ui.visitors import history


def settings() -> Recipe:
    """The tracker and its settings, which are there before any start box."""
    shown = state.view().settings
    assert shown is not None
    return shown


def edit(changes: Mapping[str, object] | None = None, seed: int | None = None) -> None:
    now = settings()
    changes = dict(now.changes) if changes is None else changes
    _show(state.view().using(now.tracker, now.preset, now.seed if seed is None else seed, changes))


def switch(tracker: str, preset: str) -> None:
    """Each tracker and preset keeps its own edits, so that a look at another loses nothing."""
    now, edits = settings(), st.session_state.setdefault("edits", {})
    edits[now.tracker, now.preset] = dict(now.changes)
    preset = preset if preset in lookup(tracker).parameters_type.presets else "tuned"
    _show(state.view().using(tracker, preset, now.seed, edits.get((tracker, preset), {})))


def earlier_run() -> Run | None:
    """The run from before the edits, while it has the same start."""
    view, item = state.view(), history().get(state.linked("earlier"))
    if item is None or (item.sequence_id, item.recipe.box) != (state.sequence().id, view.box):
        return None
    return remembered_run(item, state.sequence())


def remembered_run(item: Remembered, sequence: Sequence) -> Run | None:
    """With the ground truth that its sequence has now, if it is still in the cache."""
    return cached_run(replace(item.recipe, sequence=sequence.ref), sequence)


def _show(draft: View) -> None:
    run = state.run()
    state.show(draft, earlier=run.recipe.key if run else state.linked("earlier"))
