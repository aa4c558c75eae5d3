"""The view that one browser tab shows, and how it passes from page to page."""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from tracking.errors import InputError
from tracking.lessons.lesson import Screen
from tracking.runs import Recipe, Run, cached_run, run_job
from tracking.runs.jobs import Job
from tracking.sequences import Sequence
from tracking.sequences.base import SCENE_PREFIXES
from tracking.ui import proxies
from tracking.ui.queries import NAMES, Query, checked_overlays, read_link, write_link
from tracking.ui.scores import brief_score
from tracking.ui.view import View
from tracking.ui.visitors import history, library, visitor

RUN_PAGES, EXPERIMENT_PAGES = ("track", "inspect", "drift"), ("compare", "sweep")
LASTING_OPTIONS = ("view", "layers")
"""A run page's options that still mean something for another run."""
LAST_RUN = "run"

Subject = View | Recipe | Run | Sequence


@dataclass(frozen=True)
class Cue:
    """The player owns the frame, and takes it from the view only when the token changes."""

    play: bool = False
    token: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class Tab:
    links: dict[str, str]
    """What each page last showed."""
    view: View = field(default_factory=View)
    cue: Cue = field(default_factory=Cue)
    presenting: bool = False
    came_from: View | None = None
    leaving: bool = False
    """The view is for a page that is yet to open."""
    warnings: list[str] = field(default_factory=list)
    """Shown at the top of the page until they are dismissed."""
    run: Run | None = None
    """The run last shown, so that a rerun need not read it again."""
    sharing: tuple[Callable[[], View], list[str]] | None = None
    step: tuple[str, list[tuple[str, Recipe]], Screen] | None = None
    """What a lesson would record of the page: a title, labelled runs, and the view."""
    followed: list[Job] = field(default_factory=list)
    """The jobs whose progress the page itself shows."""
    session: str = field(default_factory=lambda: secrets.token_hex(4))
    edition: int = 0
    """Counts the addresses sent to the browser."""


def tab() -> Tab:
    if "tab" not in st.session_state:
        st.session_state["tab"] = Tab(dict(_links_of(visitor())), presenting=st.query_params.get("present") == "1")
    return st.session_state["tab"]


def view() -> View:
    return tab().view


def sequence() -> Sequence:
    """For a page that shows a clip."""
    if (shown := view().sequence) is None:
        raise InputError("No clip is open. Choose one on the Sequences page.")
    return shown


def frame() -> int:
    return view().frame


def run() -> Run | None:
    """None unless exactly the recipe on screen has been run."""
    held, recipe = tab(), view().recipe
    if recipe is None:
        return None
    is_new = held.run is None or held.run.recipe != recipe
    if is_new or recipe.entry.dependencies:  # A plug-in's code may have been edited.
        if (found := cached_run(recipe, sequence())) is None:
            return None
        held.run = found
    if is_new and held.run:
        remember(recipe, brief_score(held.run))
        if held.cue.play:  # It was to be played, and now it can be.
            held.cue = Cue(play=True)
    held.view = replace(held.view, draft=False)
    return held.run


def linked(name: str, default: str = "") -> str:
    """One of this page's options. It is the user's text, so check it."""
    return view().options.get(name, default)


def came_from() -> View | None:
    """What the page before this one showed."""
    return tab().came_from


def cue() -> Cue:
    return tab().cue


def presenting() -> bool:
    return tab().presenting


def show(subject: Subject, frame: int | None = None, play: bool = False, **options: object) -> None:
    """Have this page show something else. Its options stay, besides those given."""
    held, before = tab(), view()
    after = _view_of(subject)
    if frame is not None:
        after = replace(after, frame=frame)
    kept = after.options if after.page == before.page else {**before.options, **after.options}
    held.view = replace(after, page=before.page, options={**kept, **_checked(options)})
    moved = (after.frame, after.overlays, _frames_of(after)) != (before.frame, before.overlays, _frames_of(before))
    if moved or play or frame is not None:
        held.cue = Cue(play)


def update(**fields: Any) -> None:
    show(replace(view(), **fields))


def set_frame(frame: int, play: bool = False) -> None:
    show(view(), frame, play)


def set_overlays(names: Iterable[str]) -> None:
    update(overlays=checked_overlays(names))


def set_linked(name: str, value: object) -> None:
    """Set one of this page's options. An empty one leaves the link."""
    update(options={**view().options, **_checked({name: value})})


def player_moved(token: str, frame: int, overlays: Iterable[str]) -> None:
    """Take the player's word for where it is, unless the page has moved it since."""
    held = tab()
    if token == held.cue.token:
        held.view = replace(held.view, frame=frame, overlays=checked_overlays(overlays))
        held.cue = Cue(token=token)


def shared_as(make: Callable[[], View], private: Iterable[str] = ()) -> None:
    """Have Share link to the view that `make` gives, once the user agrees to expose the things named in `private`."""
    tab().sharing = make, list(private)


def mirror(key: str, value: object) -> str:
    """Make the widget with this key show a value that is kept elsewhere, and return the key."""
    # Set on every run: a widget whose code is still loading misses a value that is sent only once.
    st.session_state[key] = value
    return key


