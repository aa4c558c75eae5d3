import errno
import io
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tests.clips import moving_square, write_images, write_video, write_zip
from tracking import Box, InputError, limits
from tracking.sequences import Library, SequenceId, format_boxes
from tracking.storage import cache_folder, library_folder

FRAMES, BOXES = moving_square(12)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKLENS_HOME", str(tmp_path / "home"))


@pytest.fixture
def video(tmp_path):
    return "clip.mp4", io.BytesIO(write_video(tmp_path / "clip.mp4", FRAMES).read_bytes())


def table(boxes, name="boxes.csv"):
    return name, io.BytesIO(format_boxes(boxes).encode())


def uploads(library):
    return [entry for entry in library.entries() if entry.kind == "upload"]


def stored():
    return {path: path.read_bytes() for path in library_folder().rglob("*") if path.is_file() and path.name != "lock"}


def test_an_upload_outlives_its_process_and_the_cache(video):
    [entry] = Library("ann").add([table(BOXES), video])
    shutil.rmtree(cache_folder())
    assert uploads(Library("ann")) == [entry]
    assert np.array_equal(Library("ann").open(entry.id).truth, BOXES)
    assert video[1].getvalue() in stored().values()
    assert Library("ann").thumbnail(entry.id).startswith(b"\xff\xd8")


@pytest.mark.parametrize("prefix", ["", "Walk/"])
def test_images_arrive_unsorted_with_their_truth(tmp_path, prefix):
    folder = write_images(tmp_path / "a", FRAMES, BOXES, pattern="{}.png")
    [entry] = Library("ann").add(
        (prefix + path.name, io.BytesIO(path.read_bytes())) for path in sorted(folder.iterdir())
    )
    sequence = Library("ann").open(entry.id)
    assert sequence.name == ("Walk" if prefix else "Images from 1.png")
    assert np.array_equal(list(sequence), FRAMES)
    assert np.array_equal(sequence.truth, BOXES)


def test_a_zip_of_several_sequences_gives_an_entry_each(tmp_path):
    write_images(tmp_path / "all/Ann", FRAMES[:2])
    write_images(tmp_path / "all/Bob", FRAMES[:3], BOXES[:3])
    library = Library("ann")
    entries = library.add([("a.zip", io.BytesIO(write_zip(tmp_path / "a.zip", tmp_path / "all").read_bytes()))])
    assert [(entry.name, len(library.open(entry.id))) for entry in entries] == [("Ann", 2), ("Bob", 3)]
    shared = library.share(entries[1].id)
    assert np.array_equal(Library("bob").open(shared).truth, BOXES[:3])
    with pytest.raises(InputError, match="someone else's"):
        Library("bob").open(shared + "/0")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.mp4", "a.mp4 cannot be read"),
        ("a.zip", "not a zip"),
        ("a.csv", "no frames"),
        ("a.pdf", "no video"),
        ("../a.mp4", "outside"),
    ],
)
def test_a_refused_upload_names_the_cause_and_changes_nothing(video, name, cause):
    Library("ann").add([video])
    before = stored()
    with pytest.raises(InputError, match=cause):
        Library("ann").add([(name, io.BytesIO(b"something else"))])
    assert stored() == before


