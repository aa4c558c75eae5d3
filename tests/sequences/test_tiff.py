import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.clips import moving_square
from tracking import InputError, open_sequence

FRAMES = np.array(moving_square(6)[0])
FRAMES[:, 0, :2] = [[0], [255]]
GREY = FRAMES[..., 0]
SHOWN_GREY = FRAMES[..., [0, 0, 0]]


def frames_of(path, values, **options):
    tifffile.imwrite(path, values, **options)
    sequence = open_sequence(path)
    return np.array([sequence[index] for index in reversed(range(len(sequence)))][::-1])


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (np.moveaxis(FRAMES, 3, 1) * np.uint16(257), {"planarconfig": "separate", "photometric": "rgb"}, FRAMES),
        (FRAMES * np.uint16(16), {"compression": "lzw", "tile": (16, 16), "bigtiff": True}, FRAMES),
        (GREY * np.float32(16), {"byteorder": ">", "compression": "zlib", "predictor": True}, SHOWN_GREY),
        (GREY + 1e9, {"byteorder": ">"}, SHOWN_GREY),
        (GREY.astype(np.int16) - 99, {"metadata": None}, SHOWN_GREY),
        (255 - GREY, {"photometric": "miniswhite"}, SHOWN_GREY),
        (GREY * np.uint16(3), {"imagej": True, "truncate": True, "byteorder": ">"}, SHOWN_GREY),
        (FRAMES[:3], {"imagej": True, "truncate": True}, FRAMES[:3]),
        (np.moveaxis(FRAMES, 3, 1) * np.uint16([[[2]], [[9]], [[50]]]), {"imagej": True}, FRAMES),
        (np.moveaxis(FRAMES, 3, 1)[:, :2], {"imagej": True, "metadata": {"axes": "TCYX"}}, FRAMES * [1, 1, 0]),
        (np.moveaxis(FRAMES, 3, 0)[:2], {"ome": True, "metadata": {"axes": "CTYX"}}, FRAMES * [1, 1, 0]),
        (np.stack([GREY // 2, GREY], 1), {"imagej": True, "metadata": {"axes": "TZYX"}}, SHOWN_GREY),
    ],
)
def test_every_layout_gives_the_frames(tmp_path, values, options, expected):
    np.testing.assert_array_equal(frames_of(tmp_path / "a.tif", values, **options), expected)


def test_pages_written_one_by_one_keep_their_order_and_previews_are_left_out(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for index, frame in enumerate(FRAMES):
            file.write(frame, compression="zlib" if index % 2 else None, metadata=None)
        file.write(FRAMES[0, ::4, ::4], subfiletype=1, metadata=None)
    np.testing.assert_array_equal(list(open_sequence(tmp_path / "a.tif")), FRAMES)


@pytest.mark.parametrize(("mode", "compression"), [("CMYK", None), ("YCbCr", None), ("RGB", "jpeg")])
def test_other_colour_spaces_become_rgb(tmp_path, mode, compression):
    Image.fromarray(FRAMES[0]).convert(mode).save(tmp_path / "a.tif", compression=compression)
    assert np.abs(open_sequence(tmp_path / "a.tif")[0] - FRAMES[0].astype(int)).mean() < 3


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"imagej": True, "truncate": True}, {"metadata": None}])
def test_a_stack_that_is_cut_short_is_never_taken_for_a_shorter_one(tmp_path, options):
    tifffile.imwrite(path := tmp_path / "a.tif", GREY, **options)
    path.write_bytes(path.read_bytes()[: GREY.size // 2])
    with pytest.raises(InputError, match="cut short"):
        list(open_sequence(path))
