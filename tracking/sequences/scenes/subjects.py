"""The things that can be tracked. Each comes in several looks with one outline, for lookalikes and slow changes."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from tracking.sequences.scenes.paint import (
    Cutout,
    Picture,
    capsule,
    fit,
    lay,
    oval,
    photograph,
    polygon,
    ramp,
    rounded,
    soften,
    tint,
)
from tracking.sequences.scenes.walker import walker


@dataclass(frozen=True)
class Subject:
    draw: Callable[[int, float], Cutout]
    """The subject in a look, at a phase of its cycle from 0 to 1."""
    height: float
    """In pixels, at 360 lines."""
    poses: int = 1
    cycle: float = 1.0
    """How far it travels through all its poses, in heights."""
    walks: bool = False
    """It stays on the ground and faces the way it goes."""
    bounces: bool = False

    @cache  # noqa: B019 (the few subjects live as long as the process)
    def sprite(self, look: int, pose: int) -> Picture:
        return self.draw(look, pose / self.poses).pixels()

    @cache  # noqa: B019
    def outline(self) -> Picture:
        """The convex hull of every pose, in the sprite's pixels, (K, 2)."""
        solid = np.max([self.sprite(0, pose)[..., 3] for pose in range(self.poses)], axis=0) > 127
        pixels = cv2.convexHull(np.argwhere(solid)[:, ::-1].astype(np.int32))
        corners = (pixels + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])).reshape(-1, 2)
        return cv2.convexHull(corners.astype(np.int32))[:, 0].astype(float)

    @cache  # noqa: B019
    def body(self, pose: int) -> Picture:
        """Points spread evenly over one pose, as columns of x, y and 1."""
        y, x = np.nonzero(self.sprite(0, pose)[::3, ::3, 3] > 127)
        return np.array([3 * x + 0.5, 3 * y + 0.5, np.ones(len(x))])


def _ball(look: int, phase: float) -> Cutout:
    """A football, whose dark panels lie at the corners of an icosahedron."""
    leather, panel = [((244, 242, 234), (26, 28, 36)), ((250, 140, 30), (240, 236, 220))][look % 2]
    x, y = np.meshgrid(*[np.linspace(-1.07, 1.07, 112, dtype=np.float32)] * 2)
    z = np.sqrt(np.maximum(1 - x * x - y * y, 0))
    golden = (1 + math.sqrt(5)) / 2
    corners = np.array([np.roll((0, a, b * golden), k) for a in (-1, 1) for b in (-1, 1) for k in range(3)])
    faces = [sum(three) for three in itertools.combinations(corners, 3) if np.linalg.norm(sum(three)) > 4.5]
    centres = np.vstack([0.974 * corners / np.linalg.norm(corners[0]), np.divide(faces, np.linalg.norm(faces[0]))])
    spin = cv2.Rodrigues(np.array([0.2, 0.3, 0.933]) * math.tau * phase)[0]
    nearness = np.tensordot((centres @ spin.T).astype(np.float32), np.array([x, y, z]), 1)
    nearest = nearness.max(axis=0)
    seams = 1 - 0.4 * ((nearness > nearest - 0.012).sum(axis=0) > 1)
    light = 0.42 + 0.64 * np.maximum(-0.42 * x - 0.62 * y + 0.66 * z, 0)
    colour = np.where((nearness[:12].max(axis=0) == nearest)[..., None], panel, leather) * (light * seams)[..., None]
    return Cutout((112, 112)).add(soften(colour, 0.7), polygon((112, 112), oval(55.5, 55.5, 51.5, 51.5)))


