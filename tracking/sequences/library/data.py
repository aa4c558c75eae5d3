"""The read-only folder that `--data` names."""

import time
from functools import lru_cache
from pathlib import Path

from tracking.errors import InputError
from tracking.sequences.files import is_clutter, locate, path_parts
from tracking.sequences.sources import FRAME_FOLDERS, VIDEO_SUFFIXES, Clip, find_clips
from tracking.storage import cache_folder, library_folder

RESCAN_SECONDS = 15


def listing(folder: Path) -> dict[str, tuple[str, str]]:
    """The name and a summary of each clip below a folder, by its path in it."""
    return _listing(folder, int(time.monotonic() // RESCAN_SECONDS))


@lru_cache(maxsize=1)
def _listing(folder: Path, period: int) -> dict[str, tuple[str, str]]:
    clips = find_clips(locate(folder), skip_damaged=True) if folder.exists() else []
    found: dict[str, tuple[str, str]] = {}
    for clip in filter(_is_public, clips):
        short = clip.home.path if clip.file.is_folder() else clip.file.path
        usable = short.is_relative_to(folder) and short.relative_to(folder).as_posix() not in found
        path = (short if usable else clip.file.path).relative_to(folder)
        what = f"{len(clip.images()):,} images" if clip.file.is_folder() else f"{clip.file.suffix[1:].upper()} file"
        found[path.as_posix()] = clip.name, what + f" in {path.parent.as_posix()}" * bool(path.parent.name)
    return found


def clip_at(folder: Path | None, path: str) -> Clip:
    missing = InputError(f"This server's data folder has no sequence {path!r}.")
    parts = path_parts(path, "The link")
    if folder is None or any(map(is_clutter, parts)):
        raise missing
    try:
        file = locate(folder.joinpath(*parts))
    except InputError as error:
        raise missing from error
    candidates = [file, *(child for child in file.children if child.name.lower() in FRAME_FOLDERS)]
    for clip in map(Clip, candidates):
        if (clip.file.suffix in VIDEO_SUFFIXES or clip.images()) and _is_public(clip):
            return clip
    raise missing


def _is_public(clip: Clip) -> bool:
    """A data folder that contains TrackLens's own must not give away people's uploads."""
    return not any(clip.file.path.resolve().is_relative_to(own.resolve()) for own in (library_folder(), cache_folder()))
