"""A clip with all its targets drawn in, as a video."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import joblib
import numpy as np
from numpy.typing import NDArray

from tracking.exports.canvas import Canvas
from tracking.exports.clips import LONGEST_SIDES, Progress
from tracking.exports.overlays import TRAIL_FRAMES
from tracking.exports.video import fitted_size, write_mp4
from tracking.figures.shapes import Rect
from tracking.geometry import Box, Boxes, Frame, centers
from tracking.runs import cache
from tracking.sequences import Sequence


@dataclass(frozen=True, eq=False)
class DrawnPath:
    name: str
    color: str
    boxes: Boxes
    sure: NDArray[np.bool_]
    """The other boxes are dashed."""


@dataclass(frozen=True, eq=False)
class TargetsVideo:
    sequence: Sequence
    paths: list[DrawnPath]

    @cached_property
    def key(self) -> str:
        code = cache.source_fingerprint(Path(__file__).parent)
        return str(joblib.hash((self.sequence.fingerprint, self.sequence.fps, list(map(vars, self.paths)), code)))

    def find(self) -> Path | None:
        return cache.peek_file("exports", self.key, ".mp4", self.sequence)

    def make(self, progress: Progress | None = None) -> Path:
        def write(path: Path) -> None:
            write_mp4(self._pictures(progress), path, self.sequence.fps, crf=21)

        return cache.file("exports", self.key, ".mp4", write, self.sequence)

    def _pictures(self, progress: Progress | None) -> Iterator[Frame]:
        size = fitted_size(self.sequence.size, LONGEST_SIDES[".mp4"])
        for index, frame in enumerate(self.sequence):
            canvas = Canvas(frame, size)
            for path in self.paths:
                canvas.trail(centers(path.boxes[max(index - TRAIL_FRAMES, 0) : index + 1]), path.color)
                canvas.draw([Rect(Box(*path.boxes[index]), path.color, path.name, dashed=not path.sure[index])])
            canvas.plate(f"#{self.sequence.start + index}", 6, 6)
            yield canvas.pixels
            if progress:
                progress(index + 1, len(self.sequence))
