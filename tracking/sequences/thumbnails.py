"""Small pictures of sequences."""

import base64
import io

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from tracking.geometry import Frame
from tracking.sequences.derived import remembered
from tracking.sequences.reader import Reader
from tracking.sequences.sources import Clip

SIZE = (384, 216)
BACKDROP = "#14171c"


def thumbnail(frame: Frame, box: np.ndarray | None = None, color: str = "white") -> bytes:
    """A JPEG of the whole frame on a 16:9 backdrop, with a box unless that is absent."""
    height, width = frame.shape[:2]
    scale = min(SIZE[0] / width, SIZE[1] / height)
    picture = Image.fromarray(frame).resize(
        (max(round(width * scale), 1), max(round(height * scale), 1)), reducing_gap=2
    )
    if box is not None and np.isfinite(box).all():
        x, y, w, h = (box * scale).clip(-1e4, 1e4)
        ImageDraw.Draw(picture).rectangle((x, y, x + w, y + h), outline=color, width=5)
    output = io.BytesIO()
    ImageOps.pad(picture, SIZE, color=BACKDROP).save(output, "JPEG", quality=85)
    return output.getvalue()


def data_address(picture: bytes) -> str:
    """A picture's file as a JPEG for a page. No address of the server then holds it, so none outlives its clip."""
    image, output = Image.open(io.BytesIO(picture)), io.BytesIO()
    if image.format != "JPEG":
        image.convert("RGB").save(output, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(output.getvalue() or picture).decode()}"


def cover(subject: Clip | Reader, frame: int = 0) -> bytes:
    """A frame's thumbnail, kept in the cache. Of a folder, only the first image is read."""
    if isinstance(subject, Reader):
        return remembered("thumbnails", (subject.digest, frame), lambda: thumbnail(subject.read(frame)))
    first = Clip((subject.images() or [subject.file])[0])
    key = str(first.file.path), first.file.stamp, frame
    return remembered("thumbnails", key, lambda: thumbnail(first.reader().read(frame)))
