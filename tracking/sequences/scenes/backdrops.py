"""The sets. Each is painted once, wider than the camera's view, with something that can stand in front of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import cv2
import numpy as np

from tracking.sequences.scenes.paint import (
    Colour,
    Cutout,
    Picture,
    Size,
    clouds,
    fit,
    lay,
    oval,
    photograph,
    polygon,
    ramp,
    rounded,
    soften,
    texture,
    tint,
    to_bytes,
)

STAGE = WIDTH, HEIGHT = 840, 400
Random = np.random.Generator


@dataclass(frozen=True)
class Backdrop:
    draw: Callable[[Random], Picture]
    surface: Callable[[Size], Picture]
    """The face of its occluder."""
    shadows: Literal["ground", "beneath", "none"]

    @cache  # noqa: B019 (the few backdrops live as long as the process)
    def picture(self) -> Picture:
        return to_bytes(soften(self.draw(np.random.default_rng(4)), 0.45))

    def occluder(self, width: int) -> Picture:
        """An upright body as tall as the stage, as RGBA, with two clear columns on either side."""
        across = np.linspace(-1, 1, width, dtype=np.float32)
        light = 0.42 + 0.62 * np.clip(np.sqrt(1 - across**2) * 0.8 - 0.45 * across, 0, 1)
        face = self.surface((width, HEIGHT)) * light[:, None]
        return Cutout((width + 4, HEIGHT)).add(face, np.ones((HEIGHT, width), np.float32), at=(2, 0)).pixels()


def _block(canvas: Picture, x: int, y: int, w: int, h: int, paint: Colour | Picture, relief: int = 0) -> None:
    """Fill a rectangle that stands `relief` pixels proud of its surroundings."""
    if relief:
        shadow = soften(np.pad(np.full((h, w), 0.55, np.float32), 4), 1.5)
        left, top = max(x + relief // 2 - 4, 0), max(y + relief - 4, 0)
        lay(canvas, (14, 12, 16), shadow[: HEIGHT - top, : WIDTH - left], (left, top))
    canvas[y : y + h, x : x + w] = paint


def _floor(flat: Picture, rows: int, spread: float) -> Picture:
    """A flat picture laid on the ground, so that its near edge is `spread` times as large as its far one."""
    h, w = flat.shape[:2]
    extra = WIDTH * (spread - 1) / 2
    corners = np.array([(0, 0), (w, 0), (w, h), (0, h)], np.float32)
    seen = np.array([(0, 0), (WIDTH, 0), (WIDTH + extra, 2 * rows), (-extra, 2 * rows)], np.float32)
    tall = cv2.warpPerspective(flat, cv2.getPerspectiveTransform(corners, seen), (WIDTH, 2 * rows), borderMode=4)
    return fit(tall, (WIDTH, rows))


def _masonry(size: Size, unit: Size, random: Random) -> tuple[Picture, Picture]:
    """Staggered courses: a random value for each brick, and the joints between them."""
    y, x = np.ogrid[: size[1], : size[0]]
    along = x + y // unit[1] % 2 * (unit[0] // 2)
    values = random.standard_normal((size[1] // unit[1] + 1, size[0] // unit[0] + 2), np.float32)
    return values[y // unit[1], along // unit[0]], ((y % unit[1] == 0) | (along % unit[0] == 0)).astype(np.float32)


def _street(random: Random) -> Picture:
    bricks, joints = _masonry(STAGE, (17, 6), random)
    stage = ramp(bricks, {-2.5: (92, 66, 60), 0: (136, 90, 74), 2.5: (164, 124, 100)})
    lay(stage, (156, 146, 134), 0.6 * joints)
    stone, paint = (190, 182, 166), (36, 72, 68)
    _block(stage, 0, 258, WIDTH, 26, (132, 128, 122))
    _block(stage, 0, 255, WIDTH, 4, stone, 2)
    _block(stage, 0, 58, WIDTH, 9, stone, 5)
    glass = fit(photograph("rocket.jpg")[:330, 100:560], STAGE) * 0.5 + 26
    glass += tint(np.maximum(clouds(STAGE, (46, 90), random), 0), (30, 32, 32))
    for x in (52, 158, 706):
        _block(stage, x - 6, 98, 82, 12, stone, 2)
        _block(stage, x, 110, 70, 112, (214, 212, 204))
        for left, top in ((x + 4, 114), (x + 37, 114), (x + 4, 168), (x + 37, 168)):
            _block(stage, left, top, 29, 50, glass[top : top + 50, left : left + 29])
            stage[top : top + 4, left : left + 29] *= 0.5
        _block(stage, x - 6, 222, 82, 6, stone, 5)
    for x in range(52, WIDTH - 70, 109):
        _block(stage, x, 0, 70, 38, (214, 212, 204))
        for left in (x + 4, x + 37):
            _block(stage, left, 0, 29, 34, glass[200:234, left : left + 29])
        _block(stage, x - 6, 38, 82, 5, stone, 4)
    # A café, with its sign, its window and its door.
    _block(stage, 408, 78, 254, 206, paint, 4)
    _block(stage, 420, 122, 154, 124, 0.55 * glass[122:246, 420:574] + 0.42 * fit(photograph("coffee.png"), (154, 124)))
    _block(stage, 590, 122, 58, 160, (26, 54, 52), 2)
    _block(stage, 598, 132, 42, 88, glass[132:220, 598:640] * 0.8)
    _block(stage, 594, 224, 3, 14, (206, 176, 100), 2)
    _block(stage, 420, 254, 154, 22, (42, 82, 77), 2)
    _block(stage, 402, 76, 266, 34, (30, 60, 58), 8)
    sign = np.zeros((34, 266), np.uint8)
    cv2.putText(sign, "CORNER  CAFE", (58, 24), cv2.FONT_HERSHEY_TRIPLEX, 0.68, 255, 1, cv2.LINE_AA)
    lay(stage, (226, 204, 146), sign / 255, (402, 76))
    for x, poster in ((268, photograph("chelsea.png")[:, 130:350]), (332, photograph("rocket.jpg")[60:, 190:450])):
        _block(stage, x, 126, 54, 78, (222, 218, 206), 2)
        _block(stage, x + 3, 129, 48, 64, fit(poster, (48, 64)))
    slabs, cracks = _masonry((WIDTH, 180), (44, 30), random)
    paving = (1 + 0.035 * slabs) * (1 - 0.45 * cracks)
    stage[284:372] = tint(_floor(paving, 88, 1.7), (164, 160, 152))
    stage[284:298] *= np.linspace(0.6, 1, 14)[:, None, None]
    stage[372:] = tint(texture("gravel.png", (WIDTH, 28), (200, 90)) ** 0.4, (74, 74, 78))
    _block(stage, 0, 364, WIDTH, 11, (128, 126, 122), 3)
    _block(stage, 0, 362, WIDTH, 5, (190, 188, 182))
    grime = texture("gravel.png", STAGE, (280, 280)) ** 0.13 * (1 + 0.045 * clouds(STAGE, (150, 170), random, 5))
    # A tree that is out of shot dapples the wall and the pavement.
    dapple = np.clip(
        clouds(STAGE, (34, 22), random, 3) + np.linspace(1.6, -7, WIDTH) + np.linspace(1, -1, HEIGHT)[:, None], 0, 1
    )
    return stage * grime[..., None] * ramp(soften(dapple, 2), {0: (1.05, 1.02, 0.97), 1: (0.7, 0.72, 0.78)})


def _park(random: Random) -> Picture:
    rows = np.arange(HEIGHT, dtype=np.float32)[:, None]
    stage = np.repeat(ramp(rows, {0: (124, 162, 208), 210: (214, 224, 232)}), WIDTH, axis=1)
    lay(stage, (250, 250, 250), np.clip(0.42 * clouds((WIDTH, 220), (210, 56), random, 6), 0, 0.9))
    leaves = texture("gravel.png", STAGE, (190, 150)) * texture("grass.png", STAGE, (330, 330)) ** 0.5
    for count, base, radius, haze in ((34, 196, 22, 0.5), (11, 158, 44, 0.16)):
        for x in random.permutation(np.linspace(0, WIDTH, count) + random.normal(0, radius / 2, count)):
            _tree(
                stage, leaves, x, base + random.normal(0, radius / 4), radius * random.uniform(0.7, 1.15), haze, random
            )
    blades = _floor(texture("grass.png", (1680, 900), (300, 300)), HEIGHT - 222, 3.2) ** 0.55
    patches = 0.5 * clouds((WIDTH, HEIGHT - 222), (190, 16), random) + np.linspace(0.9, -0.7, HEIGHT - 222)[:, None]
    stage[222:] = ramp(patches, {-2: (62, 88, 44), 0: (102, 126, 62), 2: (148, 156, 92)}) * blades[..., None]
    stage[222:234] *= np.linspace(0.55, 1, 12)[:, None, None]
    path = np.clip((31 - abs(rows - 322) + 1.6 * clouds(STAGE, (50, 8), random)) / 2.5, 0, 1)
    stones = texture("gravel.png", STAGE, (210, 100)) ** 0.32 * (1 + 0.04 * clouds(STAGE, (120, 14), random))
    lay(stage, tint(stones, (186, 170, 142)), path)
    for x in (150, 610):
        lay(stage, (24, 36, 20), 0.5 * soften(polygon((130, 20), oval(65, 10, 54, 4)), 2), (x - 12, 270))
        for leg in (x + 8, x + 80):
            _block(stage, leg, 232, 4, 48, (38, 40, 40))
        for y in (232, 240, 248, 259):
            _block(stage, x, y, 92, 5, tint(stones[y : y + 5, :92], (132, 92, 58)), 1)
    return stage


def _tree(stage: Picture, leaves: Picture, x: float, y: float, radius: float, haze: float, random: Random) -> None:
    left, right, top = max(int(x - 2 * radius), 0), min(int(x + 2 * radius), WIDTH), int(y - 2 * radius)
    if right - left < 8:
        return
    size, foliage = (right - left, 226 - top), leaves[top:226, left:right]
    boughs = random.normal((x - left, y - top), (0.42 * radius, 0.4 * radius), (16, 2))
    crown = polygon(size, *(oval(u, v, 0.42 * radius, 0.36 * radius) for u, v in boughs))
    crown = np.maximum(crown, polygon(size, oval(x - left, size[1] - 6, 1.3 * radius, 16)))
    edge = np.clip((soften(crown, 4) + 0.42 * np.clip(foliage - 1, -0.9, 0.9) - 0.5) * 8, 0, 1)
    light = rounded(crown, radius / 2.5) * foliage**0.8 * (1 + 0.24 * clouds(size, (15, 10), random, 2))
    light *= np.linspace(1.3, 0.6, size[1])[:, None]
    green = np.multiply((random.uniform(66, 92), 100, 48), random.uniform(0.8, 1.05)).tolist()
    trunk = np.array([(-2, y - top), (2, y - top), (4, size[1]), (-4, size[1])]) + np.array([x - left, 0])
    lay(stage, (58, 50, 42), polygon(size, trunk), (left, top))
    lay(stage, tint(light, green) * (1 - haze) + np.multiply((150, 176, 190), haze), edge, (left, top))


def _launchpad(_: Random) -> Picture:
    return fit(photograph("rocket.jpg")[122:], STAGE) * 1.15


def _table(random: Random) -> Picture:
    grain = clouds(STAGE, (420, 9), random) + 0.9 * np.sin(9 * clouds(STAGE, (700, 90), random, 2))
    planks, gaps = _masonry(STAGE, (1100, 82), random)
    stage = ramp(0.55 * grain + 0.5 * planks, {-3: (128, 90, 56), 0: (184, 142, 96), 3: (214, 180, 132)})
    stage *= (texture("grass.png", STAGE, (2400, 300)) ** 0.14 * (1 - soften(gaps, 0.8)))[..., None]
    for name, centre, size, angle in (
        ("chelsea.png", (170, 66), (150, 104), 9),
        ("rocket.jpg", (650, 350), (156, 108), -12),
        ("astronaut.png", (716, 60), (104, 104), -16),
        ("hubble_deep_field.jpg", (300, 372), (130, 104), 6),
    ):
        card = cv2.copyMakeBorder(fit(photograph(name), size), 6, 6, 6, 6, cv2.BORDER_CONSTANT, value=(236, 232, 222))
        middle = (card.shape[1] / 2, card.shape[0] / 2)
        place = cv2.getRotationMatrix2D(middle, angle, 1)
        place[:, 2] += np.subtract(centre, middle)
        mask = cv2.warpAffine(np.ones(card.shape[:2], np.float32), place, STAGE)
        lay(stage, (40, 26, 16), 0.5 * cv2.blur(mask, (7, 7))[:-3, :-2], (2, 3))
        lay(stage, cv2.warpAffine(card, place, STAGE, borderMode=cv2.BORDER_REPLICATE), mask)
    return stage * np.linspace(1.06, 0.84, WIDTH, dtype=np.float32)[:, None]


def _space(random: Random) -> Picture:
    stage = fit(photograph("hubble_deep_field.jpg")[300:776], STAGE) * 0.62
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    depth = (1000 - np.hypot(x - 330, y - 1262)).astype(np.float32)
    relief = 2.2 * clouds((WIDTH, 420), (60, 60), random, 5)
    for radius in np.clip(4 + 5 * random.pareto(1.5, 200), 4, 34).astype(int):
        distance = np.hypot(*np.ogrid[-2 : 2 : 4j * radius, -2 : 2 : 4j * radius])
        left, top = random.integers((WIDTH - 4 * radius, 420 - 4 * radius))
        crater = np.interp(distance, (0, 0.4, 0.7, 1, 1.2, 1.5, 2), (-0.3, -0.27, -0.16, 0.08, 0.04, 0.01, 0))
        relief[top : top + 4 * radius, left : left + 4 * radius] += radius * crater
    slopes = np.clip(1 + 0.07 * cv2.Sobel(soften(relief, 1.5), -1, 1, 0), 0.25, 1.5)
    ground = np.pad(_floor(slopes, HEIGHT - 256, 1.5), ((256, 0), (0, 0)), mode="edge")
    ground *= texture("gravel.png", STAGE, (200, 90)) ** 0.12 * (1 + 0.08 * clouds(STAGE, (160, 40), random))
    lay(stage, tint(ground * np.linspace(1.15, 0.55, WIDTH), (150, 147, 142)), np.clip(depth, 0, 1))
    return stage


def _material(name: str, tile: Size, contrast: float, colour: Colour) -> Callable[[Size], Picture]:
    return lambda size: tint(texture(name, size, tile) ** contrast, colour)


BACKDROPS = {
    "street": Backdrop(_street, _material("gravel.png", (150, 150), 0.14, (104, 110, 112)), "ground"),
    "park": Backdrop(_park, _material("gravel.png", (170, 1100), 0.75, (116, 96, 76)), "ground"),
    "launchpad": Backdrop(_launchpad, _material("brick.png", (200, 400), 0.5, (112, 100, 88)), "none"),
    "table": Backdrop(_table, _material("grass.png", (130, 130), 0.25, (62, 96, 122)), "beneath"),
    "space": Backdrop(_space, _material("brick.png", (420, 300), -0.45, (206, 208, 214)), "none"),
}
