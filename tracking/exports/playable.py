"""The MP4 that the browser's player plays."""

from pathlib import Path

from tracking.exports.video import Progress, write_mp4
from tracking.sequences import Sequence

FORMAT = 1
"""Belongs in the cache key of every such file."""


def write_playable(
    sequence: Sequence, path: Path, longest_side: int, crf: int = 23, progress: Progress | None = None
) -> None:
    write_mp4(sequence.frames(), path, sequence.fps, longest_side=longest_side, crf=crf, progress=progress)
