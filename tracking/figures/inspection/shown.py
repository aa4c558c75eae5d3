"""A fitting view of whatever a tracker passes to `show`."""

import math
from functools import partial
from typing import Any

import cv2
import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.errors import InputError
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, extent, grown, key
from tracking.figures.inspection.maps import heatmap
from tracking.figures.inspection.panel import Focus, Panel, check_choice
from tracking.figures.inspection.probe import map_figure
from tracking.figures.inspection.sheet import Tile
from tracking.figures.inspection.timelines import curve, equations, series_over_time, signals_over_time
from tracking.figures.shapes import Heatmap, Picture, Rect, Shape
from tracking.geometry import Box, Frame, crop
from tracking.runs import Run

MAP_SIDE, PICTURE_SIDE = 128, 480
"""Anything larger is drawn from fewer of its cells."""
BOXES, PATCHES = 500, 24
"""The most that are outlined, and cut out."""

Array = NDArray[Any]


def link_name(name: str) -> str:
    return f"shown-{name}"


def lies_on_video(run: Run, name: str) -> bool:
    return run.shown_names[name] in ("map", "mask", "picture", "boxes")


def shown_shapes(name: str, focus: Focus) -> list[Shape]:
    """The value as it lies on the frame. A picture without a box goes in the top right corner."""
    if name not in focus.internals.shown:
        return []
    value, (width, height) = np.asarray(focus.internals.shown[name]), focus.run.sequence.size
    box = focus.internals.shown_boxes.get(name)
    place = box or Box(0, 0, width, height)
    match focus.run.shown_names[name]:
        case "map":
            return [heatmap(_pooled(value), place, name)]
        case "mask":
            return [Picture(_tinted(value), place)]
        case "picture":
            scale = min(width / value.shape[1], height / value.shape[0]) / 3
            corner = Box(width - scale * value.shape[1], 0, scale * value.shape[1], scale * value.shape[0])
            return [Picture(as_picture(value), box or corner)]
        case "boxes":
            return [Rect(Box(*row), style.ACCENT, width=1.5, tip=f"{name} {at}") for at, row in _rows(value)[:BOXES]]
    return []


def as_picture(value: Array) -> Frame:
    """Bytes as they are. Other numbers run from 0 to 1, or from 0 to 255, or else are stretched to fit."""
    step = math.ceil(max(value.shape[:2]) / PICTURE_SIDE)
    value = value[::step, ::step]
    if value.dtype != np.uint8:
        value = np.nan_to_num(value.astype(float), posinf=0, neginf=0)
        low, high = value.min(), value.max()
        low, high = (0, 1) if low >= 0 and high <= 1 else (0, 255) if low >= 0 and high <= 255 else (low, high)
        value = ((value - low) / (high - low or 1) * 255).round().astype(np.uint8)
    value = np.atleast_3d(value)
    return np.ascontiguousarray(value.repeat(3, axis=2) if value.shape[2] == 1 else value)


def _pooled(values: Array) -> Array:
    """A large map by the most extreme value of each block, so that a narrow peak survives."""
    step = math.ceil(max(values.shape) / MAP_SIDE)
    for axis, length in enumerate(values.shape if step > 1 else ()):
        starts = np.linspace(0, length, math.ceil(length / step), endpoint=False).astype(int)
        high, low = (pick.reduceat(values.astype(float), starts, axis) for pick in (np.fmax, np.fmin))
        values = np.where(high >= -low, high, low)
    return values


def _tinted(mask: Array) -> Frame:
    step = math.ceil(max(mask.shape) / PICTURE_SIDE)
    return np.where(mask[::step, ::step, None], (*style.rgb(style.OBJECT), 150), 0).astype(np.uint8)


def _rows(boxes: Array) -> list[tuple[int, list[float]]]:
    return [(at, row.tolist()) for at, row in enumerate(boxes.reshape(-1, 4)) if np.isfinite(row).all()]


def summary(name: str, focus: Focus) -> dict[str, float]:
    """A few numbers about this frame's value."""
    if name not in focus.internals.shown:
        return {}
    value = np.asarray(focus.internals.shown[name])
    match focus.run.shown_names[name]:
        case "number":
            return {name: float(value)}
        case "mask":
            return {"share covered": float(value.mean())}
        case "picture":
            return {"width": value.shape[1], "height": value.shape[0]}
        case "boxes":
            return {"boxes": len(_rows(value))}
    known = value[np.isfinite(value)]
    return (
        {"highest": float(known.max()), "lowest": float(known.min()), "mean": float(known.mean())} if known.size else {}
    )


