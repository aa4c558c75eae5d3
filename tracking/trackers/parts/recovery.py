"""A frame's searches: near the expected place, where the camera has carried it, and after a loss further out."""

import math
from dataclasses import replace

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.parts.location import Check, Location
from tracking.trackers.parts.model import Model, S
from tracking.trackers.parts.motion import Thumbnail, camera_move
from tracking.trackers.parts.poses import Pose, distance, shifted, size_of
from tracking.trackers.parts.redetection import scan
from tracking.trackers.parts.search import search
from tracking.trackers.parts.track import VERIFIED_ABOVE, Track
from tracking.trackers.protocol import Event

FULL_EVERY, LEAST_REACH, SURPRISE_REACH = 3, 0.25, 2.0
FLOW_BELOW = 0.65
"""The strength under which the camera's move is measured."""

SAME_PLACE = 0.35
"""In target sizes. A second search so near the first would find the same."""

WIDE_REACH, PROPOSAL_REACH = 2.0, 0.3
FOLLOW_ABOVE, FOLLOW_WITHIN = 0.2, 0.5
FOUND_ABOVE = 0.6
PAUSE_MARGIN = 0.05
MARGIN, PATIENCE, LEAST_EVIDENCE = 1.5, 15, -0.5
DOUBT_BELOW, DOUBT_EVERY = 0.6, 3


def locate(frame: Frame, model: Model[S], track: Track, random: np.random.Generator) -> Location[S]:
    """Search around the last box. With the motion model, a poor search is repeated where the camera has carried it."""
    settings, origin = model.settings, track.expected(model.settings)
    if not settings.motion_model:
        near = track.checked(search(frame, model, origin, settings.reach, track.levels, random))
        return Location((near,), near)
    easy = track.index % FULL_EVERY and not track.missing
    reach = min(LEAST_REACH + SURPRISE_REACH * track.surprise, settings.reach) if easy else settings.reach
    found, thumbnail = search(frame, model, origin, reach, track.levels, random), Thumbnail.of(frame, track.pose)
    poor = found.contrast < FLOW_BELOW * track.levels.usual or distance(found.pose, origin) > 0.7 * reach
    if poor and reach < 0.8 * settings.reach:
        found = search(frame, model, origin, settings.reach, track.levels, random)
    near = track.checked(found)
    if near.signals.strength >= FLOW_BELOW or not track.thumbnail:
        return Location((near,), near, thumbnail)
    camera = camera_move(track.thumbnail, thumbnail)
    carried = shifted(track.pose, camera[None])[0]
    if min(distance(carried, origin), distance(carried, near.search.pose)) < SAME_PLACE:
        return Location((near,), near, thumbnail, camera)
    other = track.checked(search(frame, model, carried, 0.6 * settings.reach, track.levels, random, "flow"))
    best = max(near, other, key=lambda each: each.search.passes[-2:][0].merits.max())
    return Location((near, other), best, thumbnail, camera)


def recover(frame: Frame, model: Model[S], track: Track, near: Location[S], random: np.random.Generator) -> Location[S]:
    """When the score falls, hold the box and search a wider region. While in doubt, also scan for the target."""
    settings, location = model.settings, near
    signals, away = near.chosen.signals, distance(near.search.pose, track.pose)
    needed = settings.lost_below + (FOUND_ABOVE - settings.lost_below) * min(away / 0.7, 1) * bool(track.frames_held)
    weak = Check("drift", "presence", signals.presence, needed, below=True)
    location = replace(near, checks=(weak,))
    if weak.passed:
        waiting = _waiting(track, near)
        location = replace(location, events=(Event.DRIFT,) * (not track.frames_held), held_at=waiting)
        if track.frames_held < 2 or track.frames_held % 4 == 0 or not settings.redetection:
            reach = max(WIDE_REACH, settings.reach)
            wide = track.checked(search(frame, model, waiting, reach, track.levels, random, "widened"))
            checks: tuple[Check, ...] = (Check("found", "strength", wide.signals.strength, FOUND_ABOVE),)
            if settings.redetection:
                checks += (Check("found", "evidence", wide.signals.evidence, max(signals.evidence + 1, 0)),)
            location = location.offered(wide, checks)
    in_doubt = location.held_at is not None or track.history.confidence < DOUBT_BELOW or track.history.broken
    if settings.redetection and in_doubt and not location.relocated and track.index % DOUBT_EVERY == 0:
        location = _redetected(frame, model, track, location, random)
    return replace(location, faint=location.chosen.signals.presence < settings.lost_below + PAUSE_MARGIN)


def _waiting(track: Track, near: Location[S]) -> Pose:
    """The last place, moved with the camera, unless a faint match nearby may be the target, changed in looks."""
    if near.chosen.signals.strength > FOLLOW_ABOVE and distance(near.search.pose, near.search.origin) < FOLLOW_WITHIN:
        return np.concatenate([near.search.pose[:2], track.pose[2:]])
    return near.search.origin


def _redetected(
    frame: Frame, model: Model[S], track: Track, location: Location[S], random: np.random.Generator
) -> Location[S]:
    """A proposal takes the box only if the memory knows it, and knows it clearly better than the box."""
    scanned = scan(frame, track.pose, track.memory, track.index // DOUBT_EVERY, random)
    location = replace(location, scan=scanned)
    for pose in scanned.proposals:
        resized = abs(math.log(size_of(pose) / size_of(location.search.pose))) > 0.2
        if resized or distance(pose, location.search.pose) > SAME_PLACE:
            found = track.checked(search(frame, model, pose, PROPOSAL_REACH, track.levels, random, "redetection"))
            waited = max(1 - track.frames_held / PATIENCE, 0)
            needed = max(
                LEAST_EVIDENCE + (VERIFIED_ABOVE - LEAST_EVIDENCE) * waited, location.chosen.signals.evidence + MARGIN
            )
            location = location.offered(found, (Check("found", "evidence", found.signals.evidence, needed),))
    return location
