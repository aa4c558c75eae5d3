"""The player, as a piece of a page."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import streamlit as st

from tracking.figures.player import legend_json, player_spec, track_data
from tracking.figures.shapes import ColorBar, Json, Layer, Mark, Shape, listed
from tracking.geometry import Box, Boxes
from tracking.runs import Run
from tracking.sequences import Sequence
from tracking.trackers.protocol import Step
from tracking.ui import state
from tracking.ui.components import mount
from tracking.ui.mending import Mending, truth_version
from tracking.ui.notices import guarded, show_refusal
from tracking.ui.published import Document, Live, publish
from tracking.ui.routes import LAYER_CHUNK
from tracking.ui.visitors import library, visitor

CLIP_WEIGHT, LAYER_WEIGHT = 2**20, 2**21
"""A published clip keeps a decoder open and a layer keeps its maps, so only so many of them stay."""


def player(
    subject: Run | Iterable[Run] | Sequence,
    *,
    key: str = "player",
    labels: Iterable[str] | None = None,
    colors: Iterable[str] = (),
    marks: Iterable[Mark] = (),
    events: bool = True,
    shapes: Iterable[Shape] = (),
    legends: Iterable[tuple[str, ColorBar | None]] = (),
    layers: Iterable[Layer] = (),
    box: Box | None = None,
    box_frame: int | None = None,
    on_box: Callable[[int, Box], object] | None = None,
    correcting: bool = False,
    on_click: Callable[[int, float, float], object] | None = None,
    hint: str = "",
    height: int | None = None,
    follow: bool = True,
    clicker: bool = True,
) -> None:
    """Play a sequence, or runs on one sequence.

    `events` puts a run's updates and alarms on the timeline.
    `shapes` and their `legends` belong to the current frame, and `layers` to every frame. With `on_box` the user can
    draw a box, or edit `box`, which lies on `box_frame` (the current one by default). While `correcting`, the user
    edits the path of the sequence's target instead. A player that does not `follow` the current frame has a cursor of
    its own, and never causes a rerun.
    """
    runs = [] if isinstance(subject, Sequence) else [subject] if isinstance(subject, Run) else list(subject)
    sequence = subject if isinstance(subject, Sequence) else runs[0].sequence
    frame, cue = min(state.frame(), len(sequence) - 1) if follow else 0, state.cue()

    spec = player_spec(sequence, runs, map(_track_address, runs), labels, marks)
    for run, color in zip(spec["runs"], colors, strict=False):
        run["color"] = color
    identity = sequence.fingerprint, sequence.fps, sequence.reader.source
    clip = publish("clip", identity, lambda: sequence, CLIP_WEIGHT)[0]
    spec["clip"] |= {"video": f"{clip}/video", "stills": clip}
    spec |= {
        "truth": None if sequence.truth is None else _boxes_address(sequence.truth),
        "events": events,
        "shapes": [shape.to_json() for shape in shapes],
        "legends": [legend_json(label, bar) for label, bar in legends],
        "layers": [_layer_spec(layer, len(sequence)) for layer in layers],
        "box": None if box is None else listed(box),
        "boxFrame": frame if box_frame is None else box_frame,
        "acknowledged": st.session_state.get(f"{key}-acknowledged"),
        "editing": correcting or on_box is not None,
        "probing": on_click is not None,
        "hint": hint,
        "height": height,
        "follow": follow,
        "clicker": clicker,
        "frame": frame,
    }
    if follow:
        spec |= {"cue": cue.token, "play": cue.play, "overlays": state.view().overlays, "session": state.tab().session}
    if correcting or (follow and sequence.estimated and sequence.id):
        spec |= _path_spec(sequence, key, correcting)

    def moved(event: Json) -> None:
        if follow:
            state.player_moved(event["cue"], event["frame"], event["overlays"])

    def drawn(event: Json) -> None:
        st.session_state[f"{key}-acknowledged"] = event["serial"]
        moved(event)
        if on_box:
            on_box(event["frame"], Box(*map(float, event["box"])))

    def clicked(event: Json) -> None:
        moved(event)
        if on_click:
            on_click(event["frame"], event["x"], event["y"])

    def edited(event: Json) -> None:
        moved(event)
        for edit in event["edits"]:  # Each is sent again until it is acknowledged, since Streamlit keeps only the last.
            if edit["serial"] > st.session_state.get(f"{key}-edited", 0):
                st.session_state[f"{key}-edited"] = edit["serial"]
                guarded(key, _apply)(sequence, edit)

    show_refusal(key)
    handlers: dict[str, Any] = {"box": guarded(key, drawn), "click": guarded(key, clicked)}
    mount("Player", key, spec, cursor=moved, edit=edited, mended=lambda event: _take_new_truth(), **handlers)


def live_preview(frame: int, step: Step) -> None:
    """Have the page's player show how far a run has come."""
    mount("Live", "live", {"frame": frame, "box": listed(step.box), "angle": float(step.angle), "status": step.status})


