"""The place of an H.264 frame in the order shown, for containers that do not time it (ITU-T H.264, 7.3 and 8.2.1.1)."""

import re

_UNIT = re.compile(rb"\x00\x00\x01(?=(.)(.{0,48}))", re.DOTALL)
SLICE, IDR_SLICE, SEQUENCE_PARAMETERS = 1, 5, 7
HIGH_PROFILES = {100, 110, 122, 244, 44, 83, 86, 118, 128, 138, 139, 134, 135}


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._left = "".join(f"{byte:08b}" for byte in data.replace(b"\x00\x00\x03", b"\x00\x00"))

    def take(self, count: int) -> int:
        taken, self._left = self._left[:count], self._left[count:]
        return int(taken, 2)

    def golomb(self) -> int:
        return self.take(2 * self._left.index("1") + 1) - 1


class Headers:
    """Called with each packet in turn, it gives values that sort into the order shown, or None where it cannot."""

    def __init__(self) -> None:
        self._layout: tuple[int, int, bool] | None = None
        self._restarts = self._reference = 0

    def __call__(self, packet: bytes) -> tuple[int, int] | None:
        try:
            for unit in _UNIT.finditer(packet):
                kind, is_reference = unit[1][0] & 31, unit[1][0] >= 32
                if kind == SEQUENCE_PARAMETERS:
                    self._layout = _layout(_Bits(unit[2]))
                elif kind in (SLICE, IDR_SLICE):
                    return self._place(_Bits(unit[2][:16]), kind == IDR_SLICE, is_reference)
        except ValueError:
            pass
        return None

    def _place(self, bits: _Bits, restarts: bool, is_reference: bool) -> tuple[int, int] | None:
        if self._layout is None:
            return None
        number_bits, count_bits, only_frames = self._layout
        if not count_bits:
            return 0, 0
        for _ in ("first macroblock", "slice type", "picture parameters"):
            bits.golomb()
        bits.take(number_bits)
        if not only_frames and bits.take(1):
            return None
        if restarts:
            bits.golomb()
            self._restarts, self._reference = self._restarts + 1, 0
        half = 2 ** (count_bits - 1)
        count = self._reference + half - (self._reference + half - bits.take(count_bits)) % (2 * half)
        self._reference = count if is_reference else self._reference
        return self._restarts, count


def _layout(bits: _Bits) -> tuple[int, int, bool] | None:
    """The bits of a slice's frame number and of its order count (0: shown in file order), and if fields never occur."""
    profile, _, _ = bits.take(8), bits.take(16), bits.golomb()
    if profile in HIGH_PROFILES:
        separate_planes = bits.golomb() == 3 and bits.take(1)
        _, _, _, scaling_lists = bits.golomb(), bits.golomb(), bits.take(1), bits.take(1)
        if separate_planes or scaling_lists:
            return None
    number_bits, counting = bits.golomb() + 4, bits.golomb()
    count_bits = 0 if counting else bits.golomb() + 4
    _, _, _, _, only_frames = bits.golomb(), bits.take(1), bits.golomb(), bits.golomb(), bits.take(1)
    return (number_bits, count_bits, bool(only_frames)) if counting == 0 or (counting == 2 and only_frames) else None
