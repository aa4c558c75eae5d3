"""The player, as a piece of a page."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from tracking.figures.player import player_spec, track_data
from tracking.figures.shapes import Json, Layer, Mark, Shape, listed
from tracking.geometry import Box
from tracking.runs import Run
from tracking.sequences import Sequence
from tracking.trackers.protocol import Step
from tracking.ui.components import mount
from tracking.ui.links import checked_overlays
from tracking.ui.notices import guarded, show_refusal
from tracking.ui.published import Document, publish
from tracking.ui.routes import LAYER_CHUNK
from tracking.ui.state import current_frame, current_view

CLIP_WEIGHT, LAYER_WEIGHT = 2**20, 2**21
"""A published clip keeps a decoder open and a layer keeps its maps, so only so many of them stay."""


def player(
    subject: Run | Iterable[Run] | Sequence,
    *,
    key: str = "player",
    labels: Iterable[str] | None = None,
    marks: Iterable[Mark] = (),
    shapes: Iterable[Shape] = (),
    layers: Iterable[Layer] = (),
    box: Box | None = None,
    box_frame: int | None = None,
    on_box: Callable[[int, Box], object] | None = None,
    keyframes: Mapping[int, Box | None] | None = None,
    on_click: Callable[[int, float, float], object] | None = None,
    hint: str = "",
    height: int | None = None,
    follow: bool = True,
    clicker: bool = True,
) -> None:
    """Play a sequence, or runs on one sequence.

    `shapes` belong to the current frame, and `layers` to every frame. With `on_box` the user can draw a box, or edit
    `box`, which lies on `box_frame` (the current one by default). With `keyframes` the box to edit is the ground
    truth. A player that does not `follow` the current frame has a cursor of its own, and never causes a rerun.
    """
    runs = [] if isinstance(subject, Sequence) else [subject] if isinstance(subject, Run) else list(subject)
    sequence = subject if isinstance(subject, Sequence) else runs[0].sequence
    view = current_view()
    frame = min(current_frame(), len(sequence) - 1) if follow else 0

    spec = player_spec(sequence, runs, map(_track_address, runs), labels, marks)
    identity = sequence.fingerprint, sequence.fps, sequence.reader.source
    clip = publish("clip", identity, lambda: sequence, CLIP_WEIGHT)[0]
    spec["clip"] |= {"video": f"{clip}/video", "stills": clip}
    spec |= {
        "truth": _truth_address(sequence),
        "shapes": [shape.to_json() for shape in shapes],
        "layers": [_layer_spec(layer, len(sequence)) for layer in layers],
        "box": None if box is None else listed(box),
        "boxFrame": frame if box_frame is None else box_frame,
        "keyframes": None if keyframes is None else [(int(at), each is not None) for at, each in keyframes.items()],
        "acknowledged": st.session_state.get(f"{key}-acknowledged"),
        "editing": on_box is not None,
        "probing": on_click is not None,
        "hint": hint,
        "height": height,
        "follow": follow,
        "clicker": clicker,
        "frame": frame,
    }
    if follow:
        spec |= {"cue": view.cue, "play": view.play, "overlays": view.overlays}

    def moved(event: Json) -> None:
        if follow and event["cue"] == view.cue:  # Otherwise the page has moved the player since.
            view.frame, view.play = max(int(event["frame"]), 0), False
            view.overlays = checked_overlays(event["overlays"])

    def drawn(event: Json) -> None:
        st.session_state[f"{key}-acknowledged"] = event["serial"]
        moved(event)
        if on_box:
            on_box(event["frame"], Box(*map(float, event["box"])))

    def clicked(event: Json) -> None:
        moved(event)
        if on_click:
            on_click(event["frame"], event["x"], event["y"])

    show_refusal(key)
    handlers: dict[str, Any] = {"cursor": moved, "box": guarded(key, drawn), "click": guarded(key, clicked)}
    mount("Player", key, spec, **handlers)


def live_preview(frame: int, step: Step) -> None:
    """Have the page's player show how far a run has come."""
    mount("Live", "live", {"frame": frame, "box": listed(step.box), "angle": float(step.angle), "status": step.status})


def _truth_digest(sequence: Sequence) -> str:
    return "" if sequence.truth is None else hashlib.sha256(sequence.truth.tobytes()).hexdigest()


def _truth_address(sequence: Sequence) -> str | None:
    truth = sequence.truth
    return (
        None if truth is None else publish("document", _truth_digest(sequence), lambda: Document.of(listed(truth)))[0]
    )


def _track_address(run: Run) -> str:
    identity = hashlib.sha256(run.boxes.tobytes() + run.confidences.tobytes()).hexdigest(), run.recipe.key
    return publish("document", (identity, _truth_digest(run.sequence)), lambda: Document.of(track_data(run)))[0]


def _layer_spec(layer: Layer, count: int) -> Json:
    url = publish("layer", layer.key, lambda: (layer, count), LAYER_WEIGHT)[0]
    return {"url": url, "chunk": LAYER_CHUNK, "label": layer.label, "bar": layer.bar and layer.bar.to_json()}
