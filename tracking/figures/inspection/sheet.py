"""A part of a figure that is drawn on like paper: pictures, outlines, words, and spots that answer the pointer."""

import base64
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.figures import style
from tracking.figures.shapes import Dots, Heatmap, Json, Line, Picture, Rect, Shape
from tracking.geometry import Box, corners

POINT = "point"
LINE_HEIGHT = 17
BAR_HEIGHT = 5
LARGEST_TILE = 130
ROOMY_DOTS = 400
"""More than this many are drawn smaller, so that the picture still shows."""
_ALIGNMENTS = {"left": "middle right", "center": "middle center", "right": "middle left"}


@dataclass(frozen=True, eq=False)
class Tile:
    """One picture among many."""

    image: NDArray[np.uint8]
    color: str
    tip: str
    caption: str = ""
    share: float | None = None
    """The length of a bar under it, from 0 to 1."""


class Sheet:
    def __init__(self, window: Box) -> None:
        """`window` is the range of coordinates shown, with y running down."""
        self.window = window
        self.images: list[Json] = []
        self._maps: list[Json] = []
        self._dots: list[Json] = []
        self._paths: dict[tuple[str, float, bool, float], list[NDArray[np.float64]]] = defaultdict(list)
        self._words: list[tuple[float, float, str, str]] = []
        self._spots: list[tuple[float, float, str, str]] = []

    def draw(self, shapes: Iterable[Shape]) -> "Sheet":
        """Draw what the player would. Labels are left to the title's key."""
        for shape in shapes:
            match shape:
                case Rect():
                    points = corners(shape.box, shape.angle)[[0, 1, 2, 3, 0]]
                    self.path(points, shape.color, shape.width, shape.dashed, shape.fill)
                case Line():
                    points = np.asarray(shape.points, float)
                    self.path(np.vstack([points, points[: shape.closed]]), shape.color, shape.width, fill=shape.fill)
                case Dots():
                    self._dots.append(_dots(shape))
                case Heatmap():
                    self._maps.append(_heatmap(shape))
                case Picture():
                    self.picture(shape.image, shape.box)
        return self

    def picture(self, image: NDArray[np.uint8], box: Box, opacity: float = 1.0) -> None:
        place = {"x": box.x, "y": box.y, "sizex": box.w, "sizey": box.h, "sizing": "stretch", "layer": "below"}
        self.images.append({"source": data_address(image), "opacity": opacity, **place})

    def regions(self, labels: ArrayLike, box: Box, tip: str, *columns: ArrayLike) -> None:
        """An unseen label image. The region under the pointer is outlined, and `tip` tells of it.

        `tip` is a Plotly hover template, in which `%{customdata[n]}` is the label's value in the nth of `columns`.
        """
        cells = np.asarray(labels)
        trace = _heatmap(Heatmap(np.where(cells < 0, np.nan, cells), box, smooth=False))
        values = np.column_stack(columns).astype(np.float32)[cells]
        self._maps.append(
            trace | {"opacity": 0, "meta": "regions", "customdata": values, "hovertemplate": f"{tip}<extra></extra>"}
        )

    def path(self, points: ArrayLike, color: str, width: float = 2, dashed: bool = False, fill: float = 0) -> None:
        """A line, broken at rows of NaN. Lines of one look become one trace, which keeps drawing quick."""
        self._paths[color, width, dashed, fill] += [np.asarray(points, float), np.full((1, 2), np.nan)]

    def write(self, x: float, y: float, text: str, align: str = "left") -> None:
        if text:  # Plotly drops an empty label's element for good, and with it that of the next figure in its place.
            self._words.append((x, y, text, _ALIGNMENTS[align]))

    def spot(self, x: float, y: float, tip: str, choice: str = "") -> None:
        """A click on it picks `choice`, or with `POINT` its place."""
        self._spots.append((x, y, tip, choice))

    def tiles(self, tiles: Sequence[Tile], aspect: float, area: Box | None = None) -> None:
        """Fill an area with rows of pictures, as large as they can be."""
        area, gap = area or self.window, 5
        if not tiles:
            return
        barred = any(tile.share is not None for tile in tiles)
        below = barred * (BAR_HEIGHT + 2) + any(tile.caption for tile in tiles) * LINE_HEIGHT
        least = 7 * max(len(tile.caption) for tile in tiles)

        def fit(columns: int) -> tuple[bool, float]:
            across, down = area.w / columns - gap, area.h / math.ceil(len(tiles) / columns) - gap - below
            return across >= least, min(across, down * aspect, LARGEST_TILE * min(aspect, 1))

        columns = max(range(len(tiles), 0, -1), key=fit)
        columns = math.ceil(len(tiles) / math.ceil(len(tiles) / columns))  # The same rows, evenly filled.
        width = max(fit(columns)[1], 2)
        pitch, height = min(area.w / columns, max(width, least) + 3 * gap), width / aspect
        for position, tile in enumerate(tiles):
            row, column = divmod(position, columns)
            x = area.x + 2 + column * pitch + max(least - width, 0) / 2
            box = Box(x, area.y + 2 + row * (height + below + gap), width, height)
            self.picture(tile.image, box)
            self.draw([Rect(box, tile.color, width=1.5)])
            self.spot(*box.center, tile.tip)
            if tile.share is not None:
                for share, color, fill in ((1, style.NEUTRAL, 0.2), (tile.share, tile.color, 1)):
                    self.draw([Rect(Box(x, box.y + height + 2, width * share, BAR_HEIGHT), color, fill=fill, width=0)])
            if tile.caption:
                self.write(box.center[0], box.y + height + below - LINE_HEIGHT / 2 + 1, tile.caption, "center")

    def traces(self) -> list[Json]:
        traces = [*self._maps, *self._dots]
        for (color, width, dashed, fill), parts in self._paths.items():
            x, y = np.concatenate(parts).astype(np.float32).T
            line = {"color": color, "width": width, "dash": "6px,4px" if dashed else "solid", "simplify": False}
            inside = {"fill": "toself", "fillcolor": style.faded(color, fill)} if fill else {}
            traces.append({"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", **inside})
        if self._words:
            words = _columns(self._words, "x", "y", "text", "textposition")
            traces.append({**words, "mode": "text", "hoverinfo": "skip", "cliponaxis": False})
        if self._spots:
            spots = _columns(self._spots, "x", "y", "hovertext", "customdata")
            # The points of an unseen line answer the pointer as markers do, without an element for each.
            traces.append({**spots, "mode": "lines", "line": {"width": 0, "color": style.NEUTRAL}, "hoverinfo": "text"})
        return traces


