"""Formats that give a region on each frame, of which the upright box is kept."""

import math
import re

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.annotations.rows import NO_BOX, Rows, boxes_of
from tracking.sequences.annotations.table import COMMENT, number, text_of
from tracking.sequences.files import File

MASK, CODE = rb"m-?\d+[,;\t]", rb"[012][ \t,;]*(?:[\r\n]|$)"


def is_vot(data: bytes) -> bool:
    """Whether there are masks or codes, which only VOT writes. In another table a lone number is a row cut short."""
    start = re.sub(rb"\A(?:\xef\xbb\xbf|\s|(?:#|```)[^\r\n]*)*", b"", data[:4000])
    if re.match(MASK + b"|" + CODE, start):
        return True
    is_region = re.match(rb"[-\d.]+(?:,[-\d.]+){3}(?:(?:,[-\d.]+){4})?\s", start)
    return bool(is_region and re.search(rb"\n(?:" + MASK + b"|" + CODE + b")", data))


def vot_rows(name: str, text: str) -> Rows:
    """A rectangle, polygon, mask or code on each line, from 0 (the VOT toolkit's region and trajectory files).

    The code 1 marks a start from the true box, 2 a failure, and 0 a frame of which nothing is known.
    """
    boxes: list[ArrayLike] = []
    codes = []
    for place, line in _lines(text):
        values = _numbers(name, place, line.removeprefix("m"))
        is_code = len(values) == 1 and (values[0] in (0, 1, 2) or math.isnan(values[0]))
        if line.startswith("m"):
            boxes.append(_run_lengths(name, place, values))
        elif is_code or (len(values) >= 4 and len(values) % 2 == 0):
            boxes.append(NO_BOX if is_code else boxes_of("sized" if len(values) == 4 else "polygon", values))
        else:
            raise InputError(f"Line {place} of {name} has {len(values)} values, which make no box, polygon or mask.")
        codes.append(values[0] if is_code else -1)
    return Rows(format="VOT", boxes=np.array(boxes, float), unknown=np.equal(codes, 0), starts=np.equal(codes, 1))


def _run_lengths(name: str, line: int, values: list[float]) -> ArrayLike:
    """A window, and then its pixels in rows, as runs that are off and on in turn."""
    whole = len(values) >= 4 and all(value.is_integer() for value in values) and min(values[2:]) >= 0
    if not whole or sum(values[4:]) > values[2] * values[3]:
        raise InputError(f"Line {line} of {name} is no VOT mask: x, y, w, h and then runs of pixels that fit in it.")
    x, y, width = values[:3]
    ends = np.cumsum(values[4:])
    starts, stops = ends[:-1:2], ends[1::2]
    if not (stops > starts).any():
        return NO_BOX
    (top, left), (bottom, right) = np.divmod(starts[stops > starts], width), np.divmod(stops[stops > starts] - 1, width)
    first, last = (0, width - 1) if (bottom > top).any() else (left.min(), right.max())
    return x + first, y + top.min(), last - first + 1, bottom.max() - top.min() + 1


def yolo_rows(files: list[File]) -> Rows:
    """A file an image, with a class and then a centred box or a polygon, in fractions (docs.ultralytics.com, Datasets).

    A tracker adds each box's id as the last value.
    """
    entries: list[tuple[str, str, ArrayLike]] = []
    for file in files:
        entries.append(("", file.name, NO_BOX))
        for place, line in _lines(text_of(file.name, file.read(limits.ANNOTATION_BYTES))):
            kind, *values = _numbers(file.name, place, line) or [math.nan]
            tracked = len(values) in (5, 6) and values[-1].is_integer() and values[-1] >= 1
            is_box = len(values) in (4, 5) or tracked
            shape = values[:4] if is_box else values
            if not kind.is_integer() or len(shape) < 4 or len(shape) % 2 or not all(-1 < each < 2 for each in shape):
                raise InputError(f"Line {place} of {file.name} is not YOLO's class, centre and size, in fractions.")
            box = boxes_of("centred" if is_box else "polygon", shape)
            entries.append((f"{values[-1] if tracked else kind:.0f}", file.name, box))
    return Rows.of("YOLO", entries, "files", fractions=True)


def mask_rows(files: list[File]) -> Rows:
    """An image a frame, in which each object has its own index or colour (Perazzi et al., DAVIS, CVPR 2016)."""
    from scipy.ndimage import find_objects

    entries: list[tuple[str, str, ArrayLike]] = []
    for file in files:
        ids, mask = _mask(file)
        entries.append(("", file.name, NO_BOX))
        for id, window in zip(ids, find_objects(mask), strict=False):
            if window:
                rows, columns = window
                entries.append(
                    (id, file.name, boxes_of("corners", [columns.start, rows.start, columns.stop, rows.stop]))
                )
    return Rows.of("DAVIS", entries, "files", size=mask.shape[::-1])


def _mask(file: File) -> tuple[list[str], NDArray[np.integer]]:
    """The ids, and each pixel's place among them from 1."""
    from PIL import Image

    try:
        with file.open() as stream, Image.open(stream, formats=["PNG"]) as image:
            limits.check(f"The mask {file.name}", image.width * image.height, limits.PIXELS, "pixels")
            indexed, pixels = image.mode == "P", np.array(image if image.mode in "P1I;16" else image.convert("RGB"))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"The mask {file.name} cannot be read: it is damaged, or no PNG.") from error
    if pixels.ndim == 3 and np.ptp(pixels, axis=2).any():
        colours, places = np.unique(pixels @ np.array([1 << 16, 1 << 8, 1]), return_inverse=True)
        return [f"#{colour:06x}" for colour in colours if colour], places.reshape(pixels.shape[:2]) + (colours[0] > 0)
    values = (pixels[..., 0] if pixels.ndim == 3 else pixels).astype(np.int32)
    # White is the object in a black and white mask, but "void" beside other indices.
    if values.max() == 255 and (not indexed or np.isin(values, (0, 255)).all()):
        return ["1"], (values > 127).astype(np.int32)
    values[values == 255] = 0
    return [str(id) for id in range(1, values.max() + 1)], values


def _lines(text: str) -> list[tuple[int, str]]:
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(place, line) for place, line in lines if line.strip(",;") and not re.match(COMMENT, line)]


def _numbers(name: str, place: int, line: str) -> list[float]:
    cells = re.findall(r"[^\s,;]+", line)
    values = [*map(number, cells)]
    if math.inf in map(abs, values):
        cell = cells[[*map(abs, values)].index(math.inf)][:40]
        raise InputError(f"Line {place} of {name} has {cell!r} where a number should be.")
    return values
