"""A teacher's lessons: in the library, shared, and as files."""

import base64
import gzip
import json
import re
from dataclasses import replace

import pytest

from tracking import InputError, limits
from tracking.cli import main
from tracking.lessons import offline
from tracking.lessons.authoring import (
    lesson_file,
    read_lesson_file,
    with_changed_step,
    with_moved_step,
    with_step,
    without_step,
)
from tracking.lessons.lesson import Screen
from tracking.lessons.shelf import Shelf
from tracking.runs import Recipe, run_recipe
from tracking.sequences import Library
from tracking.ui.visitors import HOST


def data_of(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search(rb'type="text/plain">(.*?)<', page)[1])))


def test_steps_are_reordered_and_removed_with_their_runs(lesson):
    first, second = (step.key for step in lesson.steps)
    assert [step.key for step in with_moved_step(lesson, second, -1).steps] == [second, first]
    assert with_moved_step(lesson, first, -1) == lesson
    assert list(without_step(lesson, first).runs) == lesson.steps[1].after.runs
    assert with_changed_step(lesson, first, choices=["Maybe"]).steps[0].correct == ""


def test_a_lesson_is_its_authors_until_shared_and_a_later_upload_stays_private(teacher, lesson, footage, upload):
    shelf, library, stranger = Shelf(teacher), Library(teacher), Library("student")
    assert shelf.find(shelf.add(lesson).name) == lesson
    with pytest.raises(InputError, match="someone else's"):
        Shelf("student").find(lesson.name)

    token, private = shelf.share(lesson.name, library), library.open(upload(library, *footage))
    shelf.change(lesson.name, lambda kept: with_step(kept, "Later", [("PF", Recipe.of(private, "pf"))], Screen()))
    first, _, later = Shelf("student").find(token).runs.values()
    assert run_recipe(first.recipe(0, stranger.open)).key == run_recipe(first.recipe(0, library.open)).key
    with pytest.raises(InputError, match="someone else's"):
        later.recipe(0, stranger.open)

    shelf.unshare(lesson.name)
    with pytest.raises(InputError, match="no longer shared"):
        Shelf("student").find(token)


def test_a_file_opens_elsewhere_with_its_truth_once_the_clip_is_there(teacher, lesson, footage, upload, home):
    text, colleague = lesson_file(lesson, Library(teacher)), Library(f"{teacher}'s colleague")
    assert str(home) not in text
    with pytest.raises(InputError, match="needs the clip square"):
        read_lesson_file(text.encode(), colleague)
    upload(colleague, footage[0])
    read = read_lesson_file(text.encode("utf-8-sig"), colleague)
    assert read.steps == lesson.steps
    ours, theirs = lesson.recipes(opener=Library(teacher).open), read.recipes(opener=colleague.open)
    assert [run_recipe(each).metrics for each in theirs.values()] == [
        run_recipe(each).metrics for each in ours.values()
    ]


def test_an_import_never_replaces_a_lesson(teacher, lesson):
    shelf = Shelf(teacher)
    shelf.add(replace(lesson, summary="edited since"))
    shelf.add(lesson)
    assert {(each.title, each.summary) for each in shelf.listed()} == {
        ("Squares", "edited since"),
        ("Squares (imported)", ""),
    }


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"tracklens lesson"', '"tracklens recipe"', "not a TrackLens lesson file"),
        ('"format": 1', '"format": 9', "newer TrackLens"),
        ('"own": true', '"own": false', "do not fit together"),
        ('"name": "', '"name": "../', "do not fit together"),
        ('"frame": 4', '"frame": [4]', "damaged at steps.0.before.frame"),
        ('"seeds": 3', '"seeds": 3000', "do not fit together"),
        ('"Lost?"', f'"{"?" * 6000}"', "limit is 5,000"),
        ('"tracker": "pf"', '"tracker": "nope"', "nope"),
    ],
)
def test_a_bad_file_names_its_cause(teacher, lesson, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_lesson_file(lesson_file(lesson, Library(teacher)).replace(old, new).encode(), Library(teacher))


def test_the_page_keeps_a_teachers_text_as_text_and_shrinks_to_its_limit(teacher, lesson, monkeypatch):
    lesson = with_changed_step(replace(lesson, title="</title><b>"), lesson.steps[0].key, question="{x} *a* <i>\n$b")
    recipes = lesson.recipes(opener=Library(teacher).open)
    page = offline.lesson_page(lesson, recipes)
    assert b"</title><b>" not in page
    assert data_of(page)["steps"][0]["question"] == "{x} *a* &lt;i&gt;<br>$b"
    monkeypatch.setattr(offline, "MOST_BYTES", len(page))
    assert len(offline.lesson_page(lesson, recipes)) < len(page)
    monkeypatch.setattr(offline, "MOST_BYTES", 1_000_000)
    with pytest.raises(InputError, match="does not fit"):
        offline.lesson_page(lesson, recipes)


def test_the_command_writes_the_hosts_lesson_by_its_title(teacher, lesson, tmp_path, capsys):
    Library(HOST).adopt(teacher)
    Shelf(HOST).add(replace(lesson, title=f"For {teacher}"))
    assert main(["lessons", f"for {teacher}", "--out", str(tmp_path / "lesson.html")]) == 0
    assert len(data_of((tmp_path / "lesson.html").read_bytes())["screens"]) == 4
    assert main(["lessons", "--out", str(tmp_path / "all.html")]) == 2
    assert "takes one lesson" in capsys.readouterr().err


def test_a_full_store_refuses_another_lesson_and_keeps_the_first(teacher, lesson, monkeypatch):
    shelf = Shelf(teacher)
    shelf.add(lesson)
    monkeypatch.setattr(limits, "LESSON_BYTES", 1.5 * next(shelf.folder.glob("*.json")).stat().st_size)
    with pytest.raises(InputError, match="store of lessons"):
        shelf.add(lesson)
    assert shelf.listed() == [lesson]
