"""The current sequence, run and frame of one browser tab. They follow the user from page to page."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import streamlit as st

from tracking.errors import InputError
from tracking.geometry import Box, start_box
from tracking.runs import Recipe, Remembered, Run, cached_run
from tracking.sequences import Sequence
from tracking.sequences.base import SCENE_PREFIXES
from tracking.trackers.registry import lookup
from tracking.ui import proxies
from tracking.ui.links import HOME_SOURCE, NAMES, View, changes_from, checked_overlays, new_cue, read_link, write_link
from tracking.ui.visitors import history, library


@dataclass
class Tab:
    view: View
    warnings: list[str] = field(default_factory=list)
    """Shown at the top of the page until they are dismissed."""
    sequence: Sequence | None = None
    run: Run | None = None
    """The run last shown, which may belong to earlier settings."""
    destination: str = ""
    session: str = field(default_factory=new_cue)


def arrive(page: str) -> None:
    """Note the page being drawn. A tab's first page reads its link."""
    if "tab" not in st.session_state:
        query = {name: st.query_params.get_all(name) for name in st.query_params}
        view, problems = read_link(query, page, library(), history())
        st.session_state["tab"] = Tab(view, [f"Part of this link could not be used. {problem}" for problem in problems])
    if page != current_view().page:
        current_view().page = page
        refresh_sequence()


def tab() -> Tab:
    if "tab" not in st.session_state:
        arrive("track")
    return st.session_state["tab"]


def current_view() -> View:
    return tab().view


def current_link(source: str = "") -> str:
    """The query string that restores this tab, with another id for its sequence if one is given."""
    view = current_view()
    recipe = current_recipe() if view.imported else None
    return write_link(replace(view, source=source or view.source), recipe.key if recipe else "")


def current_sequence() -> Sequence:
    held = tab()
    if held.sequence is None:
        try:
            held.sequence = library().open(held.view.source)
        except InputError as error:
            held.warnings.append(f"{error} Here is a demo in its place.")
            return choose_sequence(HOME_SOURCE)
    return held.sequence


def current_source() -> str:
    current_sequence()
    return current_view().source


def current_box() -> Box | None:
    return current_view().box


def current_frame() -> int:
    return min(current_view().frame, len(current_sequence()) - 1)


def current_recipe() -> Recipe | None:
    """None while there is no start box."""
    return current_view().recipe(current_sequence())


def current_run() -> Run | None:
    """None unless exactly the current settings have been run."""
    held, recipe = tab(), current_recipe()
    if recipe is None:
        return None
    if held.run is None or held.run.recipe != recipe:
        run = cached_run(recipe, current_sequence())
        if run is None:
            return None
        if held.run is None or held.run.recipe.key != recipe.key:
            remember(recipe)
        held.run = run
    held.view.wanted = True
    return held.run


def earlier_run() -> Run | None:
    """The run last shown, if it started from the current box on the current sequence."""
    run = tab().run
    return run if run and (run.recipe.sequence, run.recipe.box) == (current_sequence().ref, current_box()) else None


def remember(recipe: Recipe) -> None:
    try:
        history().add(recipe, current_view().source)
    except InputError as error:  # A full disk is no reason to withhold the run.
        tab().warnings.append(str(error))


def refresh_sequence() -> None:
    """Open the sequence afresh, as after a change to its ground truth."""
    tab().sequence = None


def choose_sequence(source: str, box: Iterable[float] | None = None) -> Sequence:
    """Make a sequence of the library current. The tracker and its settings stay."""
    sequence = library().open(source)
    start = library().start_box(source) if box is None else start_box(box, *sequence.size)
    _show_sequence(sequence)
    _edit(box=start)
    set_frame(0)
    return sequence


def set_box(box: Iterable[float]) -> None:
    _edit(box=start_box(box, *current_sequence().size))


def choose_tracker(name: str, preset: str = "tuned", seed: int = 0, **changes: object) -> None:
    entry = lookup(name)
    changed = changes_from(entry.parameters(preset), entry.parameters(preset, **changes))
    _edit(tracker=entry.name, preset=preset, seed=seed, changes=changed)


def open_recipe(recipe: Recipe, source: str | None = None, frame: int | None = None) -> None:
    """Make a recipe current, and have it run if it has not been. `source` defaults to its sequence's own id."""
    view = current_view()
    source = source or recipe.sequence.id or view.source
    sequence = current_sequence() if source == view.source else library().open(source)
    # A scene's pixels follow the installed renderer, so only its name can be compared.
    same_scene = source.startswith(SCENE_PREFIXES) and recipe.sequence.id == source
    if sequence.fingerprint != recipe.sequence.fingerprint and not same_scene:
        raise InputError(f"This run was made on other frames than {sequence.name} has now.")
    for start in (0, *(fork.frame for fork in recipe.interventions)):
        recipe.parameters_at(start)  # Refuses settings that this release no longer has, before anything changes.
    if source != view.source:
        _show_sequence(sequence)
        frame = frame or 0
    view.adopt(recipe)
    view.wanted = True
    if frame is not None:
        set_frame(frame)
    remember(replace(recipe, sequence=current_sequence().ref))


def rebound(item: Remembered) -> Recipe:
    """A remembered recipe on its sequence as it is now, with its present ground truth."""
    return replace(item.recipe, sequence=library().open(item.sequence_id).ref)


def set_frame(frame: int, play: bool = False) -> None:
    view = current_view()
    view.frame, view.play, view.cue = min(max(int(frame), 0), len(current_sequence()) - 1), play, new_cue()


def set_overlays(names: Iterable[str]) -> None:
    view = current_view()
    view.overlays, view.cue = checked_overlays(names), new_cue()


def presenting() -> bool:
    return current_view().presenting


def mirror(key: str, value: object) -> str:
    """Make the widget with this key show a value that is kept elsewhere, and return the key."""
    # Set on every run: a widget whose code is still loading misses a value that is sent only once.
    st.session_state[key] = value
    return key


def linked(name: str, default: str = "") -> str:
    """A value that this page keeps in the link. It is the user's text, so check it."""
    view = current_view()
    return view.pages.get(view.page, {}).get(name) or default


def set_linked(name: str, value: object, page: str = "") -> None:
    """Keep a value in the link of this page, or of another. An empty one leaves it."""
    if name in NAMES:
        raise ValueError(f"Links already use the name {name!r}.")
    view = current_view()
    view.pages.setdefault(page or view.page, {})[name] = "" if value is None else str(value)


def _show_sequence(sequence: Sequence) -> None:
    tab().sequence, current_view().source = sequence, sequence.id
    proxies.proxy(sequence)


def _edit(**settings: object) -> None:
    """Forks and an imported result belong to the settings that they were made from, so an edit leaves them."""
    view = current_view()
    if view.imported:
        view.tracker = View.tracker
    vars(view).update(settings, interventions=(), imported=None, wanted=False)
