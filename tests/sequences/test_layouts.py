"""Data sets open as they are downloaded, and nothing that they are read from counts as a place to save."""

import io
import shutil
import zipfile
from pathlib import PureWindowsPath

import numpy as np
import pytest
from PIL import Image

from tests.clips import write_video, write_zip
from tracking import InputError, open_sequence
from tracking.cli import main
from tracking.sequences import dataset_of, find_sequences, is_input
from tracking.sequences.files import path_parts

BOXES = np.array([[4 + 2 * frame, 12, 8, 6] for frame in range(4)])
OTB = [f"{x + 1},{y + 1},{w},{h}\n" for x, y, w, h in BOXES]
ROWS, FROM_0 = "".join(OTB), "".join(f"{x},{y},{w},{h}\n" for x, y, w, h in BOXES)
MOT = "".join(f"{frame},1,{row.strip()},1,1,1\n" for frame, row in enumerate(OTB, 1))
NFS = "".join(f'0 {x + 1} {y + 1} {x + w + 1} {y + h + 1} {i} 0 0 1 "a"\n' for i, (x, y, w, h) in enumerate(BOXES, 1))
YOLO = [f"0 {(x + w / 2) / 32} {(y + h / 2) / 24} {w / 32} {h / 24}\n" for x, y, w, h in BOXES]


def png(value=0, box=(0, 0, 0, 0), mode="L"):
    x, y, w, h = box
    image, data = Image.new(mode, (32, 24)), io.BytesIO()
    if mode == "P":
        image.putpalette([*range(256)] * 3)
        image.putpixel((0, 0), 255)
    image.paste(value, (x, y, x + w, y + h))
    image.save(data, "PNG")
    return data.getvalue()


def each(pattern, contents=None, first=1):
    return {pattern.format(number): content for number, content in enumerate(contents or [png()] * 4, first)}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def masks(value, mode):
    frames = each("JPEGImages/480p/a/{:05}.png", first=0)
    return frames | each("Annotations/480p/a/{:05}.png", [png(value, box, mode) for box in BOXES.tolist()], 0)


UAV = {"anno/UAV123/a.txt": ROWS, "anno/UAV123/att/a.txt": "1,0,0,1,0,0,0,0,0,0,0,0", "anno/UAV20L/a.txt": OTB[0]}
LASOT = {"a/groundtruth.txt": ROWS, "a/out_of_view.txt": "0,0,0,0", "att/a.txt": "1" + ",0" * 13, "a/nlp.txt": "a tile"}
VOT = {"a/groundtruth.txt": FROM_0, "a/sequence": "", "a/size_change.tag": "0\n1\n", "a/occlusion.tag": "0\n0\n"}
LAYOUTS = [
    (
        "OTB",
        ["Fast motion", "Occlusion"],
        each("a/img/{}.png") | {"a/groundtruth_rect.txt": ROWS, "a/attrs.txt": "OCC, FM"},
    ),
    ("UAV123", ["Fast motion", "Scale variation"], each("data_seq/UAV123/a/{:06}.png") | UAV),
    ("LaSOT", ["Illumination variation"], each("a/img/{}.png") | LASOT),
    ("VOT", ["Size change"], each("a/color/{}.png") | VOT),
    ("TrackingNet", [], each("TRAIN_0/frames/a/{}.png", first=0) | {"TRAIN_0/anno/a.txt": ROWS}),
    ("NfS", [], each("a/30/a/{:05}.png") | {"a/30/a.txt": NFS}),
    ("MOTChallenge", [], each("a/img1/{}.png") | {"a/gt/gt.txt": MOT, "a/gt/labels.txt": "tile", "a/seqinfo.ini": ""}),
    ("DAVIS", [], masks(255, "L")),
    ("DAVIS", [], masks(2, "P")),
    ("DAVIS", [], masks((128, 0, 0), "RGB")),
    ("", [], each("a/images/{}.png") | each("a/labels/{}.txt", YOLO) | {"a/labels/classes.txt": "tile"}),
    ("", [], each("images/a/{}.png") | each("labels/a/{}.txt", YOLO)),
    ("", [], each("a/{}.png") | each("a/{}.txt", YOLO)),
]


