"""The clip that a file's boxes are for, and the one check that they suit it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tracking.errors import InputError
from tracking.geometry import Boxes, intersection
from tracking.sequences.annotations.rows import Rows, UnclearColumns, boxes_of
from tracking.sequences.files import locate
from tracking.sequences.reader import SCENE_PREFIXES, Reader
from tracking.sequences.sources import Clip


@dataclass(frozen=True)
class Picture:
    source: str
    digest: str
    count: int
    size: tuple[int, int]
    stretch: tuple[float, float]

    @classmethod
    def of(cls, reader: Reader) -> Self:
        return cls(reader.source, reader.digest, reader.count, reader.size, reader.stretch)

    @cached_property
    def places(self) -> dict[str, int]:
        """Each image's frame, by its stem. Empty unless each frame is a file."""
        images = [] if self.source.startswith(SCENE_PREFIXES) else Clip(locate(self.source)).images()
        return {stem_of(file.name): place for place, file in enumerate(images)} if len(images) == self.count else {}

    @cached_property
    def numbers(self) -> dict[int | None, int]:
        """The same by the number in its name."""
        return {number_in(stem): place for stem, place in self.places.items()}


def stem_of(path: str) -> str:
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", path)[-1]).casefold()
    return re.sub(r"\.[a-z]\w*$", "", name)


def number_in(stem: str) -> int | None:
    """The number that ends a name, as in frame_0012. A decimal is a time, and no frame's number."""
    return int(found[1]) if (found := re.search(r"(?<!\d)(?<!\d\.)(\d{1,15})$", stem)) else None


def in_pixels(name: str, rows: Rows, picture: Picture | None) -> Boxes:
    if picture is None:
        if rows.fractions:
            raise InputError(f"{name} gives fractions of the frame, so it needs its clip: use open_sequence.")
        return rows.boxes
    stretch = np.array(picture.stretch if rows.stored_pixels else (1, 1))
    if rows.size and not rows.fractions and not np.allclose(rows.size * stretch, picture.size, atol=2):
        made_for = "{:g}×{:g}".format(*rows.size)
        raise InputError(
            "{} was made for a picture of {}, but the frames are {}×{}.".format(name, made_for, *picture.size)
        )
    scale = np.tile(picture.size if rows.fractions else stretch, 2)
    return rows.boxes if (scale == 1).all() else (rows.boxes * scale).round(9)


def check(name: str, rows: Rows, boxes: Boxes, picture: Picture | None, is_result: bool) -> tuple[str, ...]:
    """Refuse boxes that were not meant for this picture, or not in this way. Gives notes on lesser oddities."""
    boxes, as_corners = boxes - (rows.origin, rows.origin, 0, 0), boxes_of("corners", boxes) if rows.assumed else None
    if as_corners is not None and (doubt := _sign_of_corners(boxes, as_corners, picture)):
        raise UnclearColumns(
            f"Read as x, y, w, h, the boxes of {name} {doubt}.", rows.columns.replace("x,y,w,h", "x1,y1,x2,y2")
        )
    if picture is None:
        return ()
    # A tracker starts in the picture, but may drift out of it.
    inside = _share_inside(boxes[:1] if is_result else boxes, picture)
    outside, reach = inside < 0.5, (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    excess = reach / picture.size
    leave = "The boxes of {} leave the picture: they reach {:.0f}×{:.0f}, but the frames are {}×{}."
    leave = leave.format(name, *reach, *picture.size) + " It seems made for a larger picture"
    if (inside == 0).mean() > 1 / 3 or (outside.mean() > 0.5 and excess.max() > 1.25 and len(inside) > 1):
        raise InputError(f"{leave}, or has other columns (columns=, or --columns).")
    if is_result or outside.mean() <= 0.1:
        return ()
    # A target leaves by one edge, and a crowd by all of them.
    if excess.min() > 1.05 and boxes[:, :2].min() >= 0 and rows.columns and not rows.told:
        raise UnclearColumns(f"{leave}. If not, confirm its columns.", rows.columns)
    return (f"{outside.sum():,} of the {len(boxes):,} boxes in {name} lie mostly outside the picture.",)


def _share_inside(boxes: Boxes, picture: Picture) -> NDArray[np.float64]:
    return intersection(boxes, (0, 0, *picture.size)) / boxes[:, 2:].prod(axis=1)


def _sign_of_corners(boxes: Boxes, other: Boxes, picture: Picture | None) -> str:
    """What suggests that each width and height is really a second corner."""
    if (other[:, 2:] <= 0).any():
        return ""
    if picture and (_share_inside(boxes, picture) < 0.9).mean() > 0.1 and _share_inside(other, picture).mean() > 0.95:
        return "leave the picture, but as two corners they fit it"
    if len(boxes) >= 5 and other[:, 2:].var(axis=0).sum() < boxes[:, 2:].var(axis=0).sum() / 2 - 0.1:
        return "grow as they move, as two corners would"
    return ""