def _drone(look: int, _: float) -> Cutout:
    shell, stripe = [((236, 234, 230), (226, 70, 36)), ((84, 88, 96), (250, 204, 40))][look % 2]
    drone, dark = Cutout((288, 160)), (44, 44, 50)
    for reach, top, light in ((62, 26, 0.68), (92, 46, 1.0)):
        for side in (-1, 1):
            x = 144 + side * reach
            drone.solid(np.multiply(shell, light).tolist(), 7, capsule((144, 70), (x, top + 20), 13, 7))
            drone.solid(np.multiply(stripe, light).tolist(), 6, capsule((x, top + 8), (x, top + 22), 9, 9))
            drone.add((214, 218, 226), 0.72 * soften(polygon(drone.size, oval(x, top - 2, 46 * light, 7)), 1.2))
            drone.solid(dark, 3, oval(x, top - 3, 6, 4))
    for side in (-1, 1):
        hip, knee, foot = ((144 + side * x, y) for x, y in ((26, 84), (48, 116), (52, 146)))
        drone.solid(np.multiply(shell, 0.85).tolist(), 4, capsule(hip, knee, 5, 4), capsule(knee, foot, 4, 4))
    drone.solid((150, 152, 158), 6, capsule((144, 90), (144, 112), 7, 7), capsule((134, 120), (154, 120), 15, 15))
    drone.solid(dark, 5, oval(146, 120, 11, 11))
    drone.solid((120, 170, 220), 2, oval(143, 117, 3, 3))
    drone.solid(shell, 16, oval(144, 68, 46, 29))
    drone.solid(stripe, 4, capsule((116, 66), (172, 66), 4, 4))
    drone.solid(dark, 3, oval(130, 81, 5, 4), oval(158, 81, 5, 4))
    return drone


def _cup(look: int, _: float) -> Cutout:
    photo = photograph("coffee.png")
    spoon = capsule((410, 80), (396, 150), 12, 5)
    mask = polygon((600, 400), oval(278, 228, 199, 160), oval(290, 112, 116, 92), spoon)
    if look % 2:
        glaze = 1 - soften(polygon((600, 400), oval(290, 112, 112, 90)), 2)
        photo = cv2.blendLinear(photo[..., ::-1].copy(), photo, glaze, 1 - glaze)
    size = (216, 200)
    return Cutout(size).add(fit(photo[:, 62:494], size), fit(mask[:, 62:494], size))


def _coin(look: int, _: float) -> Cutout:
    """Struck with a cat in gold, or with a profile in silver."""
    portrait, metal = [
        (photograph("chelsea.png")[20:300, 100:380, 1], (226, 176, 84)),
        (photograph("camera.png")[50:220, 125:295, 0], (190, 196, 206)),
    ][look % 2]
    size = (112, 112)
    face = fit(portrait, size) / float(portrait.mean())
    lay(face, 1.25, 1 - polygon(size, oval(55.5, 55.5, 45, 45)))
    relief = soften(face, 1)
    shade = 0.3 + 0.62 * relief + 0.3 * (cv2.Sobel(relief, -1, 1, 0) + cv2.Sobel(relief, -1, 0, 1))
    disc = polygon(size, oval(55.5, 55.5, 52, 52))
    return Cutout(size).add(tint(np.clip(shade * rounded(disc, 5), 0.15, 1.15), metal).clip(0, 255), disc)


_ORBITER = [(395, 76), (401, 80), (407, 100), (411, 130), (412, 177), (424, 178), (432, 186), (452, 208), (455, 222)]
_ORBITER += [(454, 234), (414, 236), (411, 252), (404, 258), (388, 254), (381, 252), (369, 270), (367, 262)]
_ORBITER += [(380, 233), (357, 231), (355, 214), (378, 183), (379, 120), (382, 100), (389, 80)]


def _shuttle(look: int, _: float) -> Cutout:
    photo = photograph("astronaut.png")[68:276, 348:460].astype(np.float32)
    sharp = 2.0 * photo - soften(photo, 2) + 12
    if look % 2:
        sharp = ramp(sharp[..., 1], {0: (230, 220, 200), 110: (70, 60, 60), 255: (214, 110, 50)})
    return Cutout((112, 208)).add(sharp.clip(0, 255), polygon((112, 208), np.subtract(_ORBITER, (348, 68))))


SUBJECTS = {
    "walker": Subject(walker, 132, poses=24, cycle=0.66, walks=True),
    "ball": Subject(_ball, 46, poses=24, cycle=6.0, bounces=True),
    "drone": Subject(_drone, 52),
    "cup": Subject(_cup, 88),
    "coin": Subject(_coin, 58),
    "shuttle": Subject(_shuttle, 104),
}
