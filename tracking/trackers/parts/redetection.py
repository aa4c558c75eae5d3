"""Places far from the box that look like the remembered target, from one coarse picture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tracking.geometry import Box, Frame, crop
from tracking.trackers.parts.memory import PICTURE_SPAN, Memory
from tracking.trackers.parts.poses import Floats, Pose, Poses, size_of

TARGET_SIDE = 7
"""The target's size in the coarse picture, in pixels."""

MOST_SIDE = 140
"""The picture's greatest side. Where the frame is larger, it shows a part at a time."""

PROPOSALS = 2
SCALES = (1.0, 0.7, 1.0, 1.4)
NEARNESS = 0.3
"""What a place gains for lying where the box is. It gains half as much three target sizes away."""


SCENE_SIDE, SCENE_SPAN = 110, 11.0
"""A scene's side in pixels, and in target sizes."""


@dataclass(frozen=True)
class Scene:
    """The target's wider surroundings when it was last seen for sure."""

    picture: Frame
    pose: Pose

    @classmethod
    def of(cls, frame: Frame, pose: Pose) -> "Scene":
        side = SCENE_SPAN * size_of(pose)
        return cls(crop(frame, Box.around(pose[0], pose[1], side, side), (SCENE_SIDE,) * 2, smooth=False), pose)

    def bystanding(self, frame: Frame, pose: Pose) -> float:
        """How much better a box matches something that then stood beside the target than it matches the target."""
        pixel = SCENE_SPAN * size_of(self.pose) / SCENE_SIDE
        width, height = (np.clip(np.round(pose[2:4] / pixel / 2) + 2, 3, 20) * 2).astype(int).tolist()
        patch = crop(frame, Box.around(pose[0], pose[1], width * pixel, height * pixel), (width, height))
        then, now = (cv2.blur(each, (2, 2)) for each in (self.picture, patch))
        errors = np.sqrt(np.maximum(cv2.matchTemplate(then, now, cv2.TM_SQDIFF), 0) / now.size) + 2
        (row, column), (across, down) = np.array(errors.shape) // 2, (0.4 * self.pose[2:4] / pixel + 1).astype(int)
        own = errors[max(row - down, 0) : row + down + 1, max(column - across, 0) : column + across + 1]
        least = float(own.min())
        own[:] = np.inf
        return math.log(least / min(float(errors.min()), 255))


@dataclass(frozen=True)
class Scan:
    box: Box
    """The part of the frame that `matches` covers."""
    matches: Floats
    """At each place, a remembered view's correlation plus the contrast of the remembered colours."""
    proposals: Poses


def scan(frame: Frame, last: Pose, memory: Memory, turn: int, random: np.random.Generator) -> Scan:
    """Each `turn` tries another view, size and, in a large frame, part."""
    view = 0 if turn % 3 == 2 else len(memory.frames) - 1 if turn % 3 == 0 else random.integers(len(memory.frames))
    sides = memory.poses[view, 2:4] * (size_of(last) / size_of(memory.poses[view]) if turn % 2 == 0 else 1)
    sides = sides * SCALES[turn // 2 % len(SCALES)]
    pixel, extent = math.sqrt(sides.prod()) / TARGET_SIDE, np.array(frame.shape[1::-1])
    width, height = np.clip(np.round(sides * PICTURE_SPAN / pixel), 3, 3 * TARGET_SIDE).astype(int).tolist()
    shape = np.minimum(extent / pixel + (width / 2, height / 2), MOST_SIDE).astype(int).clip(3 * TARGET_SIDE + 1)
    slack = np.maximum(extent - shape * pixel, 0) / 2
    wanted = last[:2] if turn % 2 == 0 else random.random(2) * extent
    box = Box.around(*np.clip(wanted, extent / 2 - slack, extent / 2 + slack), *(shape * pixel))
    picture = crop(frame, box, (int(shape[0]), int(shape[1])), smooth=False)

    template = cv2.resize(memory.pictures[view], (width, height), interpolation=cv2.INTER_AREA)
    grey, wanted_grey = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (picture, template))
    correlations = cv2.matchTemplate(grey, wanted_grey, cv2.TM_CCOEFF_NORMED)
    object_map, (rows, columns) = memory.palette.object_map(picture), correlations.shape
    inside = cv2.blur(object_map, (max(round(0.6 * width), 1), max(round(0.6 * height), 1)))
    contrasts = (inside - cv2.blur(object_map, (2 * width, 2 * height)))[height // 2 :, width // 2 :]
    matches = np.asarray(correlations + contrasts[:rows, :columns], np.float32)

    covered = Box(box.x + (width - 1) / 2 * pixel, box.y + (height - 1) / 2 * pixel, columns * pixel, rows * pixel)
    across, down = (
        np.square((start + (np.arange(count) + 0.5) * pixel - at) / size_of(last), dtype=np.float32)
        for start, count, at in zip(covered[:2], (columns, rows), last[:2], strict=True)
    )
    left, proposals = matches + NEARNESS / (1 + (across + down[:, None]) / 9), []
    for _ in range(PROPOSALS):
        x, y = cv2.minMaxLoc(left)[3]
        proposals.append((covered.x + (x + 0.5) * pixel, covered.y + (y + 0.5) * pixel, *sides, 0))
        left[max(y - height, 0) : y + height, max(x - width, 0) : x + width] = -9
    return Scan(covered, matches, np.array(proposals))
