"""Finding where a video is damaged or cut short, and keeping the numbers of the frames after the damage.

A leap of the clock alone proves nothing, since cameras and screen recorders skip frames. It counts as a loss only
beside broken bytes.
"""

import math
import re
import struct
from bisect import bisect_left
from itertools import pairwise

import numpy as np

from tracking import limits
from tracking.sequences.files import File
from tracking.sequences.video.decoder import open_video
from tracking.sequences.video.packets import JUMP, LONGEST_REORDERING, Listing, Packet, jumps

FRAMING_BYTES = 64
"""The most that Matroska, FLV and AVI put between two packets."""
TRANSPORT_LAYOUTS = ((188, 0), (192, 0), (192, 4), (204, 0))
"""The length of a transport stream's blocks, and where in each its sync byte is."""
ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
GIF_ENDING = b"\0;"
AVI_CHUNK = re.compile(rb"\0?(JUNK|LIST|RIFF|idx1|ix\d\d|\d\d(ix|d[bc]|wb|pc))")
NEAR = LONGEST_REORDERING


def ends_within_a_packet(file: File, listing: Listing) -> bool:
    if listing.form == "gif":
        return GIF_ENDING not in file.tail(64)
    if listing.form == "mpegts" and not _in_sync(file, listing.packets[-1].position, file.size):
        return True
    if listing.form == "asf" and file.size < _promised_bytes(file)[0]:
        return True
    # MPEG's blocks do not end where frames do, so the mark of a cut block falls on the frames before the last.
    return any(packet.corrupt for packet in listing.packets[-NEAR if listing.form == "mpeg" else -1 :])


def ends_early(listing: Listing, promised_frames: int, promised_seconds: float) -> bool:
    """Whether the header promises more than there is."""
    if listing.form == "avi":
        return (listing.packets[-1].dts or 0) + 2 < promised_frames
    leeway = max(0.2, 2 * listing.end / len(listing.packets))
    return listing.form in ("mov", "matroska", "flv", "asf") and promised_seconds - listing.end > leeway


def breaks(file: File, listing: Listing) -> list[int]:
    """The packets before which the container is broken, with a leap of the clock nearby."""
    packets = listing.packets
    leaps = jumps([packet.dts for packet in packets])
    suspects = [number for number, packet in enumerate(packets) if packet.corrupt]
    if listing.form in ("matroska", "flv", "asf"):
        size, framing = _promised_bytes(file)
        suspects += [number for number, packet in enumerate(packets) if packet.gap[1] > framing]
        suspects += leaps if file.size < size and len(leaps) <= NEAR else []
    elif listing.form == "mpegts":
        suspects += [at for at in leaps if not _in_sync(file, packets[at - 1].position, packets[at].position)]
    return sorted(number for number in suspects if _any_near(leaps, number))


def restore_avi_clock(file: File, listing: Listing, promised_frames: int) -> list[int]:
    """An AVI is timed by counting frames, so its index or header must say how many are lost. Gives the breaks."""
    packets = listing.packets
    missing = promised_frames - 1 - (packets[-1].dts or 0)
    if missing <= 0:
        return []
    container, stream = open_video(file)
    with container:
        indexed = {entry.pos + 8: entry.timestamp for entry in stream.index_entries}
    behind = np.maximum.accumulate([indexed.get(packet.position, 0) - (packet.dts or 0) for packet in packets]).clip(0)
    found = (np.flatnonzero(np.diff(behind)) + 1).tolist()
    if not found:
        gaps = [(number, packet.gap[0]) for number, packet in enumerate(packets) if packet.gap[1] > 9]
        found = [number for number, start in gaps if not AVI_CHUNK.match(_read(file, start, 5))]
        if found and found[-1] - found[0] <= NEAR and b"idx1" in file.tail(64 * promised_frames):
            behind[found[-1] :] = missing
    listing.packets = [
        packet._replace(dts=(packet.dts or 0) + int(late)) for packet, late in zip(packets, behind, strict=True)
    ]
    return found


def counted_by_headers(listing: Listing, order: list[int]) -> tuple[dict[int, int], list[int], bool]:
    """The numbers that MPEG-1 and 2 give their own frames, and the packets before which some are surely lost.

    Also whether the numbers leap at all, which may only be an edit.
    """
    packets = listing.packets
    counts = {number: packets[number].header.group + packets[number].header.place for number in order}
    clock, lost, leaps = jumps([packet.dts for packet in packets]), [], 0
    for before, after in pairwise(order[:-1]):  # A cut file may lack frames before its last.
        leaps += (leap := counts[after] > counts[before] + 1)
        out_of_turn = packets[after].header.place not in (0, packets[before].header.place + 1)
        if out_of_turn or (leap and leaps <= NEAR and _any_near(clock, after, 4 * NEAR) and len(clock) <= NEAR):
            lost.append(after)
    return counts, sorted(lost), 0 < leaps <= NEAR


