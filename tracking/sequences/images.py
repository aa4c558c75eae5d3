"""Frames from image files, and from the pages of a TIFF or an animated PNG or WebP."""

import io
import json
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Frame
from tracking.sequences.derived import remembered
from tracking.sequences.files import File
from tracking.sequences.freshness import unchanged
from tracking.sequences.reader import DEFAULT_FPS, Reader, digest_of
from tracking.sequences.tiff import MAGIC, Tiff

FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "PPM")
ANIMATED_FORMATS = ("PNG", "WEBP")
ORIENTATION = 0x0112
SIXTEEN_BITS = 0, 2**16 - 1
SURVEY_VERSION = 3


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """Turn whatever a decoder raises on a bad file into a message that names the frame."""
    try:
        yield
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"The frame {name} has more pixels than the limit of {limits.PIXELS:,}.") from error
    except Exception as error:
        raise InputError(
            f"The frame {name} cannot be read: it is damaged, cut short or of an unsupported kind."
        ) from error


class Header(NamedTuple):
    frames: list[tuple[tuple[int, int], bool]]
    """Each one's upright size, and whether it has more than 8 bits."""
    is_tiff: bool = False
    channels: int = 1
    """A microscope's, which are scaled apart."""
    notes: tuple[str, ...] = ()


def _header(file: File) -> Header:
    """Nothing is decoded."""
    with _reading(file.name), file.open() as stream:
        start = stream.read(32)
        stream.seek(0)
        limits.check(file.name, file.size, limits.UPLOAD_BYTES if start[:2] in MAGIC else limits.IMAGE_BYTES, "bytes")
        if start[:2] in MAGIC:
            tiff = Tiff(stream, file.name)
            return Header(tiff.headers(), True, tiff.channels, tuple(tiff.notes))
        image: Any = Image.open(stream, formats=FORMATS)
        # Asked for its EXIF data, Pillow would decode a PNG to look for some at its end.
        turned = "exif" in image.info and image.getexif().get(ORIENTATION, 1) in (5, 6, 7, 8)
        deep = image.mode[0] in "IF" or (image.format == "PNG" and start[24] == 16)
        count = image.n_frames if image.format in ANIMATED_FORMATS else 1
        limits.check(file.name, count, limits.FRAMES, "frames")
        return Header([(image.size[::-1] if turned else image.size, deep)] * count)


def _naming_notes(files: list[File]) -> list[str]:
    """Point out a file that may be no frame, or a hole in otherwise consecutive numbers."""
    stems = [file.path.stem.casefold() for file in files]
    for (stem, file), (next_stem, next_file) in pairwise(zip(stems, files, strict=True)):
        if stem == next_stem:
            raise InputError(f"{file.name} and {next_file.name} would be the same frame. Keep one kind in the folder.")
    patterns = [re.sub(r"\d+", "0", stem) for stem in stems]
    usual, count = Counter(patterns).most_common(1)[0]
    if len(files) / 2 < count < len(files):
        odd = next(place for place, pattern in enumerate(patterns) if pattern != usual)
        return [f"{files[odd].name} is named unlike the other images, and is taken as frame {odd}."]
    numbers = [int(found[-1]) for stem in stems if (found := re.findall(r"\d+", stem))]
    holes = [a + 1 for a, b in pairwise(numbers) if b > a + 1]
    if not 0 < len(holes) <= len(files) // 3:
        return []
    return [f"The file numbers skip {holes[0]}" + (f", and have {len(holes) - 1} more gaps." if holes[1:] else ".")]


class Page(NamedTuple):
    file: File
    stamp: tuple[int, ...]
    is_tiff: bool
    number: int | None
    """None if the file holds one frame."""


