"""One pass over a video's packets, without decoding them."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.files import File
from tracking.sequences.video.decoder import packets_of

VP8_SHOWN = 0x10
"""The bit of a VP8 packet's first byte that is clear in a frame kept only for reference."""
LONGEST_REORDERING = 16
JUMP = 1.6
"""A step of the clock that is this many usual ones leaves room for a frame. Film on NTSC alternates 1 and 1.5."""


class Packet(NamedTuple):
    position: int
    size: int
    pts: int | None
    dts: int | None
    key: bool
    hidden: bool
    """Decoded but not shown, as before the start of a clip that a phone has trimmed."""
    corrupt: bool
    checksum: int
    palette: bool
    """Whether the container hands the decoder new colours with it."""
    gap: tuple[int, int]
    """The start and length of the longest stretch of bytes since the last one that belongs to no stream."""
    header: Any
    """What the codec's own header says of the frame's place."""


@dataclass
class Listing:
    form: str
    """The container's format."""
    packets: list[Packet]
    end: float
    """The second at which the longest stream ends."""


def list_packets(
    file: File, container: InputContainer, stream: VideoStream, read_header: Callable[[bytes], Any] | None
) -> Listing:
    packets: list[Packet] = []
    ends: dict[int, int] = {}
    is_vp8, reached, gap = stream.codec_context.name == "vp8", None, (0, 0)
    for packet in packets_of(container):
        if packet.pts is not None:
            ends[packet.stream_index] = max(ends.get(packet.stream_index, 0), packet.pts + (packet.duration or 0))
        if packet.pos is not None:
            if reached is not None and packet.pos - reached > gap[1]:
                gap = reached, packet.pos - reached
            # Several packets of sound may share a block, and transparency travels beside a frame.
            reached = max(reached or 0, packet.pos) + packet.size + sum(d.data_size for d in packet.iter_sidedata())
        if packet.stream_index == stream.index:
            place = -1 if packet.pos is None else packet.pos, packet.size, packet.pts, packet.dts
            hidden = packet.is_discard or (is_vp8 and not memoryview(packet)[0] & VP8_SHOWN)
            flags = packet.is_keyframe, hidden, packet.is_corrupt
            header = read_header(bytes(packet)) if read_header else None
            packets.append(Packet(*place, *flags, zlib.crc32(packet), packet.has_sidedata("palette"), gap, header))
            gap = 0, 0
            if len(packets) > limits.FRAMES:
                raise InputError(f"{file.name} has more frames than the limit of {limits.FRAMES:,}.")
    seconds = (end * float(container.streams[index].time_base or 0) for index, end in ends.items())
    return Listing(container.format.name.split(",")[0], packets, max(seconds, default=0))


def jumps(times: list[int | None]) -> list[int]:
    """The places at which a clock leaps forward."""
    steps = np.diff(np.array(times, float))
    known = steps[steps > 0]
    return (np.flatnonzero(steps > JUMP * np.median(known)) + 1).tolist() if known.size else []
