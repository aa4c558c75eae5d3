"""The order in which a video's packets are shown, as far as timestamps or frame headers tell it without decoding."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import av
import numpy as np

from tracking.sequences.video import h264, mpeg
from tracking.sequences.video.packets import LONGEST_REORDERING, Listing, Packet

TIMED_FORMATS = ("mov", "matroska", "mpegts", "flv")
TIMED_CODECS = {"h264", "hevc", "vp9", "av1", "libdav1d"}
IN_FILE_ORDER = {"vp8", "msmpeg4", "msmpeg4v2", "h263", "flv", "cinepak", "msvideo1", "msrle", "qtrle", "ffv1"}
PLACEHOLDER_BYTES = 10
"""A smaller MPEG-4 packet holds no picture of its own."""

_OBJECT_PLANE = re.compile(rb"\x00\x00\x01\xb6(.)", re.DOTALL)


def header_reader(form: str, codec: av.VideoCodecContext) -> Callable[[bytes], Any] | None:
    if codec.name == "h264" and form not in TIMED_FORMATS:
        return h264.Headers()
    if codec.name in mpeg.CODECS:
        return mpeg.Headers(float(codec.framerate or 0))
    return _object_planes if codec.name == "mpeg4" else None


def evident_order(listing: Listing, codec: av.VideoCodecContext) -> list[int] | None:
    """The numbers of the packets that give a frame, in the order shown. None where only decoding can tell."""
    packets, order = listing.packets, None
    if codec.codec.intra_only or codec.name in IN_FILE_ORDER:
        order = list(range(len(packets)))
    elif codec.name in mpeg.CODECS:
        order = _delayed({at: packet.header.is_b_frame for at, packet in enumerate(packets) if packet.header})
    elif codec.name == "mpeg4":
        order = _mpeg4_order(packets)
    elif codec.name in TIMED_CODECS and listing.form in TIMED_FORMATS:
        order = _timed_order(packets)
    elif codec.name in TIMED_CODECS and listing.form == "avi" and not codec.has_b_frames:
        order = list(range(len(packets)))
    elif codec.name == "h264":
        with suppress(TypeError):  # Some packet has no header that gives its place.
            order = sorted(range(len(packets)), key=lambda number: tuple(packets[number].header))
    return order and [number for number in order if not packets[number].hidden]


def _timed_order(packets: list[Packet]) -> list[int] | None:
    times = [packet.pts for packet in packets if packet.pts is not None]
    order = np.argsort(times)
    # A frame is never far from its packet, unless the clock goes back, as it does between joined recordings.
    steady = (abs(order - np.arange(len(times))) <= 2 * LONGEST_REORDERING).all()
    return order.tolist() if steady and len(set(times)) == len(packets) else None


def _object_planes(data: bytes) -> list[bool]:
    """For each frame in an MPEG-4 packet, whether it is a B-frame (ISO/IEC 14496-2, 6.2.5)."""
    return [start[0] >> 6 == 2 for start in _OBJECT_PLANE.findall(data)]


def _mpeg4_order(packets: list[Packet]) -> list[int] | None:
    """DivX and Xvid pack a B-frame in with the frame before it, and a later placeholder then stands for it."""
    kinds, packed = {}, False
    for number, packet in enumerate(packets):
        if packet.size >= PLACEHOLDER_BYTES and packet.header:
            kinds[number], packed = packet.header[0], packed or len(packet.header) > 1
        elif packed:
            kinds[number], packed = True, False
        else:
            return None
    return _delayed(kinds)


def _delayed(is_b_frame: dict[int, bool]) -> list[int]:
    """A B-frame is shown at once, and any other frame when the next such one arrives."""
    order: list[int] = []
    waiting: list[int] = []
    for number, at_once in is_b_frame.items():
        order += [number] if at_once else waiting
        waiting = waiting if at_once else [number]
    return order + waiting
