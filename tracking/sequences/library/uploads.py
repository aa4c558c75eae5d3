"""Uploads, each a folder of the files as they came. It exists from the moment that its record does."""

import re
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePosixPath

from tracking.errors import InputError
from tracking.sequences.files import DiskFile
from tracking.sequences.library.records import Incoming, read_record, saving, write_files, write_record
from tracking.sequences.sources import Clip, find_clips
from tracking.sequences.truth import TRUTH_SUFFIXES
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
    """Each one's path below `files`, its name, and its token while it is shared."""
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
            self._set_share(number, token)
        return token

    def unshare(self, number: int) -> None:
        if token := self.clips[number].get("share"):
            self._set_share(number, "")
            _share_path(token).unlink(missing_ok=True)

    def delete(self) -> None:
        (self.folder / RECORD).replace(self.folder / UNFINISHED)
        for token in filter(None, (clip.get("share") for clip in self.clips)):
            _share_path(token).unlink(missing_ok=True)
        with suppress(OSError):  # Windows keeps a file that is being read. It goes with the abandoned uploads.
            shutil.rmtree(self.files)
            shutil.rmtree(self.folder)

    def _set_share(self, number: int, token: str) -> None:
        clips = [clip | {"share": token} if place == number else clip for place, clip in enumerate(self.clips)]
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


def create(owner: str, files: Iterable[Incoming]) -> Upload:
    """Store files that hold at least one clip. If they do not, nothing stays behind."""
    _remove_abandoned()
    upload = Upload(secrets.token_hex(8), owner, time.time(), [], [])
    try:
        with saving():
            upload.files.mkdir(parents=True)
            (upload.folder / UNFINISHED).touch()
        names = write_files(upload.files, files)
        clips = find_clips(DiskFile(upload.files))
        if not clips:
            raise InputError(_why_no_clip(list(names.values())))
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


def _describe(upload: Upload, clip: Clip, names: dict[str, str]) -> dict[str, str]:
    path = clip.file.path.relative_to(upload.files).as_posix()
    if path in names:
        return {"path": path, "name": names[path].rpartition(".")[0]}
    nameless = clip.file.is_folder() and clip.home.path == upload.files
    return {"path": path, "name": f"Images from {clip.images()[0].name}" if nameless else clip.name}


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
