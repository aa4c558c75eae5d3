"""What one pass over a video finds out: which packet holds each frame, and where decoding can start."""

import json
import zlib
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import av
import numpy as np
from av.video.frame import VideoFrame

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.base import DEFAULT_FPS, digest_of
from tracking.sequences.derived import remembered
from tracking.sequences.files import File
from tracking.sequences.video.decoder import Decoder, open_video, packets_of

INDEX_VERSION = 2
TIMED_FORMATS = ("mov", "matroska")
TIMED_CODECS = {"h264", "hevc", "vp9", "av1", "libdav1d", "mpeg4"}
"""In those formats, these give one frame a packet, in the order of the timestamps."""
LONGEST_REORDERING = 16
GIF_ENDING = b"\0;"


class Packet(NamedTuple):
    position: int
    size: int
    pts: int | None
    dts: int | None
    key: bool
    hidden: bool
    """Decoded but not shown, as before the start of a clip that a phone has trimmed."""
    checksum: int


@dataclass(frozen=True)
class VideoIndex:
    packets: list[int]
    """The number of each frame's packet."""
    packet_count: int
    keys: list[list[int]]
    """Where decoding can start: frame, packet number, position in the file, size and time."""
    stored_size: list[int]
    pixel_aspect: float
    matrix: list[int]
    """The signs of the display matrix's a, b, c, d: a stored (x, y) is shown at (ax + cy, bx + dy)."""
    fps: float
    digest: str
    notes: list[str]


def index_of(file: File) -> VideoIndex:
    key = INDEX_VERSION, av.ffmpeg_version_info, str(file.path), file.stamp
    return VideoIndex(**json.loads(remembered("videos", key, lambda: json.dumps(vars(_build(file))).encode())))


def _build(file: File) -> VideoIndex:
    container, stream = open_video(file)
    with container:
        form, codec = container.format.name.split(",")[0], stream.codec_context
        if form == "mov":
            limits.check(file.name, stream.frames, limits.FRAMES, "frames")
        packets, cut = _list_packets(file, container, stream)
        times = [packet.pts for packet in packets]
        timed = None not in times and len(set(times)) == len(times)
        trusted = codec.codec.intra_only or (timed and form in TIMED_FORMATS and codec.name in TIMED_CODECS)
        tick, rate = float(stream.time_base or 0), float(stream.guessed_rate or DEFAULT_FPS)
        aspect, extradata = float(stream.sample_aspect_ratio or 1), zlib.crc32(codec.extradata or b"")

    frames = Decoder(file, len(packets)).frames()
    first = next(frames, None)
    if first is None or first.pts is None:
        raise InputError(f"{file.name} has no frame that can be decoded.")
    if trusted:
        order = sorted(range(len(packets)), key=lambda number: times[number] or 0) if timed else [*range(len(packets))]
        order = [number for number in order[order.index(first.pts) :] if not packets[number].hidden]
    else:
        damaged = {first.pts: False} | {frame.pts: frame.is_corrupt for frame in frames if frame.pts is not None}
        if damaged.get(len(packets) - 1):
            packets, cut = packets[:-1], True
        order = list(takewhile(lambda number: number < len(packets), damaged))
    if cut and timed:
        order = _before_the_gap(order, packets)
    if not order:
        raise InputError(f"{file.name} is cut short before its first whole frame.")

    if timed and len(order) > 1 and (span := ((times[order[-1]] or 0) - (times[order[0]] or 0)) * tick) > 0:
        rate = (len(order) - 1) / span
    note = f"{file.name} is truncated or has a wrong length in its header. Its {len(order)} good frames are kept."
    matrix = _display_matrix(first)
    return VideoIndex(
        packets=order,
        packet_count=len(packets),
        keys=_keys(packets, order, animation=form == "gif"),
        stored_size=[first.width, first.height],
        pixel_aspect=aspect,
        matrix=matrix,
        fps=round(rate, 2) if 0.5 <= rate <= 1000 else DEFAULT_FPS,
        digest=digest_of([(packet.size, packet.checksum) for packet in packets], order, extradata, aspect, matrix),
        notes=[note] if cut else [],
    )


def _list_packets(
    file: File, container: av.container.InputContainer, stream: av.VideoStream
) -> tuple[list[Packet], bool]:
    """The video's packets in file order, and whether the file is cut short."""
    packets: list[Packet] = []
    end, partial = 0.0, False
    for packet in packets_of(container):
        if packet.time_base and (time := packet.dts if packet.pts is None else packet.pts) is not None:
            end = max(end, (time + (packet.duration or 0)) * float(packet.time_base))
        if packet.stream_index == stream.index:
            position, partial = -1 if packet.pos is None else packet.pos, packet.is_corrupt
            packets.append(
                Packet(
                    position,
                    packet.size,
                    packet.pts,
                    packet.dts,
                    packet.is_keyframe,
                    packet.is_discard,
                    zlib.crc32(packet),
                )
            )
            if len(packets) > limits.FRAMES:
                raise InputError(f"{file.name} has more frames than the limit of {limits.FRAMES:,}.")
    if container.format.name == "gif":
        partial = GIF_ENDING not in file.tail(64)
    if partial:
        return packets[:-1], True
    match container.format.name.split(",")[0]:
        case "avi":
            return packets, bool(packets) and (packets[-1].dts or 0) + 2 < stream.frames
        case "mov" | "matroska":
            return packets, end < (container.duration or 0) / av.time_base - 0.2
    return packets, False


def _before_the_gap(order: list[int], packets: list[Packet]) -> list[int]:
    """Leave out the last frames of a cut file that would be shown after a frame that is gone."""
    steps = np.diff([packets[number].pts or 0 for number in order])
    tail = max(len(steps) - LONGEST_REORDERING, 0)
    for place in range(tail, len(steps)):
        if steps[place] > 1.5 * np.median(steps):
            return order[: place + 1]
    return order


def _keys(packets: list[Packet], order: list[int], animation: bool) -> list[list[int]]:
    """The start of the file, then each shown key frame. A GIF's frames all build on those before."""
    keys = [[0, 0, -1, 0, 0]]
    for frame, number in enumerate(order):
        packet = packets[number]
        if frame and packet.key and not animation:
            time = packet.dts if packet.pts is None else packet.pts
            keys.append([frame, number, -1 if time is None else packet.position, packet.size, time or 0])
    return keys


def _display_matrix(frame: VideoFrame) -> list[int]:
    data = frame.side_data.get("DISPLAYMATRIX")
    if data is None:
        return [1, 0, 0, 1]
    a, b, _, c, d = np.frombuffer(bytes(data), np.int32)[:5].astype(float)
    signs = np.sign([a, 0, 0, d] if abs(a) >= abs(b) else [0, b, c, 0])
    return [int(sign) for sign in signs] if np.count_nonzero(signs) == 2 else [1, 0, 0, 1]
