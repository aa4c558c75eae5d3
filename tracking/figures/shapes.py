"""What can be drawn on the video and its timeline. Coordinates are the frame's own pixels."""

import base64
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.figures import style
from tracking.geometry import Box

Json = dict[str, Any]


def listed(values: ArrayLike, decimals: int = 2) -> list[Any]:
    """Numbers or rows of them for JSON, with None in place of any that is not finite."""
    array = np.asarray(values, float).round(decimals)
    known = np.isfinite(array).all(axis=tuple(range(1, array.ndim)))
    return [item if is_known else None for item, is_known in zip(array.tolist(), known, strict=True)]


def _points(points: ArrayLike) -> list[Any]:
    return listed(np.reshape(points, (-1, 2)), 1)


def _fields(shape: object) -> Json:
    return {name: value.item() if isinstance(value, np.generic) else value for name, value in vars(shape).items()}


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


@dataclass(frozen=True)
class Rect:
    box: Box
    color: str = style.PROBE
    label: str = ""
    angle: float = 0.0
    dashed: bool = False
    fill: float = 0.0
    """The opacity of its inside."""
    width: float = 2.0
    tip: str = ""
    """Shown while the pointer is inside."""

    def to_json(self) -> Json:
        box = listed(self.box)
        return {**_fields(self), "kind": "absent" if None in box else "rect", "box": box}


@dataclass(frozen=True, eq=False)
class Line:
    points: ArrayLike
    color: str = style.PROBE
    closed: bool = False
    fill: float = 0.0
    width: float = 2.0
    tip: str = ""

    def to_json(self) -> Json:
        return {**_fields(self), "kind": "line", "points": [point for point in _points(self.points) if point]}


@dataclass(frozen=True, eq=False)
class Dots:
    """Points, (N, 2), in one colour, or coloured by `values` on a scale."""

    points: ArrayLike
    color: str = style.OBJECT
    values: ArrayLike | None = None
    scale: style.Scale = style.MAGNITUDE
    low: float = 0.0
    high: float = 1.0
    radius: float = 3.0

    def colors(self) -> list[str]:
        """One for each point."""
        if self.values is None:
            return [self.color] * len(np.asarray(self.points))
        rgba = style.colorize(self.values, self.scale, self.low, self.high)
        return ["#" + color[:3].tobytes().hex() for color in rgba]

    def to_json(self) -> Json:
        known = [(point, color) for point, color in zip(_points(self.points), self.colors(), strict=True) if point]
        points, colors = [point for point, _ in known], [color for _, color in known]
        return {"kind": "dots", "points": points, "colors": colors, "radius": self.radius}


@dataclass(frozen=True, eq=False)
class Picture:
    """An RGB or RGBA image, stretched over a box."""

    image: NDArray[np.uint8]
    box: Box
    smooth: bool = False

    def to_json(self) -> Json:
        import cv2

        order = cv2.COLOR_RGBA2BGRA if self.image.shape[2] == 4 else cv2.COLOR_RGB2BGR
        png = cv2.imencode(".png", cv2.cvtColor(self.image, order))[1].tobytes()
        return {"kind": "picture", "png": _text(png), "box": listed(self.box), "smooth": self.smooth}


@dataclass(frozen=True, eq=False)
class Heatmap:
    """Values on a grid, (rows, columns), stretched over a box. NaN is clear."""

    values: ArrayLike
    box: Box
    scale: style.Scale = style.SIGNED
    low: float = -1.0
    high: float = 1.0
    smooth: bool = True
    label: str = ""
    """The quantity."""

    @property
    def bar(self) -> "ColorBar":
        return ColorBar(self.scale, self.low, self.high)

    def rgba(self) -> NDArray[np.uint8]:
        return style.colorize(self.values, self.scale, self.low, self.high)

    def to_json(self) -> Json:
        return Picture(self.rgba(), self.box, self.smooth).to_json()


@dataclass(frozen=True, eq=False)
class Regions:
    """An invisible label image over a box. Hovering a pixel shows `tips[label]`; negative labels show nothing."""

    labels: ArrayLike
    box: Box
    tips: Sequence[str]
    outlined: bool = False
    """The region under the pointer is outlined."""

    def to_json(self) -> Json:
        labels = np.asarray(self.labels).astype("<i2")
        grid = {
            "rows": labels.shape[0],
            "columns": labels.shape[1],
            "labels": _text(zlib.compress(labels.tobytes(), 1)),
        }
        return {"kind": "regions", "box": listed(self.box), "tips": list(self.tips), "outlined": self.outlined, **grid}


Shape = Rect | Line | Dots | Picture | Heatmap | Regions


@dataclass(frozen=True)
class ColorBar:
    scale: style.Scale
    low: float
    high: float
    low_label: str = ""
    high_label: str = ""

    def to_json(self) -> Json:
        low, high = self.low_label or f"{self.low:.3g}", self.high_label or f"{self.high:.3g}"
        return {"scale": self.scale, "low": low, "high": high}


@dataclass(frozen=True)
class Layer:
    """Shapes for every frame, which play with the video."""

    key: str
    """Identifies the content: layers with one key must have the same shapes."""
    label: str
    shapes: Callable[[int], Iterable[Shape]]
    """A frame's shapes. It is called for many frames in a row, from any thread, so it should be cheap."""
    bar: ColorBar | None = None


@dataclass(frozen=True)
class Mark:
    """One frame on the timeline, or the frames from `start` to `stop` inclusive."""

    start: int
    stop: int | None = None
    label: str = ""
    color: str = style.FAILURE

    def to_json(self) -> Json:
        return asdict(self) | {"start": int(self.start), "stop": int(self.start if self.stop is None else self.stop)}
