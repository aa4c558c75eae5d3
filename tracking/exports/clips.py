"""Runs as a video, a GIF or a picture, with their overlays drawn in."""

import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2

from tracking.errors import InputError
from tracking.exports.outputs import saving
from tracking.exports.overlays import Composer, Overlays
from tracking.exports.video import write_mp4
from tracking.geometry import Frame
from tracking.runs import Run
from tracking.runs.recipe import checked_frame

Progress = Callable[[int, int], object]
"""Called with the frames done and the frames in all. It may raise to cancel."""

LONGEST_SIDES = {".mp4": 1920, ".gif": 480}
GIF_RATE = 20
"""The most frames a second in a GIF. A faster clip skips frames, and keeps its duration."""
_PALETTE_SAMPLES = 8
_USUAL = Overlays()


def export_video(
    runs: Run | list[Run],
    path: str | os.PathLike[str],
    overlays: Overlays = _USUAL,
    *,
    start: int = 0,
    stop: int | None = None,
    longest_side: int | None = None,
    progress: Progress | None = None,
) -> None:
    """Write the frames from `start` up to `stop` as an MP4 or a GIF, whichever `path` ends in."""
    path = Path(path)
    if (suffix := path.suffix.lower()) not in LONGEST_SIDES:
        raise InputError(f"A video's name must end in .mp4 or .gif, unlike {path.name!r}.")
    composer = Composer(runs, overlays, LONGEST_SIDES[suffix] if longest_side is None else longest_side)
    sequence = composer.sequence
    step = math.ceil(sequence.fps / GIF_RATE) if suffix == ".gif" else 1
    indices = range(start, start + len(sequence.trim(start, stop)), step)

    def pictures() -> Iterator[Frame]:
        for done, index in enumerate(indices, 1):
            yield composer.picture(index, sequence[index])
            if progress:
                progress(done, len(indices))

    with saving(path, [run.sequence for run in composer.runs]) as draft:
        if suffix == ".mp4":
            write_mp4(pictures(), draft, sequence.fps, crf=21)
        else:
            from tracking.exports.gif import write_gif

            sampled = indices[:: math.ceil(len(indices) / _PALETTE_SAMPLES)]
            samples = [composer.picture(index, sequence[index]) for index in sampled]
            write_gif(pictures(), draft, sequence.fps / step, samples)


def export_frame(
    runs: Run | list[Run], frame: int, overlays: Overlays = _USUAL, *, longest_side: int | None = None
) -> bytes:
    """One frame as the bytes of a PNG file, at its full size unless that is over `longest_side`."""
    composer = Composer(runs, overlays, longest_side)
    index = checked_frame(frame, len(composer.sequence))
    picture = composer.picture(index, composer.sequence[index])
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