def test_an_upload_past_the_limit_is_refused(video, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    with pytest.raises(InputError, match="the limit is"):
        Library("ann").add([video])


def test_bad_ground_truth_does_not_cost_the_video(video):
    library = Library("ann")
    [entry] = library.add([video, ("boxes.csv", io.BytesIO(b"1,2,3,4\n1,2,x,4"))])
    assert "Line 2 of boxes.csv" in library.open(entry.id).notes[0]
    library.attach_truth(entry.id, [table(BOXES)])
    with pytest.raises(InputError, match="holds no boxes"):
        library.attach_truth(entry.id, [("worse.csv", io.BytesIO(b"hello"))])
    assert np.array_equal(library.open(entry.id).truth, BOXES)


def test_absence_flags_can_be_uploaded_beside_the_boxes(video):
    flags = "out_of_view.txt", io.BytesIO(b"0,1" + b",0" * 10)
    [entry] = Library("ann").add([video, flags, ("groundtruth.txt", io.BytesIO(format_boxes(BOXES, "otb").encode()))])
    assert np.isnan(Library("ann").open(entry.id).truth[:3, 0]).tolist() == [False, True, False]


def test_the_id_holds_the_object_the_alignment_and_the_range(video):
    rows = "".join(f"{frame},{key},{key},1,5,5\n" for frame in range(2, 8) for key in (7, 8))
    library = Library("ann")
    [entry] = library.add([video, ("a.csv", io.BytesIO(f"frame,id,x,y,w,h\n{rows}".encode()))])
    assert "2 objects" in library.open(entry.id).notes[0]
    assert "could count from 0 or from 1" in library.open(f"{entry.id}@target=8").notes[0]
    assert library.open(f"{entry.id}@target=8").truth is None
    chosen = f"{entry.id}@target=8,first=3,start=4"
    sequence = library.open(chosen)
    assert (sequence.start, sequence.stop, library.start_box(chosen)) == (4, 9, (8, 1, 5, 5))
    library.remember(chosen, Box(1, 2, 3, 4))
    assert (uploads(library)[0].id, library.start_box(chosen)) == (chosen, (1, 2, 3, 4))


def test_an_upload_is_private_and_a_share_link_is_read_only(video):
    ann, bob = Library("ann"), Library("bob")
    [entry] = ann.add([video])
    ann.set_keys(entry.id, dict(enumerate(BOXES)))
    assert uploads(bob) == []
    for action in (bob.open, bob.thumbnail, bob.share, bob.delete):
        with pytest.raises(InputError):
            action(entry.id)
    with pytest.raises(InputError):
        bob.open(entry.id.replace("upload:", "shared:"))

    link = ann.share(entry.id)
    assert np.array_equal(bob.open(link).truth, BOXES)
    bob.set_keys(link, dict(enumerate(BOXES + 1)))
    for action in (bob.delete, bob.unshare):
        with pytest.raises(InputError, match="your own"):
            action(link)
    assert np.array_equal(bob.open(link).truth, BOXES + 1)
    assert np.array_equal(ann.open(entry.id).truth, BOXES)

    ann.unshare(entry.id)
    with pytest.raises(InputError, match="someone else's"):
        bob.open(link)


def test_deleting_leaves_nothing_of_an_upload(video):
    library = Library("ann")
    [entry] = library.add([video])
    library.set_keys(entry.id, dict(enumerate(BOXES)))
    library.share(entry.id)
    library.delete(entry.id)
    assert stored() == {}


def test_deleting_takes_the_notes_of_those_it_was_shared_with(video):
    ann = Library("ann")
    [entry] = ann.add([video])
    earlier = ann.share(entry.id)
    Library("bob").set_key(earlier, 0, BOXES[0])
    ann.unshare(entry.id)
    later = ann.share(entry.id)
    [deleted] = ann.delete(entry.id)
    assert (set(deleted.ids), stored()) == ({entry.id, earlier, later}, {})


def test_clips_that_came_together_are_deleted_apart_unless_they_share_a_zip(video, tmp_path):
    for name in ("Cat", "Dog"):
        write_images(tmp_path / "all" / name, FRAMES[:2])
    archive = "pets.zip", io.BytesIO(write_zip(tmp_path / "a.zip", tmp_path / "all").read_bytes())
    image = "Walk/img/1.png", io.BytesIO((tmp_path / "all/Cat/img/0001.png").read_bytes())
    library = Library("ann")
    files = [
        ("a.mp4", video[1]),
        table(BOXES, "a.csv"),
        ("b.mp4", video[1]),
        table(BOXES + 1, "gt.csv"),
        archive,
        image,
    ]
    ids = {entry.name: entry.id for entry in library.add(files)}
    assert [entry.name for entry in library.deleted_with(ids["Dog"])] == ["Cat", "Dog"]
    for name in ("a", "Dog", "Walk"):
        library.delete(ids[name])
    assert {path.name for path in stored()} == {"b.mp4", "upload.json"}
    assert [entry.id for entry in uploads(library)] == [ids["b"]]
    assert (len(list(library.open(ids["b"]))), library.open(ids["b"]).truth) == (12, None)
    library.delete(ids["b"])
    assert stored() == {}


def test_a_visitor_past_the_quota_is_refused_until_they_delete_something(video):
    library = Library("ann", quota=int(1.5 * len(video[1].getvalue())))
    [entry] = library.add([video])
    before = stored()
    for action in (library.add, lambda files: library.attach_truth(entry.id, files)):
        with pytest.raises(InputError, match="room for 0 MB more"):
            action([video])
    assert stored() == before
    assert Library("bob", quota=library.quota).add([video])
    library.delete(entry.id)
    assert library.add([video])


@pytest.mark.parametrize("name", ["動画" * 50, "Видео номер 7 " * 18 + "я", "long" * 62])
def test_a_name_too_long_for_the_disk_is_shown_whole_and_still_matches_and_sorts(video, tmp_path, name):
    library = Library("ann")
    entries = library.add([(f"{name}.mp4", video[1]), table(BOXES, f"{name}_gt.csv"), ("other.mp4", video[1])])
    assert np.array_equal(library.open(next(entry.id for entry in entries if entry.name == name)).truth, BOXES)
    images = sorted(write_images(tmp_path / "a", FRAMES, pattern="{}.png").iterdir())
    [entry] = library.add((f"{name}/{name}{path.stem}{name[0]}.png", io.BytesIO(path.read_bytes())) for path in images)
    assert entry.name == name
    assert np.array_equal(list(library.open(entry.id)), FRAMES)


def test_adopting_keeps_ids_and_notes(video):
    [entry] = Library("ann").add([video])
    Library("ann").attach_truth(entry.id, [table(BOXES)])
    Library("host").adopt("ann")
    assert np.array_equal(Library("host").open(entry.id).truth, BOXES)
    assert uploads(Library("ann")) == []


def test_the_data_folder_is_all_that_ids_can_reach(tmp_path, video):
    write_images(tmp_path / "data/set @1/Zoë", FRAMES, BOXES)
    (tmp_path / "data/broken.zip").write_text("no zip")
    library = Library("ann", tmp_path / "data")
    [entry] = [entry for entry in library.entries() if entry.kind == "data"]
    assert (entry.id, entry.name, entry.summary) == ("data:set%20%401/Zo%C3%AB", "Zoë", "12 images in set @1")
    assert np.array_equal(library.open(entry.id).truth, BOXES)
    outside = str(tmp_path / "clip.mp4")
    for id in (
        "data:../clip.mp4",
        "data:%2E%2E/clip.mp4",
        f"data:{outside}",
        outside,
        "upload:../..",
        f"demo:{outside}",
    ):
        with pytest.raises(InputError):
            library.open(id)


def test_a_data_folder_around_the_library_shows_no_uploads(tmp_path, video):
    [entry] = Library("ann").add([video])
    bob = Library("bob", tmp_path)
    assert [entry.id for entry in bob.entries() if entry.kind == "data"] == ["data:clip.mp4"]
    with pytest.raises(InputError, match="no sequence"):
        bob.open(f"data:home/library/uploads/{SequenceId.parse(entry.id).path}/files/clip.mp4")


def test_a_full_disk_loses_nothing_and_still_opens_everything(video, monkeypatch):
    library = Library("ann")
    [entry] = library.add([video])
    library.set_keys(entry.id, dict(enumerate(BOXES)))
    before = stored()

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for action in (
        lambda: library.add([video]),
        lambda: library.set_keys(entry.id, dict(enumerate(BOXES + 1))),
        lambda: library.attach_truth(entry.id, [table(BOXES)]),
        lambda: library.share(entry.id),
    ):
        with pytest.raises(InputError, match="No space left"):
            action()
    assert stored() == before
    assert library.thumbnail(entry.id)
    assert np.array_equal(library.open(entry.id).truth, BOXES)


WRITER = """
import itertools, sys
from tracking.sequences import Library
library = Library("ann")
for step in itertools.count(1):
    [entry] = library.add([("clip.mp4", open(sys.argv[1], "rb"))])
    library.set_key(entry.id, 0, [1, 1, 8, 8 + step])
    print(entry.id, step, flush=True)
"""


def test_a_kill_loses_nothing_that_was_confirmed_and_shows_nothing_partial(tmp_path, video):
    confirmed = {}
    for delay in (0.003, 0.02, 0.05):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, tmp_path / "clip.mp4"], stdout=subprocess.PIPE, text=True
        ) as writer:
            first = writer.stdout.readline()
            time.sleep(delay)
            writer.kill()
            confirmed.update(line.split() for line in [first, *writer.stdout] if line.endswith("\n"))
    library = Library("ann")
    assert len(confirmed) >= 3
    assert all(len(list(library.open(entry.id))) == 12 for entry in uploads(library))
    assert all(library.open(id).truth[0, 3] == 8 + int(step) for id, step in confirmed.items())


