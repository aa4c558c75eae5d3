"""One person's lessons in the library, and the links that open them for others."""

import json
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from tracking import limits
from tracking.errors import InputError
from tracking.lessons.authoring import NAME, check_lesson, new_lesson
from tracking.lessons.files import checked
from tracking.lessons.lesson import Lesson, lesson_named, lessons
from tracking.sequences import Library, SequenceId
from tracking.sequences.library.records import locked, read_record, saving, write_record
from tracking.sequences.reader import digest_of
from tracking.storage import library_folder

TOKEN = re.compile("[0-9a-f]{32}")
GONE = "This lesson was deleted, is no longer shared, or is someone else's. Its author can send a link."


@dataclass(frozen=True)
class _Kept:
    lesson: Lesson
    time: float
    token: str = ""
    """Opens it for anyone, while it is shared."""
    clips: dict[str, str] = field(default_factory=dict)
    """The id under which each upload was shared with it. One that is added later stays private."""


class Shelf:
    def __init__(self, owner: str) -> None:
        self.folder = _root() / digest_of(owner)

    def listed(self) -> list[Lesson]:
        """The last changed first. A file that cannot be read is left where it is."""
        found = []
        for path in self.folder.glob("[!.]*.json"):
            with suppress(InputError):
                found.append(_read(path))
        return [kept.lesson for kept in sorted(found, key=lambda kept: -kept.time)]

    def owns(self, name: str) -> bool:
        return bool(NAME.fullmatch(name)) and self._path(name).exists()

    def find(self, link: str) -> Lesson:
        """A built-in lesson or one of this person's by its name, or anyone's by its token."""
        if NAME.fullmatch(link):
            return _read(self._path(link)).lesson
        return _shared(link) if TOKEN.fullmatch(link) else lesson_named(link)

    def known(self) -> dict[str, Lesson]:
        return lessons() | {lesson.name: lesson for lesson in self.listed()}

    def add(self, lesson: Lesson) -> Lesson:
        """It becomes a copy if another version of it is here."""
        with locked(self.folder):
            if self.owns(lesson.name):
                lesson = replace(lesson, name=new_lesson("").name, title=f"{lesson.title} (imported)")
            self._write(_Kept(lesson, time.time()))
        return lesson

    def change(self, name: str, change: Callable[[Lesson], Lesson]) -> None:
        """The change is made to the lesson as it is stored, so two tabs keep each other's."""
        self._change(name, lambda kept: replace(kept, lesson=change(kept.lesson), time=time.time()))

    def remove(self, name: str) -> None:
        with locked(self.folder):
            self._path(name).unlink(missing_ok=True)

    def share(self, name: str, library: Library) -> str:
        """The token that opens the lesson, with the uploads that it has now."""

        def shared(kept: _Kept) -> _Kept:
            clips = {source: library.share(source) for source in uploads_of(kept.lesson)}
            return replace(kept, token=kept.token or secrets.token_hex(16), clips=clips)

        token = self._change(name, shared).token
        write_record(_root() / "shares" / f"{token}.json", name=name)
        return token

    def is_shared(self, name: str) -> bool:
        return bool(_read(self._path(name)).token)

    def unshare(self, name: str) -> None:
        self._change(name, lambda kept: replace(kept, token="", clips={}))

    def adopt(self, other_owner: str) -> None:
        for path in Shelf(other_owner).folder.glob("[!.]*.json"):
            if not self.owns(path.stem):
                with saving():
                    self.folder.mkdir(exist_ok=True)
                    path.replace(self._path(path.stem))

    def _change(self, name: str, change: Callable[[_Kept], _Kept]) -> _Kept:
        with locked(self.folder):
            self._write(kept := change(_read(self._path(name))))
        return kept

    def _write(self, kept: _Kept) -> None:
        path, record = self._path(check_lesson(kept.lesson).name), asdict(kept)
        others = sum(other.stat().st_size for other in self.folder.glob("*.json") if other != path)
        limits.check("Your store of lessons", others + len(json.dumps(record)), limits.LESSON_BYTES, "bytes")
        write_record(path, **record)

    def _path(self, name: str) -> Path:
        if not NAME.fullmatch(name):
            raise InputError(GONE)
        return self.folder / f"{name}.json"


def uploads_of(lesson: Lesson) -> list[str]:
    bases = (SequenceId.parse(trial.sequence).base for trial in lesson.runs.values())
    return list(dict.fromkeys(str(base) for base in bases if base.kind == "upload"))


def _root() -> Path:
    return library_folder() / "lessons"


def _read(path: Path) -> _Kept:
    if not (record := read_record(path)):
        raise InputError(GONE)
    return checked("lesson", _Kept, record)


def _shared(token: str) -> Lesson:
    name = read_record(_root() / "shares" / f"{token}.json").get("name")
    for kept in map(_read, _root().glob(f"*/{name}.json")):  # Others may have imported it under the same name.
        if kept.token == token:
            runs = {}
            for run, trial in kept.lesson.runs.items():
                base, at, options = trial.sequence.partition("@")
                runs[run] = replace(trial, sequence=kept.clips.get(base, base) + at + options)
            return replace(kept.lesson, runs=runs)
    raise InputError(GONE)
