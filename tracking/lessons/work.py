"""A student's answers and recipes: kept in the library as they are given, and handed in as one file."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace

from tracking.lessons.files import checked
from tracking.lessons.lesson import Lesson, Step
from tracking.sequences.library.records import locked, read_record, write_record
from tracking.sequences.reader import digest_of
from tracking.storage import library_folder
from tracking.trackers.parameters import Value

KIND = "hand-in"


@dataclass(frozen=True)
class Attempt:
    changes: dict[str, Value]
    """The rest of the recipe is the task's."""
    overlaps: list[float] = field(default_factory=list)
    """On each seed, as the student saw them. No verdict rests on these."""


@dataclass(frozen=True)
class Coursework:
    """On one lesson, by the keys of its steps."""

    title: str
    answers: dict[str, str] = field(default_factory=dict)
    recipes: dict[str, Attempt] = field(default_factory=dict)


@dataclass(frozen=True)
class HandIn:
    student: str = ""
    lessons: dict[str, Coursework] = field(default_factory=dict)


class Desk:
    """One person's work."""

    def __init__(self, owner: str) -> None:
        self.path = library_folder() / "coursework" / digest_of(owner) / "work.json"

    def work(self) -> HandIn:
        return checked(KIND, HandIn, read_record(self.path))

    def on(self, lesson: Lesson) -> Coursework:
        return self.work().lessons.get(lesson.name, Coursework(lesson.title))

    def sign(self, student: str) -> None:
        self._change(lambda work: replace(work, student=student.strip()))

    def answer(self, lesson: Lesson, step: Step, text: str) -> None:
        """Among choices the first guess counts, since the right one is then shown."""
        given = {step.key: text}
        self._note(
            lesson, lambda own: replace(own, answers=given | own.answers if step.choices else own.answers | given)
        )

    def attempt(self, lesson: Lesson, step: Step, attempt: Attempt) -> None:
        self._note(lesson, lambda own: replace(own, recipes=own.recipes | {step.key: attempt}))

    def clear(self) -> None:
        """For the next student at this browser."""
        self._change(lambda _: HandIn())

    def adopt(self, other_owner: str) -> None:
        if (other := Desk(other_owner).work()).lessons:
            self._change(lambda work: HandIn(work.student or other.student, other.lessons | work.lessons))
            Desk(other_owner).clear()

    def _note(self, lesson: Lesson, change: Callable[[Coursework], Coursework]) -> None:
        self._change(lambda work: replace(work, lessons=work.lessons | {lesson.name: change(self.on(lesson))}))

    def _change(self, change: Callable[[HandIn], HandIn]) -> None:
        with locked(self.path.parent):
            write_record(self.path, **asdict(change(self.work())))
