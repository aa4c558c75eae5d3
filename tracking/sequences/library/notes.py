"""What one user has added to one sequence: a choice of object and range, files of ground truth, its targets."""

import secrets
import shutil
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tracking.geometry import Box
from tracking.sequences.annotations import UnclearColumns
from tracking.sequences.base import Sequence
from tracking.sequences.files import DiskFile, File
from tracking.sequences.library.drawings import Drawing
from tracking.sequences.library.paths import KeptPath
from tracking.sequences.library.records import Incoming, locked, read_record, write_files, write_record
from tracking.sequences.reader import Reader, digest_of
from tracking.sequences.truth import objects_in
from tracking.storage import library_folder


def owner_folder(owner: str) -> Path:
    return library_folder() / "notes" / owner


def erase_notes(subject: str) -> None:
    """Everyone's, since those who were sent a link may have drawn on it too."""
    for folder in owner_folder("").glob(f"*/{digest_of(subject)}"):
        shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Notes:
    owner: str
    subject: str
    """The sequence's id, without options."""

    @property
    def folder(self) -> Path:
        return owner_folder(self.owner) / digest_of(self.subject)

    def choice(self) -> dict[str, Any]:
        return read_record(self.folder / "choice.json")

    def choose(self, options: str, box: Box | None) -> None:
        earlier = self.choice()
        if (earlier.get("options", ""), earlier.get("box")) != (options, box and list(box)):
            write_record(self.folder / "choice.json", subject=self.subject, options=options, box=box)

    def attached(self) -> list[File]:
        return [DiskFile(self.folder / name) for name in read_record(self.folder / "attached.json").get("files", [])]

    def attach(self, files: Iterable[Incoming], sequence: Sequence, check_size: Callable[[int], None]) -> None:
        """Files that cannot be read as ground truth leave the earlier ones in place."""
        folder, earlier = self.folder / secrets.token_hex(4), self.attached()
        try:
            paths = [folder / name for name in write_files(folder, files, check_size)]
            with suppress(UnclearColumns):  # Its user will say what they are.
                objects_in([DiskFile(path) for path in paths], sequence)
            names = [path.relative_to(self.folder).as_posix() for path in paths]
            write_record(self.folder / "attached.json", subject=self.subject, files=names)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        for file in earlier:
            file.path.unlink(missing_ok=True)

    def drawings(self) -> dict[str | None, Drawing]:
        earlier = [Drawing.from_first_release(read_record(path)) for path in self.folder.glob("drawn*.json")]
        current = [Drawing.from_record(read_record(path)) for path in self.folder.glob("target-*.json")]
        return {drawing.target: drawing for drawing in earlier + current}

    def draw(self, drawing: Drawing) -> None:
        write_record(self._file("target", drawing.target), subject=self.subject, **vars(drawing))

    def path(self, target: str | None, reader: Reader) -> KeptPath | None:
        """The path kept for a target, if it was made on these pixels."""
        record = read_record(self._file("path", target))
        return KeptPath.from_record(record) if record.get("pixels") == reader.digest else None

    def keep(self, target: str | None, reader: Reader, path: KeptPath) -> None:
        write_record(self._file("path", target), subject=self.subject, pixels=reader.digest, **path.to_record())

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.folder)

    def _file(self, kind: str, target: str | None) -> Path:
        return self.folder / f"{kind}-{digest_of(target)}.json"
