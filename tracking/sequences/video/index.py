"""What one pass over a video finds out: which packet holds each frame, and where decoding can start."""

import json
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.base import DEFAULT_FPS, digest_of
from tracking.sequences.derived import remembered
from tracking.sequences.files import File
from tracking.sequences.video.decoder import Decoder, open_video, packets_of

INDEX_VERSION = 4
TIMED_FORMATS = ("mov", "matroska", "mpegts")
ONE_FRAME_A_PACKET = {"h264", "hevc", "vp8", "vp9", "av1", "libdav1d", "mpeg4"}
PLACEHOLDER_BYTES = 10
"""A smaller MPEG-4 packet only says that the picture stays, and gives no frame."""
LONGEST_REORDERING = 16
VP8_SHOWN = 0x10
"""The bit of a VP8 packet's first byte that is clear in a frame kept only for reference."""
GIF_ENDING = b"\0;"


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
        packets, end = _list_packets(file, container, stream)
        partial = bool(packets) and _ends_within_a_packet(file, form, packets)
        short = bool(packets) and _ends_early(form, container, stream, packets, end)
        packets = packets[: len(packets) - partial]
        order, reorders = _evident_order(form, codec, packets), codec.has_b_frames
        tick, rate = float(stream.time_base or 0), float(stream.guessed_rate or DEFAULT_FPS)
        aspect, extradata = float(stream.sample_aspect_ratio or 1), zlib.crc32(codec.extradata or b"")

    decoder = Decoder(file, len(packets))
    frames = decoder.frames()
    first = next(frames, None)
    if first is None or first.pts is None:
        raise InputError(f"{file.name} has no frame that can be decoded: it is damaged or cut short.")
    if order is None or first.pts not in order or (form == "mpegts" and first.interlaced_frame):
        order = list(dict.fromkeys([first.pts, *(frame.pts for frame in frames if frame.pts is not None)]))
        lost = decoder.failures
    else:
        lost = order.index(first.pts)
        order = order[lost:]
    decoder.close()

    times = [time for number in order if (time := packets[number].pts) is not None]
    if len(times) == len(order) > 1 and (np.diff(times) > 0).all():
        rate = (len(times) - 1) / ((times[-1] - times[0]) * tick)
        order = order[: _frames_before_the_gap(times)] if partial or (short and form != "avi") else order
    elif partial and reorders and order[1:]:
        order.pop()
    notes = [f"{lost} of the frames in {file.name} cannot be decoded, and are left out."] if lost else []
    if partial or short:
        notes.append(f"{file.name} is truncated, or its header is wrong. Its {len(order)} good frames are kept.")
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
        notes=notes,
    )


def _list_packets(file: File, container: InputContainer, stream: av.VideoStream) -> tuple[list[Packet], float]:
    """The video's packets in file order, and the second at which the longest stream ends."""
    packets: list[Packet] = []
    ends: dict[int, int] = {}
    is_vp8 = stream.codec_context.name == "vp8"
    for packet in packets_of(container):
        if packet.pts is not None:
            ends[packet.stream_index] = max(ends.get(packet.stream_index, 0), packet.pts + (packet.duration or 0))
        if packet.stream_index == stream.index:
            place = -1 if packet.pos is None else packet.pos, packet.size, packet.pts, packet.dts
            hidden = packet.is_discard or (is_vp8 and not memoryview(packet)[0] & VP8_SHOWN)
            packets.append(Packet(*place, packet.is_keyframe, hidden, packet.is_corrupt, zlib.crc32(packet)))
            if len(packets) > limits.FRAMES:
                raise InputError(f"{file.name} has more frames than the limit of {limits.FRAMES:,}.")
    return packets, max(
        (end * float(container.streams[index].time_base or 0) for index, end in ends.items()), default=0
    )


def _ends_within_a_packet(file: File, form: str, packets: list[Packet]) -> bool:
    if form == "gif":
        return GIF_ENDING not in file.tail(64)
    # MPEG's blocks do not end where frames do, so the mark of a cut block falls on the frames before the last.
    return any(packet.corrupt for packet in packets[-LONGEST_REORDERING if form.startswith("mpeg") else -1 :])


def _ends_early(
    form: str, container: InputContainer, stream: av.VideoStream, packets: list[Packet], end: float
) -> bool:
    """Whether the header promises more than there is."""
    if form == "avi":
        return (packets[-1].dts or 0) + 2 < stream.frames
    missing = (container.duration or 0) / av.time_base - end
    return form in ("mov", "matroska") and missing > max(0.2, 2 * end / len(packets))


def _evident_order(form: str, codec: av.VideoCodecContext, packets: list[Packet]) -> list[int] | None:
    """The packets in the order shown, where that is known without decoding them all."""
    shown = [number for number, packet in enumerate(packets) if not packet.hidden]
    if codec.codec.intra_only:
        return shown
    if codec.name not in ONE_FRAME_A_PACKET or (
        codec.name == "mpeg4" and any(packet.size < PLACEHOLDER_BYTES for packet in packets)
    ):
        return None
    if form == "avi":
        return None if codec.has_b_frames else shown
    if codec.name == "vp8":  # It never reorders, and a hidden frame may share its time with the next.
        return shown
    times = [packet.pts for packet in packets if packet.pts is not None]
    # A frame is never far from its packet, unless the clock jumps, as it does between joined recordings.
    steady = (abs(np.argsort(times) - np.arange(len(times))) <= 2 * LONGEST_REORDERING).all()
    timed = form in TIMED_FORMATS and len(set(times)) == len(packets) and steady
    return sorted(shown, key=times.__getitem__) if timed else None


def _frames_before_the_gap(times: list[int]) -> int:
    """A cut file's last frames may be due after one that is gone."""
    steps = np.diff(times)
    gaps = [place for place in range(len(steps))[-LONGEST_REORDERING:] if steps[place] > 1.5 * np.median(steps)]
    return gaps[0] + 1 if gaps else len(times)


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
