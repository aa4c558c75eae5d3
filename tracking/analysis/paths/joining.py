"""One path through a stretch, from the passes that cross it.

Three logistic models weigh the signs. `benchmarks/path_accuracy.py --fit` fits them, and writes odds.json.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.special import expit, logit

from tracking.analysis.paths.evidence import (
    SAME_OBJECT,
    Evidence,
    Flags,
    Floats,
    Signs,
    boxes_of,
    evidence_of,
    shape_of,
)
from tracking.analysis.paths.passes import Leg, Passes
from tracking.analysis.paths.stretches import Stretch
from tracking.geometry import Boxes, overlap

ODDS = Path(__file__).with_name("odds.json")
Odds = Mapping[str, Mapping[str, float]]
"""Weights by sign for: a pass is on the target ("trust"), the path is ("on"), and its box fits ("fits")."""

SURE_ABOVE, SURE_CONFIDENCE = 0.9, 0.75
ABSENCE_REACH = 30
"""A key frame that says absent vouches for this many frames on the way to a box."""
DOUBT_OF_ABSENCE = 0.02


class Joined(NamedTuple):
    boxes: Boxes
    sure: Flags
    doubt: Floats
    """How likely each frame's box is not to fit."""


def join(stretch: Stretch, passes: Mapping[Leg, Passes], odds: Odds | None = None) -> Joined:
    """Passes that are missing or unfinished have no say on the frames that they have not reached."""
    count, odds = len(stretch.frames), odds or _fitted()
    boxes, on, fits = np.full((count, 4), np.nan), np.zeros(count), np.zeros(count)
    if evidence := evidence_of(stretch, passes):
        boxes, signs = fused(stretch, evidence, chance(odds["trust"], evidence.signs))
        on, fits = (chance(odds[name], signs) * np.isfinite(boxes[:, 0]) for name in ("on", "fits"))
        on *= signs["confidence"] > SURE_CONFIDENCE  # Passes that wait at an occluder also agree, and arrive.
    absent = _vouched_absent(stretch, np.isnan(boxes[:, 0]))
    return Joined(boxes, absent | (on > SURE_ABOVE), np.where(absent, DOUBT_OF_ABSENCE, 1 - fits))


def chance(weights: Mapping[str, float], signs: Signs) -> Floats:
    return np.asarray(expit(weights["bias"] + sum(weights[name] * sign for name, sign in signs.items())))


def fused(stretch: Stretch, evidence: Evidence, trust: Floats) -> tuple[Boxes, Signs]:
    """On each frame, the mean of the passes around the best supported one, and the signs that it is right."""
    claims, every = evidence.reached & ~evidence.lost, np.arange(trust.shape[1])
    trust = np.clip(trust * evidence.reached, 1e-4, 1 - 1e-4)
    weights = (trust / (1.02 - trust)) ** 2 / (evidence.steps + 5) ** 0.25
    overlaps = overlap(evidence.boxes[:, None], evidence.boxes[None])
    best = (overlaps * weights).sum(axis=1).argmax(axis=0)
    weights *= overlaps[best, :, every].T > SAME_OBJECT
    weights /= weights.sum(axis=0)
    shapes, held = (shape_of(evidence.boxes) * weights[..., None]).sum(axis=0), (trust * weights).sum(axis=0)
    ends = [box for _, box in stretch.ends if box is not None]
    if len(ends) == 2:
        first, last = shape_of(np.array(ends))
        line = np.linspace(first, last, len(every))
        shapes[:, 2:] += (1 - held)[:, None] * (line - shapes)[:, 2:]  # As trust falls, the size leans to the line.
    boxes = boxes_of(shapes)

    agreement = overlap(evidence.boxes, boxes) * evidence.reached
    near, forward = np.minimum(agreement / 0.5, 1), evidence.forward[:, None]
    across = (forward != evidence.forward)[..., None] * claims * claims[:, None] * near * near[:, None]
    both_ways = (overlaps * across).max(axis=(0, 1))
    signs = {
        "trust": logit(held),
        "trust nearby": logit(minimum_filter1d(held, 9)),
        "both ways": both_ways,
        "both ways nearby": gaussian_filter1d(np.minimum(both_ways / 0.5, 1), 4),
        "two-sided": np.full(len(every), float(len(ends) == 2)),
        "agreement": (agreement * trust).sum(axis=0) / trust.sum(axis=0),
        "rival": (trust * (1 - near)).max(axis=0),
        "confidence": gaussian_filter1d((evidence.signs["steady"] * near * claims).max(axis=0), 6),
        "some lost": evidence.lost.mean(axis=0),
        "steps": np.log1p(evidence.steps.min(axis=0)),
        **{name: (evidence.signs[name] * weights).sum(axis=0) for name in ("steady", "reshaped", "arrival")},
    }
    # Next to a key frame that says absent, passes that are in doubt count as lost.
    gone = ~claims.any(axis=0)
    boxes[gone | _from_absent_ends(stretch, gone | (signs["steady"] < 0.5))] = np.nan
    return boxes, signs


def _vouched_absent(stretch: Stretch, absent: Flags) -> Flags:
    """Passes also lose a target that is in plain view, so an absence is sure only on a person's word."""
    if all(box is None for _, box in stretch.ends):
        return _from_absent_ends(stretch, absent)
    frames = np.array(stretch.frames)
    distance = np.min([abs(frames - frame) for frame, box in stretch.ends if box is None] or [frames], axis=0)
    return _from_absent_ends(stretch, absent & (distance <= ABSENCE_REACH))


def _from_absent_ends(stretch: Stretch, flags: Flags) -> Flags:
    """The unbroken runs of `flags` that start at a key frame which says absent."""
    runs = np.zeros(len(flags), bool)
    for frame, box in stretch.ends:
        if box is None:
            inward = slice(None, None, 1 if frame == stretch.first else -1)
            runs[inward] |= np.logical_and.accumulate(np.r_[True, flags[inward][1:]])
    return runs


@cache
def _fitted() -> Odds:
    return dict(json.loads(ODDS.read_text("utf-8")))
