"""Each format gives the right boxes on the right frames of a clip, or is asked about."""

import json

import numpy as np
import pytest
from defusedxml import ElementTree
from hypothesis import given
from hypothesis import strategies as st

from tests.clips import write_images, write_video
from tracking import InputError, open_sequence, read_boxes
from tracking.sequences import NamedPath, format_boxes, format_targets, read_result
from tracking.sequences.annotations import parse_rows

COUNT = 12
RIGHT = np.array([[30 + 7 * frame, 45 + 3 * frame, 24, 18] for frame in range(COUNT)])
FRAMES = np.zeros((COUNT, 120, 160, 3), np.uint8)
ALL, TEXT_ORDER = range(COUNT), sorted(range(COUNT), key=str)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "clip.mp4", FRAMES)


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return write_images(tmp_path_factory.mktemp("images"), FRAMES, pattern="shot{}.jpg", first=0)


def lines(row, frames=ALL, header=""):
    """`row` is an f-string of the frame i and its true x, y, w, h."""
    rows = (eval(f"f'''{row}'''", dict(zip("ixywh", (i, *RIGHT[i].tolist()), strict=True))) for i in frames)
    return "\n".join([*filter(None, [header]), *rows]) + "\n"


def states(boxes, labelled=(True,) * COUNT):
    """For each frame, = for the true box, - for none, ? for unlabelled and X for another box."""
    return "".join(
        "?" if not known else "-" if np.isnan(box).all() else "=" if np.allclose(box, right, atol=1e-6) else "X"
        for box, right, known in zip(boxes, RIGHT, labelled, strict=True)
    )


def opened(clip, folder, name, text, **options):
    (folder / name).write_text(text, "utf-8")
    sequence = open_sequence(clip, folder / name, **options)
    return states(sequence.truth, sequence.labelled)


def coco(frames=ALL, seen=ALL, width=160):
    images = [{"id": 90 - i, "file_name": f"a/shot{i}.jpg", "width": width, "height": 120} for i in frames]
    boxes = [{"image_id": 90 - i, "category_id": 3, "bbox": RIGHT[i].tolist()} for i in seen]
    return json.dumps({"images": images, "annotations": boxes, "categories": [{"id": 3, "name": "tile"}]})


