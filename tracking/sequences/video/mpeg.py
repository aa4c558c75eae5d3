"""What the headers of MPEG-1 and 2 say of a frame's place (ISO/IEC 13818-2, 6.2.2.6 and 6.2.3)."""

import re
from typing import NamedTuple

CODECS = {"mpeg1video", "mpeg2video"}

_GROUP = re.compile(rb"\x00\x00\x01\xb8(....)", re.DOTALL)
_PICTURE = re.compile(rb"\x00\x00\x01\x00(..)", re.DOTALL)


class Picture(NamedTuple):
    group: int
    """The frame at which its group starts, by the group's time code."""
    place: int
    """Within the group, in the order shown."""
    is_b_frame: bool


class Headers:
    """Called with each packet in turn."""

    def __init__(self, rate: float) -> None:
        self._rate, self._group = round(rate), 0

    def __call__(self, packet: bytes) -> Picture | None:
        if not (picture := _PICTURE.search(packet)):
            return None
        if group := _GROUP.search(packet, 0, picture.start()):
            code = int.from_bytes(group[1])
            minutes = 60 * (code >> 26 & 31) + (code >> 20 & 63)
            skipped = (code >> 31) * self._rate // 15 * (minutes - minutes // 10)
            self._group = (60 * minutes + (code >> 13 & 63)) * self._rate + (code >> 7 & 63) - skipped
        return Picture(self._group, int.from_bytes(picture[1]) >> 6, picture[1][1] >> 3 & 7 == 3)