def renumbered(
    name: str,
    packets: list[Packet],
    order: list[int],
    clocks: list[dict[int, int]],
    suspects: list[int],
    certain: list[int],
) -> tuple[list[int], list[str]]:
    """`order` with the packet before each lost frame in its place, and notes that name the damage.

    Each of the `clocks` times the packets, and the first that makes sense around a damaged place is believed.
    """
    zones = _zones(order, sorted({*suspects, *certain}))
    certain = sorted({*certain, *set(suspects).difference(order)})
    steady = [(times, step) for times in clocks if (step := _usual_step(order, times)) > 0] if zones else []
    result: list[int] = []
    notes, done = [], 0
    for first, last in zones:
        zone = order[first : last + 1]
        laid = next(filter(None, (_laid(zone, *clock) for clock in steady)), None)
        result += order[done:first]
        start, done = len(result), last + 1
        result += laid or zone
        limits.check(name, len(result) + len(order) - done, limits.FRAMES, "frames")
        lost = [start + at for at in range(1, len(laid)) if laid[at] == laid[at - 1]] if laid else []
        if lost:
            notes.append(_loss_note(name, lost, [packets[number].key for number in result + order[done:]]))
        elif known := [start + at for at, number in enumerate(zone) if _any_near(certain, number, 1)]:
            notes.append(f"{name} is damaged near frame {known[0]}. Frames may be lost, and later numbers too low.")
    if len(notes) > 4:
        notes[3:] = [f"{name} is damaged in {len(notes) - 3} more places."]
    return result + order[done:], notes


def _usual_step(order: list[int], times: dict[int, int]) -> float:
    """The time from one frame to the next, or 0 unless the clock is steady."""
    steps = np.diff([times[number] for number in order if number in times])
    if len(steps) < max(len(order) - 1, 1):
        return 0
    usual = steps[(steps <= JUMP * np.median(steps)) & (steps * JUMP >= np.median(steps))]
    return float(usual.mean()) if len(usual) > 0.7 * len(steps) and np.mean(steps < 0) < 0.04 else 0


def _zones(order: list[int], suspects: list[int]) -> list[list[int]]:
    """The first and last place in `order` of each run of frames that lie near a suspect packet."""
    zones: list[list[int]] = []
    ranked = sorted(order)
    for place in (bisect_left(ranked, number) for number in suspects):
        first, last = max(place - NEAR, 0), min(place + NEAR, len(order) - 1)
        if zones and first <= zones[-1][1]:
            zones[-1][1] = last
        else:
            zones.append([first, last])
    return zones


def _laid(zone: list[int], times: dict[int, int], step: float) -> list[int] | None:
    """The zone's frames at their times. Those whose times make no sense count as lost."""
    slots = [round((times[number] - times[zone[0]]) / step) for number in zone]
    if not len(zone) - 1 <= slots[-1] < limits.FRAMES // 10:
        return None
    laid = zone[:1]
    for number, slot, following in zip(zone[1:], slots[1:], [*slots[2:], slots[-1] + 1], strict=True):
        if len(laid) <= slot <= slots[-1] and not len(laid) <= following < slot:
            laid += [laid[-1]] * (slot - len(laid)) + [number]
    return laid


def _loss_note(name: str, lost: list[int], is_key: list[bool]) -> str:
    mended = next((frame for frame in range(lost[-1] + 1, len(is_key)) if is_key[frame]), len(is_key))
    what = f"frame {lost[0]} is" if len(lost) == 1 else f"{len(lost)} of frames {lost[0]} to {lost[-1]} are"
    smeared = f" Frames up to {mended - 1} may be smeared." * (mended > lost[-1] + 1)
    return f"{name} is damaged: {what} lost. The last good picture stands in, to keep later numbers.{smeared}"


def _any_near(places: list[int], number: int, distance: int = NEAR) -> bool:
    return bisect_left(places, number - distance) < bisect_left(places, number + distance + 1)


def _promised_bytes(file: File) -> tuple[float, int]:
    """The size that a Matroska, FLV or ASF header gives for its file, if any, and the most between two packets."""
    start = _read(file, 0, 2**14)
    if found := re.search(rb"\x18\x53\x80\x67\x01(\x00.{6})", start, re.DOTALL):
        return found.end() + int.from_bytes(found[1]), FRAMING_BYTES
    if found := re.search(re.escape(ASF_PROPERTIES) + rb".{24}(.{8}).{44}(.{4})", start, re.DOTALL):
        return int.from_bytes(found[1], "little"), int.from_bytes(found[2], "little") // 2
    found = re.search(rb"\x08filesize\x00(.{8})", start, re.DOTALL)
    return struct.unpack(">d", found[1])[0] if found else 0, FRAMING_BYTES


def _in_sync(file: File, start: int, stop: int) -> bool:
    """Whether these bytes of a transport stream are whole blocks."""
    if not 0 <= start < stop:
        return True
    data = _read(file, start, min(stop - start, math.prod({length for length, _ in TRANSPORT_LAYOUTS})))
    return any(len(data) % length == 0 and set(data[sync::length]) == {0x47} for length, sync in TRANSPORT_LAYOUTS)


def _read(file: File, start: int, length: int) -> bytes:
    with file.on_disk().open("rb") as stream:
        stream.seek(start)
        return stream.read(length)