PERFECT = "=" * COUNT
MOT = "{i+1},1,{x+1},{y+1},{w},{h},"
CVAT_IMAGE = '<image id="{sorted(range(12), key=str).index(i)}" name="shot{i}.jpg">'
CVAT_IMAGE += '<polygon label="a" points="{x},{y};{x+w},{y+3};{x+2},{y+h}"/></image>'
READ = {
    "mot.csv": (lines(MOT + "0.9,-1,-1,-1", header="frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z"), PERFECT),
    "mot_gaps.txt": (lines(MOT + "1,1,1", [2, 3, 6]), "--==--=-----"),
    "mot_flags.txt": (lines(MOT + "{int(i != 4)},1,1") + lines("{i+1},2,5,5,9,9,0,7,1"), "====?======="),
    "nfs.txt": (lines('0 {x+1} {y+1} {x+w+1} {y+h+1} {i+1} {int(i == 2)} 0 1 "a b"'), "==-========="),
    "nfs_at_240.txt": (lines('0 {x+1} {y+1} {x+w+1} {y+h+1} 1 0 0 1 "a"', np.repeat(ALL, 8)), PERFECT),
    "vot_polygons.txt": (lines("{x+6},{y},{x+w},{y+5},{x+w-6},{y+h},{x},{y+h-5}"), PERFECT),
    "vot_masks.txt": (lines("m{x-1},{y-2},{w+3},{h+2},{2*(w+3)+1},{w},{(h-2)*(w+3)+3},1"), PERFECT),
    "vot_codes.txt": (lines("m{x},{y},{w},{h},0,{w*h}", range(10)) + "m0,0,0,0,0\n0\n", "==========-?"),
    "coco.json": (coco(TEXT_ORDER), PERFECT),
    "coco_part.json": (coco([0, 1, 2, 7], [0, 2, 7]), "=-=????=????"),
    "cvat_images.xml": (f"<annotations>{lines(CVAT_IMAGE, TEXT_ORDER)}</annotations>", PERFECT),
    "voc.csv": (
        lines(
            "shot{i}.jpg,160,120,a,{x},{y},{x+w},{y+h}", TEXT_ORDER, "filename,width,height,class,xmin,ymin,xmax,ymax"
        ),
        PERFECT,
    ),
    "paths.csv": (lines("C:\\\\clips\\\\shot{i}.JPG;{x};{y};{w};{h}", [11, 0], "Bild;x;y;w;h"), "=??????????="),
    "imagej.csv": (lines("{i+1},{x+w/2},{y+h/2},{x},{y},{w},{h}", header=" ,X,Y,BX,BY,Width,Height"), PERFECT),
    "imagej_slices.txt": (
        lines("1\t{x}\t{y}\t{w}\t{h}\t{i+1}", [2, 5], " \tBX\tBY\tWidth\tHeight\tSlice"),
        "??=??=??????",
    ),
    "late.csv": (lines("{i},{x},{y},{w},{h}", range(4, 12), "frame,x,y,w,h"), "????========"),
    "late_from_1.csv": (lines("{i+1},{x},{y},{w},{h}", range(4, 12), "frame,x,y,w,h"), "????========"),
    "sparse.csv": (lines("{i},{x},{y},{w},{h}", [0, 5], "frame,x,y,w,h") + "7,,,,\n", "=????=?-????"),
    "fractions.csv": (lines("{(x+w/2)/160},{(y+h/2)/120},{w/160},{h/120}", header="cx,cy,w,h"), PERFECT),
    "tuples.txt": (lines("({x}, {y}, {w}, {h})", range(11)) + "None\n", "===========-"),
    "numpy.txt": (lines("[np.int64({x}), np.int64({y}), np.int64({w}), np.int64({h})]"), PERFECT),
    "array.txt": (str(RIGHT.astype(float)), PERFECT),
    "list.json": (json.dumps(RIGHT.tolist(), indent=2), PERFECT),
}


@pytest.mark.parametrize("name", READ)
def test_a_known_format_lands_on_its_frames(video, images, tmp_path, name):
    text, expected = READ[name]
    assert opened(images, tmp_path, name, text) == expected
    if name != "cvat_images.xml":
        assert opened(video, tmp_path, name, text) == expected


