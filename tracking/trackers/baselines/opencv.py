"""OpenCV's trackers, behind the same protocol. They report a box and whether they found it, and no more."""

import ctypes
import os
import threading
from typing import Any, ClassVar

import numpy as np

from tracking.errors import InputError
from tracking.geometry import Box, Frame
from tracking.trackers.parameters import Parameters
from tracking.trackers.protocol import Status, Step, Tracker

SMALLEST_SIDE = 6
"""Below this, the search for Haar-like features in OpenCV's MIL and Boosting never ends."""
MARGIN = 4
"""MIL and Boosting need this much room around the box to draw their samples."""

_one_at_a_time = threading.Lock()
"""MIL and Boosting also draw from C's `rand`, which the whole process shares."""


class OpenCvTracker(Tracker[Parameters]):
    checkpoints = False
    method: ClassVar[str]

    @classmethod
    def factory(cls) -> Any:
        """OpenCV's constructor for this tracker, or None where the installed build lacks it."""
        import cv2

        name = f"Tracker{cls.method}_create"
        return getattr(cv2, name, None) or getattr(getattr(cv2, "legacy", None), name, None)

    def start(self, frame: Frame, box: Box, random: np.random.Generator) -> Step:
        x, y, w, h = (round(value) for value in box)
        left, top = max(x, 0), max(y, 0)
        width, height = min(x + w, frame.shape[1]) - left, min(y + h, frame.shape[0]) - top
        if min(width, height) < SMALLEST_SIDE:
            raise InputError(f"OpenCV's {self.method} needs at least {SMALLEST_SIDE} pixels of the box each way.")
        if width > frame.shape[1] - MARGIN or height > frame.shape[0] - MARGIN:
            raise InputError(f"OpenCV's {self.method} needs a box that leaves some background around it.")
        self.box, self.tracker = box, self.factory()()
        if self._call(self.tracker.init, frame, random, (left, top, width, height)) == "failed":
            raise InputError(f"OpenCV's {self.method} cannot start from this box. Draw it further from the edge.")
        return Step(box)

    def advance(self, frame: Frame, random: np.random.Generator) -> Step:
        result = self._call(self.tracker.update, frame, random)
        if result == "failed" or not result[0] or min(result[1][2:]) <= 0:
            return Step(self.box, 0.0, Status.LOST)
        self.box = Box(*map(float, result[1]))
        return Step(self.box)

    def _call(self, method: Any, frame: Frame, random: np.random.Generator, *arguments: object) -> Any:
        import cv2

        with _one_at_a_time:
            seed = int(random.integers(2**31))
            cv2.setRNGSeed(seed)
            ctypes.CDLL("ucrtbase" if os.name == "nt" else None).srand(seed)
            try:
                return method(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR), *arguments)
            except cv2.error:
                return "failed"


class Mil(OpenCvTracker):
    method = "MIL"


class Csrt(OpenCvTracker):
    method = "CSRT"


class Kcf(OpenCvTracker):
    method = "KCF"


class Boosting(OpenCvTracker):
    method = "Boosting"
