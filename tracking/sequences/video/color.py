"""A decoded frame as 8-bit RGB for an ordinary screen. Matrices, primaries and curves have ITU-T H.273's codes."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from tracking.geometry import Frame

Values = NDArray[Any]

PLAIN_MATRICES = {0, 1, 2, 4, 5, 6, 7, 9}
"""FFmpeg converts these itself."""
BT709, UNSPECIFIED, YCGCO, BT2020, ICTCP = 1, 2, 8, 9, 14
CONSTANT_LUMINANCE = (10, 13)
PQ, HLG = 16, 18
LUMA = {BT709: (0.2126, 0.7152, 0.0722), BT2020: (0.2627, 0.6780, 0.0593)}
BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
"""ITU-R BT.2407."""
RGB_TO_LMS = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096
LMS_TO_ICTCP = np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096
LMS_TO_HLG_ICTCP = np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096
WHITE_NITS = 203
"""What a sheet of paper measures in HDR (ITU-R BT.2408)."""
KNEE = 0.6
"""Light up to this share of white is kept as it is. All that is brighter is squeezed into the rest."""
GAMMA = 2.4
LEVELS = np.linspace(0, 1, 2**16)


class Converter:
    def __init__(self, size: tuple[int, int]) -> None:
        self._size, self._reformatter = size, VideoReformatter()

    def __call__(self, frame: VideoFrame) -> Frame:
        """An array that the caller owns."""
        matrix, curve = int(frame.colorspace), int(frame.color_trc)
        if matrix in PLAIN_MATRICES and curve not in (PQ, HLG):
            pixels: Values = self._reformatter.reformat(frame, *self._size, "rgb24", threads=1).to_ndarray()
            return pixels.copy() if frame.format.name == "rgb24" else pixels
        primaries = BT2020 if frame.color_primaries == BT2020 or matrix in (BT2020, 10, ICTCP) else BT709
        signal = self._signal(frame, matrix, primaries)
        if curve not in (PQ, HLG) and matrix != ICTCP:
            return np.asarray(cv2.convertScaleAbs(signal, alpha=1 / 257), np.uint8)
        light = _to_light(curve)[signal]
        if matrix == ICTCP:
            light = cv2.transform(light, np.linalg.inv(RGB_TO_LMS))
        return _tone_mapped(light, curve, primaries)

    def _signal(self, frame: VideoFrame, matrix: int, primaries: int) -> Values:
        """R'G'B', or L'M'S' for ICtCp, still under the frame's own curve."""
        if matrix in PLAIN_MATRICES:
            return self._reformatter.reformat(frame, *self._size, "rgb48le", threads=1).to_ndarray()
        # FFmpeg will not even widen the planes of a frame whose matrix it does not know.
        frame.colorspace, full = UNSPECIFIED, ColorRange.JPEG
        try:
            wide = self._reformatter.reformat(
                frame, *self._size, "yuv444p16le", src_color_range=frame.color_range, dst_color_range=full, threads=1
            )
        finally:
            frame.colorspace = matrix
        planes = wide.to_ndarray(channel_last=True).astype(np.float32) / 65535 - np.array([0, 0.5, 0.5], np.float32)
        signal = _unmixed(planes, matrix, primaries, int(frame.color_trc))
        return (signal.clip(0, 1) * 65535).round().astype(np.uint16)


def _unmixed(planes: Values, matrix: int, primaries: int, curve: int) -> Values:
    red, green, blue = LUMA[primaries]
    if matrix in CONSTANT_LUMINANCE:
        return _from_constant_luminance(planes, red, green, blue)
    if matrix == YCGCO:
        mixing = np.array([[1, 2, 1], [-1, 2, -1], [2, 0, -2]]) / 4
    elif matrix == ICTCP:
        mixing = LMS_TO_HLG_ICTCP if curve == HLG else LMS_TO_ICTCP
    elif matrix == 11:  # SMPTE ST 2085
        mixing = np.array([[0, 2, 0], [0, -1, 0.986566], [1, -0.991902, 0]]) / 2
    else:
        luma = np.array([red, green, blue])
        mixing = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    return cv2.transform(planes, np.linalg.inv(mixing))


def _from_constant_luminance(planes: Values, red: float, green: float, blue: float) -> Values:
    """ITU-R BT.2020, table 4: luma is mixed from light, and each colour difference has a scale for either sign."""
    curve = np.where(LEVELS < 0.018, 4.5 * LEVELS, 1.099 * LEVELS**0.45 - 0.099)
    luma, cb, cr = planes.transpose(2, 0, 1)

    def channel(difference: Values, share: float) -> Values:
        without, alone = np.interp([1 - share, share], LEVELS, curve)
        return luma + 2 * difference * np.where(difference <= 0, without, 1 - alone)

    r, b = channel(cr, red), channel(cb, blue)
    y_light, r_light, b_light = np.interp([luma, r, b], curve, LEVELS)
    return np.dstack([r, np.interp((y_light - red * r_light - blue * b_light) / green, LEVELS, curve), b])


@cache
def _to_light(curve: int) -> Values:
    """For each 16-bit level, its light over that of white (ITU-R BT.2100, tables 4 and 5). HLG's is the scene's."""
    if curve == HLG:
        upper = (np.exp((LEVELS - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(LEVELS <= 0.5, LEVELS**2 / 3, upper)
        return (light / np.interp(0.75, LEVELS, light)).astype(np.float32)
    if curve == PQ:
        root = LEVELS ** (32 / 2523)
        nits = 10_000 * (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)
        return (nits / WHITE_NITS).astype(np.float32)
    return (LEVELS**GAMMA).astype(np.float32)


def _tone_mapped(light: Values, curve: int, primaries: int) -> Frame:
    """All three channels of a pixel get the same gain, which keeps its hue."""
    if curve == HLG:  # A display of 1,000 nits raises the scene's luminance to the power 1.2.
        luminance = cv2.transform(light, np.array([LUMA[primaries]]))
        light *= (np.maximum(luminance, 1e-9) ** 0.2)[..., None]
    if primaries == BT2020:
        light = cv2.transform(light, BT2020_TO_BT709)
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], KNEE))
    squeezed = 1 - (1 - KNEE) ** 2 / (peak + 1 - 2 * KNEE)
    light *= (65535 * squeezed / peak)[..., None]
    return _to_screen()[np.maximum(light, 0, out=light).astype(np.uint16)]


@cache
def _to_screen() -> NDArray[np.uint8]:
    return (255 * LEVELS ** (1 / GAMMA)).round().astype(np.uint8)
