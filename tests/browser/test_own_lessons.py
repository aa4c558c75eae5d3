"""A teacher makes a lesson, students work through it, and it leaves as one file."""

import json

from tests.clips import moving_square, write_video
from tracking.cli import main
from tracking.sequences import format_boxes

QUESTION = "Is <b>this</b> *lost*, {frame} :red[$x$]?"


def add_step(app, title=""):
    app.press("Add to lesson")
    if title:
        fill(app, "The new lesson's title", title)
    app.press("Add this view to a lesson").page.get_by_text("Added as step").wait_for()


def fill(app, label, text, place=0):
    field = app.page.get_by_role("textbox", name=label, exact=True).nth(place)
    field.fill(text)
    field.blur()
    app.settle()


def saved(app, button, path):
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name=button).click()
    download.value.save_as(path)
    app.page.keyboard.press("Escape")
    return path


def open_file(app, path):
    """The list fills with whatever the page then asks for."""
    requests = []
    app.page.on(
        "request",
        lambda request: request.url.startswith(("blob:", "data:", path.as_uri())) or requests.append(request.url),
    )
    app.page.goto(path.as_uri())
    return requests


def test_a_lesson_on_an_upload_without_truth_is_made_shared_and_plays_from_its_file(app, new_app, tmp_path):
    frames, boxes = moving_square(24)
    app.upload(write_video(tmp_path / "mine.mp4", frames))
    app.open(
        sequence=app.query["sequence"] + "@start=2", box=",".join(map(str, boxes[2])), tracker="mkb"
    ).wait_for_run()
    add_step(app.seek(5), "My <i>first</i>")
    app.page.keyboard.press("Escape")
    add_step(app.follow(app.goto("Inspect").address + "&view=scores&layers=particles").wait_for_run().seek(9))
    app.press("Write its question")
    fill(app, "Question", QUESTION, 1)
    fill(app, "Answer", "One peak.", 1)
    fill(app, "Choices, one on each line", "Yes\n\n No ", 1)
    app.choose("The right one", "No").page.locator("[class*=st-key-earlier-] button:enabled").first.click()
    editor = app.settle().reload().address
    assert app.page.get_by_role("textbox", name="Question").first.input_value() == QUESTION

    student = new_app()
    assert "someone else's" in student.follow(editor).text
    student.follow(link := app.share()).wait_for_run()
    assert (QUESTION in student.text, student.frame(), student.page.get_by_text("Edit", exact=True).count()) == (
        True,
        9,
        0,
    )

    app.press("Export").press("Make the page")
    page = saved(app, "Download the page", tmp_path / "lesson.html")
    app.settle().press("Stop sharing")
    assert "no longer shared" in student.follow(link).text

    requests = open_file(student, page)
    student.wait_for_frame(9).page.locator(".tl-chart[data-drawn]").wait_for()
    assert QUESTION in student.text
    student.page.get_by_role("button", name="No", exact=True).click()
    student.page.get_by_text("Right: No. One peak.").wait_for()
    assert student.page.locator("math").is_visible()
    student.wait_for_frame(9).player.evaluate("({player}) => player.togglePlay()")
    student.wait_past_frame(12).page.wait_for_function(
        "document.querySelector('.tl-player').player.layerShapes().length"
    )
    assert "This view is of frame 11" in student.text
    student.page.keyboard.press("PageDown")
    student.wait_for_frame(5)
    assert requests == []


def test_a_drift_step_becomes_homework_that_is_run_again(app, new_app, tmp_path):
    frames, boxes = moving_square(40)
    (tmp_path / "task.csv").write_text(format_boxes(boxes))
    app.upload(write_video(tmp_path / "task.mp4", frames), tmp_path / "task.csv")
    app.open("drift", sequence=app.query["sequence"], tracker="pf", **{"set.motion": 0.01, "set.particles": 20})
    app.page.locator(".st-key-cause").wait_for()
    cause = app.settle().page.locator(".st-key-lead h4").inner_text()
    for title in ("Homework", ""):
        app.page.keyboard.press("Escape")
        add_step(app.settle(), title)
    app.press("Write its question")
    fill(app, "Question", "Why?")
    app.page.get_by_text("Set a task").last.click()
    app.page.get_by_text("Change one setting").wait_for()

    student = new_app().follow(app.settle().share()).wait_for_run()
    assert cause not in student.text
    fill(student, "Your answer", "=too slow")
    student.press("Reveal").page.get_by_text(cause).wait_for()
    student.press("Next").choose("Setting", "Motion").page.get_by_role("slider", name="Motion").focus()
    for _ in range(20):
        student.page.keyboard.press("ArrowRight")
    student.settle().press("Check").page.get_by_text("Passed").wait_for()
    fill(student.reload().press("Hand in"), "Your name", "Student one")
    honest = saved(student, "Save my work", tmp_path / "one.json")

    forged = json.loads(honest.read_text()) | {"student": "Student two"}
    next(iter(next(iter(forged["lessons"].values()))["recipes"].values()))["changes"] = {"particles": 21}
    (tmp_path / "two.json").write_text(json.dumps(forged))
    app.press("All lessons").press("Check a class").page.locator("input[type=file]").set_input_files(
        [honest, tmp_path / "two.json"]
    )
    rows = app.page.locator("tbody").first.locator("tr")
    rows.first.wait_for()
    first, second = rows.all_inner_texts()
    assert ("passed" in first, "failed" in second, "The file says" in second) == (True, True, True)
    app.page.get_by_text("Every answer", exact=True).click()
    app.page.get_by_text("=too slow").first.wait_for()


def test_a_built_in_lesson_goes_through_every_screen_from_disk(app, tmp_path):
    page = tmp_path / "lac.html"
    assert main(["lessons", "lac", "--out", str(page)]) == 0
    assert page.stat().st_size < 20e6
    requests = open_file(app, page)
    for _ in range(9):
        app.page.locator(".tl-player[data-frame], .tl-toy").wait_for()
        app.page.locator(".tl-chart[data-drawn], .cards img").first.wait_for()
        assert "\\" not in app.text
        with app.page.expect_navigation():
            app.page.keyboard.press("PageDown")
    assert app.page.locator("#next").is_disabled()
    assert requests == []
