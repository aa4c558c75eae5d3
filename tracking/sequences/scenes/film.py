"""Renders any frame of a scene on its own, and states what is true of each one."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Boxes, Frame
from tracking.sequences.scenes.backdrops import BACKDROPS, HEIGHT, WIDTH
from tracking.sequences.scenes.motion import VIEW, Path, Series, ease, plan
from tracking.sequences.scenes.paint import Picture, fit, ramp, soften, to_bytes
from tracking.sequences.scenes.settings import Settings
from tracking.sequences.scenes.subjects import SUBJECTS
from tracking.sequences.scenes.walker import OUTFITS

_GRAIN_SPARE = 64


@dataclass(frozen=True)
class Facts:
    """What is true of each frame of the whole scene."""

    boxes: Boxes
    """The target's upright box, also while it is hidden or out of view."""
    visible: Series
    """The share of the target that can be seen, from 0 to 1."""
    angles: Series
    distractor: Boxes
    """NaN if there is none."""

    @property
    def truth(self) -> Boxes:
        return np.where(self.visible[:, None] > 0, self.boxes, np.nan)


class Film:
    def __init__(self, scene: Settings) -> None:
        self.scene = scene
        self.size = (2 * round(scene.resolution * 8 / 9), scene.resolution)
        self.zoom = scene.resolution / VIEW[1]
        self.subject, self.backdrop = SUBJECTS[scene.subject], BACKDROPS[scene.backdrop]
        self.plan = plan(scene, self.subject)
        self.look = scene.seed % len(OUTFITS) if self.subject.walks else 0

    def frame(self, index: int) -> Frame:
        scene, camera = self.scene, self.plan.camera[index] * self.zoom
        share = index / scene.frames
        shift = np.array([(1, 0, -camera[0]), (0, 1, -camera[1])])
        frame = cv2.warpAffine(self._stage, shift, self.size, borderMode=cv2.BORDER_REPLICATE)
        cast = [(self.plan.target, scene.morph * float(ease(np.array(1.6 * share - 0.25))))]
        if self.plan.distractor:
            cast.append((self.plan.distractor, 1 - scene.distractor))
        for path, otherness in cast:
            self._draw_subject(frame, path, index, otherness)
        if self.plan.occluder_width:
            left = (self.plan.occluder[index] - self._occluder.shape[1] / 2) * self.zoom
            place = np.array([(self.zoom, 0, left - camera[0]), (0, self.zoom, -camera[1])])
            _cover(frame, *_warp(self._occluder, place, self.size))
        if scene.lighting:
            start = round(share * (self._light.shape[1] - self.size[0]))
            cv2.multiply(frame, self._light[:, start : start + self.size[0]], frame, scale=1 / 128)
        if (defocus := 7 * scene.blur * self.zoom * math.sin(math.pi * share) ** 2) > 0.2:
            frame = soften(frame, defocus)
        x, y = np.random.default_rng((scene.seed, index)).integers(_GRAIN_SPARE, size=2)
        grain = self._grain[y : y + self.size[1], x : x + self.size[0]]
        return np.asarray(cv2.addWeighted(frame, 1, grain, 1, -128), np.uint8)

    @cached_property
    def facts(self) -> Facts:
        target, distractor = self.plan.target, self.plan.distractor
        boxes = self._boxes(target)
        others = self._boxes(distractor) if distractor else np.full_like(boxes, np.nan)
        visible = np.array([self._visible(index) for index in range(self.scene.frames)])
        return Facts(boxes, visible, target.angles, others)

    @cached_property
    def _places(self) -> dict[Path, Series]:
        """For each path, the matrices that take the sprite's coordinates to each frame's, (N, 2, 3)."""
        outline = self.subject.outline()
        middle, height = (outline.min(axis=0) + outline.max(axis=0)) / 2, np.ptp(outline[:, 1])
        places = {}
        for path in filter(None, (self.plan.target, self.plan.distractor)):
            cos, sin = np.cos(np.radians(path.angles)), np.sin(np.radians(path.angles))
            turn = np.array([(cos * path.facing, -sin), (sin * path.facing, cos)]) * path.heights / height
            linear = turn.transpose(2, 0, 1)
            places[path] = self.zoom * np.dstack([linear, path.centres - self.plan.camera - linear @ middle])
        return places

    def _boxes(self, path: Path) -> Boxes:
        place = self._places[path]
        points = place[..., :2] @ self.subject.outline().T + place[..., 2:]
        return np.hstack([points.min(axis=2), np.ptp(points, axis=2)]).round(2)

    def _visible(self, index: int) -> float:
        """Follow points spread over the target into the frame, and count those that nothing covers."""
        target, distractor = self.plan.target, self.plan.distractor
        points = self._places[target][index] @ self.subject.body(int(target.poses[index]))
        x, y = points
        seen = (x > 0) & (x < self.size[0]) & (y > 0) & (y < self.size[1])
        if self.plan.occluder_width:
            on_stage = x / self.zoom + self.plan.camera[index, 0]
            seen &= np.abs(on_stage - self.plan.occluder[index]) > self.plan.occluder_width / 2
        if distractor:
            back = cv2.invertAffineTransform(self._places[distractor][index])
            alpha = self.subject.sprite(0, int(distractor.poses[index]))[..., 3]
            u, v = (back[:, :2] @ points + back[:, 2:]).astype(int)
            seen &= alpha[v.clip(0, alpha.shape[0] - 1), u.clip(0, alpha.shape[1] - 1)] < 128
        return float(seen.mean())

    def _draw_subject(self, frame: Picture, path: Path, index: int, otherness: float) -> None:
        pose, place = int(path.poses[index]), self._places[path][index]
        sprite = self.subject.sprite(self.look, pose)
        if otherness:
            sprite = cv2.addWeighted(sprite, 1 - otherness, self.subject.sprite(self.look + 1, pose), otherness, 0)
        floor = (path.floors[index] - self.plan.camera[index, 1]) * self.zoom
        self._draw_shadow(frame, sprite, place, floor)
        # The shutter is open for a third of a frame. The smaller step is the true one across a jump.
        nearby = slice(max(index - 1, 0), index + 2)
        steps = np.diff(path.centres[nearby] - self.plan.camera[nearby], axis=0)
        streak = min(steps, key=np.linalg.norm, default=np.zeros(2)) * self.zoom / 3
        length = math.ceil(np.hypot(*streak))
        patch, corner = _warp(sprite, place, self.size, spare=length)
        if length > 1 and patch.size:
            kernel = np.zeros((length | 1, length | 1), np.uint8)
            start, end = (np.round(16 * (length // 2 + side * streak / 2)).astype(int).tolist() for side in (-1, 1))
            cv2.line(kernel, start, end, 255, 1, cv2.LINE_AA, shift=4)
            patch = cv2.filter2D(patch, -1, kernel / kernel.sum())
        _cover(frame, patch, corner)

    def _draw_shadow(self, frame: Picture, sprite: Picture, place: Series, floor: float) -> None:
        if self.backdrop.shadows == "none":
            return
        if self.backdrop.shadows == "ground":
            fall = np.array([(1.0, -0.36, 0.36 * floor), (0, 0.15, 0.85 * floor)])
        else:
            fall = np.array([(1, 0, 4 * self.zoom), (0, 1, 6 * self.zoom)])
        spread = 2 * round(1.5 * self.zoom) + 1
        shade, corner = _warp(sprite[..., 3].copy(), fall @ np.vstack([place, (0, 0, 1)]), self.size, spare=spread)
        if shade.size:
            shade = cv2.blur(shade, (spread, spread)) // 2
            _cover(frame, cv2.merge([np.zeros_like(shade)] * 3 + [shade]), corner)

    @cached_property
    def _stage(self) -> Picture:
        picture = self.backdrop.picture()
        return (
            picture if self.zoom == 1 else to_bytes(fit(picture, (round(WIDTH * self.zoom), round(HEIGHT * self.zoom))))
        )

    @cached_property
    def _occluder(self) -> Picture:
        return self.backdrop.occluder(self.plan.occluder_width)

    @cached_property
    def _light(self) -> Picture:
        """Gains, where 128 changes nothing, on a strip that slides across the view: shade, stripes, then glare."""
        y, x = np.ogrid[0:0.5625:90j, 0:4:640j]
        along = x + 0.3 * y
        stripes = np.interp(along, (1.9, 2.2, 2.7, 3.0), (0, 1, 1, 0)) * np.clip(
            0.5 + 1.5 * np.sin(34 * (y + x / 2)), 0, 1
        )
        level = (
            np.interp(along, (1.15, 1.45, 2.7, 3.1, 3.5, 4.0), (0, -1, -1, 1, 1, 0.2)) * (1 - stripes) + 0.5 * stripes
        )
        gains = ramp(self.scene.lighting * level, {-1: (24, 30, 48), 0: (128, 128, 128), 1: (236, 214, 168)})
        return cv2.resize(to_bytes(gains), (4 * self.size[0], self.size[1]))

    @cached_property
    def _grain(self) -> NDArray[np.uint8]:
        """Noise around 128, a little larger than the frame, so that each frame can take another part of it."""
        tile = np.random.default_rng(self.scene.seed).standard_normal((199, 251, 4), np.float32)
        grain = to_bytes(128 + (1.5 + 30 * self.scene.noise) * (0.85 * tile[..., 3:] + 0.5 * tile[..., :3]))
        width, height = (side + _GRAIN_SPARE for side in self.size)
        return np.tile(grain, (height // 199 + 1, width // 251 + 1, 1))[:height, :width].copy()


def _warp(sprite: Picture, place: Series, size: tuple[int, int], spare: int = 0) -> tuple[Picture, tuple[int, int]]:
    """The part of a frame of `size` that a placed sprite covers, and its top left corner."""
    height, width = sprite.shape[:2]
    corners = place @ np.array([(0, width, width, 0), (0, 0, height, height), (1, 1, 1, 1)])
    left, top = np.clip(np.floor(corners.min(axis=1)) - spare, 0, size).astype(int).tolist()
    right, bottom = np.clip(np.ceil(corners.max(axis=1)) + spare, 0, size).astype(int).tolist()
    if right <= left or bottom <= top:
        return sprite[:0, :0], (0, 0)
    linear = place[:, :2]
    while np.hypot(*linear[:, 0]) < 0.55 and min(sprite.shape[:2]) >= 8:
        half = cv2.resize(sprite, (sprite.shape[1] // 2, sprite.shape[0] // 2))
        sprite, linear = half, linear * np.divide(sprite.shape[1::-1], half.shape[1::-1])
    # OpenCV counts from the middle of the first pixel, and boxes from its corner.
    offset = place[:, 2] + linear.sum(axis=1) / 2 - 0.5 - (left, top)
    return cv2.warpAffine(sprite, np.column_stack([linear, offset]), (right - left, bottom - top)), (left, top)


def _cover(frame: Picture, patch: Picture, corner: tuple[int, int]) -> None:
    """Put premultiplied RGBA over the frame."""
    if patch.size:
        region = frame[corner[1] : corner[1] + patch.shape[0], corner[0] : corner[0] + patch.shape[1]]
        clear = cv2.cvtColor(255 - patch[..., 3], cv2.COLOR_GRAY2RGB)
        region[:] = cv2.add(cv2.multiply(region, clear, scale=1 / 255), cv2.cvtColor(patch, cv2.COLOR_RGBA2RGB))
