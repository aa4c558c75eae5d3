import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.clips import moving_square, write_images, write_video, write_zip
from tracking.sequences import format_boxes
from tracking.ui.sequences.spooling import LARGE_BYTES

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
    assert app.settle().query["sequence"].startswith("upload:")
    assert "Or a whole folder" in app.goto("Sequences").text


@pytest.mark.parametrize("form", ["zip", "images", "folder"])
def test_images_come_with_their_truth_on_thumbnails(app, tmp_path, form):
    folder = write_images(tmp_path / "Walk", FRAMES, BOXES)
    files = [path for path in folder.rglob("*") if path.is_file()]
    paths = {"zip": write_zip(tmp_path / "Walk.zip", folder), "images": files, "folder": folder}[form]
    upload(app.open("sequences"), paths, position=int(form == "folder"))
    assert box_in(app) == BOXES[0].tolist()
    assert "visible on 12 of 12 frames" in app.text
    assert "Frame 11" in app.text


def test_the_user_picks_an_object_and_aligns_its_rows(app, video, tmp_path):
    rows = "".join(f"{frame};{key};{10 * key + frame},5;20;30;40\n" for frame in range(8) for key in (1, 2))
    (tmp_path / "boxes.csv").write_text(f"Frame;ID;X;Y;Width;Height\n{rows}")
    upload(app.open("sequences"), video).press("Add a file")
    upload(app, tmp_path / "boxes.csv", "has 2 objects")
    app.page.keyboard.press("Escape")
    app.choose("Which is the target", "Object 2, frames 0 to 7")
    assert "12 frames, but its ground truth has 8 rows" in app.text
    app.press("Same end")
    assert app.query["sequence"].endswith("@target=2,first=4")
    assert box_in(app) == [20.5, 20, 30, 40]


def test_trimming_moves_the_start_box_with_the_truth(app, video, tmp_path):
    (tmp_path / "boxes.csv").write_text(format_boxes(BOXES))
    upload(app.open("sequences"), [video, tmp_path / "boxes.csv"])
    app.page.get_by_test_id("stSlider").get_by_role("slider").first.press("ArrowRight")
    app.page.get_by_text("11 frames ·").wait_for()
    assert box_in(app.settle()) == BOXES[1].tolist()


def test_bad_files_name_their_cause_and_lose_nothing(app, video, tmp_path):
    upload(app.open("sequences"), video).press("Gallery")
    (tmp_path / "broken.mp4").write_bytes(video.read_bytes()[:300])
    zipfile.ZipFile(tmp_path / "nothing.zip", "w").close()
    upload(app, tmp_path / "broken.mp4", "cannot be read as a video")
    upload(app, tmp_path / "nothing.zip", "is empty")
    assert "12 frames" in app.press("clip").text


def test_a_name_stays_text(app, video):
    name = "<img src=x onerror=boom()> **b** [l](x)"
    upload(app.open("sequences"), [{"name": f"{name}.mp4", "mimeType": "video/mp4", "buffer": video.read_bytes()}])
    assert name in app.text
    assert name in app.press("Gallery").text


def test_a_large_upload_arrives_whole(app, tmp_path, home):
    path = write_zip(tmp_path / "large.zip", write_images(tmp_path / "Walk", FRAMES))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("padding.bin", np.random.default_rng(0).bytes(LARGE_BYTES))
    assert "12 frames" in upload(app.open("sequences"), path).text
    assert next(home.rglob("large.zip")).read_bytes() == path.read_bytes()


def test_a_share_link_is_read_only_and_deleting_asks_first(new_app, video):
    owner, guest = new_app(), new_app()
    upload(owner.open("sequences"), video)
    assert "someone else's" in guest.open("sequences", **owner.query).text

    link = owner.press("Share link").press("Make a link").page.get_by_test_id("stCode").inner_text()
    guest.page.goto(link)
    assert "12 frames · 192×128 · 25 fps · shared with you" in guest.settle().text
    assert "Delete" not in guest.text

    owner.page.keyboard.press("Escape")
    assert "12 frames" in owner.settle().press("Delete").press("Keep it").text
    owner.press("Delete").press("Delete for good").press("Your uploads")
    assert "uploaded nothing yet" in owner.text
    guest.page.goto(link)
    assert "was deleted" in guest.settle().text
