"""Online weighted multiple-instance learning from one frame's bags (section 2.3)."""

from dataclasses import dataclass

import numpy as np

from tracking.trackers.search.poses import Floats
from tracking.trackers.search.records import Examples
from tracking.trackers.wmil.bags import Selection, instance_weights, select
from tracking.trackers.wmil.haar import HaarPool
from tracking.trackers.wmil.model import Evidence, Strong
from tracking.trackers.wmil.parameters import WmilParameters
from tracking.trackers.wmil.weak import Gaussians, WeakClassifiers, log_ratios


@dataclass(frozen=True)
class Bags:
    """One frame's training. The instances are the frame's `examples`, positives first."""

    responses: Floats
    """Each positive instance's mean pixel confidence."""
    weights: Floats
    """wⱼ"""
    outputs: Floats
    """(instances, M): every weak classifier's h, after this frame's update of its Gaussians."""
    selection: Selection


def learn_bags(
    evidence: Evidence,
    pool: HaarPool,
    examples: Examples,
    before: Strong | None,
    settings: WmilParameters,
) -> tuple[Strong, Bags]:
    """Weight the positive bag, update every feature's Gaussians, and select K of them."""
    count, readings = int(examples.positive.sum()), evidence.read(pool.stencil, examples.poses)
    responses = evidence.responses(examples.poses[:count])
    weights = instance_weights(responses, settings.sharpness if settings.instance_weights else 0)
    positives, negatives = np.split(readings.take(pool.columns, axis=1), [count])
    shares = weights
    if settings.mirrored:
        mirrored = evidence.read(pool.stencil, examples.poses[:count], pool.mirror).take(pool.columns, axis=1)
        positives = np.concatenate([positives, mirrored])
        shares = np.concatenate([weights * (1 - settings.mirrored), weights * settings.mirrored])
    even = np.full(len(negatives), 1 / len(negatives), np.float32)
    if before:
        young = 1 - 1 / (before.frames + 6)  # With few frames behind it, a mean has little to retain.
        positive = before.positive.updated(positives, shares, min(settings.retention, young))
        negative = before.negative.updated(negatives, even, min(settings.negative_retention, young))
    else:
        positive, negative = Gaussians.of(positives, shares), Gaussians.of(negatives, even)
    first, frames = (before.first, before.frames + 1) if before else (positive, 1)

    weak = _weak_classifiers(positive, negative, first, settings)
    outputs = log_ratios(readings, pool.columns, weak.table, weak.limit)
    temperature = max(settings.softness * settings.selected, 1)
    selection = select(outputs, weights, settings.selected, settings.picks_per_step, temperature)
    strong = Strong(positive, negative, first, frames, weak, selection.picks)
    return strong, Bags(responses, weights, outputs, selection)


def _weak_classifiers(
    positive: Gaussians, negative: Gaussians, first: Gaussians, settings: WmilParameters
) -> WeakClassifiers:
    shift = settings.sigma_sharing * (negative.sigma - positive.sigma) / 2
    anchored = positive.mean + settings.anchor * (first.mean - positive.mean)
    return WeakClassifiers(
        Gaussians(anchored, positive.sigma + shift + settings.sigma_floor),
        Gaussians(negative.mean, negative.sigma - shift + settings.sigma_floor),
        settings.weak_limit,
    )
