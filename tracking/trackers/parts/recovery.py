"""A frame's searches: near the expected place, where the camera has carried it, and after a loss further out."""

import math
from dataclasses import replace

import numpy as np

from tracking.geometry import Frame
from tracking.trackers.parts.confidence import VERIFIED_ABOVE, Candidate
from tracking.trackers.parts.location import Check, Location
from tracking.trackers.parts.model import ALIKE, Model, S
from tracking.trackers.parts.motion import Thumbnail, camera_move
from tracking.trackers.parts.poses import Pose, distance, shifted, size_of
from tracking.trackers.parts.redetection import scan
from tracking.trackers.parts.search import search
from tracking.trackers.parts.track import Track
from tracking.trackers.protocol import Event

FULL_EVERY, LEAST_REACH, SURPRISE_REACH = 3, 0.25, 2.0
"""Every third frame is searched in full. The others, only as far as the target has lately strayed."""

POOR_BELOW, FLOW_MARGIN = 0.65, 0.2
"""The strength under which more is searched, and how much stronger a find must be where the camera has gone."""

SAME_PLACE = 0.35
WIDE_REACH, PROPOSAL_REACH = 2.0, 0.3
"""All three in target sizes."""

FOUND_ABOVE, FOLLOW_ABOVE, PAUSE_MARGIN = 0.6, 0.2, 0.05
"""Strengths: to take a distant box for the lost target, to follow a near one, and above `lost_below` to learn."""

DOUBT_BELOW, SCAN_EVERY = 0.8, 3
MARGIN, PATIENCE = 1.2, 15
"""How much more evidence a find needs than the box has, and the lost frames after which even odds are enough."""

BYSTANDER_ABOVE = 0.3
LIKER = 0.05
"""How much more like the start box a find must be to displace a box that scores well, since shade changes colours."""


def locate(frame: Frame, model: Model[S], track: Track, random: np.random.Generator) -> Location[S]:
    """Search around the last box. With the motion model, a poor search is repeated where the camera has carried it."""
    settings, origin, levels = model.settings, track.expected(model.settings), track.levels
    easy = settings.motion_model and track.index % FULL_EVERY and not track.missing
    reach = min(LEAST_REACH + SURPRISE_REACH * levels.surprise, settings.reach) if easy else settings.reach
    found = search(frame, model, origin, reach, levels, random)
    poor = found.contrast < POOR_BELOW * levels.usual or distance(found.pose, origin) > 0.7 * reach
    if poor and reach < 0.8 * settings.reach:
        found = search(frame, model, origin, settings.reach, levels, random)
    near, thumbnail = track.checked(found), Thumbnail.of(frame, track.pose) if settings.motion_model else None
    if near.signals.strength >= POOR_BELOW or not (thumbnail and track.thumbnail):
        return Location((near,), near, thumbnail)
    camera = camera_move(track.thumbnail, thumbnail)
    carried = shifted(track.pose, camera[None])[0]
    if min(distance(carried, origin), distance(carried, found.pose)) < SAME_PLACE:
        return Location((near,), near, thumbnail, camera)
    other = track.checked(search(frame, model, carried, 0.6 * settings.reach, levels, random, "flow"))
    better = other.signals.strength > max(near.signals.strength + FLOW_MARGIN, settings.lost_below)
    return Location((near, other), other if better else near, thumbnail, camera)


def recover(frame: Frame, model: Model[S], track: Track, near: Location[S], random: np.random.Generator) -> Location[S]:
    """When the score falls, hold the box and search a wider region. While in doubt, also scan for the target."""
    settings, away = model.settings, distance(near.search.pose, track.pose) * bool(track.frames_held)
    needed = settings.lost_below + max(FOUND_ABOVE - settings.lost_below, 0) * min(away / 0.7, 1)
    weak = Check("drift", "presence", near.chosen.signals.presence, needed, below=True)
    location = replace(near, checks=(weak,))
    if weak.passed:
        waiting = _waiting(track, near)
        location = replace(location, events=(Event.DRIFT,) * (not track.frames_held), held_at=waiting)
        if track.frames_held < 2 or track.frames_held % 4 == 0 or not settings.redetection:
            reach = max(WIDE_REACH, settings.reach)
            wide = track.checked(search(frame, model, waiting, reach, track.levels, random, "widened"))
            checks: tuple[Check, ...] = (Check("found", "strength", wide.signals.strength, FOUND_ABOVE),)
            if settings.redetection:
                checks += _verified(frame, track, wide, location.chosen, least=0)
            location = location.offered(wide, checks)

    in_doubt = weak.passed or track.history.broken or track.history.confidence < DOUBT_BELOW
    if settings.redetection and in_doubt and not location.relocated and track.index % SCAN_EVERY == 0:
        scanned = scan(frame, track.pose, track.memory, track.index // SCAN_EVERY, random)
        location, least = replace(location, scan=scanned), VERIFIED_ABOVE * max(1 - track.frames_held / PATIENCE, 0)
        for pose in scanned.proposals:
            box = location.search.pose
            if distance(pose, box) > SAME_PLACE or abs(math.log(size_of(pose) / size_of(box))) > ALIKE:
                found = track.checked(search(frame, model, pose, PROPOSAL_REACH, track.levels, random, "redetection"))
                location = location.offered(found, _verified(frame, track, found, location.chosen, least))
    return replace(location, faint=location.chosen.signals.presence < settings.lost_below + PAUSE_MARGIN)


def _waiting(track: Track, near: Location[S]) -> Pose:
    """The expected place, unless a faint match nearby may be the target, changed in looks."""
    if near.chosen.signals.strength > FOLLOW_ABOVE and distance(near.search.pose, near.search.origin) < 0.5:
        return np.concatenate([near.search.pose[:2], track.pose[2:]])
    return near.search.origin


def _verified(frame: Frame, track: Track, found: Candidate[S], box: Candidate[S], least: float) -> tuple[Check, ...]:
    """The memory must know a find clearly better than the box, and not as something that stood beside the target.

    A find that lies further off than the target can well have gone needs more evidence, at first.
    """
    too_far = max(distance(found.search.pose, track.pose) - 1 - 0.15 * track.frames_in_doubt, 0)
    needed = max(least, box.signals.evidence + MARGIN) + min(1.5 * too_far, 5) * 0.5 ** (track.frames_in_doubt / 20)
    known = Check("found", "evidence", found.signals.evidence, needed)
    if not known.passed:
        return (known,)
    apart = Check("found", "bystander", track.scene.bystanding(frame, found.search.pose), BYSTANDER_ABOVE, True)
    if box.signals.presence < FOUND_ABOVE or track.missing:
        return known, apart
    return known, apart, Check("found", "likeness", found.signals.likeness, box.signals.likeness + LIKER)