def mending_of(sequence: Sequence, target_id: str = "") -> Mending:
    """The work on the path of the sequence's target, or of another one of its clip, over the sequence's frames."""
    target_id = target_id or library().target(sequence.id).id
    return Mending(library(), visitor(), target_id, range(sequence.start, sequence.stop))


def _path_spec(sequence: Sequence, key: str, correcting: bool) -> Json:
    """Any player follows a path that is being mended, so that its page is drawn again with the new truth."""
    mending, target = mending_of(sequence), library().target(sequence.id)
    others = [other for other in library().targets(sequence.id) if other.id != target.id] if correcting else []
    path = {
        "url": publish("live", mending.key, lambda: Live(mending.shown))[0],
        "version": truth_version(sequence),
        "editing": correcting,
        "name": target.name,
        "color": target.color,
        "acknowledged": st.session_state.get(f"{key}-edited", 0),
    }
    part = slice(sequence.start, sequence.stop)
    return {
        "path": path,
        "others": [
            {"name": each.name, "color": each.color, "boxes": _boxes_address(each.boxes[part])} for each in others
        ],
    }


def _apply(sequence: Sequence, edit: Json) -> None:
    mending, frame = mending_of(sequence), sequence.start + int(edit["frame"])
    if edit["action"] == "put":
        keys, view, target = {frame: edit["box"]}, state.view(), library().target(mending.id)
        if view.box and target.whole.truth is None:  # Who drew the run's start box has said where the target is there.
            keys = {sequence.start: view.box} | keys
        library().set_keys(mending.id, keys)
    elif edit["action"] == "remove":
        library().remove_key(mending.id, frame)
    elif (changed := (library().undo if edit["action"] == "undo" else library().redo)(mending.id)) is not None:
        state.set_frame(changed - sequence.start)
    mending.start(afresh=True)


def _take_new_truth() -> None:
    """A target that had no start box gets its path's."""
    view = state.view()
    if view.sequence is not None and view.box is None and (box := library().start_box(view.sequence.id)):
        state.show(replace(view.on(view.sequence, box), frame=view.frame))
    st.rerun()


def _boxes_address(boxes: Boxes) -> str:
    return publish("document", hashlib.sha256(boxes.tobytes()).hexdigest(), lambda: Document.of(listed(boxes)))[0]


def _track_address(run: Run) -> str:
    identity = hashlib.sha256(run.boxes.tobytes() + run.confidences.tobytes()).hexdigest(), run.recipe.key
    return publish("document", (identity, truth_version(run.sequence)), lambda: Document.of(track_data(run)))[0]


def _layer_spec(layer: Layer, count: int) -> Json:
    url = publish("layer", layer.key, lambda: (layer, count), LAYER_WEIGHT)[0]
    return {"url": url, "chunk": LAYER_CHUNK, **legend_json(layer.label, layer.bar)}
