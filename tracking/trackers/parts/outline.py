"""Where each side of the box belongs, from how four cues change across it. `benchmarks.fit` weighs them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Frame
from tracking.trackers.parts import fitted
from tracking.trackers.parts.compiled import compiled
from tracking.trackers.parts.poses import Floats

SIDE, SPAN = 56, 2.0
"""The close-up that is read: its side in pixels, and in box sides."""

HALF, EDGE = SIDE // 2, SIDE // 4
PLACES = np.arange(EDGE - 7, EDGE + 9)
OFFSETS = (PLACES - EDGE) / (2 * EDGE)
"""The moves that a side can make, outward, in box widths or heights."""

SIDES = ("left", "right", "top", "bottom")
CUES = ("object map", "edges", "first colours", "moves with the box")
WINDOWS = ((-5, -2), (-2, 0), (0, 2), (2, 5))
"""Pixels outward from a place: two windows inside it, and two outside."""


@dataclass(frozen=True)
class Outline:
    cues: Floats
    """(4, SIDE, SIDE): `CUES` around the box."""
    features: Floats
    """(4, offsets, features)"""
    chances: NDArray[np.float64]
    """(4, offsets): the probability that each of `SIDES` belongs at each of `OFFSETS`."""

    @classmethod
    def of(cls, cues: Floats, first: Floats, hints: NDArray[np.float64]) -> "Outline":
        """`first` is the start box's `borders`. `hints` is (4, 3), see `_features`."""
        features = _features(_profiles(cues), first, hints)
        logits = features @ fitted.OUTLINE
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return cls(cues, features, odds / odds.sum(axis=1, keepdims=True))

    @property
    def moves(self) -> NDArray[np.float64]:
        """(4,): each side's expected move."""
        return self.chances @ OFFSETS


def borders(cues: Floats) -> Floats:
    """(4 sides, 8 profiles, 4 windows): how the cues look across a box's own sides."""
    profiles = _profiles(cues)
    return np.stack([profiles[..., EDGE + start : EDGE + stop].mean(axis=2) for start, stop in WINDOWS], axis=2)


@compiled
def cues_of(object_map: Floats, picture: Frame, first_colours: Floats, grey: Floats, steady: Floats) -> Floats:
    """`steady` is a running mean of `grey`. What moves with the box stays sharp in it, and the rest blurs."""
    cues = np.zeros((4, SIDE, SIDE), np.float32)
    for y in range(1, SIDE - 1):
        for x in range(1, SIDE - 1):
            edge = 0
            for channel in range(3):
                edge = max(edge, abs(int(picture[y, x + 1, channel]) - int(picture[y, x - 1, channel])))
                edge = max(edge, abs(int(picture[y + 1, x, channel]) - int(picture[y - 1, x, channel])))
            now = abs(grey[y, x + 1] - grey[y, x - 1]) + abs(grey[y + 1, x] - grey[y - 1, x])
            lately = abs(steady[y, x + 1] - steady[y, x - 1]) + abs(steady[y + 1, x] - steady[y - 1, x])
            kept, changed = min(now, lately), 2 * abs(grey[y, x] - steady[y, x])
            cues[0, y, x], cues[1, y, x], cues[2, y, x] = object_map[y, x], edge, first_colours[y, x]
            cues[3, y, x] = (kept - changed) / (kept + changed + 8)
    edges = cues[1].ravel()
    gain = np.float32(1 / (2 * edges.mean() + 8))
    for i in range(len(edges)):
        edges[i] = np.sqrt(edges[i] * gain)
    return cues


@compiled
def _profiles(cues: Floats) -> Floats:
    """(4 sides, 8, HALF): from the centre outward, each cue's mean along a side, and its greatest.

    A box is set by the target's furthest parts, which only the greatest notices.
    """
    profiles = np.empty((4, 2 * len(cues), HALF), np.float32)
    for cue in range(len(cues)):
        for axis, values in enumerate((cues[cue].T.copy(), cues[cue])):
            for at in range(SIDE):
                total, greatest = np.float32(0), np.float32(-4)
                for along in range(EDGE, SIDE - EDGE, 4):
                    part = values[at, along] + values[at, along + 1] + values[at, along + 2] + values[at, along + 3]
                    total, greatest = total + part, max(greatest, part)
                side, step = (2 * axis + 1, at - HALF) if at >= HALF else (2 * axis, HALF - 1 - at)
                profiles[side, 2 * cue, step], profiles[side, 2 * cue + 1, step] = total / (2 * EDGE), greatest / 4
    return profiles


@compiled
def _features(profiles: Floats, first: Floats, hints: NDArray[np.float64]) -> Floats:
    """For each place of each side: how far it is; each profile's sum up to it, general level and `WINDOWS`; how unlike
    the start box's border each cue is, inside and outside; and the move against the side's three hints: where the
    start box's proportions put it, where the other cues do, and how well the template matches.
    """
    kinds = profiles.shape[1]
    features, sums = np.zeros((4, len(PLACES), 7 * kinds + 6), np.float32), np.zeros(HALF + 1, np.float32)
    for side in range(4):
        for kind in range(kinds):
            for step in range(HALF):
                sums[step + 1] = sums[step] + profiles[side, kind, step]
            level = (sums[9] / 9 + (sums[HALF] - sums[HALF - 8]) / 8) / 2
            for k, at in enumerate(PLACES):
                features[side, k, 3 + 6 * kind] = (sums[at] - sums[EDGE]) / 4
                features[side, k, 4 + 6 * kind] = 10 * OFFSETS[k] * level
                for j, (start, stop) in enumerate(WINDOWS):
                    features[side, k, 5 + 6 * kind + j] = mean = (sums[at + stop] - sums[at + start]) / (stop - start)
                    features[side, k, 3 + 6 * kinds + kind // 2 * 2 + j // 2] += (mean - first[side, kind, j]) ** 2
        for k in range(len(PLACES)):
            row, move = features[side, k], 10 * OFFSETS[k]
            row[0], row[1], row[2] = move, move * move, abs(move)
            for j in range(3 + 6 * kinds, 3 + 7 * kinds):
                row[j] = np.sqrt(row[j])
            row[-3], row[-2], row[-1] = move * hints[side, 0], move * hints[side, 1], abs(move) * hints[side, 2]
    return features