@pytest.mark.parametrize(("dataset", "attributes", "files"), LAYOUTS)
def test_a_download_opens_with_its_truth_also_from_a_zip(tmp_path, dataset, attributes, files):
    folder = write(tmp_path / "download", files)
    for sequence in (open_sequence(folder), *find_sequences(write_zip(tmp_path / "download.zip", folder))):
        np.testing.assert_allclose(sequence.truth, BOXES)
        found = dataset_of(sequence.ref.open())
        assert (sequence.name, sequence.notes, found.name, [*found.attributes]) == ("a", (), dataset, attributes)


def test_temple_color_says_which_images_are_annotated(tmp_path):
    files = {"a_gt.txt": "".join(OTB[1:3]), "a_frames.txt": "2,3", "a_att.txt": "SV\n"}
    sequence = open_sequence(write(tmp_path / "a", each("img/{:04}.png") | files))
    assert sequence.labelled.tolist() == [False, True, True, False]
    np.testing.assert_array_equal(sequence.truth[1:3], BOXES[1:3])
    assert dataset_of(sequence).attributes == ("Scale variation",)


def test_uav123s_parts_are_sequences_of_their_own(tmp_path):
    config = "struct('name','a_{}','path','D:\\a','startFrame',{},'endFrame',{},'nz',6),...\n"
    files = {"anno/UAV123/a_1.txt": OTB[0], "anno/UAV123/a_2.txt": "".join(OTB[2:])}
    files["configSeqs.m"] = config.format(1, 1, 1) + config.format(2, 3, 4)
    found = find_sequences(write(tmp_path, each("data_seq/UAV123/a/{:06}.png") | files))
    assert [(each.name, each.start, each.stop) for each in found] == [("a_1", 0, 1), ("a_2", 2, 4)]
    np.testing.assert_array_equal(found[1].truth, BOXES[2:])


def test_trackingnets_test_set_opens_from_its_zips_with_a_start_box(tmp_path):
    write(tmp_path, {"anno/a.txt": OTB[0], "zips/a.zip": b""})
    with zipfile.ZipFile(tmp_path / "zips" / "a.zip", "w") as archive:
        for name, content in each("{}.png").items():
            archive.writestr(name, content)
    [sequence] = find_sequences(tmp_path)
    assert (sequence.name, sequence.labelled.tolist()) == ("a", [True, False, False, False])


def test_got10k_gives_its_cover_for_the_sequences_range(tmp_path):
    write(tmp_path, each("{}.png") | {"groundtruth.txt": ROWS, "cover.label": "8\n7\n0\n5\n"})
    found = dataset_of(open_sequence(tmp_path).trim(1))
    assert (found.name, found.cover.tolist()) == ("GOT-10k", [7, 0, 5])


def test_yolos_empty_file_is_absence_and_a_missing_one_says_nothing(tmp_path):
    sequence = open_sequence(write(tmp_path, each("images/{}.png") | each("labels/{}.txt", [YOLO[0], "", YOLO[2]])))
    assert (sequence.labelled.tolist(), np.isnan(sequence.truth[:, 0]).tolist()) == ([1, 1, 1, 0], [0, 1, 0, 1])


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "clip.mp4", np.zeros((4, 24, 32, 3), np.uint8))


def test_a_video_finds_the_file_of_its_name_and_offers_another(video, tmp_path):
    write(
        tmp_path, {"boxes.txt": ROWS, "clip.txt": "Filmed on 3 May", "clip.json": '{"title": "a"}', "readme.txt": "Hi"}
    )
    [offer] = open_sequence(video).notes
    assert (open_sequence(video).truth, offer.count(".txt"), "boxes.txt" in offer) == (None, 1, True)
    (tmp_path / "boxes.txt").replace(tmp_path / "clip.txt")
    np.testing.assert_array_equal(open_sequence(video).truth, BOXES)


