"""Opening sequences, and files of boxes, from paths."""

import os
from collections import Counter
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Boxes
from tracking.sequences.annotations import AnnotatedObject, Picture, parse_rows
from tracking.sequences.annotations.objects import choose, objects_from
from tracking.sequences.base import Sequence, clean_boxes
from tracking.sequences.files import File, locate
from tracking.sequences.layouts import SIDE_FILE, found_at, offered_files, truth_files, would_be_truth
from tracking.sequences.reader import SCENE_PREFIXES
from tracking.sequences.sources import IMAGE_SUFFIXES, Clip, find_clips, only_clip, open_reader
from tracking.sequences.truth import aligned, from_first_appearance, objects_in

PathLike = str | os.PathLike[str]


def open_sequence(
    path: PathLike,
    truth: PathLike | ArrayLike | Literal[False] | None = None,
    *,
    target: str | int | None = None,
    first_frame: int | None = None,
    origin: int | None = None,
    columns: str | None = None,
) -> Sequence:
    """Open a video, an image stack, a folder, a zip, a path into a zip, or "demo:NAME".

    `truth` is a file or (N, 4) 0-based boxes. By default the one beside the frames is used; False opens none.
    `target` is the object's id where there are several. `first_frame` is the frame that the first row belongs to,
    where the file does not say; the sequence is then trimmed to the annotated frames.
    `origin` is what the file calls the first pixel, if not what its format does.
    `columns` says what a table's columns are, as in "frame,_,x1,y1,x2,y2".
    """
    source = os.fspath(path)
    clip = None if source.startswith(SCENE_PREFIXES) else only_clip(locate(source))
    sequence = Sequence(clip.reader() if clip else open_reader(source))
    if truth is False:
        return sequence.with_truth(None)
    if truth is None or isinstance(truth, str | os.PathLike):
        files = [locate(truth)] if truth is not None else truth_files(clip) if clip else []
        objects = objects_in(files, sequence, columns)
    else:
        files, boxes = [], clean_boxes(truth)
        objects = [AnnotatedObject("1", "array", 0, np.arange(len(boxes)), boxes, len(boxes))]
    if not objects:
        offer = _offer(clip) if clip else ""
        if columns:
            raise InputError(f"{sequence.name} has no ground truth whose columns could be named. {offer}".strip())
        return sequence.changed(notes=(*sequence.notes, offer)) if offer else sequence
    found = choose(f"The ground truth of {sequence.name}", objects, target)
    sequence, span = aligned(sequence, found, first_frame, origin)
    return _read_from(sequence.trim(span.start, span.stop), found.part or sequence.name, files)


def find_sequences(folder: PathLike, *, columns: str | None = None, origin: int | None = None) -> list[Sequence]:
    """Every annotated target below a folder or in a zip, each from the frame where it first appears."""
    clips, sequences = find_clips(locate(folder)), []
    annotated = {clip: files for clip in clips if (files := truth_files(clip))}
    for (clip, files), name in zip(annotated.items(), _distinct_names(list(annotated)), strict=True):
        whole = Sequence(clip.reader())
        try:
            objects = objects_in(files, whole, columns)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        for found in objects:
            if np.isfinite(found.values).any():
                sequence, span = aligned(whole, found, origin=origin)
                span, title = from_first_appearance(sequence, span), found.title(name, len(objects) > 1)
                sequences.append(_read_from(sequence.trim(span.start, span.stop), title, files))
    if not sequences:
        offer = next(filter(None, map(_offer, clips)), "")
        raise InputError(f"{os.fspath(folder)} holds no sequence with ground truth. {offer}".strip())
    return sequences


def read_boxes(
    path: PathLike,
    *,
    target: str | int | None = None,
    first_frame: int | None = None,
    origin: int | None = None,
    columns: str | None = None,
) -> Boxes:
    """0-based x, y, w, h from a file, (N, 4), with NaN on frames without a box. The options are `open_sequence`'s."""
    file = locate(path)
    found = choose(file.name, objects_in([file], columns=columns), target)
    first = _first_frame(file.name, found) if first_frame is None else first_frame
    limits.check(file.name, first + found.length, limits.FRAMES, "frames")
    return found.laid(first, max(first + found.length, 0), origin)[0]


