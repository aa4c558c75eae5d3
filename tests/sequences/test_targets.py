import io
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.clips import moving_square, write_video
from tracking import Box, InputError
from tracking.sequences import Library, format_boxes
from tracking.sequences.base import digest_of
from tracking.sequences.library.notes import Notes

FRAMES, BOXES = moving_square(12)
A, B = Box(1, 2, 10, 12), Box(20, 21, 9, 8)
ANN = Library("ann")


@pytest.fixture
def upload(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKLENS_HOME", str(tmp_path / "home"))
    video = write_video(tmp_path / "clip.mp4", FRAMES).read_bytes()

    def add(table=""):
        truth = [("boxes.csv", io.BytesIO(table.encode()))] if table else []
        return ANN.add([("clip.mp4", io.BytesIO(video)), *truth])[0].id

    return add


def frames(mask):
    return np.flatnonzero(mask).tolist()


def mend(id, sure=True):
    ANN.keep_path(id, ANN.target(id).anchors, BOXES, np.broadcast_to(sure, 12), review=[3, 9])


def test_nothing_between_keys_is_truth_until_a_path_is_sure_of_it(upload):
    id = upload()
    ANN.set_keys(id, {2: A, 6: B, 8: None})
    assert frames(ANN.open(id).labelled) == [2, 6, 8]
    assert frames(~ANN.target(id).pending) == [2, 6, 8]
    mend(id, sure=np.arange(12) != 3)
    sequence, target = ANN.open(id), ANN.target(id)
    assert (frames(~sequence.labelled), sequence.estimated, target.review) == ([3], True, [3, 9])
    np.testing.assert_array_equal(sequence.truth[[0, 2, 3, 4, 8]], [BOXES[0], A, [np.nan] * 4, BOXES[4], [np.nan] * 4])
    np.testing.assert_array_equal(target.boxes[3], BOXES[3])
    assert not target.pending.any()


@pytest.mark.parametrize(
    ("edit", "pending"),
    [
        (lambda id: ANN.set_key(id, 4, A), [3, 5]),
        (lambda id: ANN.set_key(id, 2, B), [0, 1, 3, 4, 5]),
        (lambda id: ANN.remove_key(id, 8), [7, 8, 9, 10, 11]),
        (lambda id: ANN.set_key(id, 11, None), [9, 10]),
    ],
)
def test_an_edit_takes_back_only_the_stretches_beside_it_and_a_late_path_cannot_fill_them(upload, edit, pending):
    id = upload()
    ANN.set_keys(id, {2: A, 6: B, 8: None})
    before = ANN.target(id).anchors
    mend(id)
    edit(id)
    assert frames(~ANN.open(id).labelled) == pending
    ANN.keep_path(id, before, BOXES, [True] * 12)
    assert frames(ANN.target(id).pending) == pending


def test_a_path_may_be_kept_in_parts_and_keys_keep_the_sources_numbers(upload):
    id = upload()
    trimmed = f"{id}@start=4,stop=8"
    ANN.set_key(trimmed, 5, A)
    ANN.keep_path(trimmed, {5: A}, BOXES[4:8], [True] * 4, start=4)
    pickle.loads(pickle.dumps(ANN)).keep_path(id, {5: A}, BOXES[:2], [True] * 2)
    np.testing.assert_array_equal(ANN.open(trimmed).truth, [BOXES[4], A, BOXES[6], BOXES[7]])
    assert frames(ANN.target(id).pending) == [2, 3, 8, 9, 10, 11]


def test_on_a_files_truth_an_edit_changes_only_its_own_stretch(upload):
    given = BOXES.copy()
    given[6:9] = np.nan
    id = upload(format_boxes(given))
    ANN.set_key(id, 3, None)
    mend(id)
    given[3] = np.nan
    np.testing.assert_array_equal(ANN.open(id).truth, given)
    assert not ANN.open(id).estimated
    ANN.set_key(id, 7, A)
    assert frames(ANN.target(id).pending) == [6, 8]
    mend(id, sure=np.arange(12) != 8)
    given[6:8] = BOXES[6], A
    np.testing.assert_array_equal(ANN.open(id).truth, given)
    assert ANN.open(id).estimated


def test_undo_and_redo_are_stored(upload):
    id = upload()
    steps = [{}, {1: A}, {1: B, 4: None}, {4: None}, {}]
    ANN.set_key(id, 1, A)
    ANN.set_keys(id, {1: B, 4: None})
    ANN.remove_key(id, 1)
    ANN.clear_keys(id)
    for keys in steps[-2::-1]:
        Library("ann").undo(id)
        assert ANN.target(id).keys == keys
    assert (ANN.undo(id), ANN.open(id).truth, ANN.target(id).can_undo) == (None, None, False)
    assert [(ANN.redo(id), ANN.target(id).keys) for _ in "12"] == [(1, steps[1]), (4, steps[2])]
    ANN.set_key(id, 0, A)
    assert not ANN.target(id).can_redo


def test_edits_made_at_once_are_all_kept(upload):
    id = upload()
    with ThreadPoolExecutor(6) as tabs:
        list(tabs.map(lambda frame: Library("ann").set_key(id, frame, BOXES[frame]), range(12)))
    np.testing.assert_array_equal(ANN.open(id).truth, BOXES)
    assert not ANN.open(id).estimated


def test_each_target_has_its_own_name_colour_keys_and_truth(upload):
    id = upload("frame,id,x,y,w,h\n" + "".join(f"{at},{key},{key},1,5,5\n" for at in range(12) for key in (7, 8)))
    dog = ANN.add_target(id, " Dog ")
    ANN.rename_target(f"{id}@target=8", "Runner")
    assert ANN.open(dog).truth is None
    ANN.set_key(dog, 0, A)
    targets = ANN.targets(dog)
    assert [(each.name, each.removable) for each in targets] == [("Object 7", False), ("Runner", False), ("Dog", True)]
    assert [ANN.open(each.id).truth[0, 0] for each in targets] == [7, 8, A.x]
    assert len({each.color for each in targets}) == 3
    ANN.remove_target(dog)
    assert (len(ANN.targets(id)), ANN.open(dog).truth) == (2, None)
    with pytest.raises(InputError, match="Dog was removed"):
        ANN.set_key(dog, 1, A)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda id: ANN.set_key(id, 12, A), "frames 0 to 11, not 12"),
        (lambda id: ANN.set_key(id, 1, (900, 900, 10, 10)), "outside"),
        (lambda id: ANN.add_target(id, "Target"), "already has"),
        (lambda id: ANN.rename_target(id, " "), "needs a name"),
        (ANN.remove_target, "that was added"),
    ],
)
def test_a_bad_edit_names_its_cause(upload, edit, cause):
    with pytest.raises(InputError, match=cause):
        edit(upload())


def test_the_first_releases_key_frames_stay_and_its_straight_lines_go(upload):
    id = upload()
    folder = Notes(digest_of("ann"), id).folder
    folder.mkdir(parents=True)
    record = {"boxes": np.linspace(A, B, 12).tolist(), "keyframes": {"0": A, "11": B}}
    (folder / "drawn.json").write_text(json.dumps({"subject": id, "target": None, "version": 1, **record}))
    assert frames(ANN.open(id).labelled) == [0, 11]
    ANN.set_key(id, 5, None)
    assert ANN.targets(id)[0].keys == {0: A, 5: None, 11: B}
