"""Paints the player's shapes into pixels."""

from collections.abc import Iterable
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from tracking.exports.video import resized
from tracking.figures import style
from tracking.figures.shapes import ColorBar, Dots, Heatmap, Line, Picture, Rect, Shape
from tracking.geometry import Box, Frame, corners

_SHIFT = 4
"""OpenCV takes points in fixed point, with this many bits below the pixel."""
_HALO, _PLATE = (20, 20, 24), (14, 16, 24, 200)
_DASH, _DASH_PERIOD = 6, 12


class Canvas:
    """The part `view` of a frame, at `size`. Shapes are given in the frame's own pixels."""

    def __init__(self, frame: Frame, size: tuple[int, int], view: Box | None = None) -> None:
        whole = Box(0, 0, frame.shape[1], frame.shape[0])
        self.size, self.view = size, view or whole
        self.scale = np.divide(size, self.view[2:])
        self.type_size = round(np.clip(size[0] / 52, 11, 34))
        self.pen = max(size[0] / 800, 1.0)
        if view:
            self.pixels = self._stretched(frame, whole, smooth=True)
        else:
            self.pixels = np.array(resized(frame, size))

    def draw(self, shapes: Iterable[Shape], opacity: float = 1.0) -> None:
        before = self.pixels.copy() if opacity < 1 else None
        for shape in shapes:
            match shape:
                case Rect() if np.isfinite(shape.box).all():
                    self._rect(shape)
                case Line():
                    points = self._on_screen(shape.points)
                    self._outline(points[np.isfinite(points).all(axis=1)], shape, shape.closed)
                case Dots():
                    self._dots(shape)
                case Heatmap():
                    self._image(shape.rgba(), shape.box, shape.smooth)
                case Picture():
                    self._image(shape.image, shape.box, shape.smooth)
        if before is not None:
            cv2.addWeighted(self.pixels, opacity, before, 1 - opacity, 0, self.pixels)

    def trail(self, points: ArrayLike, color: str) -> None:
        """A line that thins toward its oldest point, and breaks at NaN."""
        screen = self._on_screen(points)
        self._stroke(_segments(screen), style.rgb(color), np.linspace(0.5, 2.4 * self.pen, len(screen))[1:, None])

    def plate(self, text: str, x: float, y: float, color: str = "#FFFFFF", dot: str = "") -> int:
        """Text on a dark plate, kept within the picture. Returns the plate's height."""
        image = _plate(text, self.type_size, color, dot)
        self._paste(image, x, y)
        return len(image)

    def color_bar(self, label: str, bar: ColorBar, row: int) -> None:
        """A layer's key, in the bottom left corner or `row` rows above it."""
        ends = bar.to_json()
        low, high = (_plate(text, self.type_size, "#FFFFFF", "") for text in (f"{label}:  {ends['low']}", ends["high"]))
        ramp = np.tile(np.linspace(0, 1, 6 * self.type_size), (len(low), 1))
        key = np.hstack([low, style.colorize(ramp, bar.scale, 0, 1), high])
        self._paste(key, 6, self.size[1] - 3 - (row + 1) * (len(key) + 3))

    def _on_screen(self, points: ArrayLike) -> NDArray[np.float64]:
        """OpenCV counts from the middle of the first pixel, and frames from its corner."""
        return (np.reshape(points, (-1, 2)) - self.view[:2]) * self.scale - 0.5

    def _rect(self, shape: Rect) -> None:
        points = self._on_screen(corners(Box(*shape.box), shape.angle))
        self._outline(points, shape, closed=True, dashed=shape.dashed)
        if shape.label:
            left, top = points.min(axis=0)
            self.plate(shape.label, left, top - 1.6 * self.type_size - 3, shape.color)

    def _outline(self, points: NDArray[np.float64], shape: Rect | Line, closed: bool, dashed: bool = False) -> None:
        if not len(points):
            return
        color = style.rgb(shape.color)
        if shape.fill:
            filled = cv2.fillPoly(self.pixels.copy(), [_fixed(points)], color, cv2.LINE_AA, _SHIFT)
            cv2.addWeighted(filled, shape.fill, self.pixels, 1 - shape.fill, 0, self.pixels)
        if shape.width:
            segments = _segments(np.vstack([points, points[:1]]) if closed else points)
            pieces = _dashes(segments, self.pen) if dashed else segments
            self._stroke(pieces, _HALO, shape.width * self.pen + 1)
            self._stroke(pieces, color, shape.width * self.pen)

    def _stroke(self, segments: NDArray[np.float64], color: tuple[int, int, int], width: ArrayLike) -> None:
        """Fill a rectangle around each segment, since OpenCV's own lines come only in whole widths."""
        start, end = segments[:, 0], segments[:, 1]
        direction = np.arctan2(*(end - start).T[::-1])
        # Smoothing its edges makes a filled shape about a pixel wider.
        along = np.column_stack([np.cos(direction), np.sin(direction)]) * np.maximum(np.subtract(width, 1), 0) / 2
        across = along[:, ::-1] * (1, -1)
        quads = np.stack(
            [start - along - across, start - along + across, end + along + across, end + along - across], 1
        )
        for quad in _fixed(quads[np.isfinite(quads).all(axis=(1, 2))]):
            cv2.fillConvexPoly(self.pixels, quad, color, cv2.LINE_AA, _SHIFT)

    def _dots(self, shape: Dots) -> None:
        radius = round(shape.radius * self.pen * 2**_SHIFT)
        for point, color in zip(self._on_screen(shape.points), shape.colors(), strict=True):
            if np.isfinite(point).all():
                cv2.circle(self.pixels, _fixed(point).tolist(), radius, style.rgb(color), -1, cv2.LINE_AA, _SHIFT)

    def _image(self, image: NDArray[np.uint8], box: Box, smooth: bool) -> None:
        if not (image.size and np.isfinite(box).all()):
            return
        edges = self._on_screen(corners(Box(*box))[::2]) + 0.5
        (left, top), (right, bottom) = np.clip(edges.round(), 0, self.size).astype(int).tolist()
        if right > left and bottom > top:
            rgba = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2RGBA), np.uint8) if image.shape[2] == 3 else image
            self._paste(self._stretched(rgba, box, smooth, (left, top), (right - left, bottom - top)), left, top)

    def _stretched(
        self,
        image: NDArray[np.uint8],
        box: Box,
        smooth: bool,
        corner: tuple[int, int] = (0, 0),
        size: tuple[int, int] | None = None,
    ) -> NDArray[np.uint8]:
        """The part of the canvas from `corner` on, as `image` would fill it when stretched over `box`."""
        cell = np.divide(box[2:], image.shape[1::-1]) * self.scale
        place = np.column_stack([np.diag(cell), self._on_screen(box[:2])[0] + cell / 2 - corner])
        flags = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
        stretched = cv2.warpAffine(image, place, size or self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(stretched, np.uint8)

    def _paste(self, rgba: NDArray[np.uint8], x: float, y: float) -> None:
        rgba = rgba[: self.size[1], : self.size[0]]
        height, width = rgba.shape[:2]
        left, top = int(np.clip(x, 0, self.size[0] - width)), int(np.clip(y, 0, self.size[1] - height))
        region, weight = self.pixels[top : top + height, left : left + width], rgba[..., 3] * np.float32(1 / 255)
        region[:] = cv2.blendLinear(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), region, weight, 1 - weight)


