"""The path that trackers made between a target's anchors, as far as it has been computed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Boxes
from tracking.sequences.library.drawings import Keys, keys_from

PENDING, UNSURE, SURE = "?", "~", "="


@dataclass(frozen=True)
class KeptPath:
    anchors: Keys
    """What it was computed from."""
    boxes: Boxes
    states: NDArray[np.str_]
    """PENDING, UNSURE or SURE for each frame."""
    review: tuple[int, ...] = ()

    @classmethod
    def empty(cls, frames: int) -> "KeptPath":
        return cls({}, np.full((frames, 4), np.nan), np.full(frames, PENDING))

    def under(self, anchors: Keys) -> "KeptPath":
        """What still holds of it: the stretches that lie between the same two anchors as before."""
        edges = np.array([-1, *sorted(anchors), len(self.boxes)])
        changed = sorted({frame for frame, _ in self.anchors.items() ^ anchors.items()})
        touched = np.searchsorted(changed, edges[1:], "right") > np.searchsorted(changed, edges[:-1])
        stale = np.repeat(touched, np.diff(edges))[1:]
        boxes, states = np.where(stale[:, None], np.nan, self.boxes), np.where(stale, PENDING, self.states)
        return KeptPath(anchors, boxes, states, tuple(frame for frame in self.review if not stale[frame]))

    def updated(self, newer: "KeptPath") -> "KeptPath":
        """This path with whatever frames another one, under the same anchors, has computed."""
        fresh = newer.states != PENDING
        return replace(
            self,
            boxes=np.where(fresh[:, None], newer.boxes, self.boxes),
            states=np.where(fresh, newer.states, self.states),
            review=(*newer.review, *(frame for frame in self.review if not fresh[frame])),
        )

    def to_record(self) -> dict[str, Any]:
        boxes = [None if np.isnan(row[0]) else row for row in self.boxes.round(2).tolist()]
        return {"anchors": self.anchors, "boxes": boxes, "states": "".join(self.states), "review": self.review}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "KeptPath":
        boxes = np.array([row or [np.nan] * 4 for row in record["boxes"]], float)
        return cls(keys_from(record["anchors"]), boxes, np.array(list(record["states"])), tuple(record["review"]))