def test_a_library_of_format_1_opens():
    shutil.copytree(Path(__file__).parent / "library_format_1", library_folder())
    library = Library("ann")
    [entry] = uploads(library)
    sequence = library.open(entry.id)
    assert (entry.name, entry.id.partition("@")[2]) == ("Café", "start=1")
    assert [frame[0, 0].tolist() for frame in sequence] == [[20, 20, 20], [30, 30, 30]]
    assert sequence.fingerprint == "244d49bd372aeb61a8ff26f2ee440bbb"
    assert np.array_equal(sequence.truth, [[1, 1, 2.5, 2], [np.nan] * 4], equal_nan=True)
    assert library.target(entry.id).keys == {1: (1, 1, 2.5, 2), 2: None}
    assert library.start_box(entry.id) == (0, 0, 3, 3)
    assert len(Library("bob").open("shared:8cac7fa3a74aef14c2fa755dced0bfb0")) == 3
    library.clear_keys(entry.id)
    assert library.open(entry.id).truth.tolist() == [[0, 1, 2, 3]] * 2


def test_a_newer_format_is_refused_and_left_alone(video):
    [entry] = Library("ann").add([video])
    [record] = library_folder().rglob("upload.json")
    record.write_text(json.dumps({"version": 2}))
    with pytest.raises(InputError, match="newer TrackLens"):
        Library("ann").open(entry.id)
    Library("ann").add([video])
    assert json.loads(record.read_text()) == {"version": 2}