@pytest.mark.parametrize(
    ("text", "cause", "columns"),
    [
        (lines("{x},{y},{x+w},{y+h}"), "leave the picture", "x1,y1,x2,y2"),
        (lines("{i},{x},{y},{x+w},{y+h}"), "leave the picture", "frame x1 y1 x2 y2"),
        (lines("{i+1},1,{x},{y},{x+w},{y+h},1,-1,-1,-1"), "leave the picture", "frame,id,x1,y1,x2,y2"),
        (lines("{i+1},{x},{y},{x+w},{y},{x+w},{y+h},{x},{y+h}"), "no known format", "frame,x1,y1,x2,y2,x3,y3,x4,y4"),
        (lines("{i},{x},{y},{w},{h}", TEXT_ORDER, "Bild,x,y,w,h"), "out of order", "frame,x,y,w,h"),
        (lines(MOT + "1,4"), 'no known format.*"frame,id,x,y,w,h,_,_"', "frame,id,x,y,w,h,_,_"),
        (lines("{x+1},{y+1},{w},{h},0.9"), 'no known format.*"x,y,w,h,_"', "x,y,w,h"),
        (lines("{x/160},{y/120},{w/160},{h/120}", header="x,y,w,h"), "a corner or the centre", "x,y,w,h"),
        (lines("{y},{x},{y+h},{x+w}", header="r0,c0,r1,c1"), "names no box columns", "top,left,bottom,right"),
        (lines("{i},{x},{y},{w},{h}", header=",0,1,2,3"), "names no box columns", "_,x,y,w,h"),
        (lines("shot{i}.jpg {x} {y} {x+w} {y+h}", TEXT_ORDER), 'no known format.*"file,', "file,x1,y1,x2,y2"),
    ],
)
def test_a_doubtful_table_is_asked_about_and_read_as_told(video, tmp_path, text, cause, columns):
    with pytest.raises(InputError, match=f"{cause}.*--columns"):
        opened(video, tmp_path, "boxes.txt", text)
    assert opened(video, tmp_path, "boxes.txt", text, columns=columns) == PERFECT


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (lines("{2*x},{2*y},{2*w},{2*h}", header="x,y,w,h"), {}, "larger picture"),
        (lines("{i+1},1,{2*x},{2*y},{2*w},{2*h},1,1,1"), {}, "larger picture"),
        (lines("{2*x},{2*y},{2*w},{2*h}"), {"columns": "x,y,w,h"}, "larger picture"),
        (lines("{1.4*x},{1.4*y+10},{1.4*w},{1.4*h}", header="x,y,w,h"), {}, "larger picture. If not"),
        (lines("1,9,{x},{y},{w},{h}", header=" ,Area,X,Y,Width,Height"), {}, 'centroid.*"_,_,cx,cy,w,h"'),
        (lines(MOT + "1", header="frame,id,bb_left,bb_top,bb_width,tall,conf"), {}, "names no box columns"),
        (coco(width=80), {}, "made for a picture of 80×120"),
        (lines("{x/3},{y/3},{(x+w)/3},{(y+h)/3}"), {}, "as two corners would"),
        (lines("{i},{x},{y},{w},{h}", range(3, 9), "frame,x,y,w,h"), {}, "from 0 or from 1.*first_frame="),
        (lines("{i},{x},{y},{w},{h}", range(1, 12), "frame,x,y,w,h"), {}, "from 0 or from 1"),
        (lines("{i+300},{x},{y},{w},{h}", header="frame,x,y,w,h"), {}, "from 300 to 311"),
        (lines("{x},{y},{w},{h}", header="x1,y1,x2,y2"), {}, "second corner lies before"),
        (lines("{i},{x},{y},{w},{h}"), {"columns": "frme,x,y,w,h"}, "Did you mean frame"),
        (lines("{i},{x},{y},{w},{h}", header="a,b,c,d,e"), {"columns": "x,y,w,h"}, "5 columns, not 4"),
        (lines("{x},{y},{w},{h}"), {"columns": "x,y,w"}, "does not make a box"),
        (lines(MOT + "0,1,1"), {}, "flagged 0"),
        ("m1,1,2,2,0,5\n", {}, "no VOT mask"),
        ('{"images": []}', {}, "not COCO"),
    ],
)
def test_boxes_that_do_not_suit_the_clip_are_refused(video, tmp_path, text, options, cause):
    with pytest.raises(InputError, match=cause):
        opened(video, tmp_path, "boxes.csv", text, **options)


def test_a_target_may_leave_the_picture(video, tmp_path):
    (tmp_path / "a.txt").write_text(lines("{60+10*i},{y},{w},{h}"))
    assert "3 of the 12 boxes" in open_sequence(video, tmp_path / "a.txt").notes[0]


def test_rows_may_go_by_the_numbers_of_the_images(tmp_path):
    folder = write_images(tmp_path / "late", FRAMES, first=300)
    text = lines("{i+300},{x},{y},{w},{h}", [1, 2, 9], "frame,x,y,w,h")
    assert opened(folder, tmp_path, "a.csv", text) == "?==??????=??"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\n" + lines("{x},{y},{w},{h}", range(1, 12)), PERFECT),
        (
            "1\n" + lines("{x},{y},{w},{h}", [1]) + "2\n0\n0\n1\n" + lines("{x},{y},{w},{h}", range(6, 12)),
            "==---=======",
        ),
        (lines(MOT + "0,-1,-1,-1", range(8)), "========----"),
        (lines("{x+1},{y+1},{w},{h}", [0, 1]) + "NaN,NaN,NaN,NaN\n" * 10, "==----------"),
        (lines("{x+1},{y+1},{w},{h}", [0]) + "900,900,5,5\n" * 11, "=XXXXXXXXXXX"),
    ],
)
def test_a_result_lies_on_the_clip_and_on_any_range_of_it(video, text, expected):
    sequence = open_sequence(video, RIGHT)
    boxes = read_result(sequence, "result.txt", text.encode())
    assert states(boxes) == expected
    np.testing.assert_array_equal(read_result(sequence.trim(1, 10), "result.txt", text.encode()), boxes[1:10])


