"""Lets the got10k toolkit drive any TrackLens tracker. Importing this needs got10k."""

import numpy as np
from got10k.trackers import Tracker
from numpy.typing import ArrayLike, NDArray
from PIL.Image import Image

from tracking.trackers.registry import create

ORIGIN = np.array([1.0, 1.0, 0.0, 0.0])
"""got10k's boxes are 1-based, as its data sets' files are."""


class Got10kTracker(Tracker):
    """A got10k tracker. The arguments are those of `tracking.create`."""

    def __init__(self, name: str, preset: str = "tuned", seed: int = 0, **parameters: object) -> None:
        self.tracker = create(name, preset, seed, **parameters)
        # got10k files results under this name, and skips a sequence that already has one.
        settings = [f"{key}={value}" for key, value in sorted(parameters.items())]
        super().__init__("_".join([name, preset, f"seed{seed}", *settings]), is_deterministic=True)

    def init(self, image: Image, box: ArrayLike) -> None:
        self.tracker.init(np.array(image.convert("RGB")), np.asarray(box, float) - ORIGIN)

    def update(self, image: Image) -> NDArray[np.float64]:
        return np.array(self.tracker.update(np.array(image.convert("RGB"))).box) + ORIGIN