class ImageReader(Reader):
    """Decodes as `cv2.imread` does: upright, in colour, without alpha."""

    def __init__(self, source: str, name: str, files: list[File]) -> None:
        limits.check(name, len(files), limits.FRAMES, "frames")
        notes = _naming_notes(files)
        self._files, self._stamps, self._lock = files, [file.stamp for file in files], threading.Lock()
        self._stack: tuple[File | None, Any] = None, None
        key = SURVEY_VERSION, source, [(file.name, stamp) for file, stamp in zip(files, self._stamps, strict=True)]
        survey = json.loads(remembered("images", key, lambda: json.dumps(self._survey(name)).encode()))
        self._pages = self._paged(survey["files"])
        self._ranges = survey["ranges"]
        if self._ranges:
            ranges = " and ".join("from {:g} to {:g}".format(*each) for each in self._ranges)
            notes.append(f"Values {ranges} are shown as 0 to 255 in every frame.")
        super().__init__(
            source=source,
            name=name,
            count=len(self._pages),
            size=tuple(survey["size"]),
            fps=DEFAULT_FPS,
            digest=survey["digest"],
            notes=(*notes, *survey["notes"]),
        )

    def read(self, index: int) -> Frame:
        page = self._pages[index]
        with unchanged(page.file, page.stamp):
            pixels = self._decode(page)
        if pixels.shape[1::-1] != self.size:
            raise InputError(f"The frame {page.file.name} is not {self.size[0]}×{self.size[1]}, as the others are.")
        if pixels.dtype == np.uint8:
            return pixels
        ranges = self._ranges or [SIXTEEN_BITS]
        low, high = np.array([*ranges, SIXTEEN_BITS][:3] if ranges[1:] else ranges, float).T
        scaled = np.nan_to_num((pixels - low) * (255 / (high - low)), nan=0)
        return scaled.clip(0, 255).round().astype(np.uint8)

    def _paged(self, kinds: list[tuple[int, bool]]) -> list[Page]:
        return [
            Page(file, stamp, is_tiff, number if count > 1 else None)
            for file, stamp, (count, is_tiff) in zip(self._files, self._stamps, kinds, strict=True)
            for number in range(count)
        ]

    def _survey(self, name: str) -> dict[str, Any]:
        kinds, deep, first, total = [], False, _header(self._files[0]), 0
        size = first.frames[0][0]
        limits.check(f"The frame {self._files[0].name}", size[0] * size[1], limits.PIXELS, "pixels")
        for file, header in zip(self._files, chain([first], map(_header, self._files[1:])), strict=True):
            total += len(header.frames)
            limits.check(name, total, limits.FRAMES, "frames")
            for page, (page_size, page_deep) in enumerate(header.frames):
                deep = deep or page_deep
                if page_size != size:
                    frame = f"Page {page + 1} of {file.name}" if page else f"The frame {file.name}"
                    raise InputError(
                        f"{frame} is {page_size[0]}×{page_size[1]}, "
                        f"but the first frame, {self._files[0].name}, is {size[0]}×{size[1]}."
                    )
            kinds.append((len(header.frames), header.is_tiff))
        return {
            "files": kinds,
            "size": size,
            "ranges": self._value_ranges(self._paged(kinds), min(first.channels, 3)) if deep else None,
            "notes": first.notes,
            "digest": digest_of([(file.size, file.checksum()) for file in self._files]),
        }

    def _value_ranges(self, pages: list[Page], channels: int) -> list[tuple[float, float]]:
        """The values that become 0 and 255: the type's own where the frames fill it, else the lowest and highest."""
        lows, highs, kind = [np.inf] * channels, [-np.inf] * channels, np.dtype(np.uint8)
        for pixels in map(self._decode, pages):
            for at in range(channels * (pixels.dtype != np.uint8)):
                values, kind = pixels[..., at] if channels > 1 else pixels, pixels.dtype
                if (finite := values[np.isfinite(values)] if kind.kind == "f" else values).size:
                    lows[at], highs[at] = min(lows[at], float(finite.min())), max(highs[at], float(finite.max()))
        return [
            SIXTEEN_BITS if not low < high or (kind == np.uint16 and high - low >= 2**15) else (low, high)
            for low, high in zip(lows, highs, strict=True)
        ]

    def _decode(self, page: Page) -> NDArray[Any]:
        file = page.file
        if page.number is not None:
            with self._lock, _reading(f"{file.name}, page {page.number + 1},"):
                return self._decode_page(page, page.number)
        data = file.read(limits.IMAGE_BYTES)
        jpeg = data[:2] == b"\xff\xd8"
        with _reading(file.name):
            if page.is_tiff:
                return Tiff(io.BytesIO(data), file.name).read(0)
            flags = cv2.IMREAD_COLOR_RGB if jpeg else cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
            pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
            if pixels is None:
                raise ValueError(file.name)
        if jpeg:
            return pixels
        return np.dstack([pixels] * 3) if pixels.ndim == 2 else np.ascontiguousarray(pixels[..., 2::-1])

    def _decode_page(self, page: Page, number: int) -> NDArray[Any]:
        """The stack stays open, because finding a page afresh means walking through all those before it."""
        held, stack = self._stack
        # Pillow cannot rewind an animated PNG.
        if held is not page.file or (not page.is_tiff and stack.format == "PNG" and number < stack.tell()):
            path, earlier = page.file.on_disk(), stack
            stack = Tiff(path, page.file.name) if page.is_tiff else Image.open(path, formats=ANIMATED_FORMATS)
            self._stack = page.file, stack
            if earlier:
                earlier.close()
        if page.is_tiff:
            return stack.read(number)
        stack.seek(number)
        image = ImageOps.exif_transpose(stack)
        return np.dstack([np.array(image)] * 3) if image.mode[0] in "IF" else np.array(image.convert("RGB"))
