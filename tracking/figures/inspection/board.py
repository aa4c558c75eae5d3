"""Lays out one figure from plots and sheets.

Places are given in the pixels of a figure `WIDTH` wide, and stretch with it. Titles, keys and colour bars are drawn on
one sheet under the rest, because Plotly's own take longer to lay out than a frame step may.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

from tracking.figures import style
from tracking.figures.inspection.sheet import Sheet
from tracking.figures.shapes import ColorBar, Json, Shape
from tracking.geometry import Box, Frame, crop

WIDTH, HEIGHT = 640, 496
TITLE_HEIGHT = 22
PHOTO_SIDE, PATCH_SIDE = 400, 64

Area = tuple[float, float, float, float]
"""Left, top, width and height. A title takes the top of it."""


class Board:
    def __init__(self, height: int = HEIGHT) -> None:
        self.height = height
        self.paper = Sheet(Box(0, 0, WIDTH, height))
        self._parts: list[tuple[Box, Sheet | list[Json], Json, Json]] = []
        self._add_sheet(self.paper.window, self.paper, {})

    def plot(
        self, area: Area, title: str, *traces: Json, x: Json | None = None, y: Json | None = None, left: float = 48
    ) -> None:
        """An ordinary chart, with `left` pixels for its y axis."""
        room, x, y = self._titled(area, title), x or {}, y or {}
        below = 40 if "title" in x else 2 if x.get("visible") is False else 22
        self._parts.append((Box(room.x + left, room.y + 2, room.w - left - 6, room.h - below - 2), [*traces], x, y))

    def sheet(self, area: Area, title: str = "", window: Box | None = None) -> Sheet:
        """A sheet that keeps its proportions. Its coordinates are `window`, by default its own pixels."""
        room = self._titled(area, title)
        sheet = Sheet(window or Box(0, 0, room.w, room.h))
        self._add_sheet(room, sheet, {"constrain": "domain"})
        return sheet

    def closeup(
        self, area: Area, title: str, frame: Frame, subject: Box, shapes: Iterable[Shape] = (), dim: float = 1.0
    ) -> Sheet:
        """The part of a frame around `subject`, with shapes in the frame's own pixels."""
        width, height = area[2], area[3] - TITLE_HEIGHT * bool(title)
        scale = max(subject.w / width, subject.h / height)
        window = Box.around(*subject.center, width * scale, height * scale)
        sheet = self.sheet(area, title, window)
        sheet.picture(photo(frame, window, round(max(width, height)), dim), window)
        return sheet.draw(shapes)

    def color_bar(self, x: float, y: float, width: float, bar: ColorBar, title: str = "") -> None:
        """A ramp whose top left corner is at (x, y), with its ends and title under it."""
        ends = bar.to_json()
        self.paper.picture(style.colorize(np.linspace(0, 1, 64)[None], bar.scale, 0, 1), Box(x, y, width, 8))
        for share, text, align in ((0, ends["low"], "left"), (0.5, title, "center"), (1, ends["high"], "right")):
            self.paper.write(x + share * width, y + 18, text.replace("-", "−"), align)

    def figure(self, data: Mapping[str, ArrayLike]) -> go.Figure:
        """`data` is the figure's numbers as columns, which is what its download holds."""
        traces, images, axes = [], [], {}
        for number, (room, content, x, y) in enumerate(self._parts, 1):
            suffix = str(number) if number > 1 else ""
            across, down = f"x{suffix}", f"y{suffix}"
            for trace in content.traces() if isinstance(content, Sheet) else content:
                traces.append({"type": "scatter", **trace, "xaxis": across, "yaxis": down})
            if isinstance(content, Sheet):
                images += [{**image, "xref": across, "yref": down} for image in content.images]
            fixed = {"fixedrange": True, "automargin": False}
            span = np.clip([room.x / WIDTH, (room.x + room.w) / WIDTH], 0, 1).tolist()
            rise = np.clip([1 - (room.y + room.h) / self.height, 1 - room.y / self.height], 0, 1).tolist()
            square = {"scaleanchor": across, "constraintoward": "top"} if "constrain" in y else {}
            axes[f"xaxis{suffix}"] = {**fixed, "domain": span, "anchor": down, "constraintoward": "left", **x}
            axes[f"yaxis{suffix}"] = {**fixed, "domain": rise, "anchor": across, **square, **y}
        return style.figure(
            *traces,
            height=self.height,
            margin=dict.fromkeys("lrtb", 0),
            showlegend=False,
            hovermode="closest",
            hoverdistance=40,
            images=images,
            meta=table(data),
            **axes,
        )

    def _titled(self, area: Area, title: str) -> Box:
        x, y, width, height = area
        if not title:
            return Box(*area)
        self.paper.write(x + 1, y + TITLE_HEIGHT / 2 - 1, title)
        return Box(x, y + TITLE_HEIGHT, width, height - TITLE_HEIGHT)

    def _add_sheet(self, room: Box, sheet: Sheet, options: Json) -> None:
        x, y, width, height = sheet.window
        axis = {"visible": False, **options}
        self._parts.append((room, sheet, {**axis, "range": (x, x + width)}, {**axis, "range": (y + height, y)}))


def table(data: Mapping[str, ArrayLike]) -> Json:
    """A figure's `meta`, from columns of equal length."""

    def cells(column: ArrayLike) -> list[object]:
        values = np.ravel(column)
        if values.dtype.kind != "f":
            return values.tolist()
        return [float(f"{value:.6g}") if math.isfinite(value) else None for value in values.tolist()]

    return {"table": {name: cells(column) for name, column in data.items()}}


def key(*entries: tuple[str, str]) -> str:
    """A legend as text, from names and their colours."""
    return "   ".join(f'<span style="color:{color}">■</span> {name}' for name, color in entries)


def photo(frame: Frame, window: Box, side: int = PHOTO_SIDE, dim: float = 1.0) -> Frame:
    """A part of a frame, `side` pixels long. What lies beyond the frame, where its edge repeats, is dark."""
    scale = side / max(window.w, window.h)
    columns, rows = max(round(window.w * scale), 1), max(round(window.h * scale), 1)
    x, y = window.x + (np.arange(columns) + 0.5) / scale, window.y + (np.arange(rows) + 0.5) / scale
    inside = ((y >= 0) & (y <= frame.shape[0]))[:, None] & (x >= 0) & (x <= frame.shape[1])
    gain = np.where(inside, np.float32(dim), np.float32(0.12 * dim))
    return (crop(frame, window, (columns, rows)) * gain[..., None]).astype(np.uint8)


def patch(frame: Frame, pose: NDArray[np.floating[Any]], side: int = PATCH_SIDE) -> Frame:
    """`pose` is a centre, a width, a height and an angle."""
    return crop(frame, Box.around(*pose[:4]), (side, side), pose[4])


def grown(box: Box, factor: float) -> Box:
    return Box.around(*box.center, factor * box.w, factor * box.h)


def extent(boxes: ArrayLike) -> Box:
    """The smallest box that holds these (N, 4)."""
    array = np.reshape(boxes, (-1, 4))
    low, high = array[:, :2].min(axis=0), (array[:, :2] + array[:, 2:]).max(axis=0)
    return Box.around(*(low + high) / 2, *np.maximum(high - low, 1))


def aspect_of(box: Box) -> float:
    """A box's width over its height, within what still makes a legible patch."""
    return min(max(box.w / box.h, 0.4), 2.5)
