"""All the targets of one clip as one user sees them, and the operations that change them."""

import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import start_box
from tracking.sequences.annotations import UnclearColumns
from tracking.sequences.annotations.objects import AnnotatedObject, choose
from tracking.sequences.base import Sequence, clean_boxes
from tracking.sequences.files import File, locate
from tracking.sequences.library.drawings import Drawing, Edit, Keys
from tracking.sequences.library.ids import SequenceId
from tracking.sequences.library.notes import Notes
from tracking.sequences.library.paths import SURE, UNSURE, KeptPath
from tracking.sequences.library.targets import COLORS, Target
from tracking.sequences.library.uploads import Upload
from tracking.sequences.reader import Reader
from tracking.sequences.sources import Clip, open_reader
from tracking.sequences.truth import (
    aligned,
    counts_differ,
    from_first_appearance,
    known_first_frame,
    objects_in,
    truth_files,
)

LONGEST_NAME = 80


@dataclass(frozen=True)
class Place:
    """Where an id leads."""

    source: str
    notes: list[Notes]
    """The user's own, then the uploader's where the upload is another's."""
    name: str = ""
    clip: Clip | None = None
    upload: Upload | None = None

    def truth_files(self) -> list[File]:
        files = next(filter(None, (notes.attached() for notes in self.notes)), [])
        if not files and self.upload:
            files = [locate(self.upload.files / name) for name in self.upload.truth]
        return files or (truth_files(self.clip) if self.clip else [])

    @cached_property
    def sequence(self) -> Sequence:
        """All the frames, with no truth but a scene's own."""
        sequence = Sequence(self.clip.reader() if self.clip else open_reader(self.source))
        return sequence.changed(name=self.name or sequence.name)

    def objects(self, columns: str | None) -> list[AnnotatedObject]:
        return objects_in(self.truth_files(), self.sequence, columns)

    def drawings(self) -> dict[str | None, Drawing]:
        return {target: drawing for notes in self.notes[::-1] for target, drawing in notes.drawings().items()}

    def path(self, target: str | None, reader: Reader) -> KeptPath:
        kept = (notes.path(target, reader) for notes in self.notes)
        return next(filter(None, kept), None) or KeptPath.empty(reader.count)