def shown_figure(run: Run, frame: int, name: str) -> go.Figure:
    """What the tracker showed under this name on this frame. For a number, its course over the run."""
    check_choice("shown value", name, list(run.shown_names))
    if run.shown_names[name] == "number":
        return series_over_time(run, name)
    focus = Focus(run, frame)
    if name not in focus.internals.shown:
        raise InputError(f"{run.recipe.entry.title} did not show {name!r} on frame {focus.number}.")
    return _figure(name, focus)


def _figure(name: str, focus: Focus) -> go.Figure:
    value, board, title = np.asarray(focus.internals.shown[name]), Board(), f"<b>{style.label(name)}</b>"
    shapes, box = shown_shapes(name, focus), focus.internals.shown_boxes.get(name)
    match focus.run.shown_names[name], shapes:
        case "map", [Heatmap() as shown]:
            return map_figure(focus, shown)
        case "curve", _:
            lines = [curve("this frame", value, style.ACCENT, width=3)]
            before = focus.run.inspect(focus.frame - 1).shown.get(name) if focus.frame else None
            if before is not None:
                lines.insert(0, curve("the frame before", before, style.NEUTRAL))
                title += "   " + key(("this frame", style.ACCENT), ("the frame before", style.NEUTRAL))
            board.plot((0, 0, 640, HEIGHT), title, *lines, x={"title": "Index"})
            return board.figure({"index": np.arange(len(value)), "value": value})
        case "picture", [Picture(image=image)]:
            whole, zoom = Box(0, 0, *image.shape[1::-1]), max(PICTURE_SIDE // max(image.shape), 1)
            large = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
            board.sheet((0, 0, 640, HEIGHT), title, whole).picture(np.asarray(large, np.uint8), whole)
        case "mask", _:
            board.closeup((0, 0, 640, HEIGHT), title, focus.pixels, box or Box(0, 0, *focus.run.sequence.size), shapes)
        case "boxes", [_, *_]:
            rows = np.array([row for _, row in _rows(value)])
            board.closeup((0, 0, 400, HEIGHT), title, focus.pixels, grown(extent(rows), 1.2), shapes, dim=0.85)
            cuts = [(at, crop(focus.pixels, Box(*row), (64, 64))) for at, row in _rows(value)[:PATCHES]]
            tiles = [Tile(image, style.ACCENT, f"box {at}", str(at)) for at, image in cuts]
            sheet = board.sheet((416, 0, 224, HEIGHT), f"<b>The first {len(tiles)}</b>" * (len(rows) > PATCHES) or " ")
            sheet.tiles(tiles, aspect_of(Box(0, 0, *np.maximum(rows[0, 2:], 1))))
            return board.figure(dict(zip("xywh", rows.T, strict=True)))
        case _:
            board.paper.write(1, 10, f"{title}: none on this frame")
    return board.figure({title: [number] for title, number in summary(name, focus).items()})


_READINGS = {
    "number": "A number that the tracker shows; click a chart to move the video there.",
    "curve": "A curve that the tracker shows, over the one from the frame before.",
    "map": "A map that the tracker shows: point at it, here or in the video, for its values.",
    "picture": "A picture that the tracker shows.",
    "mask": "A mask that the tracker shows, in orange where it is true.",
    "boxes": "Boxes that the tracker shows, and what lies in them.",
}


def shown_panel(name: str, focus: Focus) -> Panel:
    kind, present = focus.run.shown_names[name], name in focus.internals.shown
    shapes = shown_shapes(name, focus)
    return Panel(
        _READINGS[kind],
        equations(summary(name, focus)),
        _figure(name, focus) if present and kind != "number" else None,
        (partial(series_over_time, name=name), signals_over_time) if kind == "number" else (),
        shapes=[shape for shape in shapes if not isinstance(shape, Heatmap)],
        map=next((shape for shape in shapes if isinstance(shape, Heatmap)), None),
        note="" if present else "The tracker did not show it on this frame.",
    )
