"""What the Lessons page's screens share."""

from dataclasses import replace

from tracking.lessons.facts import Facts, filled
from tracking.lessons.lesson import Lesson
from tracking.lessons.shelf import Shelf, uploads_of
from tracking.lessons.work import Desk
from tracking.ui import state
from tracking.ui.notices import plain
from tracking.ui.view import View
from tracking.ui.visitors import library, visitor

EDITING, MARKING = "edit", "class"
"""The link's `mode`."""


def shelf() -> Shelf:
    return Shelf(visitor())


def desk() -> Desk:
    return Desk(visitor())


def turn_to(link: str = "", place: int | None = None, **options: object) -> None:
    """The view is left without a run, and gets the screen's own once that has been computed."""
    if place is not None:
        options |= {"step": place // 2 + 1, "answer": "1" * (place % 2)}
    state.show(View(page="lessons", options={"lesson": link}), **options)  # type: ignore[arg-type]


def words(lesson: Lesson, text: str, facts: Facts | None = None) -> str:
    """One of a lesson's texts as Markdown."""
    return "  \n".join(map(plain, text.splitlines())) if lesson.own else filled(text, facts or {})


def offer_sharing(lesson: Lesson) -> None:
    """Share then opens this visitor's own lesson, and its clips, to whoever has the link."""

    def shared() -> View:
        view, token = state.view(), shelf().share(lesson.name, library())
        return replace(view, options={**view.options, "lesson": token, "mode": ""})

    if shelf().owns(state.linked("lesson")):
        names = {entry.id.partition("@")[0]: entry.name for entry in library().entries()}
        clips = [names.get(source, "deleted clip") for source in uploads_of(lesson)]
        state.shared_as(shared, [f"lesson {lesson.title}", *clips])
