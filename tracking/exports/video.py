"""The one H.264 encoder, for playback in the app and for exported videos."""

from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

import numpy as np

from tracking.errors import InputError
from tracking.geometry import Frame
from tracking.sequences.video.rate import encoded_rate
from tracking.storage import atomic

Progress = Callable[[int], object]
"""Called with the number of frames done. It may raise to cancel."""

# Frequent keyframes and no B-frames let a browser seek to any frame quickly and exactly.
_X264 = {"preset": "superfast", "g": "10", "bf": "0", "sc_threshold": "0"}
_BT709 = 1


def fitted_size(size: tuple[int, int], longest_side: int | None = None) -> tuple[int, int]:
    """`size` (width, height), shrunk to `longest_side` if it is larger, and made even as H.264 needs."""
    shrink = min(1.0, longest_side / max(size)) if longest_side else 1.0
    width, height = (max(2, 2 * round(side * shrink / 2)) for side in size)
    return width, height


def resized(frame: Frame, size: tuple[int, int]) -> Frame:
    """`frame` at `size` (width, height), without aliasing. It is the same array if the size is already right."""
    import cv2

    # Halving, then interpolating, is several times faster than area averaging by an arbitrary ratio.
    while frame.shape[1] >= 2 * size[0] and frame.shape[0] >= 2 * size[1]:
        frame = np.asarray(cv2.resize(frame, (frame.shape[1] // 2, frame.shape[0] // 2)), np.uint8)
    return frame if frame.shape[1::-1] == size else np.asarray(cv2.resize(frame, size), np.uint8)


def write_mp4(
    frames: Iterable[Frame],
    path: Path,
    fps: float,
    *,
    longest_side: int | None = None,
    crf: int = 23,
    progress: Progress | None = None,
) -> tuple[int, int]:
    """Stream RGB frames into an MP4 that browsers play, and return its width and height.

    `crf` is x264's quality scale, where lower is better. `path` appears only once the file is whole.
    """
    import av
    from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

    remaining = iter(frames)
    first = next(remaining, None)
    if first is None:
        raise InputError("There are no frames to write.")
    size = fitted_size((first.shape[1], first.shape[0]), longest_side)
    reformatter = VideoReformatter()
    with atomic(path) as draft, av.open(str(draft), "w", format="mp4", options={"movflags": "+faststart"}) as file:
        stream = file.add_stream("libx264", rate=encoded_rate(fps), options=_X264 | {"crf": str(crf)})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *size, "yuv420p"
        # Without these tags a browser guesses the colour matrix from the picture's size.
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = ColorRange.MPEG
        for index, frame in enumerate(chain([first], remaining)):
            picture = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(resized(frame, size)), format="rgb24")
            picture = reformatter.reformat(
                picture, format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            picture.pts = index
            file.mux(stream.encode(picture))
            if progress:
                progress(index + 1)
        file.mux(stream.encode())
    return size
