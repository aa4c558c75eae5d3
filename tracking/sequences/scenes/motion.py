"""Where everything is on every frame. Lengths are the stage's pixels, in which the view is 640×360."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.sequences.scenes.backdrops import WIDTH
from tracking.sequences.scenes.settings import Settings
from tracking.sequences.scenes.subjects import Subject

Series = NDArray[np.float64]

VIEW = (640, 360)
MARGIN = 20
"""Spare stage all round the view, for camera shake."""
_HORIZON, _GROUND, _MIDAIR = 215, 326, 190


@dataclass(frozen=True, eq=False)
class Path:
    """One subject's place on each frame. Every array has a row a frame."""

    centres: Series
    heights: Series
    angles: Series
    facing: Series
    """1 to the right, −1 to the left."""
    poses: NDArray[np.intp]
    floors: Series
    """The y of the ground under it."""


@dataclass(frozen=True)
class Plan:
    target: Path
    distractor: Path | None
    camera: Series
    """The view's top left corner."""
    occluder: Series
    """The x of the occluder's middle."""
    occluder_width: int


def ease(share: Series) -> Series:
    """Rise smoothly from 0 to 1 as `share` does."""
    return (1 - np.cos(np.pi * np.clip(share, 0, 1))) / 2


def plan(scene: Settings, subject: Subject) -> Plan:
    random = np.random.default_rng(scene.seed)
    time = np.arange(scene.frames, dtype=float)
    share = time / scene.frames
    growth = 4 ** (scene.scale * (ease(share) - 0.58))
    heights = subject.height * growth
    width, height = np.ptp(subject.outline(), axis=0)
    widths = heights * width / height
    # Far enough from the sides that the target stays in view at its largest, however it is turned.
    reach = (np.hypot(widths, heights) if scene.rotation else widths).max() / 2
    left = MARGIN + 44 + reach + random.uniform(0, 24)
    right = WIDTH - left
    floors = _HORIZON + (_GROUND - _HORIZON) * growth**0.4
    phase = random.uniform(0, 2 * np.pi)

    def path(lead: float, nearer: float) -> Path:
        """The target's path, or one that gains `lead` widths on it over the clip and is `nearer` the camera."""
        x, travelled = _across(scene, time, left, right, exit_at=WIDTH + reach)
        step = (_across(scene, time + 0.01, left, right, exit_at=WIDTH + reach)[0] - x) * 100
        gain = lead * widths[len(widths) // 2] / scene.frames
        if subject.walks:
            y = floors - heights / 2
        elif subject.bounces:
            y = floors - heights / 2 - 130 * np.abs(np.cos(travelled / 130))
        else:
            y = _MIDAIR + 42 * np.sin(travelled / 75 + phase)
        strides = np.cumsum(np.abs(step + gain) / heights) / subject.cycle
        return Path(
            centres=np.column_stack([x + gain * (time - scene.frames / 2), y + nearer * heights]),
            heights=heights,
            angles=360 * scene.rotation * share,
            facing=np.where(subject.walks & (step + gain < 0), -1.0, 1.0),
            poses=(strides * subject.poses).astype(np.intp) % subject.poses,
            floors=floors + nearer * heights,
        )

    target = path(lead=0, nearer=0)
    distractor = path(lead=5.5, nearer=0.09 if subject.walks else 0.42) if scene.distractor else None
    x = target.centres[:, 0]
    pan = (WIDTH - VIEW[0] - 2 * MARGIN) * ease((x - left) / (right - left))
    camera = MARGIN + np.column_stack([pan, np.zeros_like(pan)]) + MARGIN * scene.shake * _tremor(time, random)

    meeting = _meeting(scene, x)
    occluder_width = max(round(2 * scene.occlusion * widths[meeting]), 2) if scene.occlusion else 0
    # In a clip too short for the target to walk up to it, the occluder slides in to meet it.
    shortfall = max(occluder_width / 2 + widths[0] - abs(x[meeting] - x[0]), 0)
    occluder = x[meeting] + (1 if x[meeting] >= x[0] else -1) * shortfall * (1 - time / max(meeting, 1))
    return Plan(target, distractor, camera, occluder, occluder_width)


def _across(scene: Settings, time: Series, left: float, right: float, exit_at: float) -> tuple[Series, Series]:
    """The x of a target that goes to and fro, and the distance that it has covered."""
    speed, span = 1 + 44 * scene.speed**2, right - left
    skipped = 300 * scene.jump * (time >= max(scene.frames // 2, 1))

    def fold(distance: Series) -> Series:
        return span - np.abs(distance % (2 * span) - span)

    if not scene.leaving:
        travelled = speed * time + skipped
        return left + fold(travelled), travelled
    # The path is laid out from the middle of the absence, which starts at 35% of the clip.
    away, until = 0.4 * scene.leaving * scene.frames, 0.35 * scene.frames
    speed = max(speed, (exit_at - right) / until)
    inside = speed * (np.abs(time - until - away / 2) - away / 2) + skipped * (time > until + away)
    beyond = inside - (exit_at - right)
    return np.where(beyond < 0, exit_at - inside, right - fold(beyond)), speed * time + skipped


def _meeting(scene: Settings, x: Series) -> int:
    """The frame on which the target is squarely behind the occluder: mid-stage, or as near as it gets in time."""
    latest = int(scene.frames * (0.18 if scene.leaving else 0.48))
    crossings = np.flatnonzero(np.diff(x[: latest + 1] > WIDTH / 2)) + 1
    return int(crossings[-1]) if len(crossings) else latest


def _tremor(time: Series, random: np.random.Generator) -> Series:
    """A hand's unsteadiness in x and y, between −1 and 1."""
    rates = np.array([0.11, 0.37, 0.83, 1.5])[:, None] * random.uniform(0.8, 1.2, (4, 2))
    waves = np.sin(time[:, None, None] * rates + random.uniform(0, 2 * np.pi, (4, 2)))
    return np.array([0.36, 0.3, 0.22, 0.12]) @ waves
