"""Whether what is in the box moves against the background. A box that has settled on the background does not."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from tracking.geometry import Box, Frame, crop
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.motion import Thumbnail, flow
from tracking.trackers.parts.poses import Floats, Pose, size_of

SIDE, SPAN = 64, 3.6
"""The picture's side in pixels, and in target sizes."""

EVERY = 2
NOISE, SLIP = 4.0, 0.25
"""A pixel half counts as moving if it changes by these grey levels, plus what a slip of this many pixels causes."""

RATE, USUAL_RATE = 0.2, 0.04
"""Of the two running means, for each measurement."""

_STEPS = np.linspace(-0.36, 0.36, 5)
_RIM = np.array([(x, y) for x in _STEPS for y in _STEPS if max(abs(x), abs(y)) > 0.3])
_UNSEEN = 1e6


@dataclass(frozen=True)
class Surroundings(Thumbnail):
    """A closer and smoother thumbnail."""

    @classmethod
    def of(cls, frame: Frame, pose: Pose) -> "Surroundings":
        side = max(SPAN * size_of(pose), 2 * pose[2], 2 * pose[3])
        box = Box.around(pose[0], pose[1], side, side)
        grey = cv2.cvtColor(crop(frame, box, (SIDE, SIDE)), cv2.COLOR_RGB2GRAY)
        return cls(np.asarray(cv2.GaussianBlur(grey, (3, 3), 0), np.uint8), box)


@dataclass(frozen=True)
class Movement:
    """Two frames' difference, once the background's own move is taken out."""

    box: Box
    moving: Floats
    """(SIDE, SIDE): from 0 for a pixel that went with the background to 1 for one that did not."""
    contrast: float
    """Its mean within the target's box, less its mean over all."""

    @classmethod
    def of(cls, before: Surroundings, after: Surroundings, pose: Pose, extent: tuple[int, ...]) -> "Movement | None":
        """None if the background cannot be followed."""
        margin = 0.06 * after.box.w
        rim = (after.box.center + _RIM * after.box.w).clip(margin, np.subtract(extent[1::-1], margin))
        starts, resting = after.locate(rim), before.locate(rim)
        ends, followed = flow(after.image, before.image, starts, (starts + resting) / 2, levels=2)
        pairs = (starts[followed], ends[followed]) if followed.sum() >= 4 else (starts, resting)
        if (warp := cv2.estimateAffinePartial2D(*pairs, None, cv2.RANSAC, 0.5, 30, 0.95, 3)[0]) is None:
            return None
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        then = cv2.warpAffine(before.image.astype(np.float32), warp, (SIDE, SIDE), flags=flags, borderValue=_UNSEEN)
        across, down = (max(round(0.45 * SIDE * side / after.box.w), 1) for side in pose[2:4].tolist())
        return cls(after.box, *_moving(after.image.astype(np.float32), np.asarray(then), across, down))


@dataclass(frozen=True)
class Mobility:
    """What is carried from one measurement to the next."""

    surroundings: Surroundings
    recent: float = 0.0
    usual: float = 0.0
    """Running means of the contrast: over a few frames, and over many on which the tracker was sure."""
    measured: bool = False

    @property
    def shortfall(self) -> float:
        return max(self.usual - self.recent, 0)

    def after(self, frame: Frame, pose: Pose, lost: bool, sure: bool) -> tuple["Mobility", Movement | None]:
        surroundings = Surroundings.of(frame, pose)
        movement = None if lost else Movement.of(self.surroundings, surroundings, pose, frame.shape)
        if movement is None:
            return replace(self, surroundings=surroundings), None
        recent, usual = (self.recent, self.usual) if self.measured else (movement.contrast, movement.contrast)
        recent += RATE * (movement.contrast - recent)
        return Mobility(surroundings, recent, usual + sure * USUAL_RATE * (recent - usual), True), movement

    def moved_to(self, frame: Frame, pose: Pose) -> "Mobility":
        """For a box that has jumped elsewhere."""
        return replace(self, surroundings=Surroundings.of(frame, pose), recent=self.usual)


@compiled
def _moving(now: Floats, then: Floats, across: int, down: int) -> tuple[Floats, float]:
    moving, half = np.zeros_like(now), SIDE // 2
    for y in range(1, SIDE - 1):
        for x in range(1, SIDE - 1):
            slope = (abs(now[y, x + 1] - now[y, x - 1]) + abs(now[y + 1, x] - now[y - 1, x])) * np.float32(0.5)
            change, expected = now[y, x] - then[y, x], np.float32(NOISE) + np.float32(SLIP) * slope
            moving[y, x] = (then[y, x] < 256) * change * change / (change * change + expected * expected)
    return moving, float(moving[half - down : half + down, half - across : half + across].mean() - moving.mean())
