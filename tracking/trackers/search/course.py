"""Where the target has been and how well it has scored: the motion model, and the yardstick for a loss."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tracking.trackers.protocol import Status
from tracking.trackers.search.flow import Glimpse
from tracking.trackers.search.parameters import SearchParameters
from tracking.trackers.search.poses import Pose, confined, shifted, size_of
from tracking.trackers.search.records import Search, View

LEAST_USUAL = 0.05
FIRST_USUAL = 0.5
"""No later frame matches the model as well as the one that it was trained on."""

USUAL_RATE = 0.03
LOST_RATE = 0.015
LOST_FLOOR = 0.7
"""While lost, the usual score sinks to this share of what it was, so that a changed target is taken back."""

ASPECT_PULL = 0.01
"""How far each frame draws the box back toward the start box's proportions."""

RECHECK_EVERY = 3
LEAD_RATE = 0.25
DOUBTFUL_LEAD = 0.35
"""The share of a clear lead at which the confidence is one half."""


@dataclass(frozen=True)
class Course:
    first: Pose
    pose: Pose
    frame_shape: tuple[int, ...]
    glimpse: Glimpse
    """Of the last frame."""
    usual: float = 1.0
    """How far above the background the recent frames have scored."""
    usual_when_seen: float = 1.0
    recent_lead: float = 1.0
    velocity: NDArray[np.float64] = field(default_factory=lambda: np.zeros(2))
    status: Status = Status.TRACKING
    missing: bool = False
    """Lost, and not seen for sure since."""
    frames_seen: int = 0
    frames_held: int = 0
    """For how long recovery has been searching."""
    rechecks_left: int = 0

    def calibrated(self, search: Search[View]) -> "Course":
        """Take the first frame's search as the yardstick."""
        usual = max(FIRST_USUAL * search.contrast, LEAST_USUAL)
        return replace(self, usual=usual, usual_when_seen=usual, recent_lead=FIRST_USUAL * search.lead)

    def expected(self, settings: SearchParameters) -> Pose:
        return shifted(self.pose, settings.momentum * self.velocity[None])[0]

    def reach(self, settings: SearchParameters) -> float:
        """Wider on some frames after a poor score, in case the box has left the target."""
        recheck = settings.recovery and self.rechecks_left and self.rechecks_left % RECHECK_EVERY == 0
        return max(settings.reach, settings.recovery_reach) if recheck else settings.reach

    def lookout(self, settings: SearchParameters) -> Pose | None:
        """The part of the picture to search, on every second frame of a long loss. The nearest come first."""
        turn, resting = divmod(self.frames_held - settings.roam_after, 2)
        if not settings.roam_after or turn < 0 or resting:
            return None
        step = math.sqrt(2) * max(settings.recovery_reach, settings.reach) * size_of(self.pose)
        sides = self.frame_shape[1::-1]
        across, down = (np.linspace(0, side, 2 * math.ceil(side / step) + 1)[1::2] for side in sides)
        shifts = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2) - self.pose[:2]
        nearest_first = np.argsort(np.hypot(*shifts.T), kind="stable")
        return shifted(self.pose, shifts[nearest_first[turn % len(shifts)]][None])[0]

    def confidence(self, search: Search[View], settings: SearchParameters) -> float:
        """From 0 to 1. A model learns to score highly whatever it has settled on, but only a target stands out."""
        level = min(search.lead, self._recent_lead(search)) / settings.clear_lead
        return 0.5 + 0.5 * math.tanh(4 * (level - DOUBTFUL_LEAD))

    def after(
        self, search: Search[View], status: Status, held: bool, relocated: bool, settings: SearchParameters
    ) -> "Course":
        pose = self._held_pose(search, settings) if held else self._found_pose(search, settings)
        jump, lost = search.jump / size_of(pose), status is Status.LOST
        smooth = not (lost or relocated or self.status is Status.LOST) and jump < 1.3 * settings.reach
        rate = LOST_RATE if lost else max(USUAL_RATE, 1 / (2 + self.frames_seen))
        least = max(LOST_FLOOR * self.usual_when_seen * lost, LEAST_USUAL)
        usual = max(self.usual + rate * (search.contrast - self.usual), least)
        doubtful = (
            search.strength < settings.uncertain_below
            and self.rechecks_left <= settings.recheck_frames - RECHECK_EVERY + 1
        )
        return replace(
            self,
            pose=confined(pose, self.first, self.frame_shape),
            usual=usual,
            usual_when_seen=self.usual_when_seen if lost else usual,
            recent_lead=self._recent_lead(search),
            velocity=(self.velocity + (pose[:2] - self.pose[:2]) * smooth) / 2,
            status=status,
            missing=lost or (status is Status.UNCERTAIN and (self.missing or relocated)),
            frames_seen=self.frames_seen + (not lost),
            frames_held=self.frames_held + 1 if held else 0,
            rechecks_left=settings.recheck_frames if doubtful else max(self.rechecks_left - 1, 0),
        )

    def _recent_lead(self, search: Search[View]) -> float:
        return self.recent_lead + LEAD_RATE * (search.lead - self.recent_lead)

    def _found_pose(self, search: Search[View], settings: SearchParameters) -> Pose:
        """The best pose, drawn a little toward the start box's size and shape."""
        sides = search.pose[2:4] * (size_of(self.first) / size_of(search.pose)) ** settings.size_pull
        pull = (self.first[2] * sides[1] / (self.first[3] * sides[0])) ** ASPECT_PULL if settings.aspect_step else 1
        return np.array([search.pose[0], search.pose[1], sides[0] * pull, sides[1] / pull, search.pose[4]])

    def _held_pose(self, search: Search[View], settings: SearchParameters) -> Pose:
        """The last pose, unless a faint match nearby may be the target, changed in looks."""
        if (
            search.strength > settings.follow_above
            and math.dist(search.pose[:2], self.pose[:2]) < size_of(self.pose) / 2
        ):
            return np.concatenate([search.pose[:2], self.pose[2:]])
        return self.pose