def remember(recipe: Recipe, outcome: str = "") -> None:
    try:
        history().add(recipe, outcome=outcome)
    except InputError as error:  # A full disk is no reason to withhold the run.
        tab().warnings.append(str(error))


def refresh() -> None:
    """Open the view's clips afresh. Their ground truth may have changed, or they may be this visitor's no longer."""
    try:
        tab().view = view().reopened(library().open)
    except InputError:
        remains, problems = read_link(write_link(view()), view().page, library(), history())
        tab().view, tab().cue = remains, Cue()
        tab().warnings += problems


def leave_for(page: str, subject: Subject | None, frame: int | None, play: bool, options: dict[str, object]) -> None:
    """Choose what another page will show. The shell then opens it."""
    held = tab()
    if subject is None and not options:
        _follow_top_bar(page)
    else:
        after = _view_of(_run_alone(view()) if subject is None else subject)
        own = after.options if after.page in ("", page) else {}
        _turn_to(replace(after, page=page, options={**own, **_checked(options)}))
    if frame is not None or play:
        set_frame(held.view.frame if frame is None else frame, play)
    held.leaving = True


def arrive(page: str) -> None:
    """Settle what the page that is about to be drawn shows."""
    held = tab()
    held.sharing, held.step, held.followed = None, None, []
    if page == held.view.page or held.leaving:
        held.leaving = page != held.view.page
        refresh()
    elif st.query_params or not held.view.page:  # A link, a reload or the Back button. The top bar sends no query.
        _read({name: st.query_params.get_all(name) for name in st.query_params}, page)
    else:
        _follow_top_bar(page)


def note_link() -> str:
    """The query that restores this tab. It is kept, for a return to this page."""
    held = tab()
    link = write_link(held.view)
    latest = {held.view.page: link} | ({LAST_RUN: link} if held.view.page in RUN_PAGES else {})
    held.links |= latest
    _links_of(visitor()).update(latest)
    return link


@st.cache_resource(max_entries=1000, show_spinner=False)
def _links_of(owner: str) -> dict[str, str]:
    """What each page last showed in any of a visitor's tabs, which a tab starts from after a reload."""
    return {}


def _read(query: Query | str, page: str) -> None:
    linked_view, problems = read_link(query, page, library(), history())
    _turn_to(linked_view, play=page == "track" and not query)
    tab().warnings += [f"Part of this link could not be used. {problem}" for problem in problems]


def _follow_top_bar(page: str) -> None:
    """Pages about a run take the one on screen. The others return to what they showed."""

    def last(name: str) -> View:
        return read_link(tab().links.get(name, ""), page, library(), history())[0]

    own = last(page)
    if page in RUN_PAGES or (page in EXPERIMENT_PAGES and not (own.runs or own.clips)):
        taken = _run_alone(last(LAST_RUN) if view().sequence is None else view())
        if taken.recipe and (job := run_job(taken.recipe)) and job.state == "cancelled":
            taken = replace(taken, draft=True)
        same = taken.recipe == own.recipe
        options = {name: text for name, text in own.options.items() if same or name in LASTING_OPTIONS}
        own = replace(taken, page=page, options=options)
    _turn_to(own)


def _turn_to(after: View, play: bool = False) -> None:
    held = tab()
    if held.view.page:
        note_link()
        held.came_from = held.view
    held.view, held.cue = after, Cue(play)
    if after.sequence is not None:
        proxies.proxy(after.sequence)


def _view_of(subject: Subject) -> View:
    before = view()
    if isinstance(subject, View):
        if subject.sequence is None and subject.runs:
            return replace(_view_of(subject.runs[0]), runs=subject.runs, clips=subject.clips, options=subject.options)
        return subject
    if isinstance(subject, Sequence):
        return replace(View.of_clip(subject, library().start_box(subject.id)), overlays=before.overlays)
    recipe = subject.recipe if isinstance(subject, Run) else subject
    clip = library().open(recipe.sequence.id)
    # A scene's pixels follow the installed renderer, so only its name can be compared.
    if clip.fingerprint != recipe.sequence.fingerprint and not clip.id.startswith(SCENE_PREFIXES):
        raise InputError(f"This run was made on other frames than {clip.name} has now.")
    for start in (0, *(fork.frame for fork in recipe.interventions)):
        recipe.parameters_at(start)  # Refuses a tracker or a setting that is not here, before anything changes.
    if recipe.note:
        tab().warnings.append(recipe.note)
    after = replace(View.of(replace(recipe, dropped={}), clip), overlays=before.overlays)
    return replace(after, frame=before.frame) if _frames_of(after) == _frames_of(before) else after


def _run_alone(shown: View) -> View:
    return replace(shown, runs=(), clips=(), options={})


def _frames_of(shown: View) -> str:
    return "" if shown.sequence is None else shown.sequence.fingerprint


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    for name in options.keys() & NAMES:
        raise ValueError(f"Links already use the name {name!r}.")
    return options
