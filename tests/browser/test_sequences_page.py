import zipfile

import pytest
from playwright.sync_api import expect

from tests.clips import moving_square, write_images, write_video
from tracking.sequences import format_boxes

FRAMES, BOXES = moving_square(12, (192, 128))


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "clip.mp4", FRAMES)


def upload(app, paths, expected="Start box and range", position=0):
    app.page.locator("input[type=file]").nth(position).set_input_files(paths)
    app.page.get_by_text(expected).first.wait_for()
    return app.settle()


def box_in(app):
    expect(app.page.get_by_role("spinbutton", name="height")).not_to_have_value("", timeout=30_000)
    return [
        float(app.page.get_by_role("spinbutton", name=name, exact=True).input_value())
        for name in ("x", "y", "width", "height")
    ]


def test_a_drawn_box_is_found_again_from_the_gallery_and_leads_to_track(app, video):
    upload(app.open("sequences"), video)
    assert "12 frames · 192×128" in app.text
    app.drag(20, 30, 80, 100)
    assert box_in(app) == pytest.approx([20, 30, 60, 70], abs=1)
    app.page.get_by_role("spinbutton", name="width").fill("50")
    app.page.keyboard.press("Enter")
    app.settle().open("sequences").press("clip")
    assert box_in(app) == pytest.approx([20, 30, 50, 70], abs=1)
    app.press("Track it").page.wait_for_function("document.title.startsWith('Track ·')")
    assert app.wait_for_run().query["sequence"].startswith("upload:")
    assert "sequence" not in app.goto("Sequences").press("Gallery").query, "The gallery shows no clip, so shares none."
    assert box_in(app.press("Set up the clip")) == pytest.approx([20, 30, 50, 70], abs=1)


@pytest.mark.parametrize("form", ["images", "folder"])
def test_images_come_with_their_truth_on_thumbnails(app, tmp_path, form):
    folder = write_images(tmp_path / "Walk", FRAMES, BOXES)
    files = [path for path in folder.rglob("*") if path.is_file()]
    paths = folder if form == "folder" else files
    upload(app.open("sequences"), paths, position=int(form == "folder"))
    assert box_in(app) == BOXES[0].tolist()
    assert "visible on 12 of 12 frames" in app.text
    assert "Frame 11" in app.text


def test_trimming_moves_the_start_box_with_the_truth(app, video, tmp_path):
    (tmp_path / "boxes.csv").write_text(format_boxes(BOXES))
    upload(app.open("sequences"), [video, tmp_path / "boxes.csv"])
    app.page.get_by_test_id("stSlider").get_by_role("slider").first.press("ArrowRight")
    app.page.get_by_text("11 frames ·").wait_for()
    assert box_in(app.settle()) == BOXES[1].tolist()
    assert "frames 1 to 11 of the clip" in app.text
    assert "Frame 11" in app.text and "Frame 0" not in app.text


def test_a_name_stays_text_and_bad_files_name_their_cause_and_lose_nothing(app, video, tmp_path):
    name = "<img src=x onerror=boom()> **b** [l](x)"
    upload(app.open("sequences"), [{"name": f"{name}.mp4", "mimeType": "video/mp4", "buffer": video.read_bytes()}])
    assert name in app.text
    assert name in app.press("Gallery").text
    (tmp_path / "broken.mp4").write_bytes(video.read_bytes()[:300])
    zipfile.ZipFile(tmp_path / "nothing.zip", "w").close()
    upload(app, tmp_path / "broken.mp4", "cannot be read as a video")
    upload(app, tmp_path / "nothing.zip", "is empty")
    assert "12 frames" in app.press("Set up the clip").text


def test_of_two_videos_picked_together_deleting_one_leaves_the_other(app, video, tmp_path):
    upload(app.open("sequences"), [video, write_video(tmp_path / "other.mp4", FRAMES[:5])], "Added 2 sequences")
    app.page.reload()
    assert "Walker" not in app.settle().text, "The link keeps the gallery's filter."
    assert "12 frames" in app.press("clip").press("Delete").press("Keep it").text
    app.press("Delete").press("Delete for good").press("Your uploads")
    assert app.page.locator("[class*=st-key-card-]").count() == 1
    assert "No clip is open" in app.press("Set up the clip").text
    assert "5 frames" in app.press("Go to the gallery").press("other").text
