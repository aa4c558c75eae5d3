"""An experiment's clips and start boxes.

A form that has only been looked at follows the run on screen. Once its clips are chosen or it is started, it is
pinned: it holds them itself, and nothing that happens on another page changes it.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import streamlit as st

from tracking.errors import InputError
from tracking.geometry import Box, start_box
from tracking.sequences import Sequence
from tracking.sequences.base import digest_of
from tracking.sequences.library import SequenceId
from tracking.ui import state
from tracking.ui.experiments import choices
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.page import go, stop
from tracking.ui.visitors import library

BOX, EMPTY = "box.", "empty"
TARGETS_TAKEN = 4
"""A clip with no more targets than this joins with all of them."""


def shown_clips() -> list[Sequence]:
    view = state.view()
    if view.clips or view.sequence is None or state.linked(EMPTY):
        return list(view.clips)
    return [view.sequence]


def pin(clips: Iterable[Sequence], **options: str) -> None:
    """Have the view hold these clips and no other."""
    clips = tuple(clips)
    kept = {name: text for name, text in state.view().options.items() if not name.startswith(BOX)}
    state.update(sequence=None, runs=(), clips=clips, options={**kept, **options, EMPTY: "" if clips else "1"})


def pick_clips(clips: list[Sequence], held: Callable[[list[Sequence]], Mapping[str, str]]) -> None:
    """`held(clips)` gives the options that the form has so far taken from the run on screen."""
    titles, key = _offered(clips), state.mirror(f"{state.view().page}-clips", [clip.id for clip in clips])

    def choose(sources: list[str]) -> None:
        known = {clip.id for clip in clips}
        added = (each for source in sources for each in ([source] if source in known else _targets_taken(source)))
        chosen = [library().open(source) for source in dict.fromkeys(added)]
        pin(chosen, **held(chosen))
        choices.edit()

    def choose_folder() -> None:
        choose([source for source in folder if library().open(source).truth is not None])

    st.multiselect(
        "Sequences",
        list(titles),
        format_func=choices.numbered(titles),
        key=key,
        on_change=guarded("clips", lambda: choose(st.session_state[key])),
    )
    if (folder := [source for source in titles if source.startswith("data:")])[1:]:
        about = "Every sequence in the data folder that has ground truth"
        st.button("All", help=about, on_click=guarded("clips", choose_folder))


def check_clips(clips: list[Sequence]) -> None:
    """Below the form: say why a clip was refused, and end the page if there is none."""
    show_refusal("clips")
    if not clips:
        st.info("Choose at least one sequence above.")
        stop()


def _offered(clips: list[Sequence]) -> dict[str, str]:
    """The library's clips. One with several files of ground truth, or one in use, is offered by its targets."""
    titles: dict[str, str] = {}
    in_use = {SequenceId.parse(clip.id).base for clip in clips}
    for entry in library().entries():
        targets = []
        with suppress(InputError):
            if SequenceId.parse(entry.id).base in in_use or library().truth_files(entry.id)[1:]:
                targets = library().targets(entry.id)
        names = [target.whole.name for target in targets]
        several = {
            target.id: name + f", {target.name}" * (names.count(name) > 1)
            for target, name in zip(targets, names, strict=True)
        }
        titles |= several if len(several) > 1 else {entry.id: entry.name}
    for clip in clips:
        span = f", frames {clip.start}–{clip.stop - 1}" * (len(clip) < clip.reader.count)
        titles.setdefault(clip.id, clip.name + span)
    return titles


def _targets_taken(source: str) -> list[str]:
    """A clip that was offered as a whole stands for its targets."""
    key = SequenceId.parse(source)
    if key != key.base or library().truth_files(source)[1:]:
        return [source]
    targets = [target.id for target in library().targets(source) if target.whole.truth is not None]
    return targets if 1 < len(targets) <= TARGETS_TAKEN else [source]


def true_box(clip: Sequence) -> Box | None:
    with suppress(InputError):
        return None if clip.truth is None else start_box(clip.truth[0], *clip.size)
    return None


def own_box(clip: Sequence) -> Box | None:
    """The box that the experiment holds, or else that of the run on screen, the ground truth's, or a drawn one."""
    view = state.view()
    if text := state.linked(_box_option(clip)):
        return start_box(text.split(","), *clip.size)  # type: ignore[arg-type]
    if view.box and view.sequence is not None and view.sequence.id == clip.id:
        return view.box
    return true_box(clip) or library().start_box(clip.id)


def box_options(clips: Iterable[Sequence], box_of: Callable[[Sequence], Box | None]) -> dict[str, str]:
    """The start boxes that are not the ground truth's."""
    boxes = ((clip, box_of(clip)) for clip in clips)
    return {_box_option(clip): ",".join(map(repr, box)) for clip, box in boxes if box and box != true_box(clip)}


def _box_option(clip: Sequence) -> str:
    """Named after the pixels and the target, since sharing changes a clip's id."""
    return BOX + digest_of(clip.fingerprint, SequenceId.parse(clip.id).target)[:8]


def required_boxes(clips: list[Sequence], box_of: Callable[[Sequence], Box | None]) -> list[Box]:
    """Without a box for each clip, the page ends with the way to draw one."""
    boxes = [box_of(clip) for clip in clips]
    for clip, box in zip(clips, boxes, strict=True):
        if box is None:
            st.markdown(f"**{plain(clip.name)}** has no start box yet.")
            st.button("Draw a start box", type="primary", on_click=go, args=("track", clip))
            stop()
    return list(filter(None, boxes))


def fixed_box(clip: Sequence) -> Box | None:
    """The ground truth's box wherever there is one."""
    return true_box(clip) or own_box(clip)
