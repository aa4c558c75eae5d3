import secrets

import pytest

from tests.clips import moving_square, write_video
from tracking.lessons.authoring import new_lesson, with_changed_step, with_step
from tracking.lessons.lesson import Screen, Task
from tracking.runs import Recipe
from tracking.sequences import Library, format_boxes


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    folder, (frames, boxes) = tmp_path_factory.mktemp("footage"), moving_square(24)
    (folder / "square.csv").write_text(format_boxes(boxes))
    return write_video(folder / "square.mp4", frames), folder / "square.csv"


@pytest.fixture
def upload():
    def add(library, *paths):
        with paths[0].open("rb") as video, paths[-1].open("rb") as last:
            return library.add({paths[0].name: video, paths[-1].name: last}.items())[0].id

    return add


@pytest.fixture
def teacher():
    return secrets.token_hex(8)


@pytest.fixture
def lesson(teacher, footage, upload):
    """A question, and a task whose run cannot move until its `motion` is raised."""
    clip = Library(teacher).open(upload(Library(teacher), *footage) + "@start=2")
    recipe = Recipe.of(clip, "pf", parameters={"motion": 0.01, "particles": 60})
    made = with_step(new_lesson("Squares"), "Watch", [("Slow", recipe.forked(9, particles=80))], Screen(frame=4))
    made = with_step(made, "Mend it", [("Slow", recipe)], Screen())
    made = with_changed_step(made, made.steps[0].key, question="Lost?", choices=["Yes", "No"], correct="Yes")
    return with_changed_step(made, made.steps[1].key, task=Task((12, 21), barred=["particles"]))