class Cast:
    def __init__(self, key: SequenceId, place: Place) -> None:
        self._key, self._place, self._notes = key, place, place.notes[0]

    def listed(self) -> list[Target]:
        drawings = self._place.drawings()
        return [self._target(target, drawings) for target in self._order(drawings)]

    def chosen(self) -> Target:
        """The target that the id names."""
        target, drawings = self._key.target, self._place.drawings()
        if target is not None and target not in drawings:
            with suppress(InputError):  # A label may stand for an object's id, and the only object needs none.
                found = choose("It", list(self._objects.values()), target)
                target = found.id if len(self._objects) > 1 else None
        return self._target(target, drawings)

    def add(self, name: str) -> str:
        with self._notes.locked():
            others = self.listed()
            numbered = (f"Target {number}" for number in range(len(others) + 1, 2 * len(others) + 2))
            name = name.strip() or next(free for free in numbered if all(other.name != free for other in others))
            color = min(COLORS, key=[other.color for other in others].count)
            drawing = Drawing(f"t{secrets.token_hex(3)}", _checked(name, others), color, time.time())
            self._notes.draw(drawing)
        return self._id(drawing.target)

    def rename(self, name: str) -> None:
        def renamed(drawing: Drawing) -> Drawing:
            others = [other for other in self.listed() if other.drawing.target != drawing.target]
            return replace(drawing, name=_checked(name, others))

        self.change(renamed)

    def remove(self) -> None:
        if not self.chosen().removable:
            raise InputError("Only a target that was added can be removed. Clear this one's key frames instead.")
        self.change(lambda drawing: Drawing(drawing.target, drawing.name, added=drawing.added, removed=True))

    def set_keys(self, keys: Mapping[int, Iterable[float] | None]) -> None:
        clip, checked = self._place.sequence, {}
        for frame, box in keys.items():
            if frame not in range(len(clip)):
                raise InputError(f"{clip.name} has frames 0 to {len(clip) - 1}, not {frame}.")
            checked[int(frame)] = None if box is None else start_box(box, *clip.size)

        def keyed(drawing: Drawing) -> Drawing:
            if drawing.frames != len(clip):
                drawing = replace(drawing, frames=len(clip), keys={}, undo=(), redo=())
            return drawing.edited(Edit(checked))

        self.change(keyed)

    def change(self, operation: Callable[[Drawing], Drawing]) -> int | None:
        """Apply an operation to what is stored at this moment, so that no other tab's edit is lost.

        Gives the last frame whose key it changed.
        """
        with self._notes.locked():
            drawing = self.chosen().drawing
            if drawing.removed:
                raise InputError(_removal(drawing))
            if (changed := operation(drawing)) != drawing:
                self._notes.draw(changed)
        return max((frame for frame, _ in drawing.keys.items() ^ changed.keys.items()), default=None)

    def keep(self, anchors: Keys, boxes: ArrayLike, sure: ArrayLike, review: Iterable[int], start: int) -> None:
        rows = clean_boxes(boxes)
        made = replace(KeptPath.empty(len(self._place.sequence)), anchors=anchors, review=tuple(map(int, review)))
        made.boxes[start : start + len(rows)] = rows
        made.states[start : start + len(rows)] = np.where(sure, SURE, UNSURE)
        with self._notes.locked():
            target = self.chosen()
            self._notes.keep(
                target.drawing.target, self._place.sequence.reader, target.path.updated(made.under(target.anchors))
            )

    @cached_property
    def _read(self) -> list[AnnotatedObject] | InputError:
        try:
            return self._place.objects(self._key.columns)
        except InputError as error:
            return error

    @cached_property
    def _objects(self) -> dict[str | None, AnnotatedObject]:
        return {} if isinstance(self._read, InputError) else {found.id: found for found in self._read}

    @cached_property
    def _names(self) -> dict[str | None, str]:
        """A file's labels, with the id where a label does not tell its objects apart."""
        counts = Counter(found.label for found in self._objects.values())
        names = {
            target: found.label if found.label and counts[found.label] == 1 else f"{found.label or 'Object'} {target}"
            for target, found in self._objects.items()
        }
        return names if len(names) > 1 else {None: next(iter(counts), "")}

    def _order(self, drawings: Mapping[str | None, Drawing]) -> list[str | None]:
        given = list(self._objects) if len(self._objects) > 1 else [None]
        drawn = [each for each in drawings.values() if not each.removed and (each.added or each.keys)]
        return list(dict.fromkeys(given + [each.target for each in sorted(drawn, key=lambda each: each.added)]))

    def _target(self, target: str | None, drawings: Mapping[str | None, Drawing]) -> Target:
        drawing, found = drawings.get(target) or Drawing(target), self._objects.get(target)
        name = drawing.name or self._names.get(target) or "Target"
        color = drawing.color or COLORS[list(self._objects).index(target) % len(COLORS) if found else 0]
        given, path = partial(self._given, drawing), partial(self._place.path, target)
        return Target(self._id(target), name, color, drawing, given, path)

    def _id(self, target: str | None) -> str:
        return str(self._key.changed(target=target, start=None, stop=None))

    def _given(self, drawing: Drawing) -> tuple[Sequence, range]:
        """Ground truth that still needs a choice or a repair is left out, and a note says so."""
        sequence, notes = self._place.sequence, [_removal(drawing)] * drawing.removed
        if drawing.added:
            sequence = sequence.with_truth(None).changed(name=f"{sequence.name}.{drawing.name}")
        else:
            try:
                if isinstance(objects := self._read, InputError):
                    raise objects
                if objects:
                    return _with_object(sequence, objects, self._key.changed(target=drawing.target))
                if drawing.target is not None:
                    sequence = sequence.with_truth(None)
            except UnclearColumns as error:
                notes.append(f"The ground truth is not in use. {error.doubt} Choose its columns on the Sequences page.")
            except InputError as error:
                notes.append(f"The ground truth is not in use. {error}")
        return sequence.changed(notes=(*sequence.notes, *notes)), range(len(sequence))


def _with_object(sequence: Sequence, objects: list[AnnotatedObject], key: SequenceId) -> tuple[Sequence, range]:
    """Apply the id's object and alignment, or say which of them is still to be chosen."""
    if key.target is None and objects[1:]:
        raise InputError(f"It has {len(objects)} objects. Choose one on the Sequences page.")
    found = choose("It", objects, key.target)
    if key.first is None and known_first_frame(sequence, found) is None:
        raise InputError(f"{counts_differ(sequence, found)} Align them on the Sequences page.")
    sequence, span = aligned(sequence, found, key.first, key.origin)
    name = found.title(sequence.name, len(objects) > 1)
    return sequence.changed(name=name), from_first_appearance(sequence, span)


def _checked(name: str, others: list[Target]) -> str:
    if not (name := " ".join(name.split())):
        raise InputError("A target needs a name.")
    limits.check("The name", len(name), LONGEST_NAME, "characters")
    if any(other.name == name for other in others):
        raise InputError(f"This clip already has a target named {name}.")
    return name


def _removal(drawing: Drawing) -> str:
    return f"The target {drawing.name} was removed."
