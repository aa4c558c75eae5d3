import numpy as np
import pytest

import tracking
from tests.clips import moving_square, write_images
from tracking.analysis.paths import passes
from tracking.geometry import overlap

HIDDEN = slice(24, 34)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A square that swings to and fro, so that no straight line follows it."""
    frames, boxes = moving_square(30, (160, 96))
    order = [*range(0, 30, 2), *range(29, 0, -2), *range(0, 30, 2)]
    folder = write_images(tmp_path_factory.mktemp("swing"), [frames[i] for i in order], boxes[order])
    return tracking.open_sequence(folder)


@pytest.fixture(scope="module")
def vanishing(tmp_path_factory):
    frames, boxes = moving_square(50, (160, 96))
    frames[HIDDEN] = [np.full_like(frames[0], 100)] * (HIDDEN.stop - HIDDEN.start)
    return tracking.open_sequence(write_images(tmp_path_factory.mktemp("vanishing"), frames, boxes))


def test_the_path_follows_the_target_on_both_sides_of_one_key_frame(clip):
    path = tracking.annotate(clip.with_truth(None), {20: clip.truth[20]})
    assert overlap(path.boxes, clip.truth).min() > 0.6
    assert path.sure.mean() > 0.8


def test_key_frames_are_kept_exactly_and_never_put_up_for_review(clip):
    keys = {0: clip.truth[0] + 0.25, 1: None, 44: clip.truth[44]}
    path = tracking.annotate(clip, keys)
    np.testing.assert_array_equal(path.boxes[[0, 1, 44]], [keys[0], [np.nan] * 4, keys[44]])
    assert path.sure[[0, 1, 44]].all()
    assert not set(path.review) & set(keys)


def test_a_trimmed_sequence_counts_from_its_own_first_frame(clip):
    part = clip.trim(10, 30)
    path = tracking.annotate(part, {5: part.truth[5]})
    assert overlap(path.boxes, part.truth).min() > 0.6


@pytest.mark.parametrize("keys", [(0, 49), (0, 28, 49), (0, 28)])
def test_the_target_is_absent_where_every_pass_loses_it_and_comes_back(vanishing, keys):
    path = tracking.annotate(vanishing, {frame: None if frame == 28 else vanishing.truth[frame] for frame in keys})
    assert np.isnan(path.boxes[26:33]).all()
    assert (overlap(path.boxes, vanishing.truth)[np.r_[:23, 40:50]] > 0.5).all()


def test_a_last_absence_holds_against_trackers_that_never_saw_the_target_go(clip):
    assert np.isnan(tracking.annotate(clip, {0: clip.truth[0], 30: None}).boxes[30:]).all()


def test_passes_that_disagree_are_unsure_and_reviewed_first(clip):
    elsewhere = (110, 5, 32, 32)
    path = tracking.annotate(clip, {0: clip.truth[0], 20: clip.truth[20], 44: elsewhere})
    assert path.sure[:21].all()
    assert path.sure[21:44].mean() < 0.5
    assert 20 < path.review[0] < 44


def test_an_edit_tracks_only_from_the_new_key_frame_to_its_neighbours(clip, monkeypatch):
    keys = {frame: clip.truth[frame] for frame in (0, 12, 30, 44)}
    before, read = tracking.annotate(clip, keys), []
    original = clip.reader.read
    monkeypatch.setattr(clip.reader, "read", lambda index: read.append(index) or original(index))
    after = tracking.annotate(clip, keys | {21: clip.truth[21] + 1})
    assert sorted(read) == sorted([*range(12, 31), 21])
    np.testing.assert_array_equal(after.boxes[np.r_[:13, 30:45]], before.boxes[np.r_[:13, 30:45]])


def test_going_backwards_holds_only_a_block_of_frames(clip, monkeypatch):
    monkeypatch.setattr(passes, "BLOCK_BYTES", 5 * clip[0].nbytes)
    read, held, original = [], [], clip.reader.read
    monkeypatch.setattr(clip.reader, "read", lambda index: read.append(index) or original(index))
    leg = passes.Leg(43, tracking.Box(*clip.truth[43]), 0)
    found = passes.follow(clip, leg, lambda done, total, so_far: held.append(len(read) - done))
    assert max(held) == 4
    assert overlap(found[:, 0, :4], clip.truth[43::-1]).min() > 0.6


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "at least one key frame"),
        ([(0, (1, 1, 9, 9))], "at least one key frame"),
        ({45: (1, 1, 9, 9)}, "from 0 to 44, not 45"),
        ({-1: (1, 1, 9, 9)}, "not -1"),
        ({1.5: (1, 1, 9, 9)}, "not 1.5"),
        ({3: (1, 1, 9)}, "Key frame 3: A box is four numbers"),
        ({3: "1234"}, "Key frame 3: A box is four numbers"),
        ({3: (1, np.nan, 9, 9)}, "not four finite numbers"),
        ({3: (500, 1, 9, 9)}, "outside"),
    ],
)
def test_bad_key_frames_are_refused_by_name(clip, keys, cause):
    with pytest.raises(tracking.InputError, match=cause):
        tracking.annotate(clip, keys)
