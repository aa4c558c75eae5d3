"""Where the target has been and how it has looked: what the parts carry from one frame to the next."""

from dataclasses import dataclass, replace

import numpy as np

from tracking.geometry import Box, Frame
from tracking.trackers.parts.confidence import Candidate, History, Signals
from tracking.trackers.parts.location import Location
from tracking.trackers.parts.memory import Appearance, Memory, describe
from tracking.trackers.parts.model import S
from tracking.trackers.parts.motion import Thumbnail
from tracking.trackers.parts.palette import Palette
from tracking.trackers.parts.parameters import PartParameters
from tracking.trackers.parts.planes import Planes
from tracking.trackers.parts.poses import Points, Pose, box_of, confined, distance, pose_of
from tracking.trackers.parts.search import Levels, Search
from tracking.trackers.parts.sizing import Sizer, Sizing, resize
from tracking.trackers.protocol import Status

LEAST_USUAL = 0.02
FIRST_USUAL = 0.6
"""No later frame matches the model as well as the one that it was trained on."""

USUAL_RATE, LOST_RATE = 0.05, 0.015
LOST_FLOOR = 0.7
"""While lost, the usual score sinks to this share of what it was, so that a changed target is taken back."""

COAST = 0.85
MOMENTUM, VELOCITY_RATE = 0.6, 0.5
TEMPLATE_RATE = 0.08
SURE_ABOVE = 0.5
VERIFIED_ABOVE = 1.5
"""The evidence, in log odds, at which the memory knows a box as the target."""

REMEMBER_ABOVE, REMEMBER_EVERY = 0.9, 6


@dataclass(frozen=True)
class Decision:
    """What the parts made of a frame's searches."""

    box: Box
    sizing: Sizing | None
    """None while the box is held."""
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
    usual_when_seen: float
    sizer: Sizer
    memory: Memory
    history: History
    thumbnail: Thumbnail | None = None
    surprise: float = 0.2
    """How far from the expected place the target has lately been found, in target sizes."""
    frames_seen: int = 0
    frames_held: int = 0
    """For how long recovery has been searching."""
    remembered_on: int = 0
    missing: bool = False
    """Lost, and not seen for sure since."""

    @classmethod
    def starting(
        cls, frame: Frame, index: int, box: Box, search: Search[S], settings: PartParameters
    ) -> tuple["Track", Location[S], Decision]:
        """Take the start box as the memory, and the first frame's search as the yardstick."""
        pose = pose_of(box)
        planes, usual = search.scorer.planes, max(FIRST_USUAL * search.contrast, LEAST_USUAL)
        seen = Appearance.of(planes, pose)
        memory = Memory.of(seen, planes.region, index)
        signals = Signals.of(search, seen, memory, usual)
        evidence = min(signals.evidence, 2 * VERIFIED_ABOVE)
        history = History(evidence, evidence, evidence, 1.0, 0.5, 0.0)
        thumbnail = Thumbnail.of(frame, pose) if settings.motion_model else None
        track = cls(
            index,
            pose,
            np.zeros(2),
            Levels(usual, search.background / search.scorer.unit),
            usual,
            Sizer.starting(planes, seen),
            memory,
            history,
            thumbnail,
        )
        found = Candidate(search, seen, signals)
        return track, Location((found,), found), Decision(box, None, history, 1.0, Status.TRACKING, trusted=True)

    def expected(self, settings: PartParameters) -> Pose:
        pose = self.pose.copy()
        pose[:2] += settings.motion_model * MOMENTUM * self.velocity
        return pose

    def checked(self, search: Search[S]) -> Candidate[S]:
        seen = Appearance.of(search.scorer.planes, search.pose)
        return Candidate(search, seen, Signals.of(search, seen, self.memory, self.levels.usual))

    def after(self, frame: Frame, location: Location[S], settings: PartParameters) -> tuple["Track", Decision]:
        """Size the candidate's box and judge it. While recovery searches, the box is `held_at` a pose instead."""
        candidate, held_at, relocated = location.chosen, location.held_at, location.relocated
        search, signals, sizing = candidate.search, candidate.signals, None
        sizer = replace(self.sizer, close_up=None) if relocated or held_at is not None else self.sizer
        if held_at is None:
            seen = candidate.appearance
            views = self.memory.descriptors
            remembered = (views[0] + views[self.memory.likenesses(seen).argmax()]) / 2
            sizing, sizer = resize(search.scorer.planes, seen, remembered, sizer, settings)
        pose = confined(sizing.pose if sizing else held_at, sizer.first, frame.shape)  # type: ignore[arg-type]

        box = box_of(confined(sizing.outlined, sizer.first, frame.shape) if sizing else pose)

        lost = not sizing or (signals.presence < settings.lost_below and not relocated)
        broken = lost or (bool(relocated or self.history.broken) and signals.evidence < VERIFIED_ABOVE)
        history = (self._restarted(signals) if relocated else self.history).after(signals, broken)
        confidence = history.confidence
        sure = confidence >= SURE_ABOVE and not broken
        status = Status.LOST if lost else Status.UNCERTAIN
        if sure:
            status = Status.RECOVERED if self.missing or relocated else Status.TRACKING
        trusted = held_at is None and not location.faint

        rate = LOST_RATE if lost else max(USUAL_RATE, 1 / (2 + self.frames_seen))
        least = max(LOST_FLOOR * self.usual_when_seen * lost, LEAST_USUAL)
        usual = max(self.levels.usual + rate * (search.contrast - self.levels.usual), least)
        smooth = not (lost or relocated or self.frames_held) and distance(pose, self.pose) < 1.5
        track = Track(
            index=self.index + 1,
            pose=pose,
            velocity=self.velocity + VELOCITY_RATE * (pose[:2] - self.pose[:2] - self.velocity)
            if smooth
            else COAST * self.velocity,
            levels=Levels(
                usual, self.levels.background + 0.5 * (search.background / search.scorer.unit - self.levels.background)
            ),
            surprise=self.surprise + 0.3 * (min(distance(search.pose, self.expected(settings)), 1) - self.surprise),
            usual_when_seen=self.usual_when_seen if lost else usual,
            sizer=sizer,
            memory=self.memory,
            history=history,
            thumbnail=location.thumbnail,
            frames_seen=self.frames_seen + (not lost),
            frames_held=0 if sizing else self.frames_held + 1,
            remembered_on=self.remembered_on,
            missing=not sure and (lost or relocated or self.missing),
        )
        if trusted and settings.learning:
            track = track._having_seen(search.scorer.planes, candidate.appearance.palette, sure * confidence)
        return track, Decision(box, sizing, history, confidence, status, trusted)

    def _restarted(self, signals: Signals) -> History:
        """What was known of the box says nothing of one that has jumped elsewhere."""
        return self.history._replace(recent_evidence=signals.evidence, lasting_evidence=signals.evidence)

    def _having_seen(self, planes: Planes, palette: Palette, confidence: float) -> "Track":
        seen = Appearance(self.pose, describe(planes, self.pose[None])[0], palette)
        template = self.sizer.template
        sizer = replace(self.sizer, template=template + np.float32(TEMPLATE_RATE) * (seen.descriptor - template))
        if confidence < REMEMBER_ABOVE or self.index < self.remembered_on + REMEMBER_EVERY:
            return replace(self, sizer=sizer)
        return replace(
            self, sizer=sizer, memory=self.memory.with_view(seen, planes.region, self.index), remembered_on=self.index
        )
