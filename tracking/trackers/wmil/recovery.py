"""The paper's recovery from drift (section 2.4)."""

import math
from dataclasses import replace

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.parts.location import Check, Location
from tracking.trackers.parts.model import Scorer
from tracking.trackers.parts.poses import disc, shifted, size_of
from tracking.trackers.parts.search import Search, search
from tracking.trackers.parts.track import Track
from tracking.trackers.protocol import Event
from tracking.trackers.wmil.model import WmilModel, WmilScorer

POSTERIOR_BELOW, JUMP_ABOVE = 0.6, 35.0
EXPANDED_REACH, RELOCATED_REACH = 1.5, 0.25


def posterior(found: Search[Scorer]) -> float:
    """p(y = 1 | x) of the best particle: the sigmoid of its score (Eq. 5)."""
    return 0.5 + 0.5 * math.tanh(found.score / 2)


def recover_on_map(
    frame: Frame, model: WmilModel, track: Track, near: Location[WmilScorer], random: np.random.Generator
) -> Location[WmilScorer]:
    """On a low score and a jump, segment a larger region, and move to the box that holds the most confidence.

    The paper tests "the score" against 0.6, which is read as the posterior. The frame counts as part of the drift
    period, in which nothing is learned.
    """
    checks = (
        Check("drift", "posterior", posterior(near.search), POSTERIOR_BELOW, below=True),
        Check("drift", "jump", math.dist(near.search.pose[:2], track.pose[:2]), JUMP_ABOVE),
    )
    if not (checks[0].passed and (checks[1].passed or track.frames_held)):
        return replace(near, checks=checks)
    drifting = replace(near, checks=checks, events=(Event.DRIFT,) * (not track.frames_held), held_at=track.pose)
    scorer = model.on(frame, track.pose, EXPANDED_REACH)
    if not scorer.confidence_map:
        return drifting
    poses = shifted(track.pose, disc(4 * model.settings.particles, EXPANDED_REACH * size_of(track.pose), random))
    best = poses[scorer.confidence_map.responses(poses).argmax()]
    found = track.checked(search(frame, model, best, RELOCATED_REACH, track.levels, random, "map"))
    return drifting.offered(found, ())
