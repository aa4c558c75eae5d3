import av
import numpy as np
import pytest
from PIL import Image

import tracking

SOURCE = "scene:frames=30,resolution=180,subject=cup"


@pytest.fixture
def exporting(app):
    return app.open(sequence=SOURCE, tracker="pf", seed=3, frame=7).wait_for_run().press("Export")


def saved(app, label, folder):
    with app.page.expect_download() as download:
        app.page.get_by_role("dialog").locator("a, button").filter(has_text=label, visible=True).first.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_video_gif_and_report_are_made_in_the_background(exporting, tmp_path):
    video = saved(exporting.press("Make the MP4"), "Download the MP4", tmp_path)
    assert video.name == "Cup-street-frames-30-resolution-180-PF-seed-3.mp4"
    with av.open(str(video)) as file:
        assert (file.streams.video[0].codec_context.name, len(list(file.decode(video=0)))) == ("h264", 30)
    with Image.open(saved(exporting.press("GIF").press("Make the GIF"), "Download the GIF", tmp_path)) as gif:
        assert gif.n_frames == 15
    report = saved(exporting.press("Report").press("Make the report"), "Download the report", tmp_path)
    assert "mountStandalone" in report.read_text("utf-8")
    exporting.page.keyboard.press("Escape")
    assert exporting.settle().seek(9).page.get_by_role("dialog").count() == 0


def test_the_picture_is_the_current_frame_with_the_chosen_overlays(exporting, tmp_path):
    exporting.press("PNG")
    for name in ("Box", "Truth", "Trail", "Status"):
        exporting.page.get_by_role("dialog").get_by_text(name, exact=True).click()
        exporting.settle()
    with Image.open(saved(exporting, "Download the PNG", tmp_path)) as picture:
        assert np.array_equal(picture, tracking.open_sequence(SOURCE)[7])


def test_boxes_and_python_lines_give_the_librarys_run(exporting, tmp_path):
    expected = tracking.track(SOURCE, "pf", seed=3).boxes
    exporting.press("Boxes")
    for layout in ("CSV", "OTB", "got10k"):
        assert tracking.read_boxes(saved(exporting, layout, tmp_path)) == pytest.approx(expected, abs=1e-8)
    names = {}
    exec(exporting.press("Recipe").page.get_by_role("dialog").locator("code").inner_text(), names)
    assert np.array_equal(names["run"].boxes, expected)


def test_another_visitor_opens_the_recipe_after_a_wrong_file_is_refused(exporting, new_app, tmp_path):
    recipe = saved(exporting.press("Recipe"), "Download the recipe", tmp_path)
    (wrong := tmp_path / "wrong.json").write_text("[1, 2]")
    other = new_app().open(sequence="scene:frames=5,resolution=90", tracker="pf").wait_for_run()
    other.press("Runs").press("Open a recipe")
    other.page.locator("input[type=file]").set_input_files(wrong)
    other.page.get_by_text("not a TrackLens recipe file").wait_for()
    other.page.locator("input[type=file]").set_input_files(recipe)
    other.page.wait_for_url(lambda url: "seed=3" in url)
    assert other.wait_for_run().query["sequence"] == SOURCE
