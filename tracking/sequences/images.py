"""Frames from image files, and from the pages of a TIFF or an animated PNG or WebP."""

import json
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Frame
from tracking.sequences.reader import DEFAULT_FPS, Reader, digest_of
from tracking.sequences.derived import remembered
from tracking.sequences.files import File

FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM")
STACK_FORMATS = ("TIFF", "PNG", "WEBP")
ORIENTATION, BITS_PER_SAMPLE = 0x0112, 0x0102
SURVEY_VERSION = 2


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


def _headers(file: File) -> Iterator[tuple[tuple[int, int], bool]]:
    """For each page, its upright size and whether it has more than 8 bits. Nothing is decoded."""
    with _reading(file.name), file.open() as stream:
        start = stream.read(32)
        stream.seek(0)
        tiff = start[:2] in (b"II", b"MM")
        limits.check(file.name, file.size, limits.UPLOAD_BYTES if tiff else limits.IMAGE_BYTES, "bytes")
        image: Any = Image.open(stream, formats=FORMATS)
        for page in range(image.n_frames if image.format in STACK_FORMATS else 1):
            image.seek(page)
            limits.check(f"The frame {file.name}", image.width * image.height, limits.PIXELS, "pixels")
            # Pillow reports a TIFF upright already, and would decode a PNG to look for late EXIF data.
            turned = "exif" in image.info and not tiff and image.getexif().get(ORIENTATION, 1) in (5, 6, 7, 8)
            deep = image.mode[0] in "IF" or (image.format == "PNG" and start[24] == 16)
            yield (
                image.size[::-1] if turned else image.size,
                deep or (tiff and max(image.tag_v2.get(BITS_PER_SAMPLE, [1])) > 8),
            )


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


class ImageReader(Reader):
    """Decodes as `cv2.imread` does: upright, in colour, without alpha."""

    def __init__(self, source: str, name: str, files: list[File]) -> None:
        limits.check(name, len(files), limits.FRAMES, "frames")
        notes = _naming_notes(files)
        self._files, self._lock = files, threading.Lock()
        self._stack: tuple[File, Image.Image] | None = None
        key = SURVEY_VERSION, source, [(file.name, file.stamp) for file in files]
        survey = json.loads(remembered("images", key, lambda: json.dumps(self._survey(name)).encode()))
        self._pages = self._paged(survey["pages"])
        self._range = survey["range"]
        if self._range:
            notes.append("Values from {:g} to {:g} are shown as 0 to 255 in every frame.".format(*self._range))
        super().__init__(
            source=source,
            name=name,
            count=len(self._pages),
            size=tuple(survey["size"]),
            fps=DEFAULT_FPS,
            digest=survey["digest"],
            notes=tuple(notes),
        )

    def read(self, index: int) -> Frame:
        file, page = self._pages[index]
        pixels = self._decode(file, page)
        if pixels.shape[1::-1] != self.size:
            raise InputError(f"The frame {file.name} is not {self.size[0]}×{self.size[1]}, as the others are.")
        if pixels.dtype == np.uint8:
            return pixels
        low, high = self._range or (0, 2**16 - 1)
        scaled = (np.nan_to_num(pixels.astype(np.float32), nan=low) - low) * (255 / (high - low))
        return scaled.round().clip(0, 255).astype(np.uint8)

    def _paged(self, counts: list[int]) -> list[tuple[File, int | None]]:
        pairs = zip(self._files, counts, strict=True)
        return [(file, page if count > 1 else None) for file, count in pairs for page in range(count)]

    def _survey(self, name: str) -> dict[str, Any]:
        counts, deep, size, total = [], False, None, 0
        for file in self._files:
            for page, (page_size, page_deep) in enumerate(_headers(file)):
                size, deep, total = size or page_size, deep or page_deep, total + 1
                limits.check(name, total, limits.FRAMES, "frames")
                if page_size != size:
                    frame = f"Page {page + 1} of {file.name}" if page else f"The frame {file.name}"
                    raise InputError(
                        f"{frame} is {page_size[0]}×{page_size[1]}, "
                        f"but the first frame, {self._files[0].name}, is {size[0]}×{size[1]}."
                    )
            counts.append(page + 1)
        return {
            "pages": counts,
            "size": size,
            "range": self._value_range(self._paged(counts)) if deep else None,
            "digest": digest_of([(file.size, file.checksum()) for file in self._files]),
        }

    def _value_range(self, pages: list[tuple[File, int | None]]) -> tuple[float, float]:
        """The values that become 0 and 255: the type's own where the frames fill it, else the lowest and highest."""
        low, high, kind = np.inf, -np.inf, np.dtype(np.uint8)
        for file, page in pages:
            pixels = self._decode(file, page)
            finite = pixels[np.isfinite(pixels)] if pixels.dtype.kind == "f" else pixels
            if pixels.dtype != np.uint8 and finite.size:
                low, high, kind = min(low, float(finite.min())), max(high, float(finite.max())), pixels.dtype
        if not low < high or (kind.kind == "u" and kind.itemsize == 2 and high - low >= 2**15):
            return 0, 2**16 - 1
        return low, high

    def _decode(self, file: File, page: int | None) -> NDArray[Any]:
        if page is not None:
            return self._decode_page(file, page)
        data = np.frombuffer(file.read(limits.IMAGE_BYTES), np.uint8)
        jpeg = data[:2].tobytes() == b"\xff\xd8"
        with _reading(file.name):
            pixels = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB if jpeg else cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
            if pixels is None:
                raise ValueError(file.name)
        if jpeg:
            return pixels
        return np.dstack([pixels] * 3) if pixels.ndim == 2 else np.ascontiguousarray(pixels[..., 2::-1])

    def _decode_page(self, file: File, page: int) -> NDArray[Any]:
        """The stack stays open, because finding a page afresh means walking through all those before it."""
        with self._lock, _reading(f"{file.name}, page {page + 1},"):
            # Pillow cannot rewind an animated PNG.
            held, stack = self._stack or (None, None)
            if stack is None or held is not file or (stack.format == "PNG" and page < stack.tell()):
                stack = Image.open(file.on_disk(), formats=STACK_FORMATS)
                self._stack = file, stack
            stack.seek(page)
            image = ImageOps.exif_transpose(stack)
        return np.dstack([np.array(image)] * 3) if image.mode[0] in "IF" else np.array(image.convert("RGB"))
