import io
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import tracking
from tracking.exports import Overlays, boxes_text, export_frame, export_video
from tracking.figures import style
from tracking.figures.shapes import ColorBar, Dots, Heatmap, Layer, Line, Picture, Rect, Regions
from tracking.geometry import Box, corners
from tracking.runs import Run, import_result

BARE = Overlays(box=False, truth=False, trail=False, status=False)
BOX = replace(BARE, box=True)


@pytest.fixture
def run():
    """A box that steps 8 pixels a frame across a dark scene, and is missing on the last."""
    sequence = tracking.open_sequence("scene:subject=shuttle,backdrop=space,frames=24,resolution=180")
    boxes = np.array([(20 + 8 * index, 40, 60, 30) for index in range(24)], float)
    boxes[-1] = np.nan
    return import_result(sequence, boxes, "Steps")


def picture(runs, frame, overlays):
    return np.asarray(Image.open(io.BytesIO(export_frame(runs, frame, overlays))))


def span(pixels, color, tolerance=45):
    """The left, top, right and bottom of the pixels of this colour."""
    y, x = np.nonzero(np.abs(pixels.astype(int) - style.rgb(color)).max(axis=2) < tolerance)
    return np.array([*np.percentile([x, y], 3, axis=1), *np.percentile([x + 1, y + 1], 97, axis=1)])


def with_layer(*shapes, opacity=1.0, bar=None):
    return replace(BARE, layers=(Layer("test", "Score", lambda _: shapes, bar),), opacity=opacity)


def test_a_picture_without_overlays_is_the_frame(run):
    assert np.array_equal(picture(run, 5, BARE), run.sequence[5])


@pytest.mark.parametrize("name", ["box", "truth", "trail", "status", "zoom"])
def test_each_overlay_can_be_shown_alone(run, name):
    assert (picture(run, 10, replace(BARE, **{name: True})) != run.sequence[10]).any(axis=2).sum() > 50


def test_the_box_and_the_truth_are_drawn_where_they_are(run):
    pixels, (x, y, w, h) = picture(run, 5, replace(BOX, truth=True)), run.sequence.truth[5]
    assert span(pixels, style.OBJECT) == pytest.approx((60, 40, 120, 70), abs=2)
    assert span(pixels, style.TRUTH) == pytest.approx((x, y, x + w, y + h), abs=1.5)


def test_a_box_with_an_angle_is_turned_clockwise(run):
    turned = Run(run.recipe, run.sequence, replace(run.record, angles=np.full(len(run), 30.0)))
    pixels = picture(turned, 5, BOX)
    for x, y in corners(Box(*run.boxes[5]), 30).astype(int):
        assert pixels[y, x] == pytest.approx(style.rgb(style.OBJECT), abs=50)


def test_a_missing_box_and_an_absent_target_draw_nothing(run):
    blind = import_result(run.sequence.with_truth(np.full((24, 4), np.nan)), run.boxes)
    assert np.array_equal(picture(blind, 23, replace(BOX, truth=True, zoom=True)), run.sequence[23])


def test_several_runs_keep_their_colours_together_and_side_by_side(run):
    runs = [run, import_result(run.sequence, run.boxes + np.array([0, 70, 0, 0]), "Lower")]
    assert span(picture(runs, 5, BOX)[60:], style.run_color(1), 20) == pytest.approx((60, 50, 120, 80), abs=2)
    apart = picture(runs, 5, replace(BOX, side_by_side=True))
    assert apart.shape == (180, 640, 3)
    assert span(apart[60:], style.run_color(1), 20) == pytest.approx((380, 50, 440, 80), abs=2)


def test_zoom_centres_the_target_and_keeps_its_box_on_it(run):
    still = import_result(run.sequence, np.tile((150, 80, 20, 20), (24, 1)))
    half = 180 / 2 / 2
    expected = (160 - half, 90 - half, 160 + half, 90 + half)
    assert span(picture(still, 5, replace(BOX, zoom=True)), style.OBJECT) == pytest.approx(expected, abs=2)


