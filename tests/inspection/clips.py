"""One short clip that takes every tracker through its first frame, its first updates, and a loss."""

import numpy as np

import tracking
from tests.clips import write_images

TRACKERS = [(tracker, preset) for tracker in ("mkb", "wmil") for preset in ("tuned", "paper")]
SEEN, LOST = 17, 19
"""The last frame that shows the target, and the clip's last. Those after SEEN are black."""


def write_blackout(folder, truth=True):
    scene = tracking.open_sequence("scene:frames=40,resolution=180").trim(0, LOST + 1)
    frames = [frame if index <= SEEN else np.zeros_like(frame) for index, frame in enumerate(scene)]
    return write_images(folder, frames, scene.truth if truth else None), tuple(scene.truth[0].tolist())
