"""Uploads, each a folder of the files as they came. It exists from the moment that its record does."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePosixPath

from tracking.errors import InputError
from tracking.sequences.files import DiskFile, locate
from tracking.sequences.layouts import TRUTH_SUFFIXES, truth_files
from tracking.sequences.library.ids import SequenceId
from tracking.sequences.library.records import Incoming, read_record, saving, write_files, write_record
from tracking.sequences.sources import Clip, find_clips
from tracking.storage import library_folder

RECORD, UNFINISHED = "upload.json", "unfinished"
ABANDONED_AFTER_SECONDS = 24 * 3600
TOKEN = re.compile(r"[0-9a-f]{16,32}")


@dataclass(frozen=True)
class Upload:
    id: str
    owner: str
    """A hash of the owner's secret."""
    added: float
    clips: list[dict[str, str]]
    """Each one's path below `files`, name, token while it is shared, and earlier tokens. Empty once it is deleted."""
    truth: list[str]
    """Files that were sent with a single clip as its ground truth."""

    @property
    def folder(self) -> Path:
        return library_folder() / "uploads" / self.id

    @property
    def files(self) -> Path:
        return self.folder / "files"

    def save(self) -> "Upload":
        write_record(self.folder / RECORD, **asdict(self))
        return self

    def share(self, number: int) -> str:
        """The token that opens one of the clips for anyone."""
        if not (token := self.clips[number].get("share")):
            token = secrets.token_hex(16)
            write_record(_share_path(token), upload=self.id)
            self._change(number, share=token)
        return token

    def unshare(self, number: int) -> None:
        if token := self.clips[number].get("share"):
            self._change(number, share="", withdrawn=f"{self.clips[number].get('withdrawn', '')} {token}".strip())
            _share_path(token).unlink(missing_ok=True)

    @property
    def numbers(self) -> list[int]:
        """Those of the clips that have not been deleted."""
        return [number for number, clip in enumerate(self.clips) if clip]

    def key_of(self, number: int) -> SequenceId:
        return SequenceId("upload", self.id + f"/{number}" * (len(self.clips) > 1))

    def path_of(self, number: int) -> Path:
        return self.files / self.clips[number]["path"]

    def stored_with(self, number: int) -> list[int]:
        """The clips that can only be deleted together with this one, itself included: those in the same zip."""
        archive = next(filter(os.path.isfile, (self.path_of(number), *self.path_of(number).parents)), None)
        if archive is None:
            return [number]
        return [other for other in self.numbers if self.path_of(other).is_relative_to(archive)]

    def delete(self, numbers: list[int]) -> None:
        """Files go before the record that names them, so that nothing is ever left without a way to delete it."""
        kept = [number for number in self.numbers if number not in numbers]
        if kept:
            needed = self._files_of(kept)
            with saving():
                for path in self._files_of(numbers) - needed:
                    path.unlink(missing_ok=True)
                # A file of boxes that could have been either clip's must not now pass for the last one's.
                for path in self._files_of(kept) - needed:
                    path.unlink()
            replace(self, clips=[clip if number in kept else {} for number, clip in enumerate(self.clips)]).save()
        else:
            (self.folder / RECORD).replace(self.folder / UNFINISHED)
            with suppress(OSError):  # Windows keeps a file that is being read. It goes with the abandoned uploads.
                shutil.rmtree(self.files)
                shutil.rmtree(self.folder)
        for token in filter(None, (self.clips[number].get("share") for number in numbers)):
            _share_path(token).unlink(missing_ok=True)

    def _files_of(self, numbers: list[int]) -> set[Path]:
        """The files on disk that hold these clips' frames and ground truth."""
        paths = set()
        for number in numbers:
            with suppress(InputError):
                clip = Clip(locate(self.path_of(number)))
                truth = [each for file in truth_files(clip) for each in file.children or [file]]
                paths |= {file.path for file in (*(clip.images() or [clip.file]), *truth)}
        holders = {holder for path in paths for holder in (path, *path.parents) if holder.is_relative_to(self.files)}
        return {holder for holder in holders if os.path.isfile(holder)}  # noqa: PTH113

    def _change(self, number: int, **values: str) -> None:
        clips = [clip | values if place == number else clip for place, clip in enumerate(self.clips)]
        replace(self, clips=clips).save()


