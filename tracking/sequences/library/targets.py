"""One target of a clip, whose truth is made of a file's boxes, a person's key frames and the path between them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Box, Boxes
from tracking.sequences.base import Sequence
from tracking.sequences.library.drawings import Drawing, Keys
from tracking.sequences.library.paths import PENDING, SURE, KeptPath
from tracking.sequences.reader import Reader

COLORS = ("#00B386", "#56B4E9", "#CC79A7", "#F2E45C", "#8F7BFF", "#D55E00", "#9AA5B8", "#A0785A")
"""The first is that of ground truth everywhere else."""


@dataclass(frozen=True, eq=False)
class Target:
    """Frames are numbered as in the source, whatever range an id has."""

    id: str
    """Opens the clip with this target's truth."""
    name: str
    color: str
    drawing: Drawing
    load_given: Callable[[], tuple[Sequence, range]]
    load_path: Callable[[Reader], KeptPath]

    @cached_property
    def given(self) -> tuple[Sequence, range]:
        """The whole clip with the truth of its file or scene, if any, and the frames that this truth speaks of."""
        return self.load_given()

    @property
    def keys(self) -> Keys:
        return self.drawing.keys if self.drawing.frames == len(self.given[0]) else {}

    @property
    def can_undo(self) -> bool:
        return bool(self.drawing.undo)

    @property
    def can_redo(self) -> bool:
        return bool(self.drawing.redo)

    @property
    def removable(self) -> bool:
        return bool(self.drawing.added)

    @cached_property
    def anchors(self) -> Keys:
        """The frames that the path must pass through: the keys, and all that no key has opened to it."""
        if not self.keys:
            return {}
        rows = self._keyed.tolist()
        fixed = np.flatnonzero(~self._open).tolist()
        return {frame: None if np.isnan(rows[frame][0]) else Box(*rows[frame]) for frame in fixed}

    @cached_property
    def path(self) -> KeptPath:
        sequence = self.given[0]
        return (self.load_path(sequence.reader) if self.keys else KeptPath.empty(len(sequence))).under(self.anchors)

    @property
    def pending(self) -> NDArray[np.bool_]:
        """The frames whose path is still to be computed."""
        return self._open & (self.path.states == PENDING)

    @property
    def boxes(self) -> Boxes:
        """The best box for every frame, sure or not."""
        return np.where(self._open[:, None], self.path.boxes, self._keyed)

    @property
    def sure(self) -> NDArray[np.bool_]:
        return self.whole.labelled

    @property
    def review(self) -> list[int]:
        return [frame for frame in self.path.review if self._open[frame]]

    @cached_property
    def whole(self) -> Sequence:
        """The untrimmed clip with this target's truth."""
        sequence = self.given[0]
        if self.drawing.keys and not self.keys:
            note = f"The boxes drawn on this sequence are not in use: they are for {self.drawing.frames} frames."
            return sequence.changed(notes=(*sequence.notes, note))
        if not self.keys:
            return sequence
        tracked = self._open & (self.path.states == SURE)
        labelled = sequence.labelled | tracked
        labelled[list(self.keys)] = True
        boxes = np.where(tracked[:, None], self.path.boxes, self._keyed)
        return sequence.with_truth(boxes, labelled, estimated=bool(self._open.any()))

    @cached_property
    def _keyed(self) -> Boxes:
        sequence = self.given[0]
        boxes = np.full((len(sequence), 4), np.nan) if sequence.truth is None else sequence.truth.copy()
        for frame, box in self.keys.items():
            boxes[frame] = box or np.nan
        return boxes

    @cached_property
    def _open(self) -> NDArray[np.bool_]:
        """The frames that are left to the path.

        A key opens the run of unlabelled frames that it lies in, and a box the run of absent ones that it contradicts.
        """
        sequence = self.given[0]
        labelled = sequence.labelled
        absent = labelled if sequence.truth is None else labelled & np.isnan(sequence.truth[:, 0])
        runs = np.cumsum(np.diff(labelled, prepend=False) | np.diff(absent, prepend=False))
        openers = [frame for frame, box in self.keys.items() if not labelled[frame] or (box and absent[frame])]
        opened = np.isin(runs, runs[openers])
        opened[list(self.keys)] = False
        return opened