def read_result(
    sequence: Sequence,
    path: PathLike,
    data: bytes | None = None,
    *,
    target: str | int | None = None,
    first_frame: int | None = None,
    origin: int | None = None,
    columns: str | None = None,
) -> Boxes:
    """A tracker's boxes on each frame of a sequence, NaN where it gives none. `data` stands in for the file at `path`.

    The file is about the sequence's range or about the whole clip. `first_frame` counts the clip's frames.
    """
    name, clip = Path(path).name, Picture.of(sequence.reader)
    rows = parse_rows(name, locate(path).read(limits.ANNOTATION_BYTES) if data is None else data, columns)
    found = choose(name, objects_from(name, rows, clip, is_result=True), target)
    used = int(found.rows[np.isfinite(found.values[:, 0])].max(initial=0)) + 1
    starts_late = found.first is not None and found.first + found.rows.min() >= max(sequence.start, 1)
    by_source = found.format == "TrackLens" or rows.files is not None or (found.numbered_from or 0) > 1 or starts_late
    if first_frame is not None:
        first = first_frame
    elif found.length == len(sequence) and (not by_source or found.numbered_from == sequence.start):
        first = sequence.start
    elif found.first is not None or found.numbered_from is not None:
        first = _first_frame(name, found)
    elif used <= clip.count <= found.length or used <= len(sequence) <= found.length:
        first = 0 if clip.count <= found.length else sequence.start
    else:
        raise InputError(f"{name} has {found.length} rows, but {sequence.name} has {len(sequence)} frames.")
    if first_frame is None and first + used > clip.count:
        raise InputError(f"{name} has boxes on {first + used} frames, but {sequence.name} has {clip.count}.")
    boxes = found.laid(first - sequence.start, len(sequence), origin)[0]
    if sequence.truth is not None:
        given = np.isin(np.arange(sequence.start, sequence.stop), found.starts + first)
        boxes[given] = sequence.truth[given]
    if np.isnan(boxes).all():
        raise InputError(f"{name} has no box on frames {sequence.start} to {sequence.stop - 1} of {sequence.name}.")
    return boxes


def is_input(sequence: Sequence, path: PathLike, *, run_csv: bool = False) -> bool:
    """Whether a file at `path`, existing or not, is one that the sequence is read from or would be at the next opening.

    `run_csv` says that the new file is the CSV of a run, which is never taken for ground truth.
    """
    place, source = Path(path).expanduser().resolve(), sequence.reader.source
    clip = Clip(file) if not source.startswith(SCENE_PREFIXES) and (file := found_at(Path(source))) else None
    if clip:
        in_frames = place.parent == clip.file.path.resolve() and place.suffix.lower() in IMAGE_SUFFIXES
        if in_frames or (not run_csv and would_be_truth(clip, place)):
            return True
    if not place.is_file():
        return False
    read, truths = ([clip.file, *clip.images()], truth_files(clip)) if clip else ([], [])
    for truth in (*truths, *filter(None, map(found_at, map(Path, sequence.truth_paths)))):
        sides = (each for each in truth.parent.children if SIDE_FILE.fullmatch(each.name))
        read += [truth, *truth.children, *sides, *filter(None, [truth.parent.find("absent", truth.name)])]
    # A member's archive is the nearest of its parents that is on disk.
    on_disk = {next(parent for parent in (each.path, *each.path.parents) if parent.exists()) for each in read}
    return any(map(place.samefile, on_disk))


def _read_from(sequence: Sequence, name: str, files: list[File]) -> Sequence:
    return sequence.changed(name=name, truth_paths=tuple(str(file.path) for file in files))


def _offer(clip: Clip) -> str:
    if not (files := offered_files(clip)):
        return ""
    names = ", ".join(file.name for file in files[:3])
    return f"Beside {clip.name}, {names} may hold boxes. To use a file as ground truth, give it as truth= (or --truth)."


def _distinct_names(clips: list[Clip]) -> list[str]:
    """Clips that share a name are named after their folders, or after both where that does not tell them apart."""
    names = [clip.name for clip in clips]
    folders = [(clip.home.path.parent if clip.file.is_folder() else clip.home.path).name for clip in clips]
    name_counts, folder_counts = Counter(names), Counter(folders)
    return [
        name
        if name_counts[name] == 1
        else folder
        if folder_counts[folder] == 1 and not clip.file.is_folder()
        else f"{name}_{folder}"
        for clip, name, folder in zip(clips, names, folders, strict=True)
    ]


def _first_frame(name: str, found: AnnotatedObject) -> int:
    if found.first is None and found.numbered_from is not None:
        raise InputError(
            f"The frame numbers in {name} start at {found.numbered_from}, so they may count from 0 or from 1. "
            "Say which frame the first row belongs to, with first_frame=."
        )
    return found.first or 0
