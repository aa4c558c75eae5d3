"""One user's view of the library. Every id passes through here, so this is where access is decided."""

import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Box
from tracking.sequences.annotations.objects import AnnotatedObject
from tracking.sequences.base import Sequence
from tracking.sequences.files import File, locate
from tracking.sequences.library import data, samples, uploads
from tracking.sequences.library.cast import Cast, Place
from tracking.sequences.library.drawings import Drawing, Edit, Keys
from tracking.sequences.library.ids import SequenceId
from tracking.sequences.library.notes import Notes, erase_notes, owner_folder
from tracking.sequences.library.records import Incoming, bytes_below, locked, saving
from tracking.sequences.library.targets import Target
from tracking.sequences.reader import digest_of
from tracking.sequences.sources import Clip, open_reader
from tracking.sequences.thumbnails import cover
from tracking.storage import library_folder

SPARE_DISK_BYTES = 256 * limits.MEGABYTE
"""No visitor may take the last of the disk, whatever the quota."""


@dataclass(frozen=True)
class Entry:
    id: str
    """With the object and range that its user last chose."""
    name: str
    kind: str
    summary: str


@dataclass(frozen=True)
class Deleted:
    """The names under which other things may know a deleted clip."""

    ids: tuple[str, ...]
    """Its owner's, and then any that it was shared under."""
    source: str
    digests: tuple[str, ...]
    """Its reader's, unless it could not be read."""

    @classmethod
    def of(cls, upload: uploads.Upload, number: int) -> "Deleted":
        clip, digests = upload.clips[number], []
        tokens = f"{clip.get('share', '')} {clip.get('withdrawn', '')}".split()
        with suppress(InputError):
            digests.append(open_reader(str(upload.path_of(number))).digest)
        ids = str(upload.key_of(number)), *(str(SequenceId("shared", token)) for token in tokens)
        return cls(ids, str(upload.path_of(number)), tuple(digests))


