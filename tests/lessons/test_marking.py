import json

import pytest

from tracking import InputError
from tracking.exports.tables import table_csv
from tracking.lessons.exercises import Exercise
from tracking.lessons.files import file_text
from tracking.lessons.marking import Marking
from tracking.lessons.work import KIND, Attempt, Coursework, Desk, HandIn
from tracking.runs import run_recipe
from tracking.sequences import Library


def marked(teacher, lesson, files):
    marking = Marking(files.items(), {lesson.name: lesson}, Library(teacher).open)
    return marking.sheets({recipe: run_recipe(recipe) for recipe in marking.recipes})


def hand_in(lesson, student, changes, overlaps=()):
    done = Coursework(lesson.title, recipes={lesson.steps[1].key: Attempt(changes, list(overlaps))})
    return file_text(KIND, HandIn(student, {lesson.name: done})).encode()


def test_the_first_guess_and_the_last_recipe_are_handed_in(teacher, lesson):
    desk, (question, task) = Desk(f"student of {teacher}"), lesson.steps
    desk.sign(" =Zoë ")
    desk.answer(lesson, question, "No")
    desk.answer(lesson, question, "Yes")
    desk.attempt(lesson, task, Attempt({"motion": 0.02}))
    desk.attempt(lesson, task, Attempt({"motion": 0.2}))
    verdicts, answers = marked(teacher, lesson, {"a.json": file_text(KIND, desk.work()).encode()})
    assert verdicts.cells.iloc[0].tolist()[:6] == ["=Zoë", "Squares", "0 of 1", "Mend it", "passed", "motion = 0.2"]
    assert answers.cells.to_numpy().tolist() == [["=Zoë", "Squares", "Watch", "No", "no"]]
    assert "'=Zoë" in table_csv(verdicts.cells)


def test_only_a_run_made_here_passes_and_every_other_file_says_why_not(teacher, lesson):
    files = {
        "1": hand_in(lesson, "edited", {"motion": 0.011}, [0.99] * 3),
        "2": hand_in(lesson, "two", {"motion": 0.2, "particles": 500}),
        "3": hand_in(lesson, "barred", {"particles": 500}),
        "4": hand_in(lesson, "seed", {"seed": 4}),
        "5": hand_in(lesson, "other", {}).replace(lesson.name.encode(), b"0" * 16),
        "notes.txt": b"\xff\x00 not JSON",
        "list.json": json.dumps([1]).encode(),
    }
    rows = marked(teacher, lesson, files)[0].cells.set_index("Student")
    assert {name: (row["Verdict"], row["Note"][:24]) for name, row in rows.iterrows()} == {
        "edited": ("failed", "The file says 0.990."),
        "two": ("failed", "2 settings were changed,"),
        "barred": ("failed", "The task does not allow "),
        "seed": ("failed", "This tracker has no para"),
        "other": ("not checked", "This lesson is not in yo"),
        "notes.txt": ("not read", "This is not a TrackLens "),
        "list.json": ("not read", "This is not a TrackLens "),
    }


def test_one_lucky_seed_does_not_pass_and_a_task_needs_truth(teacher, lesson):
    library = Library(teacher)
    exercise = Exercise.of(lesson, lesson.steps[1], library.open)
    assert [recipe.seed for recipe in exercise.recipes({"motion": 0.2})] == [0, 1, 2]
    assert not exercise.passes([0.9, 0.9, 0.499])
    assert "frames 14 to 23" in exercise.rules
    with pytest.raises(InputError, match="needs a true box"):
        Exercise.of(lesson, lesson.steps[1], lambda source: library.open(source).with_truth(None))
