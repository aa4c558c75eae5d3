"""A sequence is a range of a reader's frames, with optional ground truth."""

import operator
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.errors import InputError
from tracking.geometry import Boxes, Frame
from tracking.sequences.reader import SCENE_PREFIXES, Reader, digest_of
from tracking.sequences.sources import open_reader

UNLABELLED = "?"


def clean_boxes(values: ArrayLike) -> Boxes:
    """A copy of (N, 4) boxes, in which every incomplete or empty box is a row of NaN."""
    try:
        boxes = np.array(values, float)
    except (TypeError, ValueError):
        raise InputError("Ground truth must be rows of four numbers: x, y, width, height.") from None
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        raise InputError(f"Ground truth must be rows of x, y, width, height, not an array of shape {boxes.shape}.")
    boxes[~np.isfinite(boxes).all(axis=1) | (boxes[:, 2:] <= 0).any(axis=1)] = np.nan
    return boxes


class Sequence:
    """RGB frames by index, read on demand."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.name, self.fps, self.size, self.notes = reader.name, reader.fps, reader.size, reader.notes
        self.start, self.stop = 0, reader.count
        self.id = ""
        """The library's name for this sequence, if it came from there."""
        self.truth: Boxes | None = reader.truth
        """(N, 4), with NaN where the target is absent or the frame is unlabelled."""
        self.labelled: NDArray[np.bool_] = np.full(reader.count, reader.truth is not None)
        """(N,): the frame has a true box, or the target is known to be absent."""
        self.estimated = False
        """Whether the truth is a path that trackers made from key frames."""
        self.truth_paths: tuple[str, ...] = ()
        """The files that the truth was read from, which no export may replace."""

    def __len__(self) -> int:
        return self.stop - self.start

    def __getitem__(self, index: int) -> Frame:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"{self.name} has frames 0 to {len(self) - 1}, not {index}.")
        return self.reader.read(self.start + int(index) % len(self))

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def __repr__(self) -> str:
        truth = "no ground truth" if self.truth is None else "with ground truth"
        return f"<Sequence {self.name!r}: {len(self)} frames of {self.size[0]}×{self.size[1]}, {truth}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return SequenceRef.open, (self.ref,)

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        """The frames from `start` up to, but not including, `stop`."""
        return map(self.reader.read, range(self.start, self.stop)[start:stop])

    @property
    def fingerprint(self) -> str:
        """Identifies the pixels and the range, but not the ground truth."""
        return digest_of(self.reader.digest, self.start, self.stop)

    @property
    def times(self) -> NDArray[np.float64]:
        """Each frame's seconds in the source clip, (N,)."""
        return self.reader.times[self.start : self.stop]

    def trim(self, start: int = 0, stop: int | None = None) -> "Sequence":
        """The frames from `start` up to, but not including, `stop`, numbered from 0 again."""
        start, stop = int(start), len(self) if stop is None else int(stop)
        if not 0 <= start < stop <= len(self):
            raise InputError(
                f"Frames {self.start + start} to {self.start + stop - 1} are no part of {self.name}, "
                f"which has {self.start} to {self.stop - 1}."
            )
        truth = None if self.truth is None else self.truth[start:stop]
        labelled = self.labelled[start:stop]
        return self.changed(start=self.start + start, stop=self.start + stop, truth=truth, labelled=labelled, id="")

    def with_truth(
        self, boxes: ArrayLike | None, labelled: ArrayLike | None = None, estimated: bool = False
    ) -> "Sequence":
        """The same frames with other ground truth: one row a frame, or None.

        A row of NaN says that the target is absent. Rows where `labelled` is False say nothing, and become NaN.
        """
        if boxes is None:
            return self.changed(truth=None, labelled=np.zeros(len(self), bool), estimated=False)
        truth = clean_boxes(boxes)
        if len(truth) != len(self):
            raise InputError(f"The ground truth has {len(truth)} rows, but {self.name} has {len(self)} frames.")
        known = np.ones(len(self), bool) if labelled is None else np.array(labelled)
        if known.shape != (len(self),) or not np.isin(known, (0, 1)).all():
            raise InputError(f"labelled must be one True or False for each of the {len(self)} frames.")
        known = known.astype(bool)
        truth[~known] = np.nan
        return self.changed(truth=truth, labelled=known, estimated=bool(estimated))

    def changed(self, **attributes: Any) -> "Sequence":
        """A copy with other values of some attributes."""
        other = Sequence(self.reader)
        vars(other).update(vars(self), **attributes)
        vars(other).pop("ref", None)
        return other

    @cached_property
    def ref(self) -> "SequenceRef":
        own = self.reader.truth
        ref = SequenceRef(self.reader.source, self.name, self.fingerprint, self.start, self.stop, self.id)
        if self.truth is None:
            return ref if own is None else replace(ref, truth="")
        plain = self.labelled.all() and not self.estimated
        if plain and own is not None and np.array_equal(own[self.start : self.stop], self.truth, equal_nan=True):
            return ref
        rows = zip(self.truth.tolist(), self.labelled, strict=True)
        text = " ".join(",".join(map(repr, row)) if known else UNLABELLED for row, known in rows)
        return replace(ref, truth=text, estimated=self.estimated)


@dataclass(frozen=True)
class SequenceRef:
    """Plain values that open the same sequence in another process."""

    source: str
    name: str
    fingerprint: str
    start: int
    stop: int
    id: str = ""
    truth: str | None = field(default=None, repr=False)
    """Boxes as "x,y,w,h x,y,w,h …", with "?" for an unlabelled frame. None stands for the reader's own."""
    estimated: bool = False

    def open(self) -> Sequence:
        reader = open_reader(self.source)
        # A scene is drawn afresh by whichever release opens it, so its fingerprint may differ.
        changed = digest_of(reader.digest, self.start, self.stop) != self.fingerprint
        if changed and not self.source.startswith(SCENE_PREFIXES):
            raise InputError(f"The frames of {self.name} have changed since it was opened. Open it again.")
        sequence = Sequence(reader).trim(self.start, self.stop).changed(name=self.name, id=self.id)
        if self.truth is None:
            return sequence
        rows = self.truth.split()
        boxes = [["nan"] * 4 if row == UNLABELLED else row.split(",") for row in rows]
        return sequence.with_truth(boxes or None, [row != UNLABELLED for row in rows], self.estimated)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "SequenceRef":
        return cls(**values)
