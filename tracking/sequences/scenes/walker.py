"""A jointed figure, seen from the side, walking to the right."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from tracking.sequences.scenes.paint import (
    Colour,
    Cutout,
    Picture,
    capsule,
    clouds,
    fit,
    photograph,
    polygon,
    ramp,
)

SIZE = (160, 288)
_GROUND, _THIGH, _SHIN = 274, 62, 62
_SKIN = (205, 152, 122)
_HEAD = [(160, 120), (165, 92), (184, 72), (212, 64), (240, 72), (262, 94), (271, 118), (262, 132), (250, 142)]
_HEAD += [(254, 166), (246, 172), (243, 186), (232, 197), (208, 190), (196, 200), (178, 176), (163, 150)]


class Outfit(NamedTuple):
    jacket: Colour
    trousers: Colour
    bag: Colour
    shoes: Colour


OUTFITS = (
    Outfit((222, 172, 52), (46, 62, 98), (44, 50, 58), (226, 224, 218)),
    Outfit((178, 50, 52), (44, 44, 52), (206, 196, 170), (70, 50, 40)),
    Outfit((52, 128, 196), (176, 158, 124), (200, 92, 40), (40, 40, 44)),
    Outfit((226, 226, 220), (70, 84, 60), (110, 44, 70), (120, 76, 44)),
)


def walker(look: int, phase: float) -> Cutout:
    """The figure at `phase`, from 0 to 1 over two steps."""
    outfit, figure, cloth = OUTFITS[look % len(OUTFITS)], Cutout(SIZE), _cloth()
    far, near = _leg(phase + 0.5), _leg(phase)
    # The lower foot is on the ground, which makes the body rise and fall.
    hip = np.array([80, _GROUND - max(far[2:, 1].max(), near[2:, 1].max())])
    shoulder = hip + np.array([4, -74])

    def leg(joints: Picture, light: float) -> None:
        top, knee, heel, toe = joints + hip
        ankle = heel + (knee - heel) * 0.12
        figure.solid(np.multiply(outfit.shoes, light).tolist(), 5, capsule(heel, toe, 6.5, 4))
        limb = capsule(top, knee, 17, 11.5), capsule(knee, ankle, 12, 8)
        figure.solid(np.multiply(outfit.trousers, light).tolist(), 9, *limb, grain=cloth)

    def arm(at: float, light: float) -> None:
        swing = -17 * math.cos(math.tau * at) - 3
        elbow = shoulder + _bone(44, swing)
        wrist, fingers = (elbow + _bone(length, 1.4 * swing + 20) for length in (35, 47))
        figure.solid(np.multiply(_SKIN, light).tolist(), 4, capsule(wrist, fingers, 4.5, 4.5))
        limb = capsule(shoulder, elbow, 10, 8), capsule(elbow, wrist, 8, 5.5)
        figure.solid(np.multiply(outfit.jacket, light).tolist(), 7, *limb, grain=cloth)

    def trunk(start: tuple[int, int], end: tuple[int, int], start_radius: float, end_radius: float) -> Picture:
        return capsule(shoulder + start, shoulder + end, start_radius, end_radius)

    arm(phase + 0.5, 0.66)
    leg(far, 0.7)
    leg(near, 1.0)
    figure.solid(outfit.bag, 9, trunk((-21, 8), (-26, 40), 11, 14), trunk((-33, 28), (-35, 44), 6, 7), grain=cloth)
    figure.solid(_SKIN, 5, trunk((3, -24), (1, -8), 6.5, 7))
    hem = shoulder + np.array([(-19, 48), (17, 48), (17, 78), (-4, 81), (-23, 78)])
    body = trunk((1, 10), (-2, 52), 21.5, 19), trunk((-6, -11), (2, -4), 7, 10), hem
    figure.solid(outfit.jacket, 13, *body, grain=cloth)
    figure.solid(outfit.bag, 3, trunk((-14, -6), (7, -7), 2.5, 2.5), trunk((7, -7), (14, 22), 2.5, 2))
    figure.add(*_head(), at=(round(shoulder[0]) - 12, round(shoulder[1]) - 53))
    arm(phase, 0.9)
    return figure


def _leg(phase: float) -> Picture:
    """Hip, knee, heel and toe, with the hip at the origin. Phase 0 is the moment that the heel lands."""

    def bump(centre: float, width: float) -> float:
        return math.exp(-((((phase - centre + 0.5) % 1 - 0.5) / width) ** 2))

    thigh = 3 + 15 * math.cos(math.tau * (phase + 0.03)) + 12 * bump(0.78, 0.12)
    bend = 3 + 13 * bump(0.14, 0.1) + 50 * bump(0.73, 0.14)
    foot = 84 + 20 * bump(0.98, 0.08) - 62 * bump(0.65, 0.14)
    knee = _bone(_THIGH, thigh)
    heel = knee + _bone(_SHIN + 6, thigh - bend)
    return np.array([(0, 0), knee, heel, heel + _bone(22, foot)])


def _bone(length: float, degrees: float) -> Picture:
    """A vector that hangs down at 0 degrees, and swings forward as they grow."""
    return length * np.array([math.sin(math.radians(degrees)), math.cos(math.radians(degrees))])


@cache
def _cloth() -> Picture:
    return 1 + 0.075 * clouds(SIZE, (16, 7), np.random.default_rng(0), octaves=3)


@cache
def _head() -> tuple[Picture, Picture]:
    grey = photograph("camera.png")[60:204, 156:276, 0]
    colour = ramp(grey, {0: (22, 16, 14), 60: (74, 50, 38), 130: (190, 136, 108), 220: (244, 204, 176)})
    return fit(colour, (35, 42)), fit(polygon((120, 144), np.subtract(_HEAD, (156, 60))), (35, 42))
