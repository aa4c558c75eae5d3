"""The frames of a TIFF: its pages, or the time points of a microscope's stack."""

import logging
import math
from pathlib import Path
from typing import IO, Any, NamedTuple

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import PHOTOMETRIC

from tracking import limits

MAGIC = (b"II", b"MM")
COLORED = (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR, PHOTOMETRIC.SEPARATED)
GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.PALETTE)
MOST_CHANNELS = 4
"""A longer stack of nothing but "channels" is a film whose writer did not name its axis."""

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # What it would print becomes an InputError here.


class Layout(NamedTuple):
    page: Any
    """It describes all the frame's planes."""
    series: Any
    planes: NDArray[np.int64]
    """The places in the series of the frame's planes, by depth and channel."""


class Tiff:
    """Depths within a time point are merged by their maximum, and channels become red, green and blue."""

    def __init__(self, source: IO[bytes] | Path, name: str) -> None:
        self._file = file = tifffile.TiffFile(source, name=name, _multifile=False)
        self._name, self._layouts = name, list[Layout]()
        if file.is_imagej or file.is_ome or file.is_lsm or len(file.series) == 1:
            for series in file.series[: 1 if file.is_lsm else None]:
                self._layouts += [Layout(series.keyframe, series, planes) for planes in _planes(series, name)]
        else:
            pages = [page.aspage() for page in file.pages]
            self._layouts = [Layout(page, None, np.zeros((1, 1), int)) for page in pages if not page.is_reduced]
        if self._is_cut_short():
            raise ValueError(f"{name} is cut short.")
        self.channels = self._layouts[0].planes.shape[1]

    def headers(self) -> list[tuple[tuple[int, int], bool]]:
        """For each frame, its upright size and whether its values are other than 8 bits."""
        pages = [layout.page for layout in self._layouts]
        return [
            ((page.imagewidth, page.imagelength)[:: -1 if _orientation(page) > 4 else 1], _is_deep(page))
            for page in pages
        ]

    @property
    def notes(self) -> list[str]:
        depths, channels = self._layouts[0].planes.shape
        colors = "red and green" if channels == 2 else "red, green and blue"
        notes = [f"Each frame shows the brightest of its {depths} depths."] * (depths > 1)
        return notes + [f"The first {min(channels, 3)} of {channels} channels are shown as {colors}."] * (channels > 1)

    def read(self, index: int) -> NDArray[Any]:
        """Three channels, upright, of 8 bits unless the file has more."""
        page, series, planes = self._layouts[index]
        channels = [
            np.maximum.reduce([_samples(page, self._plane(page, series, int(plane))) for plane in depths])
            for depths in planes.T[:3]
        ]
        if channels[1:]:
            pixels = np.dstack([*(channel[..., 0] for channel in channels), np.zeros_like(channels[0][..., 0])])[
                ..., :3
            ]
        else:
            pixels = _colored(page, channels[0])
        orientation = _orientation(page)
        pixels = pixels.swapaxes(0, 1) if orientation > 4 else pixels
        down, across = -1 if orientation in (3, 4, 7, 8) else 1, -1 if orientation in (2, 3, 6, 7) else 1
        return np.ascontiguousarray(pixels[::down, ::across])

    def close(self) -> None:
        self._file.close()

    def _is_cut_short(self) -> bool:
        """tifffile carries on with the pages that it finds."""
        file = self._file
        if file.is_imagej:
            return sum(layout.planes.size for layout in self._layouts) < (file.imagej_metadata or {}).get("images", 1)
        if (link := file.pages.next_page_offset) is None:
            return False
        file.filehandle.seek(link)
        return any(file.filehandle.read(file.tiff.offsetsize))

    def _plane(self, page: Any, series: Any, place: int) -> NDArray[Any]:
        limits.check(f"A frame of {self._name}", page.nbytes, 16 * limits.PIXELS, "bytes")
        if series is None or not series.is_truncated:
            return (page if series is None else series[place]).asarray(maxworkers=1)
        # ImageJ gives a large stack one directory, and the planes follow each other.
        self._file.filehandle.seek(series.dataoffset + place * page.nbytes)
        return self._file.filehandle.read_array(self._file.byteorder + page.dtype.char, page.size)


def _planes(series: Any, name: str) -> NDArray[np.int64]:
    """The series' planes by frame, depth and channel."""
    count = series.size // series.keyframe.size
    limits.check(name, count, 100 * limits.FRAMES, "planes")
    outer = next((at for at in range(series.ndim + 1) if math.prod(series.shape[:at]) == count), None)
    axes, shape = ("I", (count,)) if outer is None else (series.axes[:outer], series.shape[:outer])
    axes = "I" if axes == "C" and (count > MOST_CHANNELS or series.keyframe.samplesperpixel > 1) else axes
    merged = [axis for axis in ("ZC" if "T" in axes else "C") if axis in axes]
    planes = np.moveaxis(np.arange(count).reshape(shape), [axes.index(axis) for axis in merged], range(-len(merged), 0))
    planes = planes.reshape(-1, *(shape[axes.index(axis)] if axis in merged else 1 for axis in "ZC"))
    limits.check(name, len(planes), limits.FRAMES, "frames")
    return planes


def _samples(page: Any, values: NDArray[Any]) -> NDArray[Any]:
    """(height, width, samples), however they are stored."""
    separate, _, height, width, contiguous = page.shaped
    return np.moveaxis(values.reshape(separate, height, width, contiguous), 0, 2).reshape(height, width, -1)


def _colored(page: Any, samples: NDArray[Any]) -> NDArray[Any]:
    kind = page.photometric
    if kind not in COLORED + GREY:
        raise ValueError(kind)
    if kind == PHOTOMETRIC.PALETTE:
        return (page.colormap.T >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)[samples[..., 0]]
    if not _is_deep(page) and page.bitspersample != 8:
        samples = (samples * (255 / (2 ** np.array(page.bitspersample) - 1))).round().astype(np.uint8)
    if kind in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.SEPARATED):
        samples = -samples if samples.dtype.kind == "f" else ~samples
    if kind == PHOTOMETRIC.SEPARATED:
        return (samples[..., :3] * (samples[..., 3:4] / np.iinfo(samples.dtype).max)).round().astype(samples.dtype)
    if kind == PHOTOMETRIC.YCBCR and "JPEG" not in page.compression.name:
        return cv2.cvtColor(samples[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)
    return samples[..., :3] if kind in COLORED else samples[..., [0, 0, 0]]


def _is_deep(page: Any) -> bool:
    return page.photometric != PHOTOMETRIC.PALETTE and page.dtype not in (np.uint8, np.bool_)


def _orientation(page: Any) -> int:
    return int(page.tags.valueof("Orientation", 1))
