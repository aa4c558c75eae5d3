import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clips import moving_square, write_images, write_video
from tracking import InputError, open_sequence, read_boxes
from tracking.sequences import find_sequences, format_boxes
from tracking.sequences.annotations import parse_rows
from tracking.sequences.annotations.objects import choose, objects_from

NONE = [np.nan] * 4
TWO = [[10.5, 20, 30, 40], [1011, 21.25, 31, 41]]
FRAMES, BOXES = moving_square(12)


def parse(text, name="boxes.csv", target=None, columns=None):
    found = choose(name, objects_from(name, parse_rows(name, text.encode(), columns), None), target)
    return found.laid(0, found.length)[0]


def assert_boxes(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-8)


@pytest.mark.parametrize(
    "text",
    [
        "10.5,20,30,40\n1011,21.25,31,41",
        "10.5\t20\t30\t40\n1011,21.25,31,41\n",
        "  10.5  20 30 40 \r\n\r\n1.011e3 21.25 31 41\r\n\r\n",
        "\ufeff10,5;20;30;40\r\n1 011,00;21,25;31;41\r\n",
        "10,5\t20\t30\t40\n1011\t21,25\t31\t41\n",
        '"10.5", "20", "30", "40",\n"1,011.00","21.25","31","41",\n',
        "Boxes of clip 7\n\n10.5,20,30,40\n# checked\n1011,21.25,31,41\n",
        "My boxes;;;\n;;;\nX;Y;Width;Height\n10,5;20;30;40\n1.011,0;21,25;31;41\n",
        "H (px),W (px),Top,Left\n40,30,20,10.5\n41,31,21.25,1011\n",
        "# x y w h\n10.5 20 30 40\n1011 21.25 31 41\n",
        "# x,y,w,h\n10.5 20 30 40\n1011 21.25 31 41\n",
        "Boxes as x y w h\nx,y,w,h,unit\n10.5,20,30,40,px\n1011,21.25,31,41,px\n",
        ",x,y,w,h\n0,10.5,20,30,40\n1,1011,21.25,31,41\n",
        'Frame,x,y,w,h,note\n,px,px,px,px,\n2,1011,21.25,31,41,"a;\nb"\n,,,,,\n1,10.5,20,30,40,=1\n',
        '"x,y,w,h"\n"10.5,20,30,40"\n"1011,21.25,31,41"\n',
        "x,y,w,h, \n10.5,20,30,40,1\n1011,21.25,31,41,2\n",
        "frame,x,y,w,h,note\n-,-,-,-,-,\n0,10.5,20,30,40\n1,1011,21.25,31,41,seen,\n",
        "1,10.5,20,30,40\n2,1011,21.25,31,41\n",
        "x1,y1,x2,y2\n10.5,20,40.5,60\n1011,21.25,1042,62.25\n",
        "xmin,xmax,ymin,ymax\n10.5,40.5,20,60\n1011,1042,21.25,62.25\n",
        "center_x,center_y,w,h\n25.5,40,30,40\n1026.5,41.75,31,41\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert_boxes(parse(text), TWO)


@pytest.mark.parametrize(
    "absent", ["NaN,NaN,NaN,NaN", ",,,", "0,0,0,0", "-1,-1,-1,-1", "5,5,0,9", "NA,NA,NA,NA", "#N/A,#N/A,#N/A,#N/A"]
)
@pytest.mark.parametrize("header", ["", "x,y,w,h\n"])
def test_empty_boxes_are_absent_and_keep_their_row(absent, header):
    assert_boxes(parse(f"{header}{absent}\n1,2,3,4\n{absent}\n1,2,3,4\n"), [NONE, [1, 2, 3, 4]] * 2)


def test_frames_that_a_table_skips_or_flags_have_no_box():
    assert_boxes(parse("frame,x,y,w,h,absent\n0,1,2,3,4,0\n2,1,2,3,4,0\n3,1,2,3,4,1"), [[1, 2, 3, 4], NONE] * 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("1,2,3,4\n1,2,3\n1,2,3,4", "Line 2 .* 3 values"),
        ("1,2,3,4\n1,5,2,3,4\n1,2,3,4", "Line 2 .* 5 values"),
        ("#REF!,2,3,4\n1,2,3,4", "Line 1 .* '#REF!'"),
        ("1,2,3,4\n1,,3,4", "Line 2 .* part of a box"),
        ("x,y,w,h\n-,-,-,-\n1,2,3,4", "Line 2 .* units or a frame"),
        ("frame,id,bb_left,bb_top,bb_width,bb_height\n,1,1,2,3,4\n2,1,1,2,3,4", "Line 2 .* no frame number"),
        ("a,b,c,d\n1,2,3,4", "names no box columns"),
        ("x,y,w,h\n1,5,2,3,4", "5 values under 4"),
        ("Frame No x y w h score\n0 1 2 3 4 1", "6 values under 7"),
        ("x,y,w,h,gt_x\n1,2,3,4,5", "more than one column for x"),
        ("7,2,3,4,0.9\n5,2,3,4,0.8", "5 values a row and no header"),
        ('"1,011",2.5,3,4', "thousands separator"),
        ("1.011;2,5;3;4", "thousands separator"),
        ("1.011;2;3;4", "thousands separator"),
        ("0.5,0.5,0.1,0.2", "fractions of the frame"),
        ("frame,x,y,w,h\n0,1,2,3,4\n0,5,6,7,8", "two boxes on one frame"),
        ("frame,x,y,w,h\n0,1,2,3,4\n9e11,1,2,3,4", "the limit is"),
        ("1\x002\x00", "not UTF-8"),
        ("<annotations><track", "not well-formed"),
        ("<html/>", "no boxes"),
    ],
)
def test_an_ambiguous_or_broken_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


@given(st.text('0123456789.,;\t \n"xywh-#e', max_size=60))
def test_any_text_gives_boxes_or_a_message(text):
    try:
        assert parse(text).shape[1] == 4
    except InputError as error:
        assert "boxes.csv" in str(error)


@pytest.mark.parametrize(
    ("name", "text", "box"),
    [
        ("groundtruth_rect.txt", "11,21,30,40", [10, 20, 30, 40]),
        ("groundtruth_rect.txt", "x,y,w,h\n11,21,30,40", [10, 20, 30, 40]),
        ("bird1_1.txt", "11,21,30,40", [10, 20, 30, 40]),
        ("mine.txt", "x\ty\tw\th\n10\t20\t30\t40", [10, 20, 30, 40]),
        ("groundtruth.txt", "20,20,40,30,30,60,10,50", [10, 20, 30, 40]),
        ("gt.txt", "1,7,11,21,30,40,1,-1,-1,-1", [10, 20, 30, 40]),
        (
            "a.xml",
            '<dataset><frame number="0"><objectlist><object id="0">'
            '<box xc="25" yc="40" w="30" h="40"/></object></objectlist></frame></dataset>',
            [10, 20, 30, 40],
        ),
        (
            "a.xml",
            '<annotations><image id="0">'
            '<box label="car" xtl="5" ytl="25" xbr="45" ybr="55" rotation="90"/></image></annotations>',
            [10, 20, 30, 40],
        ),
    ],
)
def test_each_format_has_its_origin(name, text, box):
    assert_boxes(parse(text, name), [box])


def test_without_a_clip_a_late_frame_number_is_asked_about(tmp_path):
    (tmp_path / "a.csv").write_text("frame,x,y,w,h\n2,1,2,3,4")
    with pytest.raises(InputError, match="start at 2"):
        read_boxes(tmp_path / "a.csv")
    assert_boxes(read_boxes(tmp_path / "a.csv", first_frame=1), [NONE, [1, 2, 3, 4]])


def test_the_origin_can_be_overridden(tmp_path):
    (tmp_path / "a.txt").write_text("10,20,30,40")
    assert_boxes(read_boxes(tmp_path / "a.txt", origin=0), [[10, 20, 30, 40]])


@pytest.mark.parametrize(
    ("layout", "name"), [("csv", "a.csv"), ("csv", "a.txt"), ("otb", "Woman.txt"), ("got10k", "a_001.txt")]
)
@given(st.lists(st.one_of(st.just(NONE), st.tuples(*[st.floats(-50, 4000)] * 2, *[st.floats(2, 999)] * 2)), max_size=5))
def test_exports_read_back(layout, name, rows):
    boxes = [*rows, (0, 1.125, 3, 4)]
    assert_boxes(parse(format_boxes(boxes, layout), name), boxes)


def test_text_in_an_export_is_no_formula():
    assert format_boxes([[-1, 2, 3, 4.5]], name=["=A1"]) == "frame,x,y,w,h,name\n0,-1,2,3,4.5,'=A1\n"


def test_one_of_several_objects_must_be_chosen():
    mot = "1,1,11,21,30,40,1,1,1\n2,1,11,21,30,40,1,1,1\n2,9,6,7,8,9,1,1,1\n3,1,11,21,30,40,1,1,1\n"
    with pytest.raises(InputError, match=r"2 objects\. Choose one of 1, 9"):
        parse(mot)
    assert_boxes(parse(mot, target=9), [NONE, [5, 6, 8, 9], NONE])


def test_cvat_outside_is_absent_up_to_the_tasks_size():
    box = '<box frame="{}" outside="{}" xtl="1" ytl="2" xbr="4" ybr="6"/>'
    track = f'<track id="3">{box.format(1, 0)}{box.format(2, 1)}</track>'
    text = f"<annotations><meta><job><size>4</size></job></meta>{track}</annotations>"
    assert_boxes(parse(text, "a.xml"), [NONE, [1, 2, 3, 4], NONE, NONE])


@pytest.mark.parametrize(
    ("name", "flags", "text"),
    [
        ("cat-1.txt", "absent/cat-1.txt", "0\n1\n"),
        ("groundtruth.txt", "out_of_view.txt", "0,1"),
        ("groundtruth.txt", "full_occlusion.txt", "0,1\n"),
        ("groundtruth.txt", "absence.label", "0\r\n1\r\n"),
    ],
)
def test_absence_flags_beside_the_boxes_apply(tmp_path, name, flags, text):
    (tmp_path / "absent").mkdir()
    (tmp_path / name).write_text("2,3,3,4\n2,3,3,4\n")
    (tmp_path / flags).write_text(text)
    assert_boxes(read_boxes(tmp_path / name), [[1, 2, 3, 4], NONE])


def test_xml_entities_are_refused(tmp_path):
    (tmp_path / "private").write_text("5")
    for entity in (f'SYSTEM "{(tmp_path / "private").as_uri()}"', '"5"'):
        with pytest.raises(InputError, match="entities"):
            parse(f"<!DOCTYPE a [<!ENTITY e {entity}>]><annotations>&e;</annotations>", "a.xml")


def test_differing_counts_are_both_given_and_never_guessed(tmp_path):
    write_images(tmp_path, FRAMES, BOXES[3:10], first=4)
    with pytest.raises(InputError, match="12 frames, but its ground truth has 7 rows"):
        open_sequence(tmp_path)
    sequence = open_sequence(tmp_path, first_frame=3)
    assert np.array_equal(list(sequence), FRAMES[3:10])
    assert_boxes(sequence.truth, BOXES[3:10])
    assert open_sequence(tmp_path, False).truth is None


def test_spare_rows_before_the_first_frame_can_be_skipped(tmp_path):
    assert_boxes(open_sequence(write_images(tmp_path, FRAMES[2:], BOXES), first_frame=-2).truth, BOXES[2:])


@pytest.mark.parametrize(
    ("name", "frames", "rows", "start"), [("David", 770, 471, 299), ("David", 471, 471, 0), ("Football1", 81, 74, 0)]
)
def test_otbs_partly_annotated_sequences_open_on_their_annotated_frames(tmp_path, name, frames, rows, start):
    folder = write_images(tmp_path / name, np.zeros((frames, 2, 2), np.uint8), [[0, 0, 2, 2]] * rows)
    sequence = open_sequence(folder)
    assert (sequence.start, len(sequence)) == (start, rows)


def test_otbs_numbered_files_are_objects_and_an_empty_one_is_none(tmp_path):
    folder = write_images(tmp_path / "Human4", FRAMES)
    (folder / "groundtruth_rect.1.txt").write_text("\n")
    (folder / "groundtruth_rect.2.txt").write_text(format_boxes(BOXES, "otb"))
    assert_boxes(open_sequence(folder).truth, BOXES)
    (folder / "groundtruth_rect.1.txt").write_text(format_boxes(BOXES + 1, "otb"))
    with pytest.raises(InputError, match="Choose one of 1, 2"):
        open_sequence(folder)
    assert_boxes(open_sequence(folder, target=1).truth, BOXES + 1)
    assert [sequence.name for sequence in find_sequences(tmp_path)] == ["Human4.1", "Human4.2"]


def test_got10ks_test_layout_gives_the_start_box_alone(tmp_path):
    write_images(tmp_path, FRAMES, pattern="{:08d}.jpg")
    (tmp_path / "groundtruth.txt").write_text("5.0000,22.0000,21.0000,21.0000\n")
    assert_boxes(open_sequence(tmp_path).truth, [BOXES[0], *[NONE] * 11])
    assert open_sequence(tmp_path).labelled.sum() == 1


def test_a_result_file_beside_a_video_is_not_taken_for_its_truth(tmp_path):
    (tmp_path / "a.csv").write_text(format_boxes(BOXES, confidence=[1] * 12, status=["tracking"] * 12))
    assert open_sequence(write_video(tmp_path / "a.mp4", FRAMES)).truth is None