def _share_path(token: str) -> Path:
    return library_folder() / "shares" / f"{token}.json"


def by_id(key: str) -> Upload | None:
    record = read_record(library_folder() / "uploads" / key / RECORD) if TOKEN.fullmatch(key) else {}
    return Upload(**{name: record[name] for name in Upload.__dataclass_fields__}) if record else None


def by_share(token: str) -> tuple[Upload, int] | None:
    """An upload and the number of the clip that the token opens."""
    upload = by_id(read_record(_share_path(token)).get("upload", "")) if TOKEN.fullmatch(token) else None
    tokens = [clip.get("share") for clip in upload.clips] if upload else []
    return (upload, tokens.index(token)) if upload and token in tokens else None


def owned_by(owner: str) -> list[Upload]:
    """Newest first. One unreadable record does not hide the others."""
    uploads = []
    for folder in (library_folder() / "uploads").glob("*"):
        with suppress(InputError):
            if (upload := by_id(folder.name)) and upload.owner == owner:
                uploads.append(upload)
    return sorted(uploads, key=lambda upload: -upload.added)


def create(owner: str, files: Iterable[Incoming], check_size: Callable[[int], None]) -> Upload:
    """Store files that hold at least one clip. If they do not, nothing stays behind."""
    _remove_abandoned()
    upload = Upload(secrets.token_hex(8), owner, time.time(), [], [])
    try:
        with saving():
            upload.files.mkdir(parents=True)
            (upload.folder / UNFINISHED).touch()
        names = write_files(upload.files, files, check_size)
        clips = find_clips(DiskFile(upload.files))
        if not clips:
            raise InputError(_why_no_clip([steps[-1] for steps in names.values()]))
        if len(clips) == 1:
            clips[0].reader().read(0)
        loose = [name for name in names if "/" not in name and PurePosixPath(name).suffix.lower() in TRUTH_SUFFIXES]
        described = [_describe(upload, clip, names) for clip in clips]
        upload = replace(upload, clips=described, truth=[] if clips[1:] else loose).save()
    except BaseException:
        shutil.rmtree(upload.folder, ignore_errors=True)
        raise
    (upload.folder / UNFINISHED).unlink()
    return upload


def _describe(upload: Upload, clip: Clip, names: dict[str, list[str]]) -> dict[str, str]:
    """A clip is shown under the name that it came with, however that is stored."""
    path = clip.file.path.relative_to(upload.files).as_posix()
    if clip.file.is_folder() and clip.home.path == upload.files:
        first = clip.images()[0]
        return {"path": path, "name": f"Images from {names[first.path.relative_to(upload.files).as_posix()][-1]}"}
    originals = {
        step: original
        for stored, steps in names.items()
        for step, original in zip(stored.split("/"), steps, strict=True)
    }
    stems = {step.rpartition(".")[0]: original.rpartition(".")[0] for step, original in originals.items()}
    return {"path": path, "name": (stems | originals).get(clip.name, clip.name)}


def _why_no_clip(names: list[str]) -> str:
    if names and all(PurePosixPath(name).suffix.lower() in TRUTH_SUFFIXES for name in names):
        return f"{names[0]} holds no frames. Upload ground truth with its video or images, or add it to a sequence."
    if len(names) == 1 and names[0].lower().endswith(".zip"):
        return f"{names[0]} is empty: it holds no images and no video."
    return f"{names[0] if len(names) == 1 else 'The upload'} holds no video, images or zip of a kind that can be read."


def _remove_abandoned() -> None:
    """Free the space of uploads and deletions that a killed server left half done."""
    for marker in (library_folder() / "uploads").glob(f"*/{UNFINISHED}"):
        with suppress(OSError):
            if not (marker.parent / RECORD).exists() and time.time() - marker.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                shutil.rmtree(marker.parent)
