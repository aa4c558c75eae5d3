"""Where a sudden movement, usually the camera's, has carried the target: optical flow on a coarse grey picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Box, Frame, crop
from tracking.trackers.search.poses import Pose, shifted, size_of

SIDE, SPAN = 64, 8.0
"""A glimpse's side in pixels, and in target sizes. So coarse a picture is cheap, and hardly minds a change of pose."""

AGREEMENT = 1.2
"""Pixels of a glimpse by which two moves may differ and count as one."""

Points = NDArray[np.float64]

_SPOTS = np.linspace(-0.5, 0.5, 5)
_GRID = np.stack(np.meshgrid(_SPOTS, _SPOTS), axis=-1).reshape(-1, 2)


@dataclass(frozen=True)
class Glimpse:
    image: NDArray[np.uint8]
    box: Box

    @classmethod
    def of(cls, frame: Frame, pose: Pose) -> "Glimpse":
        box = Box.around(pose[0], pose[1], SPAN * size_of(pose), SPAN * size_of(pose))
        return cls(np.asarray(cv2.cvtColor(crop(frame, box, (SIDE, SIDE)), cv2.COLOR_RGB2GRAY), np.uint8), box)

    def locate(self, points: Points) -> NDArray[np.float32]:
        """Points of the frame, in the glimpse's pixels."""
        return ((points - self.box[:2]) * (SIDE / self.box.w) - 0.5).astype(np.float32)


def carried(pose: Pose, before: Glimpse, after: Glimpse) -> Pose:
    """A pose of the frame before, moved as its surroundings have moved, and from there as its own inside has."""
    camera = _common_move(pose[:2] + _GRID * 0.7 * before.box.w, np.zeros(2), before, after, levels=2)
    return shifted(pose, _common_move(pose[:2] + _GRID * 0.5 * pose[2:4], camera, before, after, levels=1)[None])[0]


def _common_move(points: Points, guess: Points, before: Glimpse, after: Glimpse, levels: int) -> Points:
    """The move on which most of the points agree, by Lucas and Kanade's method."""
    ends, followed, _ = cv2.calcOpticalFlowPyrLK(
        before.image,
        after.image,
        before.locate(points),
        after.locate(points + guess),
        winSize=(7, 7),
        maxLevel=levels,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    moves = (ends - after.locate(points))[followed.ravel() > 0]
    if not len(moves):
        return guess
    agreeing = np.linalg.norm(moves[:, None] - moves, axis=2) < AGREEMENT
    return moves[agreeing[agreeing.sum(axis=1).argmax()]].mean(axis=0) * (after.box.w / SIDE)
