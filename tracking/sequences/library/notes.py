"""What one user has added to one sequence: a choice of object and range, files of ground truth, drawn boxes."""

import secrets
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tracking.geometry import Box, Boxes
from tracking.sequences.base import digest_of
from tracking.sequences.files import DiskFile, File
from tracking.sequences.library.records import Incoming, read_record, write_files, write_record
from tracking.sequences.truth import objects_in
from tracking.storage import library_folder

Keyframes = dict[int, Box | None]
"""None marks the target as absent."""


def owner_folder(owner: str) -> Path:
    return library_folder() / "notes" / owner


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

    def attach(self, files: Iterable[Incoming]) -> None:
        """Files that cannot be read as ground truth leave the earlier ones in place."""
        folder, earlier = self.folder / secrets.token_hex(4), self.attached()
        try:
            paths = [folder / name for name in write_files(folder, files)]
            objects_in([DiskFile(path) for path in paths])
            names = [path.relative_to(self.folder).as_posix() for path in paths]
            write_record(self.folder / "attached.json", subject=self.subject, files=names)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        for file in earlier:
            file.path.unlink(missing_ok=True)

    def drawn(self, target: str | None) -> tuple[Boxes, Keyframes] | None:
        """Boxes and key frames over the untrimmed sequence."""
        if not (record := read_record(self._drawn_path(target))):
            return None
        boxes = np.array([row or [np.nan] * 4 for row in record["boxes"]], float)
        return boxes, {int(frame): box and Box(*box) for frame, box in record["keyframes"].items()}

    def draw(self, target: str | None, boxes: Boxes, keyframes: Keyframes) -> None:
        rows = [row.tolist() if np.isfinite(row).all() else None for row in boxes]
        keys = {str(frame): None if box is None else [*map(float, box)] for frame, box in sorted(keyframes.items())}
        write_record(self._drawn_path(target), subject=self.subject, target=target, boxes=rows, keyframes=keys)

    def erase(self, target: str | None) -> None:
        self._drawn_path(target).unlink(missing_ok=True)

    def _drawn_path(self, target: str | None) -> Path:
        return self.folder / ("drawn.json" if target is None else f"drawn-{digest_of(target)}.json")
