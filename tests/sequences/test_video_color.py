"""The signals here are made from the standards' forward equations, and the reader must undo them."""

import av
import numpy as np
import pytest

from tests.clips import moving_square
from tracking import open_sequence

PICTURE = (moving_square(1)[0][0] * 0.75).astype(np.uint8)
BT709_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
LUMA = np.array([0.2627, 0.6780, 0.0593])


def opened(path, planes, matrix, curve=1, primaries=9):
    """`planes` are luma from 0 to 1 and two differences from -0.5 to 0.5."""
    levels = np.moveaxis(np.dstack(planes) * (876, 896, 896) + np.array([64, 512, 512]), 2, 0).round()
    with av.open(path, "w") as container:
        stream = container.add_stream("ffv1", rate=25, width=96, height=64, pix_fmt="yuv444p10le")
        frame = av.VideoFrame(96, 64, "yuv444p10le")
        for plane, values in zip(frame.planes, levels, strict=True):
            plane.update(np.pad(values, ((0, 0), (0, plane.line_size // 2 - 96))).astype("<u2"))
        for tagged in (frame, stream.codec_context):
            tagged.colorspace, tagged.color_trc, tagged.color_primaries, tagged.color_range = (
                matrix,
                curve,
                primaries,
                1,
            )
        container.mux([*stream.encode(frame), *stream.encode()])
    return open_sequence(path)[0].astype(int)


def ycbcr(signal):
    luma = signal @ LUMA
    return luma, (signal[..., 2] - luma) / 1.8814, (signal[..., 0] - luma) / 1.4746


def pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    scene = nits / 1000 * np.maximum(nits @ LUMA / 1000, 1e-9)[..., None] ** (1 / 1.2 - 1)
    upper = 0.17883277 * np.log(np.maximum(12 * scene, 1) - 0.28466892) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


def in_nits(picture):
    return 203 * (picture / 255) ** 2.4 @ BT709_TO_BT2020.T


def constant_luminance(signal):
    light = np.where(signal < 0.081, signal / 4.5, ((signal + 0.099) / 1.099) ** (1 / 0.45)) @ LUMA
    luma = np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099)
    blue, red = signal[..., 2] - luma, signal[..., 0] - luma
    return luma, blue / np.where(blue <= 0, 1.9404, 1.5816), red / np.where(red <= 0, 1.7184, 0.9936)


def ictcp(nits):
    long, medium, short = np.moveaxis(
        pq(nits @ np.array([[1688, 683, 99], [2146, 2951, 309], [262, 462, 3688]]) / 4096), 2, 0
    )
    tritan, protan = 6610 * long - 13613 * medium + 7003 * short, 17933 * long - 17390 * medium - 543 * short
    return (long + medium) / 2, tritan / 4096, protan / 4096


R, G, B = np.moveaxis(PICTURE / 255, 2, 0)
SIGNALS = {
    "YCgCo": ((G / 2 + (R + B) / 4, G / 2 - (R + B) / 4, (R - B) / 2), 8),
    "constant luminance": (constant_luminance(PICTURE / 255), 10),
    "ST 2085": ((G, (0.986566 * B - G) / 2, (R - 0.991902 * G) / 2), 11),
    "derived from the primaries": (ycbcr(PICTURE / 255), 12),
    "ICtCp": (ictcp(in_nits(PICTURE)), 14, 16),
    "HDR10": (ycbcr(pq(in_nits(PICTURE))), 9, 16),
    "HLG": (ycbcr(hlg(in_nits(PICTURE))), 9, 18),
}


@pytest.mark.parametrize("kind", SIGNALS)
def test_every_matrix_and_curve_gives_the_picture_back(tmp_path, kind):
    assert np.abs(opened(tmp_path / "a.mkv", *SIGNALS[kind]) - PICTURE).mean() < 1.5


def test_highlights_brighter_than_white_keep_their_order(tmp_path):
    nits = np.repeat([100, 203, 400, 1000], 24)[None, :, None] * np.ones((64, 1, 3))
    levels = opened(tmp_path / "a.mkv", ycbcr(pq(nits)), 9, 16)[0, ::24, 1]
    assert (np.diff(levels) > 1).all() and levels[1] > 225


def test_a_palette_holds_after_a_seek(tmp_path):
    colors = np.random.default_rng(0).integers(0, 256, (2, 256, 4), np.uint8) | np.uint8([255, 0, 0, 0])
    with av.open(tmp_path / "a.avi", "w") as container:
        stream = container.add_stream("rawvideo", rate=25, width=16, height=8, pix_fmt="pal8")
        for at in range(80):
            frame = av.VideoFrame.from_ndarray((np.full((8, 16), at, np.uint8), colors[at // 40]), "pal8")
            container.mux(stream.encode(frame))
    sequence = open_sequence(tmp_path / "a.avi")
    for at in (70, 20, 40, 39, 79, 0):
        assert sequence[at][0, 0].tolist() == colors[at // 40, at, 1:].tolist()
