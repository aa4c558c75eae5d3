"""What each format makes of a file, before anything is known of the clip."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.errors import InputError
from tracking.geometry import Boxes

NO_BOX = (np.nan,) * 4


class UnclearColumns(InputError):
    """A table could mean more than one thing, so its user must say what the columns are."""

    def __init__(self, doubt: str, example: str = "frame,x,y,w,h") -> None:
        super().__init__(doubt, example)
        self.doubt, self.example = doubt, example

    def __str__(self) -> str:
        return f'{self.doubt} Say what its columns are, such as columns="{self.example}" (or --columns).'


@dataclass(frozen=True, kw_only=True)
class Rows:
    format: str
    boxes: Boxes
    """x, y, w, h in the file's own units, with NaN for none."""
    ids: Sequence[str] = ("1",)
    owners: NDArray[np.integer] | None = None
    """Each row's place in `ids`. The id "" owns rows that only say that a frame was looked at."""
    labels: dict[str, str] = field(default_factory=dict)
    frames: NDArray[np.float64] | None = None
    """As the file numbers them. Without these or `files`, each row is the next frame."""
    files: Sequence[str] | None = None
    """The name of each row's image."""
    base: int | None = None
    """What the format calls the first frame."""
    origin: int = 0
    """What it calls the first pixel."""
    complete: range = range(0)
    """The frames, from 0, on which an object without a row is absent. On others it is unlabelled."""
    unknown: NDArray[np.bool_] | None = None
    """Rows that say nothing about their frame."""
    starts: NDArray[np.bool_] | None = None
    """Rows on which a tracker was given the true box."""
    size: tuple[float, float] | None = None
    """Of the picture that the file says it was made for."""
    fractions: bool = False
    stored_pixels: bool = False
    """Whether the boxes refer to a video's stored pixels, square or not."""
    columns: str = ""
    """How a table was read, as a user would say it."""
    assumed: bool = False
    """Whether only a convention says that the columns are a corner and a size."""
    told: bool = False
    """Whether a user named the columns."""
    estimated: bool = False

    @classmethod
    def of(cls, format: str, entries: Iterable[tuple[str, Any, ArrayLike]], key: str, **facts: Any) -> Self:
        """From (id, frame or file name, box), where `key` says which: "frames" or "files"."""
        listed = list(entries)
        places: dict[str, int] = {}
        owners = np.array([places.setdefault(id, len(places)) for id, _, _ in listed], int)
        boxes = np.array([box for _, _, box in listed], float).reshape(-1, 4)
        where = [frame for _, frame, _ in listed]
        facts[key] = np.array(where, float) if key == "frames" else where
        return cls(format=format, boxes=boxes, ids=list(places), owners=owners, **facts)


@np.errstate(all="ignore")  # Absurd values are refused later, by name.
def boxes_of(shape: str, values: ArrayLike) -> Boxes:
    """x, y, w, h from the last axis of "sized", "centred" or "corners" values, or around a "polygon"."""
    numbers = np.asarray(values, float)
    if shape == "sized":
        return numbers
    if shape == "centred":
        return np.concatenate([(numbers[..., :2] - numbers[..., 2:] / 2).round(9), numbers[..., 2:]], -1)
    points = numbers.reshape(*numbers.shape[:-1], numbers.shape[-1] // 2, 2)
    low, high = (points.min(-2), points.max(-2)) if shape == "polygon" else (points[..., 0, :], points[..., 1, :])
    return np.concatenate([low, (high - low).round(9)], -1)
