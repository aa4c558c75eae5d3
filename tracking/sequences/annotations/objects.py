"""What every annotation format is read into."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Boxes
from tracking.sequences.base import clean_boxes


@dataclass(frozen=True)
class AnnotatedObject:
    """One object's boxes, on the rows of its file."""

    id: str
    format: str
    origin: int
    """What the file calls the first pixel."""
    rows: NDArray[np.int64]
    values: Boxes
    """As written, one box for each of `rows`."""
    length: int
    """The number of frames that the file covers."""
    anchored: bool = False
    """Whether the format itself says that row 0 is the first frame."""
    numbered_from: int = 0
    """The first value of a table's frame column."""
    stored_pixels: bool = False
    """Whether the boxes refer to a video's stored pixels, square or not."""
    label: str = ""

    def boxes(self, origin: int | None = None) -> Boxes:
        """0-based boxes, (length, 4)."""
        if origin not in (None, 0, 1):
            raise InputError(f"The pixel origin is 0 or 1, not {origin!r}.")
        boxes = np.full((self.length, 4), np.nan)
        boxes[self.rows] = self.values
        if self.origin if origin is None else origin:
            boxes[:, :2] = (boxes[:, :2] - 1).round(9)
        return boxes

    def without(self, absent: NDArray[np.bool_]) -> "AnnotatedObject":
        return replace(self, values=np.where(absent[self.rows, None], np.nan, self.values))


def objects_from(
    name: str, ids: list[str], frames: ArrayLike, values: ArrayLike, *, format: str, origin: int, length: int = 0
) -> list[AnnotatedObject]:
    """Group boxes by object. `frames` count from 0."""
    numbers, boxes = np.asarray(frames, float), clean_boxes(values)
    if not (np.isfinite(numbers) & (numbers >= 0) & (numbers == numbers.round())).all():
        raise InputError(f"{name} has a frame number that is missing, too low or not a whole number.")
    length = max(length, int(numbers.max()) + 1)
    limits.check(name, length, limits.FRAMES, "frames")
    members: dict[str, list[int]] = {}
    for place, key in enumerate(ids):
        members.setdefault(key, []).append(place)
    objects = []
    for key, places in members.items():
        rows = numbers[places].astype(np.int64)
        if len(np.unique(rows)) < len(rows):
            whose = f" of object {key}" if len(members) > 1 else ""
            raise InputError(f"{name} has two boxes{whose} on one frame. Give each object its own id, in an id column.")
        objects.append(AnnotatedObject(key, format, origin, rows, boxes[places], length))
    return objects


def choose(name: str, objects: list[AnnotatedObject], target: str | int | None) -> AnnotatedObject:
    """The object with this id, or the only one."""
    if target is None and len(objects) == 1:
        return objects[0]
    if chosen := [candidate for candidate in objects if candidate.id == str(target)]:
        return chosen[0]
    ids = ", ".join(candidate.id for candidate in objects[:12]) + (", …" if objects[12:] else "")
    problem = f"has {len(objects)} objects" if target is None else f"has no object {target}"
    raise InputError(f"{name} {problem}. Choose one of {ids} with target= (or --target).")