@pytest.mark.parametrize("name", ["video.mp4", "clip.mp4"])
def test_clips_of_one_name_are_named_after_their_folders(video, tmp_path, name):
    for folder in ("Deer", "Dog"):
        shutil.copy(video, write(tmp_path / "set" / folder, {"groundtruth_rect.txt": ROWS}) / name)
    assert [sequence.name for sequence in find_sequences(tmp_path / "set")] == ["Deer", "Dog"]
    assert open_sequence(tmp_path / "set" / "Dog" / name).name == ("Dog" if name == "video.mp4" else "clip")


def test_the_command_line_takes_columns_and_starts_on_the_first_box(video, tmp_path, capsys):
    write(
        tmp_path,
        {"clip.txt": "".join(f"{i} 7 {x} {y} {x + w} {y + h}\n" for i, (x, y, w, h) in [*enumerate(BOXES)][2:])},
    )
    command = ["track", str(video), "--tracker", "wmil", "--out", str(tmp_path / "run.csv")]
    assert main(command) == 2
    assert "--columns" in capsys.readouterr().err
    assert main([*command, "--columns", "frame,_,x1,y1,x2,y2"]) == 0
    assert "Starting on frame 2" in capsys.readouterr().err


def test_inputs_and_would_be_truth_are_known(video, tmp_path):
    write(tmp_path, {"other/boxes.csv": FROM_0, "old.csv": FROM_0})
    (tmp_path / "link.mp4").hardlink_to(video)
    sequence = open_sequence(video, tmp_path / "other" / "boxes.csv").trim(1)
    taken = ["clip.mp4", "link.mp4", "other/../other/boxes.csv", "clip.txt", "CLIP_gt.csv", "clip.csv"]
    free = ["old.csv", "clip.html", "clip.png", "other/clip.txt"]
    assert [name for name in taken + free if is_input(sequence, tmp_path / name)] == taken
    assert not is_input(sequence, tmp_path / "clip.csv", run_csv=True)
    (tmp_path / "clip.csv").write_text(FROM_0)
    assert is_input(sequence, tmp_path / "clip.csv", run_csv=True)


def test_frames_side_files_and_archives_are_inputs(tmp_path):
    folder = write(tmp_path / "set", each("a/img/{}.png") | LASOT)
    for name in ("a/img/1.png", "a/img/new.jpg", "a/groundtruth.txt", "a/out_of_view.txt", "a/gt/gt.txt"):
        assert is_input(open_sequence(folder, False), folder / name), name
    archive = write_zip(tmp_path / "set.zip", folder)
    assert is_input(open_sequence(archive), archive)
    assert not is_input(open_sequence(archive), tmp_path / "run.txt")


@pytest.mark.parametrize(
    "names",
    [
        ["t9.9", "t9.95", "t10", "t10.05"],
        ["0.0", "0.25", "0.5", "0.75"],
        ["1.8", "1.9", "1.10", "1.11"],
        ["1.7", "1.9", "1.11"],
    ],
)
def test_images_named_by_time_or_by_counter_are_in_order(tmp_path, names):
    write(tmp_path, {f"{name}.png": png(shade, (0, 0, 1, 1)) for shade, name in enumerate(names)})
    assert [frame[0, 0, 0] for frame in open_sequence(tmp_path)] == list(range(len(names)))


@pytest.mark.parametrize(
    "path", ["./D:/Videos/a.mp4", "a/D:b.mp4", "C:a", "//host/share", "\\a", "a/../b", "a\\.. \\b"]
)
def test_a_path_that_would_leave_its_folder_on_windows_is_refused(path):
    with pytest.raises(InputError, match="outside its folder"):
        path_parts(path, "The link")


def test_a_path_with_a_time_in_it_stays_inside():
    assert PureWindowsPath("C:/data").joinpath(*path_parts("./a/12:30.mp4", "")).is_relative_to("C:/data")
