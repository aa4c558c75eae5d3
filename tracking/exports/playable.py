"""The MP4 that the browser's player plays, with each frame's number stamped in a strip under its picture.

Browsers do not say reliably which frame they hand over: during playback Firefox reports times one or two frames ahead
of the pixels. The player reads the stamp instead, so a box always lands on its own frame.
"""

from pathlib import Path

import numpy as np

from tracking.exports.video import Progress, fitted_size, resized, write_mp4
from tracking.geometry import Frame
from tracking.sequences import Sequence

FORMAT = 2
"""Belongs in the cache key of every such file."""

_BITS, _BIT_WIDTH = 20, 4
_MARGIN, _BIT_HEIGHT = 4, 6


def write_playable(
    sequence: Sequence, path: Path, longest_side: int, crf: int = 23, progress: Progress | None = None
) -> None:
    width, height = fitted_size(sequence.size, longest_side)
    size = max(width, _BITS * _BIT_WIDTH), height
    frames = (_stamped(resized(frame, size), index) for index, frame in enumerate(sequence.frames()))
    write_mp4(frames, path, sequence.fps, crf=crf, progress=progress)


def _stamped(frame: Frame, index: int) -> Frame:
    """Under the picture: its last row again, which keeps the strip from bleeding in, the bits, and their inverse."""
    height, width = frame.shape[:2]
    bits = 255 * (index >> np.arange(width) * _BITS // width & 1)
    stamped = np.empty((height + _MARGIN + 2 * _BIT_HEIGHT, width, 3), np.uint8)
    stamped[:height], stamped[height:] = frame, frame[-1]
    stamped[-2 * _BIT_HEIGHT : -_BIT_HEIGHT], stamped[-_BIT_HEIGHT:] = bits[:, None], 255 - bits[:, None]
    return stamped
