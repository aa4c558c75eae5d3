import av
import numpy as np
import pytest

from tracking.errors import InputError
from tracking.exports.video import write_mp4


def flat(color, size=(64, 48)):
    return np.full((size[1], size[0], 3), color, np.uint8)


def decoded(path):
    with av.open(str(path)) as file:
        return list(file.decode(video=0))


def test_the_file_suits_a_browser_that_seeks(tmp_path):
    path = tmp_path / "clip.mp4"
    write_mp4((flat(10 * index) for index in range(25)), path, 30000 / 1001)
    frames = decoded(path)
    assert [index for index, frame in enumerate(frames) if frame.key_frame] == [0, 10, 20]
    assert av.video.frame.PictureType.B not in {frame.pict_type for frame in frames}
    assert [frame.time for frame in frames] == pytest.approx(np.arange(25) * 1001 / 30000)
    assert [frame.to_ndarray(format="rgb24").mean() for frame in frames] == pytest.approx(range(0, 250, 10), abs=3)
    assert frames[0].format.name == "yuv420p"
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@pytest.mark.parametrize("size", [(320, 240), (1280, 720)])
def test_colours_are_converted_and_tagged_as_bt709(tmp_path, size):
    write_mp4([flat((200, 60, 30), size)], tmp_path / "clip.mp4", 30)
    (frame,) = decoded(tmp_path / "clip.mp4")
    assert frame.to_ndarray()[0, 0] == pytest.approx(16 + 219 * (0.2126 * 200 + 0.7152 * 60 + 0.0722 * 30) / 255, abs=1)
    assert frame.to_ndarray(format="rgb24")[0, 0] == pytest.approx((200, 60, 30), abs=3)


@pytest.mark.parametrize(
    ("size", "longest_side", "expected"),
    [
        ((63, 47), None, (64, 48)),
        ((1, 1), None, (2, 2)),
        ((1920, 1080), 640, (640, 360)),
        ((1080, 1920), 960, (540, 960)),
        ((4000, 3), 400, (400, 2)),
        ((320, 240), 960, (320, 240)),
    ],
)
def test_sizes_become_even_and_only_ever_shrink_to_fit(tmp_path, size, longest_side, expected):
    assert write_mp4([flat(90, size)] * 2, tmp_path / "clip.mp4", 25, longest_side=longest_side) == expected
    assert [(frame.width, frame.height) for frame in decoded(tmp_path / "clip.mp4")] == [expected] * 2


def test_cancelling_stops_reading_and_keeps_the_earlier_file(tmp_path):
    def cancel(done):
        if done == 3:
            raise KeyboardInterrupt

    path, frames = tmp_path / "clip.mp4", iter([flat(0)] * 10)
    path.write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt):
        write_mp4(frames, path, 30, progress=cancel)
    assert len(list(frames)) == 7
    assert [file.read_bytes() for file in tmp_path.glob("*.mp4")] == [b"earlier"]


def test_no_frames_is_refused(tmp_path):
    with pytest.raises(InputError, match="no frames"):
        write_mp4([], tmp_path / "clip.mp4", 30)
