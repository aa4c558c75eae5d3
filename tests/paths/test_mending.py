import csv

import numpy as np
import pytest

import tracking
from tests.clips import moving_square, write_images
from tracking.exports.targets import DrawnPath, TargetsVideo
from tracking.figures.style import rgb
from tracking.geometry import overlap
from tracking.sequences.library import Library
from tracking.ui.mending import Mending

FRAMES, BOXES = moving_square(40, (160, 96))


@pytest.fixture
def library(tmp_path):
    write_images(tmp_path / "bare", FRAMES)
    return Library(tmp_path.name, tmp_path)


def test_the_stored_path_is_the_one_that_annotate_gives(library):
    keys, mending = {5: BOXES[5], 30: BOXES[30]}, Mending(library, "me", "data:bare", range(40))
    library.set_key("data:bare", 5, keys[5])
    assert mending.shown()["mending"]
    library.set_key("data:bare", 30, keys[30])  # While the first is still being followed.
    mending.start(afresh=True)
    target, path = mending.finish(), tracking.annotate(library.open("data:bare"), keys)
    np.testing.assert_allclose(target.boxes, path.boxes, atol=0.01)
    np.testing.assert_array_equal(library.open("data:bare").labelled, path.sure)
    assert not mending.shown()["mending"]


def test_a_range_is_mended_from_the_key_frames_outside_it_and_no_further(library):
    library.set_key("data:bare", 5, BOXES[5])
    target = Mending(library, "me", "data:bare", range(10, 20)).finish()
    assert overlap(target.boxes[10:20], BOXES[10:20]).min() > 0.6
    assert target.pending[20:].all()


def test_a_gap_in_a_files_truth_is_filled_even_beside_a_sliver(library, tmp_path):
    with (tmp_path / "bare" / "groundtruth.csv").open("w", newline="") as file:
        rows = [(0, *BOXES[0]), (10, 20, 40, 1, 1), (20, *BOXES[20]), (39, *BOXES[39])]
        csv.writer(file).writerows([("frame", "x", "y", "w", "h"), *rows])
    library.set_key("data:bare", 15, BOXES[15])
    target = Mending(library, "me", "data:bare", range(40)).finish()
    assert not target.pending.any()
    assert overlap(target.boxes[15:21], BOXES[15:21]).min() > 0.5
    assert not target.sure[np.r_[1:10, 21:39]].any()


def test_a_frame_that_cannot_be_read_stops_the_mending_and_is_named(library, tmp_path):
    damaged = tmp_path / "bare" / "img" / "0020.png"
    damaged.write_bytes(damaged.read_bytes()[:200])
    library.set_key("data:bare", 5, BOXES[5])
    mending = Mending(library, "me", "data:bare", range(40))
    with pytest.raises(tracking.InputError, match="0020"):
        mending.finish()
    assert not mending.shown()["mending"]


def test_the_video_shows_each_target_in_its_colour(library):
    still, sure = np.tile([100.0, 60, 40, 20], (40, 1)), np.ones(40, bool)
    paths = [DrawnPath("A", "#FF0000", BOXES, sure), DrawnPath("B", "#0000FF", still, sure)]
    video = tracking.open_sequence(TargetsVideo(library.open("data:bare"), paths).make())
    assert len(video) == 40
    for path in paths:
        x, y, w, h = path.boxes[30].astype(int)
        assert video[30][y + h, x + w // 2].argmax() == np.argmax(rgb(path.color))
