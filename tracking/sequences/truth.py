"""Reading a clip's ground truth, and laying its rows on the frames without ever guessing an offset."""

import re
from dataclasses import replace

import numpy as np

from tracking.errors import InputError
from tracking.sequences.annotations import AnnotatedObject, Picture, read_objects
from tracking.sequences.annotations.picture import stem_of
from tracking.sequences.base import Sequence
from tracking.sequences.datasets import FLAG_FILES, with_side_files
from tracking.sequences.files import File
from tracking.sequences.layouts import truth_files as truth_files

OTB_FIRST_FRAMES = {
    ("david", 770, 471): 299,
    ("football1", 81, 74): 0,
    ("freeman3", 474, 460): 0,
    ("freeman4", 297, 283): 0,
    ("diving", 231, 215): 0,
}
"""What OTB publishes about its partly annotated sequences, by name, frames and rows."""


def objects_in(
    files: list[File], sequence: Sequence | None = None, columns: str | None = None
) -> list[AnnotatedObject]:
    """The objects of several files, checked against the sequence's clip. OTB leaves one target's file empty."""
    picture = None if sequence is None else Picture.of(sequence.reader)
    files = [file for file in files if file.name not in FLAG_FILES and not file.name.endswith("_frames.txt")] or files
    if (
        picture
        and files[1:]
        and all(stem_of(file.name) in picture.places for file in files if file.name != "classes.txt")
    ):
        files = [files[0].parent]  # YOLO's labels, given one by one.
    objects = []
    for file in files:
        if files[1:] and not file.is_folder() and file.size < 16 and not file.read(16).strip():
            continue
        in_file = read_objects(file, picture, columns)
        if len(in_file) == 1 and in_file[0].first is None and in_file[0].numbered_from is None:
            in_file = [with_side_files(file, in_file[0], picture)]
        numbered = re.fullmatch(r"groundtruth_rect\.(\d+)\.txt", file.name, re.IGNORECASE)
        for found in in_file:
            key = numbered[1] if numbered else found.part or file.name
            objects.append(replace(found, id=f"{key}:{found.id}" if in_file[1:] else key) if files[1:] else found)
    return objects


def known_first_frame(sequence: Sequence, found: AnnotatedObject) -> int | None:
    """The frame that the first row belongs to, where the counts, the format or OTB settle it."""
    frames, first = len(sequence), found.first or 0
    fits = not np.isfinite(found.values[found.rows >= frames - first]).any()
    if found.first is not None or found.numbered_from is not None:
        return found.first if fits else None
    return 0 if fits and found.length >= frames else OTB_FIRST_FRAMES.get((sequence.name.lower(), frames, found.length))


def counts_differ(sequence: Sequence, found: AnnotatedObject) -> str:
    """Why the rows do not simply lie one on each frame."""
    frames = f"{sequence.name} has {len(sequence)} frames"
    if found.numbered_from is None:
        return f"{frames}, but its ground truth has {found.length} {'rows' if found.first is None else 'frames'}."
    last = found.numbered_from + found.length - 1
    doubt = ", which could count from 0 or from 1" * (found.first is None and last < len(sequence))
    return f"{frames}, and its ground truth numbers its rows from {found.numbered_from} to {last}{doubt}."


def aligned(
    sequence: Sequence, found: AnnotatedObject, first_frame: int | None = None, origin: int | None = None
) -> tuple[Sequence, range]:
    """The whole sequence with this object as its truth, and the frames that it is about.

    Those are all the frames where the file itself places its rows, and otherwise the frames that the rows cover.
    """
    known = known_first_frame(sequence, found)
    first = known if first_frame is None else first_frame
    if first is None:
        raise InputError(
            f"{counts_differ(sequence, found)} Say which frame the first row belongs to, "
            "counting from 0, with first_frame= (or --first-frame)."
        )
    covered = range(max(first, 0), min(first + found.length, len(sequence)))
    if not covered:
        raise InputError(f"With its first row on frame {first}, the ground truth misses all {len(sequence)} frames.")
    truth, labelled = found.laid(first, len(sequence), origin)
    notes, placed = sequence.notes + found.notes, first == known == found.first
    if (first, found.length) != (0, len(sequence)) and (not placed or (found.numbered_from or 0) > 1):
        notes += (f"{counts_differ(sequence, found)} The rows are laid on frames {covered[0]} to {covered[-1]}.",)
    if placed and first_frame is None and not found.part:
        covered = range(len(sequence))
    elif not found.part and (found.complete or found.length == 1):
        # A file that lists only what is visible, or only a start box, says nothing against the later frames.
        covered = range(covered.start, len(sequence))
    return sequence.with_truth(truth, labelled, found.estimated).changed(notes=notes), covered


def from_first_appearance(sequence: Sequence, span: range) -> range:
    """Leave out the frames before the target's first box, since no run can start there."""
    assert sequence.truth is not None
    return span[int(np.isfinite(sequence.truth[span.start : span.stop, 0]).argmax()) :]
