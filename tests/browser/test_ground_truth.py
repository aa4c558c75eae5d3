"""A file of boxes that needs its user: columns, an object, an alignment, or an unusual name."""

from tests.clips import moving_square, write_images, write_video, write_zip

FRAMES, BOXES = moving_square(12, (192, 128))


def upload(app, path, expected):
    app.page.locator("input[type=file]").first.set_input_files(path)
    app.page.get_by_text(expected).first.wait_for()
    return app.settle()


def box_in(app):
    names = ("x", "y", "width", "height")
    return [float(app.page.get_by_role("spinbutton", name=name, exact=True).input_value()) for name in names]


def test_an_offered_table_gets_its_columns_and_its_frames_from_the_user(app, tmp_path):
    folder = write_images(tmp_path / "Walk", FRAMES)
    rows = [f"{frame};{y};{x};{y + h};{x + w}\n" for frame, (x, y, w, h) in enumerate(BOXES, 1)]
    (folder / "boxes.csv").write_text("Bild;oben;links;unten;rechts\n" + "".join(rows[3:9]))
    upload(app.open("sequences"), write_zip(tmp_path / "Walk.zip", folder), "looks like boxes")
    assert "names no box columns" in app.press("Use boxes.csv").text
    app.press("Choose the columns").choose("Bild", "Frame").choose("oben", "Top")
    assert app.page.get_by_role("button", name="Use these columns").is_disabled()
    app.choose("links", "Left").choose("unten", "Bottom").choose("rechts", "Right")
    assert app.page.get_by_role("dialog").locator("img").count() == 4
    assert "could count from 0 or from 1" in app.press("Use these columns").text
    app.press("They count from 1").page.reload()
    assert "visible on 6 of 6 frames" in app.settle().text
    assert box_in(app) == BOXES[3].tolist()


def test_the_user_picks_an_object_whose_skipped_frames_are_unlabelled(app, tmp_path):
    rows = "".join(f"{frame};{key};{10 * key + frame},5;20;30;40\n" for frame in range(8) for key in (1, 2))
    (tmp_path / "boxes.csv").write_text(f"Frame;ID;X;Y;Width;Height\n{rows}")
    upload(app.open("sequences"), write_video(tmp_path / "clip.mp4", FRAMES), "Start box and range").press("Add a file")
    upload(app, tmp_path / "boxes.csv", "has 2 objects").page.keyboard.press("Escape")
    app.choose("Which is the target", "Object 2, frames 0 to 7")
    assert "visible on 8 of 12 frames, unlabelled on 4" in app.text
    assert box_in(app) == [20.5, 20, 30, 40]
    (tmp_path / "bare.txt").write_text("150,90,170,120\n" * 8)
    upload(app.press("Use another file"), tmp_path / "bare.txt", "as two corners they fit")
    app.page.keyboard.press("Escape")
    assert (
        "12 frames, but its ground truth has 8 rows" in app.press("Choose the columns").press("Use these columns").text
    )
    assert "first=4" in app.press("Same end").query["sequence"]
    assert box_in(app) == [150, 90, 20, 30]
