"""What every source of frames provides."""

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Boxes, Frame

DEFAULT_FPS = 30.0
SCENE_PREFIXES = ("demo:", "scene:")


def digest_of(*parts: object) -> str:
    """A short hash of plain values, equal in every process."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


@dataclass(eq=False, kw_only=True)
class Reader(ABC):
    """Where frames come from: a video, some images or a generated scene."""

    source: str
    """What opens these frames again."""
    name: str
    count: int
    size: tuple[int, int]
    fps: float
    digest: str
    """Changes whenever the pixels do."""
    truth: Boxes | None = None
    """Only a generated scene knows its own."""
    notes: tuple[str, ...] = ()
    stretch: tuple[float, float] = (1.0, 1.0)
    """The shown width and height over the stored ones, where pixels are not square."""

    @property
    def times(self) -> NDArray[np.float64]:
        """Each frame's seconds since the first, (count,). A reader that has timestamps gives those."""
        return np.arange(self.count) / self.fps

    @abstractmethod
    def read(self, index: int) -> Frame:
        """Frame `index`, as an array that the caller owns. Safe to call from several threads."""
