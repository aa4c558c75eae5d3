"""What one pass over a video finds out: which packet holds each frame, and where decoding can start."""

import json
import zlib
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import av
import numpy as np
from av.video.frame import VideoFrame

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.derived import remembered
from tracking.sequences.files import File
from tracking.sequences.reader import DEFAULT_FPS, digest_of
from tracking.sequences.video import damage, mpeg
from tracking.sequences.video.decoder import MOST_THREADS, Decoder, open_video
from tracking.sequences.video.ordering import evident_order, header_reader
from tracking.sequences.video.packets import LONGEST_REORDERING, Listing, Packet, jumps, list_packets

INDEX_VERSION = 5
STREAMED_FORMATS = ("mpeg", "mpegts", "mpegvideo", "h264", "hevc", "m4v")
"""These have no header that says how long they are."""
CHECKED_FRAMES = 24
"""An order that was read from frame headers is compared with the decoder's over this many frames."""


@dataclass(frozen=True)
class VideoIndex:
    packets: list[int]
    """The number of each frame's packet. A frame that is lost to damage has that of the one before it."""
    packet_count: int
    keys: list[list[int]]
    """Where decoding can start: frame, packet number, position in the file, size and time."""
    palettes: list[int]
    """The packets that bring new colours."""
    times: list[float]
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
        listing = list_packets(file, container, stream, header_reader(form, codec))
        if not listing.packets:
            raise _undecodable(file)
        breaks = (
            damage.restore_avi_clock(file, listing, stream.frames) if form == "avi" else damage.breaks(file, listing)
        )
        partial = damage.ends_within_a_packet(file, listing) or _last_frame_is_broken(file, listing)
        short = damage.ends_early(listing, stream.frames, (container.duration or 0) / av.time_base)
        packets = listing.packets = listing.packets[: len(listing.packets) - partial]
        evident, reorders = evident_order(listing, codec), codec.has_b_frames
        tick, self_counting = float(stream.time_base or 0), codec.name in mpeg.CODECS
        rate = float((self_counting and codec.framerate) or stream.guessed_rate or DEFAULT_FPS)
        aspect, extradata = float(stream.sample_aspect_ratio or 1), zlib.crc32(codec.extradata or b"")

    # A program stream does not mark its damage, so only decoding tells a loss from a pause.
    counts: dict[int, int] = {}
    doubtful = form == "mpeg" and bool(jumps([packet.dts for packet in packets]))
    if self_counting and evident:
        counts, lost, doubtful = damage.counted_by_headers(listing, evident)
        breaks = sorted(breaks + lost)
    first, order, suspects = _frames(file, listing, None if breaks or doubtful else evident)
    notes = []
    if evident and (skipped := evident.index(order[0]) if order[0] in evident else 0):
        notes.append(f"The first {skipped} frames of {file.name} cannot be decoded, and are left out.")
    stamps = _stamps(listing, order, evident)
    short = short or (form in STREAMED_FORMATS and _lacks_late_frames(packets, order, stamps))
    if form == "avi" or not stamps:
        order = order[: len(order) - bool(partial and reorders and order[1:])]
    elif partial or short:
        order = _before_the_last_gap(order, stamps)
    order, losses = damage.renumbered(file.name, packets, order, [counts, stamps], suspects, breaks)
    if partial or short:
        notes.append(f"{file.name} is truncated, or its header is wrong. Its {len(order)} good frames are kept.")
    times, fps = _seconds(order, stamps, tick, rate)
    if self_counting and abs(times[-1] * rate - len(order) + 1) < 3:  # Most stamps are FFmpeg's guesses, some off.
        times, fps = _seconds(order, {}, tick, rate)
    matrix = _display_matrix(first)
    return VideoIndex(
        packets=order,
        packet_count=len(packets),
        keys=_keys(packets, order, animation=form == "gif"),
        palettes=[number for number, packet in enumerate(packets) if packet.palette],
        times=times,
        stored_size=[first.width, first.height],
        pixel_aspect=aspect,
        matrix=matrix,
        fps=fps,
        digest=digest_of([(packet.size, packet.checksum) for packet in packets], order, extradata, aspect, matrix),
        notes=losses + notes,
    )


