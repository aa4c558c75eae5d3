"""Where a clip's ground truth lies, as people and data sets arrange their files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tracking.errors import InputError
from tracking.sequences.annotations import per_frame_files
from tracking.sequences.files import File, locate
from tracking.sequences.sources import FRAME_FOLDERS, TRUTH_NAME, VIDEO_SUFFIXES, Clip

TRUTH_SUFFIXES = {".txt", ".csv", ".tsv", ".xml", ".json"}
CERTAIN_NAME = re.compile(r"ground.?truth|(^|_)gt$", re.IGNORECASE)
"""A file with such a name is the ground truth whatever it holds, so that damage to it is reported."""
SIDE_FILE = re.compile(
    r"(full_occlusion|out_of_view|attrs|.*_att|.*_frames)\.txt|(absence|cover)\.label", re.IGNORECASE
)
SIGNS_OF_BOXES = {".xml": rb"<annotations|<dataset", ".json": rb'"file_name"|"bbox"|\A\s*\[\s*\[\s*[-\d]'}
FOUR_NUMBERS = rb"""(?m)(^m?|[,;\t| (\["])([-+]?\d[\d.eE+-]*+"?[,;\t| ]+"?){3}[-+]?\d"""
RUN_HEADER = re.compile(rb"frame\b[^\n]*\bconfidence\b[^\n]*\bstatus\b")
MOST_OFFERS = 30


def truth_files(clip: Clip) -> list[File]:
    """The files, or the folder of masks or labels, that a clip's names and layout make its ground truth."""
    files = _beside(clip)
    named, matching = (
        [file for file in files if rule(clip, file.path) and _holds_boxes(file)] for rule in (_is_named, _is_matching)
    )
    beside = (named or matching) if clip.file.is_folder() else (matching or named)
    return beside or _apart(clip)


def offered_files(clip: Clip) -> list[File]:
    """Files beside a clip that look like boxes, although their names do not say so."""
    others = {file.path.stem.lower() for file in clip.home.children if file.suffix in VIDEO_SUFFIXES}
    files = [file for file in _beside(clip) if file.path.stem.lower() not in others]
    return [file for file in files[:MOST_OFFERS] if _holds_boxes(file) and not SIDE_FILE.fullmatch(file.name)]


def would_be_truth(clip: Clip, path: Path) -> bool:
    """Whether a file of boxes at this real path would be found as the clip's ground truth."""
    is_beside = path.suffix.lower() in TRUTH_SUFFIXES and path.parent in {place.resolve() for place in _folders(clip)}
    if is_beside and (_is_named(clip, path) or _is_matching(clip, path)):
        return True
    return any(place.resolve() in (path, path.parent) for _, place in places_apart(clip))


def places_apart(clip: Clip) -> Iterator[tuple[str, Path]]:
    """The data sets whose layout the clip's path fits, each with where it keeps the ground truth."""
    path = clip.file.path
    above, name = [parent.name.lower() for parent in path.parents[:2]] + ["", ""], path.name.removesuffix(".zip")
    if not clip.file.is_folder():
        return
    if "data_seq" in above:  # data_seq/UAV123/NAME, beside anno/UAV123/NAME.txt
        yield "UAV123", _mirrored(path, above.index("data_seq"), "anno").with_name(f"{name}.txt")
    if above[0] in ("frames", "zips"):
        yield "TrackingNet", _mirrored(path, 0, "anno").with_name(f"{name}.txt")
    if "jpegimages" in above:  # JPEGImages/480p/NAME, beside Annotations/480p/NAME
        yield "DAVIS", _mirrored(path, above.index("jpegimages"), "Annotations")
    if above[0] == "images":  # images/train
        yield "YOLO", _mirrored(path, 0, "labels")
        yield "COCO", path.parents[1] / "annotations" / f"instances_{name}.json"
    if name.lower() in FRAME_FOLDERS:
        yield "YOLO", path.with_name("labels")
    else:
        yield "NfS" if above[0] in ("30", "240") else "", path.with_name(f"{name}.txt")
        yield "COCO", path.with_name("annotations") / f"instances_{name}.json"


def found_at(path: Path) -> File | None:
    with suppress(InputError):
        return locate(path)
    return None


def _mirrored(path: Path, level: int, name: str) -> Path:
    return path.parents[level].with_name(name) / path.relative_to(path.parents[level])


def _apart(clip: Clip) -> list[File]:
    stems = {file.path.stem for file in clip.images()} if clip.file.is_folder() else set()
    for dataset, path in places_apart(clip):
        if (file := found_at(path)) and (per_frame_files(file) if file.is_folder() else dataset or _holds_boxes(file)):
            return [file]
        # UAV123 cuts some clips into NAME_1, NAME_2 and so on.
        if dataset == "UAV123" and (folder := found_at(path.parent)):
            part = re.compile(rf"{re.escape(path.stem)}_\d+\.txt")
            return [file for file in folder.children if part.fullmatch(file.name)]
    # Darknet keeps each image's labels beside it.
    return [clip.file] if any(file.suffix == ".txt" and file.path.stem in stems for file in clip.file.children) else []


def _folders(clip: Clip) -> list[Path]:
    home = clip.home.path
    return [home, home / "gt", home / "annotations", *[clip.file.path] * clip.file.is_folder()]


def _beside(clip: Clip) -> list[File]:
    inner = [clip.file] if clip.file.is_folder() and clip.file.path != clip.home.path else []
    folders = [clip.home, *filter(None, map(clip.home.find, ("gt", "annotations"))), *inner]
    files = [file for folder in folders for file in folder.children if file.suffix in TRUTH_SUFFIXES]
    frames = {file.path.stem for file in clip.images()} if files[1:] and clip.file.is_folder() else set()
    return [file for file in files if file.path.stem not in frames]


def _is_matching(clip: Clip, path: Path) -> bool:
    names = (clip.name,) if clip.file.is_folder() else (clip.name, clip.file.path.stem)
    endings = (
        path.stem.lower().removeprefix(name.lower()) for name in names if path.stem.lower().startswith(name.lower())
    )
    return any(re.fullmatch(r"([\W_]?(gt|truth|ground.?truth))?", ending) for ending in endings)


def _is_named(clip: Clip, path: Path) -> bool:
    """A name such as groundtruth.txt speaks of a video only if no other clip lies beside it."""
    if not (TRUTH_NAME.search(path.stem) or path.stem.startswith("instances_")):
        return False
    return clip.file.is_folder() or not any(
        file.path != clip.file.path and (file.suffix in VIDEO_SUFFIXES or file.name.lower() in FRAME_FOLDERS)
        for file in clip.home.children
    )


def _holds_boxes(file: File) -> bool:
    """Whether the start of a file looks like boxes. A run that TrackLens saved is never the truth."""
    try:
        with file.open() as stream:
            start = stream.read(2**16)
    except InputError:
        start = b""
    if file.is_folder() or RUN_HEADER.match(start):
        return False
    sign = SIGNS_OF_BOXES.get(file.suffix, FOUR_NUMBERS)
    return bool(CERTAIN_NAME.search(file.path.stem) or re.search(sign, start.replace(b"\0", b"").replace(b"\r", b"\n")))