def test_a_result_for_a_range_lies_on_that_range(video, tmp_path):
    part, boxes = open_sequence(video, RIGHT).trim(3, 8), RIGHT[3:8]
    run = format_boxes(boxes, start=3, status=["tracking"] * 5, time=part.times)
    for name, text in (("a.csv", run), ("a.csv", format_boxes(boxes)), ("a.txt", format_boxes(boxes, "otb"))):
        np.testing.assert_array_equal(read_result(part, name, text.encode()), boxes)
    assert opened(video, tmp_path, "run.csv", run) == "???=====????"
    assert states([*read_boxes(tmp_path / "run.csv"), *RIGHT[8:]]) == "---========="
    with pytest.raises(InputError, match="5 rows, but clip has 12 frames"):
        read_result(open_sequence(video), "a.txt", format_boxes(boxes, "otb").encode())


@pytest.mark.parametrize(
    ("layout", "name", "expected"),
    [("csv", "a.csv", "??==-?====??"), ("mot", "gt.txt", "--==--====--"), ("cvat", "a.xml", "??==--====??")],
)
def test_exported_targets_read_back(video, tmp_path, layout, name, expected):
    part, boxes = open_sequence(video).trim(2, 10), RIGHT[2:10].astype(float)
    boxes[2] = np.nan
    names = ['=SUM(A1), "ball" <b>', "車１"]
    targets = [NamedPath(names[0], boxes, np.arange(8) != 3), NamedPath(names[1], boxes + 0.123456789)]
    text, keys = format_targets(part, targets, layout), (1, 2) if layout == "mot" else names
    assert opened(video, tmp_path, name, text, target=keys[0]) == expected
    np.testing.assert_allclose(read_boxes(tmp_path / name, target=keys[1])[2:10], targets[1].boxes, atol=1e-8)


def test_exported_targets_follow_their_tools(video):
    part = open_sequence(video).trim(3, 6)
    targets = [NamedPath("@a", np.array([[1, 2, 3, 4], [np.nan] * 4, [1, 2, 3, 4]]), sure=[True, True, False])]
    assert format_targets(part, targets).splitlines()[::3] == [
        "frame,time,name,x,y,w,h,center_x,center_y,sure",
        f"5,{round(part.times[2], 6)},'@a,1,2,3,4,2.5,4,0",
    ]
    assert format_targets(part, targets, "mot") == "4,1,2,3,3,4,1,1,1\n6,1,2,3,3,4,1,1,1\n"
    root = ElementTree.fromstring(format_targets(part, targets, "cvat"))
    assert root.findtext("meta/task/labels/label/name") == root.find("track").get("label") == "@a"
    shapes = [[box.get(key) for key in ("frame", "outside", "xbr", "ybr")] for box in root.iter("box")]
    assert shapes == [["3", "0", "4", "6"], ["4", "1", "4", "6"], ["5", "0", "4", "6"]]


@given(st.lists(st.lists(st.booleans(), min_size=4, max_size=4), min_size=1, max_size=4))
def test_a_vot_mask_gives_the_box_around_its_pixels(mask):
    edges = np.flatnonzero(np.diff(np.ravel(mask), prepend=False))
    runs = np.diff([0, *edges, np.size(mask)])
    [box] = parse_rows("a.txt", f"m10,20,4,{len(mask)},{','.join(map(str, runs))}".encode()).boxes
    y, x = np.nonzero(mask)
    np.testing.assert_array_equal(box, [10 + x.min(), 20 + y.min(), np.ptp(x) + 1, np.ptp(y) + 1] if x.size else np.nan)