def test_a_heatmap_covers_its_box_cell_by_cell_and_is_clear_at_nan(run):
    heatmap = Heatmap([[1, np.nan], [np.nan, -1]], Box(-10, 20, 60, 40), smooth=False)
    expected = run.sequence[0]
    expected[20:40, :20], expected[40:60, 20:50] = style.rgb(style.SIGNED[-1]), style.rgb(style.SIGNED[0])
    assert np.array_equal(picture(run, 0, with_layer(heatmap)), expected)
    assert picture(run, 0, with_layer(heatmap, opacity=0.5)) == pytest.approx(expected / 2 + run.sequence[0] / 2, abs=1)


@pytest.mark.parametrize(
    "shape",
    [
        Rect(Box(100, 50, 20, 20), fill=1, width=0),
        Line([(100, 50), (np.nan, 0), (120, 50), (120, 70), (100, 70)], closed=True),
        Dots([(102, 52), (118, 68), (np.nan, 0)], style.PROBE),
        Picture(np.full((2, 2, 3), style.rgb(style.PROBE), np.uint8), Box(100, 50, 20, 20)),
    ],
)
def test_every_kind_of_shape_lands_in_place(run, shape):
    unseen = Regions([[0]], Box(0, 0, 9, 9), ["tip"]), Heatmap([[1]], Box(900, 0, 9, 9)), Line([])
    assert span(picture(run, 0, with_layer(shape, *unseen)), style.PROBE) == pytest.approx((100, 50, 120, 70), abs=2)


def test_a_layer_brings_its_colour_bar(run):
    pixels = picture(run, 0, with_layer(bar=ColorBar(style.MAGNITUDE, 0, 1)))
    assert span(pixels[150:], style.MAGNITUDE[0], 9)[0] < span(pixels[150:], style.MAGNITUDE[-1], 9)[0]


def test_each_frame_of_an_mp4_has_its_own_box(run, tmp_path):
    reports = []
    export_video(run, tmp_path / "a.MP4", BOX, start=4, stop=20, progress=lambda *counts: reports.append(counts))
    with av.open(str(tmp_path / "a.MP4")) as file:
        lefts = [span(frame.to_ndarray(format="rgb24"), style.OBJECT)[0] for frame in file.decode(video=0)]
    assert lefts == pytest.approx(run.boxes[4:20, 0], abs=2)
    assert reports == [(done, 16) for done in range(1, 17)]


def test_a_gif_loops_and_keeps_the_clips_duration_and_colours(run, tmp_path):
    export_video(run, tmp_path / "a.gif", BOX, longest_side=160)
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.size, gif.info["loop"]) == ((160, 90), 0)
        frames = [(np.asarray(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(gif)]
    assert sum(duration for _, duration in frames) == pytest.approx(24 / 30 * 1000, abs=20)
    assert [span(pixels, style.OBJECT, 10)[0] for pixels, _ in frames] == pytest.approx(run.boxes[::2, 0] / 2, abs=2)


@pytest.mark.parametrize("layout", ["csv", "otb", "got10k"])
def test_exported_boxes_read_back_unchanged(run, tmp_path, layout):
    path = tmp_path / ("boxes.csv" if layout == "csv" else "boxes.txt")
    path.write_text(boxes_text(run, layout))
    assert np.array_equal(tracking.read_boxes(path), run.boxes, equal_nan=True)


def test_an_export_never_replaces_the_clip_that_was_tracked(run, tmp_path):
    export_video(run, clip := tmp_path / "clip.mp4", BARE)
    original = clip.read_bytes()
    with pytest.raises(tracking.InputError, match="is one of the inputs"):
        export_video(import_result(tracking.open_sequence(clip), run.boxes), clip)
    assert clip.read_bytes() == original


def test_bad_requests_name_their_cause(run, tmp_path):
    other = import_result(run.sequence.trim(0, 5), run.boxes[:5])
    with pytest.raises(tracking.InputError, match=r"must end in \.mp4 or \.gif"):
        export_video(run, tmp_path / "a.avi")
    with pytest.raises(tracking.InputError, match="has 0 to 23"):
        export_video(run, tmp_path / "a.mp4", start=30)
    with pytest.raises(tracking.InputError, match="no frame 24"):
        export_frame(run, 24)
    with pytest.raises(tracking.InputError, match="longest_side must be at least"):
        export_video(run, tmp_path / "a.mp4", longest_side=0)
    with pytest.raises(tracking.InputError, match="same frames"):
        export_frame([run, other], 0)