class Library:
    def __init__(self, owner: str, data_folder: Path | None = None, quota: int | None = None) -> None:
        """`owner` is a secret that identifies a user. Only its hash is stored. `quota` is in bytes."""
        self._owner, self.quota = digest_of(owner), quota
        self.data_folder = data_folder and Path(data_folder).expanduser().resolve()

    def entries(self) -> list[Entry]:
        """This user's uploads, newest first, then the data folder, fetched samples and the demos."""
        from tracking.sequences.scenes import DEMOS

        found = [entry for upload in uploads.owned_by(self._owner) for entry in self._entries_of(upload)]
        for path, (name, summary) in data.listing(self.data_folder).items() if self.data_folder else ():
            found.append(self._entry(SequenceId("data", path), name, summary))
        for name in filter(samples.is_fetched, samples.SAMPLES):
            found.append(self._entry(SequenceId("sample", name), name, samples.SAMPLES[name].summary))
        return found + [self._entry(SequenceId("demo", name), demo.title, demo.summary) for name, demo in DEMOS.items()]

    def open(self, id: str) -> Sequence:
        """Ground truth that still needs a choice or a repair is left out, and the sequence's notes say so."""
        whole, span = self.untrimmed(id)
        return whole.trim(span.start, span.stop).changed(id=id)

    def untrimmed(self, id: str) -> tuple[Sequence, range]:
        """All the frames, and the range that the id stands for."""
        key, target = SequenceId.parse(id), self.target(id)
        span = target.given[1]
        start, stop = span.start if key.start is None else key.start, span.stop if key.stop is None else key.stop
        return target.whole, range(start, stop)

    def objects(self, id: str) -> list[AnnotatedObject]:
        """What the sequence's files of ground truth hold."""
        key = SequenceId.parse(id)
        return self._place(key).objects(key.columns)

    def truth_files(self, id: str) -> list[File]:
        return self._place(SequenceId.parse(id)).truth_files()

    def thumbnail(self, id: str) -> bytes:
        """A small JPEG."""
        place = self._place(key := SequenceId.parse(id))
        return cover(
            place.clip or open_reader(place.source), samples.SAMPLES[key.path].cover if key.kind == "sample" else 0
        )

    def verify(self, id: str) -> None:
        """Refuse an id that this user may not open at this moment."""
        self._place(SequenceId.parse(id))

    def add(self, files: Iterable[Incoming]) -> list[Entry]:
        """Store videos, zips, images or a folder's files, with any ground truth. Gives the sequences in them."""
        with self._locked():
            return self._entries_of(uploads.create(self._owner, files, self._check_room))

    def used(self) -> int:
        """The bytes of this user's uploads and notes."""
        return sum(
            map(bytes_below, [owner_folder(self._owner), *(each.folder for each in uploads.owned_by(self._owner))])
        )

    def room(self) -> int:
        """The bytes that one more upload may have."""
        if self.quota is None:
            return limits.UPLOAD_BYTES
        free = shutil.disk_usage(next(filter(Path.exists, library_folder().parents))).free
        return max(min(limits.UPLOAD_BYTES, self.quota - self.used(), free - SPARE_DISK_BYTES), 0)

    def deleted_with(self, id: str) -> list[Entry]:
        """What deleting this sequence takes: itself, and any others in its zip."""
        upload, number = self._own_clip(id)
        return [self._entry_of(upload, other) for other in upload.stored_with(number)]

    def delete(self, id: str) -> list[Deleted]:
        """Delete an uploaded sequence with everyone's notes on it. The caller deletes what was computed from it."""
        with self._locked():
            upload, number = self._own_clip(id)
            numbers = upload.stored_with(number)
            deleted = [Deleted.of(upload, other) for other in numbers]
            upload.delete(numbers)
        for clip in deleted:
            erase_notes(clip.ids[0])
        return deleted

    def share(self, id: str) -> str:
        """An id that opens this sequence for anyone who has it, and lets them change nothing."""
        key = SequenceId.parse(id)
        if key.kind != "upload":
            return id
        with self._locked():
            return str(key.changed(kind="shared", path=uploads.Upload.share(*self._own_clip(id))))

    def is_shared(self, id: str) -> bool:
        upload, number = self._own_clip(id)
        return bool(upload.clips[number].get("share"))

    def unshare(self, id: str) -> None:
        with self._locked():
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
        place = self._place(SequenceId.parse(id))
        with self._locked():
            place.notes[0].attach(files, place.sequence, self._check_room)

    def targets(self, id: str) -> list[Target]:
        """The clip's targets: a file's objects, or else its one own target, and then those that were added."""
        return self._cast(id).listed()

    def target(self, id: str) -> Target:
        return self._cast(id).chosen()

    def add_target(self, id: str, name: str = "") -> str:
        """Gives the new target's id."""
        return self._cast(id).add(name)

    def rename_target(self, id: str, name: str) -> None:
        self._cast(id).rename(name)

    def remove_target(self, id: str) -> None:
        self._cast(id).remove()

    def set_key(self, id: str, frame: int, box: Iterable[float] | None) -> None:
        """Say where the id's target is on a frame of the source. None says that it is not visible."""
        self.set_keys(id, {frame: box})

    def set_keys(self, id: str, keys: Mapping[int, Iterable[float] | None]) -> None:
        """Several keys as one step."""
        self._cast(id).set_keys(keys)

    def remove_key(self, id: str, frame: int) -> None:
        self._cast(id).change(lambda drawing: drawing.edited(Edit({}, (int(frame),))))

    def clear_keys(self, id: str) -> None:
        self._cast(id).change(lambda drawing: drawing.edited(Edit({}, tuple(drawing.keys))))

    def undo(self, id: str) -> int | None:
        """Gives the frame that it changed, as `redo` does."""
        return self._cast(id).change(Drawing.undone)

    def redo(self, id: str) -> int | None:
        return self._cast(id).change(Drawing.redone)

    def keep_path(
        self, id: str, anchors: Keys, boxes: ArrayLike, sure: ArrayLike, review: Iterable[int] = (), start: int = 0
    ) -> None:
        """Keep what was computed from `anchors` for the frames from `start` on, wherever those anchors still stand."""
        self._cast(id).keep(anchors, boxes, sure, review, start)

    def _cast(self, id: str) -> Cast:
        key = SequenceId.parse(id)
        return Cast(key, self._place(key))

    def _place(self, key: SequenceId) -> Place:
        if key.kind in ("demo", "scene"):
            return Place(f"{key.kind}:{key.path}", [Notes(self._owner, str(key.base))])
        if key.kind in ("data", "sample"):
            clip = data.clip_at(self.data_folder, key.path) if key.kind == "data" else samples.clip_of(key.path)
            return Place(str(clip.file.path), [Notes(self._owner, str(key.base))], clip.name, clip)
        found = uploads.by_share(key.path) if key.kind == "shared" else self._find_own(key)
        if found is None:
            raise InputError(
                "This upload was deleted, is no longer shared, or is someone else's. Its owner can send a link."
            )
        upload, number = found
        clip, subject = Clip(locate(upload.path_of(number))), str(upload.key_of(number))
        notes = [Notes(owner, subject) for owner in dict.fromkeys([self._owner, upload.owner])]
        return Place(str(clip.file.path), notes, upload.clips[number]["name"], clip, upload)

    def _find_own(self, key: SequenceId) -> tuple[uploads.Upload, int] | None:
        upload = uploads.by_id(key.path.partition("/")[0])
        if upload is None or upload.owner != self._owner:
            return None
        return next(((upload, number) for number in upload.numbers if upload.key_of(number) == key.base), None)

    def _own_clip(self, id: str) -> tuple[uploads.Upload, int]:
        if found := self._find_own(SequenceId.parse(id)):
            return found
        raise InputError("Only your own uploads can be shared or deleted.")

    def _locked(self) -> AbstractContextManager[None]:
        """For changes to this user's uploads."""
        return locked(owner_folder(self._owner))

    def _check_room(self, size: int) -> None:
        if self.quota is not None and size > (room := self.room()):
            sizes = (-(-size // limits.MEGABYTE), room // limits.MEGABYTE, self.quota // limits.MEGABYTE)
            raise InputError(
                "This takes {:,} MB, and you have room for {:,} MB more, of a visitor's {:,} MB. ".format(*sizes)
                + "Delete an upload, or ask the host."
            )

    def _entries_of(self, upload: uploads.Upload) -> list[Entry]:
        return [self._entry_of(upload, number) for number in upload.numbers]

    def _entry_of(self, upload: uploads.Upload, number: int) -> Entry:
        clip, summary = upload.clips[number], time.strftime("Uploaded %d %b %Y, %H:%M", time.localtime(upload.added))
        return self._entry(upload.key_of(number), clip["name"], summary + " · shared" * bool(clip.get("share")))

    def _entry(self, key: SequenceId, name: str, summary: str) -> Entry:
        options = ""
        with suppress(InputError):
            options = Notes(self._owner, str(key)).choice().get("options", "")
        return Entry(f"{key}@{options}" if options else str(key), name, key.kind, summary)