def _columns(rows: Sequence[tuple[Any, ...]], *names: str) -> Json:
    return {name: np.array(column) for name, column in zip(names, zip(*rows, strict=True), strict=True)}


def _dots(shape: Dots) -> Json:
    x, y = np.reshape(shape.points, (-1, 2)).astype(np.float32).T
    size = 2.4 * shape.radius * min(math.sqrt(ROOMY_DOTS / max(len(x), 1)), 1)
    marker: Json = {"size": size, "color": shape.color, "line": {"width": 0.5, "color": "#20242E"}}
    if shape.values is not None:
        marker |= {"color": shape.values, "colorscale": shape.scale, "cmin": shape.low, "cmax": shape.high}
    return {"x": x, "y": y, "mode": "markers", "marker": marker, "hoverinfo": "skip"}


def _heatmap(shape: Heatmap) -> Json:
    values = np.asarray(shape.values, np.float32)
    across, down = shape.box.w / values.shape[1], shape.box.h / values.shape[0]
    return {
        "type": "heatmap",
        "z": values,
        "x0": shape.box.x + across / 2,
        "dx": across,
        "y0": shape.box.y + down / 2,
        "dy": down,
        "colorscale": shape.scale,
        "zmin": shape.low,
        "zmax": shape.high,
        "zsmooth": "fast" if shape.smooth else False,
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{z:.3~g} at %{x:.0f}, %{y:.0f}<extra></extra>",
    }


def data_address(image: NDArray[np.uint8]) -> str:
    """A photograph goes as JPEG, and anything with transparency as PNG."""
    kind, order = ("png", cv2.COLOR_RGBA2BGRA) if image.shape[2] == 4 else ("jpeg", cv2.COLOR_RGB2BGR)
    data = cv2.imencode(f".{kind}", cv2.cvtColor(image, order))[1]
    return f"data:image/{kind};base64,{base64.b64encode(data.tobytes()).decode()}"
