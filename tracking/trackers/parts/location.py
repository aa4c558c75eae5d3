"""The record of a frame's searches and tests."""

from dataclasses import dataclass, replace
from typing import Generic

from tracking.trackers.parts.confidence import Candidate
from tracking.trackers.parts.model import S
from tracking.trackers.parts.motion import Thumbnail
from tracking.trackers.parts.poses import Points, Pose
from tracking.trackers.parts.redetection import Scan
from tracking.trackers.parts.search import Search
from tracking.trackers.protocol import Event


@dataclass(frozen=True)
class Check:
    """One comparison. The "drift" test fires, or the "found" test accepts, when all of its checks pass."""

    test: str
    name: str
    value: float
    threshold: float
    below: bool = False
    """Whether it passes below the threshold, or else at and above it."""

    @property
    def passed(self) -> bool:
        return (self.value < self.threshold) == self.below


@dataclass(frozen=True)
class Location(Generic[S]):
    """All that was searched on one frame, and the candidate that counts."""

    candidates: tuple[Candidate[S], ...]
    chosen: Candidate[S]
    thumbnail: Thumbnail | None = None
    camera: Points | None = None
    """The camera's move, in pixels, if it was measured."""
    scan: Scan | None = None
    checks: tuple[Check, ...] = ()
    events: tuple[Event, ...] = ()
    held_at: Pose | None = None
    """Where the box waits, if the target was not found."""
    faint: bool = False
    """The target was found, but too faintly to learn from."""

    @property
    def search(self) -> Search[S]:
        return self.chosen.search

    @property
    def relocated(self) -> bool:
        return Event.RECOVERY in self.events

    def offered(self, candidate: Candidate[S], checks: tuple[Check, ...]) -> "Location[S]":
        """With one more candidate, which takes the box if it passes its checks."""
        tried = replace(self, candidates=(*self.candidates, candidate), checks=self.checks + checks)
        if not all(check.passed for check in checks):
            return tried
        return replace(tried, chosen=candidate, held_at=None, events=(*dict.fromkeys((*self.events, Event.RECOVERY)),))