def _undecodable(file: File) -> InputError:
    return InputError(f"{file.name} has no frame that can be decoded: it is damaged or cut short.")


def _frames(file: File, listing: Listing, evident: list[int] | None) -> tuple[VideoFrame, list[int], list[int]]:
    """The first frame, the packets in the order shown, and any at which the decoder met damage.

    The whole video is decoded only where the first frames do not bear out the `evident` order.
    """
    with closing(Decoder(file, len(listing.packets), threads=MOST_THREADS if evident else 1)) as decoder:
        frames = decoder.frames()
        first = next(frames, None)
        if first is None or first.pts is None:
            raise _undecodable(file)
        numbers = (frame.pts for frame in frames if frame.pts is not None)
        order = [first.pts, *islice(numbers, CHECKED_FRAMES if listing.packets[0].header else 0)]
        in_fields = listing.form == "mpegts" and first.interlaced_frame and not listing.packets[0].header
        if evident and first.pts in evident and not in_fields:
            expected = evident[evident.index(first.pts) :]
            if expected[: len(order)] == order:
                return first, expected, []
        return first, list(dict.fromkeys([*order, *numbers])), decoder.damaged


def _last_frame_is_broken(file: File, listing: Listing) -> bool:
    packets = listing.packets
    if listing.form not in STREAMED_FORMATS:
        return False
    with closing(Decoder(file, len(packets), threads=1)) as decoder:
        keys = _keys(packets, list(range(len(packets))), animation=False)
        decoder.seek(keys, len(keys) - 1)
        for _ in decoder.frames():
            pass
        return any(number >= len(packets) - 1 for number in decoder.damaged)


def _stamps(listing: Listing, order: list[int], evident: list[int] | None) -> dict[int, int]:
    """When each packet is shown, or nothing if the container does not say."""
    packets = listing.packets
    if listing.form == "avi":  # It only says when the next frame is due, whichever that is.
        shown = evident if evident and set(order) <= set(evident) else order
        return dict(zip(shown, sorted(packets[number].dts or 0 for number in shown), strict=True))
    stamps = {number: time for number in order if (time := packets[number].pts) is not None}
    if len(stamps) == len(order) - 1 > 1 and order[-1] not in stamps:  # MPEG times a frame by the next one's arrival.
        stamps[order[-1]] = 2 * stamps[order[-2]] - stamps[order[-3]]
    return stamps if len(stamps) == len(order) else {}


def _lacks_late_frames(packets: list[Packet], order: list[int], stamps: dict[int, int]) -> bool:
    """Whether packets arrive steadily to the end, and yet some frames before the last are not there."""
    steady = not jumps([packet.dts for packet in packets[-2 * LONGEST_REORDERING :]])
    return bool(stamps) and steady and _before_the_last_gap(order, stamps) != order


def _before_the_last_gap(order: list[int], stamps: dict[int, int]) -> list[int]:
    """A cut file's last frames may be due after one that is gone."""
    late = [at for at in jumps([stamps[number] for number in order]) if at >= len(order) - LONGEST_REORDERING]
    return order[: late[0]] if late else order


def _seconds(order: list[int], stamps: dict[int, int], tick: float, rate: float) -> tuple[list[float], float]:
    """Each frame's time from the first, and the mean rate. The header's rate stands in for a clock that goes back."""
    frames = np.sort(np.unique(order, return_index=True)[1])
    own = np.array([stamps.get(order[frame], 0) for frame in frames]) * tick
    if own.size > 1 and (np.diff(own) > 0).all():
        times = np.interp(np.arange(len(order)), frames, own - own[0])
        if 0.5 <= (mean := (len(order) - 1) / times[-1]) <= 1000:
            return times.round(6).tolist(), round(float(mean), 2)
        return times.round(6).tolist(), DEFAULT_FPS
    rate = rate if 0.5 <= rate <= 1000 else DEFAULT_FPS
    return (np.arange(len(order)) / rate).tolist(), round(rate, 2)


def _keys(packets: list[Packet], order: list[int], animation: bool) -> list[list[int]]:
    """The start of the file, then each shown key frame. A GIF's frames all build on those before."""
    keys = [[0, 0, -1, 0, 0]]
    for frame, number in enumerate(order):
        packet = packets[number]
        if frame and packet.key and number != order[frame - 1] and not animation:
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
