"""A correlation filter, after Bolme, Beveridge, Draper and Lui's MOSSE (CVPR 2010).

tracklens --plugin examples/correlation_filter.py
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

import tracking
from tracking.geometry import Box, Boxes, Frame, centers, crop

SIDE = 64
"""The search region is resampled to this many cells each way."""
WINDOW = np.outer(np.hanning(SIDE), np.hanning(SIDE))
OFFSETS = np.arange(SIDE) - SIDE // 2


@dataclass(frozen=True)
class Settings(tracking.Parameters):
    rate: float = tracking.parameter(0.125, low=0, high=1, help="How fast the filter follows the target's looks.")
    padding: float = tracking.parameter(2.0, low=1, high=5, help="The search region's size, in boxes.")
    sigma: float = tracking.parameter(2.0, low=0.5, high=8, unit="cells", help="The width of the wanted peak.")
    learning: bool = tracking.parameter(True, help="Whether the filter is updated at all.")


class CorrelationFilter(tracking.Tracker[Settings]):
    """Follows the peak of a filter that is learned in the Fourier domain."""

    parameters_type = Settings

    def start(self, frame: Frame, box: Box, random: np.random.Generator) -> tracking.Step:
        self.box = box
        self.numerator, self.denominator = self.lesson(frame)
        return tracking.Step(box)

    def advance(self, frame: Frame, random: np.random.Generator) -> tracking.Step:
        region = self.region(self.box)
        response = self.response(frame, region)
        self.show("response", response, box=region)
        row, column = np.unravel_index(response.argmax(), response.shape)
        x, y = self.box.center + OFFSETS[[column, row]] * region[2:] / SIDE
        self.box = Box.around(np.clip(x, 0, frame.shape[1]), np.clip(y, 0, frame.shape[0]), self.box.w, self.box.h)
        self.show("sharpness", (response.max() - response.mean()) / (response.std() + 1e-9))
        if self.parameters.learning:
            rate, (numerator, denominator) = self.parameters.rate, self.lesson(frame)
            self.numerator += rate * (numerator - self.numerator)
            self.denominator += rate * (denominator - self.denominator)
            self.show("positives", [self.box])
        return tracking.Step(self.box, np.clip(response.max(), 0, 1))

    def score(self, frame: Frame, boxes: Boxes) -> NDArray[np.float64]:
        """Within the search region, the response that `advance` sees. Beyond it, that of a region around the box."""
        region = self.region(self.box)
        cells = (centers(boxes) - self.box.center) / region[2:] * SIDE + SIDE // 2
        scores = map_coordinates(self.response(frame, region), cells.T[::-1], order=1, cval=np.nan)
        for beyond in np.flatnonzero(np.isnan(scores)):
            scores[beyond] = self.response(frame, self.region(Box(*boxes[beyond])))[SIDE // 2, SIDE // 2]
        return scores

    def region(self, box: Box) -> Box:
        return Box.around(*box.center, box.w * self.parameters.padding, box.h * self.parameters.padding)

    def response(self, frame: Frame, region: Box) -> NDArray[np.float64]:
        return np.fft.irfft2(spectrum(frame, region) * self.numerator / (self.denominator + 0.01))

    def lesson(self, frame: Frame) -> tuple[NDArray[np.complex128], NDArray[np.float64]]:
        """The two halves of the filter that would turn the present region into one Gaussian peak."""
        bell = np.exp(-(OFFSETS**2) / (2 * self.parameters.sigma**2))
        seen = spectrum(frame, self.region(self.box))
        return np.fft.rfft2(np.outer(bell, bell)) * seen.conj(), np.abs(seen) ** 2


def spectrum(frame: Frame, region: Box) -> NDArray[np.complex128]:
    patch = np.log1p(cv2.cvtColor(crop(frame, region, (SIDE, SIDE)), cv2.COLOR_RGB2GRAY), dtype=float)
    return np.fft.rfft2(WINDOW * (patch - patch.mean()) / (patch.std() + 1e-5))


tracking.register("correlation", CorrelationFilter, title="Correlation filter")
