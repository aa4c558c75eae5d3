"""Where the target has been and how it has looked: what the parts carry from one frame to the next."""

from dataclasses import dataclass, replace

import numpy as np

from tracking.geometry import Box, Frame
from tracking.trackers.parts.confidence import SURE_ABOVE, VERIFIED_ABOVE, Candidate, History, Signals
from tracking.trackers.parts.location import Location
from tracking.trackers.parts.memory import Appearance, Memory, describe
from tracking.trackers.parts.model import S
from tracking.trackers.parts.motion import Thumbnail
from tracking.trackers.parts.movement import EVERY, Mobility, Movement, Surroundings
from tracking.trackers.parts.parameters import PartParameters
from tracking.trackers.parts.poses import Points, Pose, box_of, confined, distance, pose_of, share_outside
from tracking.trackers.parts.redetection import Scene
from tracking.trackers.parts.search import Levels, Search
from tracking.trackers.parts.sizing import Sizer, Sizing, resize
from tracking.trackers.protocol import Status

MOMENTUM, VELOCITY_RATE, COASTING = 0.6, 0.5, 0.85
"""The share of the velocity that is expected again, how fast it is learned, and how much of it a lost frame keeps."""

REMEMBER_ABOVE, REMEMBER_EVERY = 0.92, 6
"""The confidence that a frame needs to enter the memory, and the least frames between two that do."""


@dataclass(frozen=True)
class Decision:
    """What the parts made of a frame's searches."""

    box: Box
    sizing: Sizing | None
    """None while the box is held."""
    movement: Movement | None
    """None on a frame on which it was not measured."""
    history: History
    confidence: float
    status: Status
    trusted: bool
    """Whether the frame is good enough to learn from."""


@dataclass(frozen=True)
class Track:
    index: int
    pose: Pose
    velocity: Points
    levels: Levels
    sizer: Sizer
    history: History
    thumbnail: Thumbnail | None
    mobility: Mobility
    memory: Memory
    scene: Scene
    remembered_on: int
    frames_held: int = 0
    """For how long recovery has been searching."""
    frames_in_doubt: int = 0
    missing: bool = False
    """Lost, and not seen for sure since."""

    @classmethod
    def starting(
        cls, frame: Frame, index: int, box: Box, search: Search[S], settings: PartParameters
    ) -> tuple["Track", Location[S], Decision]:
        """Take the start box as the memory, and the first frame's search as the yardstick."""
        pose, planes, levels = pose_of(box), search.scorer.planes, Levels.starting(search)
        seen = Appearance.of(planes, pose)
        memory, sizer = Memory.of(seen, planes.region, index), Sizer.starting(planes, seen)
        found = Candidate(search, seen, Signals.of(search, seen, memory, levels.usual))
        history, scene = History.starting(found.signals), Scene.of(frame, pose)
        thumbnail = Thumbnail.of(frame, pose) if settings.motion_model else None
        mobility = Mobility(Surroundings.of(frame, pose))
        track = cls(index, pose, np.zeros(2), levels, sizer, history, thumbnail, mobility, memory, scene, index)
        return track, Location((found,), found), Decision(box, None, None, history, 1.0, Status.TRACKING, trusted=True)

    def expected(self, settings: PartParameters) -> Pose:
        pose = self.pose.copy()
        pose[:2] += settings.motion_model * MOMENTUM * self.velocity
        return pose

    def checked(self, search: Search[S]) -> Candidate[S]:
        seen = Appearance.of(search.scorer.planes, search.pose)
        return Candidate(search, seen, Signals.of(search, seen, self.memory, self.levels.usual))

    def after(self, frame: Frame, location: Location[S], settings: PartParameters) -> tuple["Track", Decision]:
        """Size the chosen box, judge it, and remember it if it is beyond doubt."""
        search, seen, signals = location.search, location.chosen.appearance, location.chosen.signals
        held, relocated = location.held_at is not None, location.relocated
        sizing, sizer = None, replace(self.sizer, close_up=None) if held or relocated else self.sizer
        if location.held_at is None:
            sizing, sizer = resize(search.scorer.planes, seen, self.memory.anchor(seen), sizer, frame.shape, settings)
            pose, reported = (confined(each, sizer.first, frame.shape) for each in (sizing.pose, sizing.outlined))
        else:
            pose = reported = confined(location.held_at, sizer.first, frame.shape)

        lost = held or (signals.presence < settings.lost_below and not relocated)
        broken = lost or (bool(relocated or self.history.broken) and signals.evidence < VERIFIED_ABOVE)
        mobility, movement, history = self.mobility, None, self.history
        if relocated:
            mobility, history = mobility.moved_to(frame, pose), History.starting(signals)
        elif self.index % EVERY == 0:
            mobility, movement = mobility.after(frame, pose, lost, history.confidence >= REMEMBER_ABOVE)
        history = history.after(signals, broken, mobility, share_outside(pose, frame.shape))
        confidence, trusted = min(history.confidence, 0.5 if lost else 1), not (held or location.faint)
        sure, missing = confidence >= SURE_ABOVE and not broken, lost or relocated or self.missing
        status = Status.LOST if lost else Status.UNCERTAIN
        if sure:
            status = Status.RECOVERED if missing else Status.TRACKING

        velocity = COASTING * self.velocity
        if not (lost or relocated or self.frames_held) and distance(pose, self.pose) < 1.5:
            velocity = self.velocity + VELOCITY_RATE * (pose[:2] - self.pose[:2] - self.velocity)
        index, memory, scene, remembered_on = self.index + 1, self.memory, self.scene, self.remembered_on
        if trusted and settings.learning:
            sized = Appearance(pose, describe(search.scorer.planes, pose[None])[0], seen.palette)
            sizer = sizer.having_seen(sized)
            if sure and confidence >= REMEMBER_ABOVE and index >= remembered_on + REMEMBER_EVERY:
                memory = memory.with_view(sized, search.scorer.planes.region, index)
                scene, remembered_on = Scene.of(frame, pose), index
        levels = self.levels.after(search, distance(search.pose, self.expected(settings)), lost)
        counts = (self.frames_held + 1) * held, (self.frames_in_doubt + 1) * (not sure), missing and not sure
        kept = history, location.thumbnail, mobility, memory, scene, remembered_on
        track = Track(index, pose, velocity, levels, sizer, *kept, *counts)
        return track, Decision(box_of(reported), sizing, movement, history, confidence, status, trusted)