def _fixed(points: NDArray[np.float64]) -> NDArray[np.int32]:
    return np.round(np.clip(points, -1e5, 1e5) * 2**_SHIFT).astype(np.int32)


def _segments(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each point with the next, (N − 1, 2, 2)."""
    return np.stack([points[:-1], points[1:]], axis=1)


def _dashes(segments: NDArray[np.float64], pen: float) -> NDArray[np.float64]:
    pieces = []
    for start, end in segments:
        count = int(np.clip(np.hypot(*(end - start)) / (_DASH_PERIOD * max(pen, 1)), 1, 500))
        shares = np.clip((np.arange(count + 1)[:, None] + np.array([-0.5, 0.5]) * _DASH / _DASH_PERIOD) / count, 0, 1)
        pieces.append(start + shares[..., None] * (end - start))
    return np.vstack(pieces)


_font = lru_cache(maxsize=8)(ImageFont.load_default)


@lru_cache(maxsize=256)
def _plate(text: str, size: int, color: str, dot: str) -> NDArray[np.uint8]:
    text, font, pad, height = " ".join(text[:200].splitlines()), _font(size), size // 2, round(1.6 * size)
    indent = pad + (size if dot else 0)
    image = Image.new("RGBA", (round(font.getlength(text)) + indent + pad, height), _PLATE)
    pen = ImageDraw.Draw(image)
    pen.text((indent, height / 2), text, color, font, anchor="lm")
    if dot:
        pen.circle((pad + 0.3 * size, height / 2), 0.33 * size, dot)
    return np.asarray(image)
