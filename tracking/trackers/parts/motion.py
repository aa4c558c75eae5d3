"""Optical flow: how the camera has moved, and how the points inside the box have spread."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Box, Frame, crop
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Points, Pose, size_of

Grey = NDArray[np.uint8]

SIDE, SPAN = 64, 8.0
"""A thumbnail's side in pixels, and in target sizes. So coarse a picture is cheap, and ignores a change of pose."""

LEAST_SPAN = 0.2
"""The least share of the frame's width in a thumbnail, since a camera's jerk does not shrink with the target."""

AGREEMENT = 1.2
"""Pixels of a thumbnail by which two moves may differ and count as one."""

_SPOTS = np.linspace(-0.5, 0.5, 5)
GRID = np.stack(np.meshgrid(_SPOTS, _SPOTS), axis=-1).reshape(-1, 2)


@dataclass(frozen=True)
class Thumbnail:
    """A coarse grey picture of the target's wider surroundings."""

    image: Grey
    box: Box

    @classmethod
    def of(cls, frame: Frame, pose: Pose) -> "Thumbnail":
        side = max(SPAN * size_of(pose), LEAST_SPAN * frame.shape[1])
        box = Box.around(pose[0], pose[1], side, side)
        picture = crop(frame, box, (SIDE, SIDE), smooth=False)
        return cls(np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8), box)

    def locate(self, points: Points) -> NDArray[np.float32]:
        """Points of the frame, in the thumbnail's pixels."""
        return ((points - self.box[:2]) * (len(self.image) / self.box.w) - 0.5).astype(np.float32)


def camera_move(before: Thumbnail, after: Thumbnail) -> Points:
    """The move, in pixels of the frame, on which most of the surroundings agree."""
    points = before.box.center + GRID * 0.7 * before.box.w
    resting = after.locate(points)
    earlier, later = (np.asarray(cv2.blur(each.image, (3, 3)), np.uint8) for each in (before, after))
    ends, followed = flow(earlier, later, before.locate(points), resting, levels=2)
    moves = (ends - resting)[followed]
    if not len(moves):
        return np.zeros(2)
    agreeing = np.linalg.norm(moves[:, None] - moves, axis=2) < AGREEMENT
    return moves[agreeing[agreeing.sum(axis=1).argmax()]].mean(axis=0, dtype=float) * (after.box.w / SIDE)


def flow(
    before: Grey, after: Grey, points: NDArray[np.float32], guesses: NDArray[np.float32], levels: int
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Where Lucas and Kanade's method finds each point, and whether it does."""
    ends, followed, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        guesses.copy(),
        winSize=(8, 8),
        maxLevel=levels,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return np.asarray(ends, np.float32), followed.ravel() > 0


@compiled
def spread(starts: NDArray[np.float32], ends: NDArray[np.float32], tolerance: float) -> tuple[float, float, float]:
    """The median stretch of pairs of points across and down, and the number of points that agree with it."""
    count, stretches = len(starts), np.ones(2)
    agreeing = np.ones(count, np.bool_)
    for axis in range(2):
        ratios, found = np.empty(count * count), 0
        for i in range(count):
            for j in range(count):
                if starts[i, axis] - starts[j, axis] > 8:
                    ratios[found] = (ends[i, axis] - ends[j, axis]) / (starts[i, axis] - starts[j, axis])
                    found += 1
        if not found:
            return 1.0, 1.0, 0.0
        stretches[axis] = min(max(np.median(ratios[:found]), 0.7), 1.4)
        shifts = ends[:, axis] - stretches[axis] * starts[:, axis]
        agreeing &= np.abs(shifts - np.median(shifts)) < tolerance
    return stretches[0], stretches[1], float(agreeing.sum())
