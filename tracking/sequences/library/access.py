"""One user's view of the library. Every id passes through here, so this is where access is decided."""

import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from tracking.errors import InputError
from tracking.geometry import Box
from tracking.sequences.annotations.objects import AnnotatedObject, choose
from tracking.sequences.base import Sequence, digest_of
from tracking.sequences.files import locate
from tracking.sequences.library import data, uploads
from tracking.sequences.library.ids import SequenceId
from tracking.sequences.library.notes import Keyframes, Notes, owner_folder
from tracking.sequences.library.records import Incoming, saving
from tracking.sequences.sources import Clip, open_reader
from tracking.sequences.thumbnails import cover
from tracking.sequences.truth import (
    aligned,
    counts_differ,
    from_first_appearance,
    known_first_frame,
    objects_in,
    truth_files,
)


@dataclass(frozen=True)
class Entry:
    id: str
    """With the object and range that its user last chose."""
    name: str
    kind: str
    summary: str


@dataclass(frozen=True)
class Place:
    """Where an id leads."""

    source: str
    notes: list[Notes]
    """The user's own, then the uploader's where the upload is another's."""
    name: str = ""
    clip: Clip | None = None
    upload: uploads.Upload | None = None


class Library:
    def __init__(self, owner: str, data_folder: Path | None = None) -> None:
        """`owner` is a secret that identifies a user. Only its hash is stored."""
        self._owner = digest_of(owner)
        self.data_folder = data_folder and Path(data_folder).expanduser().resolve()

    def entries(self) -> list[Entry]:
        """This user's uploads, newest first, then the data folder, then the demos."""
        from tracking.sequences.scenes import DEMOS

        found = [entry for upload in uploads.owned_by(self._owner) for entry in self._entries_of(upload)]
        for path, (name, summary) in data.listing(self.data_folder).items() if self.data_folder else ():
            found.append(self._entry(SequenceId("data", path), name, summary))
        return found + [self._entry(SequenceId("demo", name), demo.title, demo.summary) for name, demo in DEMOS.items()]

    def open(self, id: str) -> Sequence:
        """Ground truth that still needs a choice or a repair is left out, and the sequence's notes say so."""
        whole, span = self.untrimmed(id)
        return whole.trim(span.start, span.stop).changed(id=id)

    def untrimmed(self, id: str, *, drawn: bool = True) -> tuple[Sequence, range]:
        """All the frames, and the range that the id stands for. Boxes that were `drawn` replace a file's."""
        key = SequenceId.parse(id)
        place = self._place(key)
        sequence = Sequence(place.clip.reader() if place.clip else open_reader(place.source))
        sequence, span = sequence.changed(name=place.name or sequence.name), range(len(sequence))
        drawing = self._drawn(place, key) if drawn else None
        try:
            if objects := self._objects(place):
                sequence, span = _with_object(sequence, objects, key)
        except InputError as error:
            if not drawing:
                sequence = sequence.changed(notes=(*sequence.notes, f"The ground truth is not in use. {error}"))
        if drawing and len(drawing[0]) == len(sequence):
            sequence = sequence.with_truth(drawing[0])
        elif drawing:
            note = f"The boxes drawn on this sequence are not in use: they are for {len(drawing[0])} frames."
            sequence = sequence.changed(notes=(*sequence.notes, note))
        start, stop = span.start if key.start is None else key.start, span.stop if key.stop is None else key.stop
        return sequence, range(start, stop)

    def objects(self, id: str) -> list[AnnotatedObject]:
        """What the sequence's files of ground truth hold."""
        return self._objects(self._place(SequenceId.parse(id)))

    def thumbnail(self, id: str) -> bytes:
        """A small JPEG."""
        place = self._place(SequenceId.parse(id))
        return cover(place.clip or open_reader(place.source))

    def add(self, files: Iterable[Incoming]) -> list[Entry]:
        """Store videos, zips, images or a folder's files, with any ground truth. Gives the sequences in them."""
        return self._entries_of(uploads.create(self._owner, files))

    def delete(self, id: str) -> None:
        """Delete the upload that holds this sequence, with the owner's notes on it."""
        upload, _ = self._own_clip(id)
        upload.delete()
        for key in self._keys_of(upload):
            shutil.rmtree(Notes(self._owner, str(key)).folder, ignore_errors=True)

    def share(self, id: str) -> str:
        """An id that opens this sequence for anyone who has it, and lets them change nothing."""
        key = SequenceId.parse(id)
        if key.kind != "upload":
            return id
        return str(key.changed(kind="shared", path=uploads.Upload.share(*self._own_clip(id))))

    def is_shared(self, id: str) -> bool:
        upload, number = self._own_clip(id)
        return bool(upload.clips[number].get("share"))

    def unshare(self, id: str) -> None:
        uploads.Upload.unshare(*self._own_clip(id))

    def adopt(self, other_owner: str) -> None:
        """Take over another owner's uploads and notes. Where both have noted the same thing, this owner's stays."""
        other = digest_of(other_owner)
        for upload in uploads.owned_by(other):
            replace(upload, owner=self._owner).save()
        for path in list(owner_folder(other).glob("*/*")):
            mine = owner_folder(self._owner) / path.relative_to(owner_folder(other))
            if not mine.exists():
                with saving():
                    mine.parent.mkdir(parents=True, exist_ok=True)
                    path.rename(mine)

    def remember(self, id: str, box: Box | None = None) -> None:
        """Keep an id's object and range for the list of entries, and a start box for them."""
        self._place(SequenceId.parse(id)).notes[0].choose(id.partition("@")[2], box)

    def start_box(self, id: str) -> Box | None:
        """The box last remembered with this id, else the ground truth's first."""
        for notes in self._place(SequenceId.parse(id)).notes:
            if (choice := notes.choice()).get("box") and choice["options"] == id.partition("@")[2]:
                return Box(*choice["box"])
        truth = self.open(id).truth
        return Box(*truth[0].tolist()) if truth is not None and np.isfinite(truth[0]).all() else None

    def attach_truth(self, id: str, files: Iterable[Incoming]) -> None:
        """Use these files as a sequence's ground truth, for this user."""
        self._place(SequenceId.parse(id)).notes[0].attach(files)

    def save_truth(self, id: str, boxes: ArrayLike, keyframes: Mapping[int, Box | None] | None = None) -> None:
        """Keep boxes that the user drew, one for each frame of the id's range. Those outside it stay as they are."""
        key, (whole, span) = SequenceId.parse(id), self.untrimmed(id)
        place = self._place(key)
        truth = np.full((len(whole), 4), np.nan) if whole.truth is None else whole.truth.copy()
        truth[span.start : span.stop] = whole.trim(span.start, span.stop).with_truth(boxes).truth
        earlier = drawn[1] if (drawn := self._drawn(place, key)) else {}
        kept = {frame: box for frame, box in earlier.items() if frame not in span}
        place.notes[0].draw(
            key.target, truth, kept | {span.start + frame: box for frame, box in (keyframes or {}).items()}
        )

    def keyframes(self, id: str) -> Keyframes:
        key, (_, span) = SequenceId.parse(id), self.untrimmed(id)
        drawn = self._drawn(self._place(key), key)
        return {frame - span.start: box for frame, box in drawn[1].items() if frame in span} if drawn else {}

    def has_drawn_truth(self, id: str) -> bool:
        key = SequenceId.parse(id)
        return self._place(key).notes[0].drawn(key.target) is not None

    def discard_truth(self, id: str) -> None:
        """Forget the drawn boxes, so that the sequence's own ground truth applies again."""
        key = SequenceId.parse(id)
        self._place(key).notes[0].erase(key.target)

    def _place(self, key: SequenceId) -> Place:
        if key.kind in ("demo", "scene"):
            return Place(f"{key.kind}:{key.path}", [Notes(self._owner, str(key.base))])
        if key.kind == "data":
            clip = data.clip_at(self.data_folder, key.path)
            return Place(str(clip.file.path), [Notes(self._owner, str(key.base))], clip.name, clip)
        found = uploads.by_share(key.path) if key.kind == "shared" else self._find_own(key)
        if found is None:
            raise InputError("This upload was deleted, or is someone else's. Its owner can send you a share link.")
        upload, number = found
        clip, subject = Clip(locate(upload.files / upload.clips[number]["path"])), str(self._keys_of(upload)[number])
        notes = [Notes(owner, subject) for owner in dict.fromkeys([self._owner, upload.owner])]
        return Place(str(clip.file.path), notes, upload.clips[number]["name"], clip, upload)

    def _find_own(self, key: SequenceId) -> tuple[uploads.Upload, int] | None:
        upload = uploads.by_id(key.path.partition("/")[0])
        if upload is None or upload.owner != self._owner or key.base not in (keys := self._keys_of(upload)):
            return None
        return upload, keys.index(key.base)

    def _own_clip(self, id: str) -> tuple[uploads.Upload, int]:
        if found := self._find_own(SequenceId.parse(id)):
            return found
        raise InputError("Only your own uploads can be shared or deleted.")

    def _objects(self, place: Place) -> list[AnnotatedObject]:
        files = next(filter(None, (notes.attached() for notes in place.notes)), [])
        if not files and place.upload:
            files = [locate(place.upload.files / name) for name in place.upload.truth]
        return objects_in(files or (truth_files(place.clip) if place.clip else []))

    def _drawn(self, place: Place, key: SequenceId) -> tuple[np.ndarray, Keyframes] | None:
        return next(filter(None, (notes.drawn(key.target) for notes in place.notes)), None)

    def _keys_of(self, upload: uploads.Upload) -> list[SequenceId]:
        numbers = [f"/{number}" for number in range(len(upload.clips))] if upload.clips[1:] else [""]
        return [SequenceId("upload", upload.id + number) for number in numbers]

    def _entries_of(self, upload: uploads.Upload) -> list[Entry]:
        summary = time.strftime("Uploaded %d %b %Y, %H:%M", time.localtime(upload.added))
        pairs = zip(self._keys_of(upload), upload.clips, strict=True)
        return [self._entry(key, clip["name"], summary) for key, clip in pairs]

    def _entry(self, key: SequenceId, name: str, summary: str) -> Entry:
        options = ""
        with suppress(InputError):
            options = Notes(self._owner, str(key)).choice().get("options", "")
        return Entry(f"{key}@{options}" if options else str(key), name, key.kind, summary)


def _with_object(sequence: Sequence, objects: list[AnnotatedObject], key: SequenceId) -> tuple[Sequence, range]:
    """Apply the id's object and alignment, or say which of them is still to be chosen."""
    if key.target is None and objects[1:]:
        raise InputError(f"It has {len(objects)} objects. Choose one on the Sequences page.")
    found = choose("It", objects, key.target)
    if key.first is None and known_first_frame(sequence, found) is None:
        raise InputError(f"{counts_differ(sequence, found)} Align them on the Sequences page.")
    sequence, span = aligned(sequence, found, key.first, key.origin)
    name = f"{sequence.name}.{found.id}" if objects[1:] else sequence.name
    return sequence.changed(name=name), from_first_appearance(sequence, span)
