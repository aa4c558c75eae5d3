"""A camera's JPEG pictures: one at a time, and unchanged in a video. Both ways give the same pixels."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Frame
from tracking.sequences.video.color import Converter

MILLISECOND = Fraction(1, 1000)


class JpegDecoder:
    def __init__(self) -> None:
        self._codec = av.CodecContext.create("mjpeg", "r")
        self._codec.options = {"max_pixels": str(limits.CAMERA_PIXELS)}
        self._codec.thread_count = 1
        self._converters: dict[tuple[int, int], Converter] = {}

    def __call__(self, jpeg: bytes) -> Frame:
        try:
            (picture,) = self._codec.decode(av.Packet(jpeg))
        except (av.FFmpegError, ValueError):
            raise InputError("The camera's picture is damaged, or larger than 1920×1080.") from None
        if (size := (picture.width, picture.height)) not in self._converters:
            self._converters = {size: Converter(size)}
        return np.ascontiguousarray(self._converters[size](picture))


def write_jpegs(path: Path, pictures: Iterable[tuple[int, bytes]], size: tuple[int, int]) -> None:
    """A QuickTime file of pictures, each with its time in milliseconds."""
    with av.open(str(path), "w", format="mov") as file:
        stream = file.add_stream("mjpeg", width=size[0], height=size[1], pix_fmt="yuvj420p", time_base=MILLISECOND)
        last = -1
        for time, jpeg in pictures:
            packet, step = av.Packet(jpeg), max(time - last, 1)
            packet.pts = packet.dts = last = last + step
            packet.stream, packet.time_base, packet.is_keyframe, packet.duration = stream, MILLISECOND, True, step
            file.mux(packet)
