"""Finding a clip's ground truth, and laying its rows on the frames without ever guessing an offset."""

import re
from dataclasses import replace

import numpy as np

from tracking.errors import InputError
from tracking.sequences.annotations import FLAG_FILES, read_objects
from tracking.sequences.annotations.objects import AnnotatedObject
from tracking.sequences.base import Sequence
from tracking.sequences.files import File
from tracking.sequences.sources import Clip, find_clips

TRUTH_SUFFIXES = {".txt", ".csv", ".tsv", ".xml"}
TRUTH_NAME = re.compile(r"ground.?truth|(^|[\W_])(gt|truth|labels?|annotations?)($|[\W_\d])|\dgt$", re.IGNORECASE)
OTB_FIRST_FRAMES = {
    ("david", 770, 471): 299,
    ("football1", 81, 74): 0,
    ("freeman3", 474, 460): 0,
    ("freeman4", 297, 283): 0,
    ("diving", 231, 215): 0,
}
"""What OTB publishes about its partly annotated sequences, by name, frames and rows."""


def truth_files(clip: Clip) -> list[File]:
    """The files beside a clip whose names say that they are its ground truth."""
    folders = [clip.home, *filter(None, [clip.home.find("gt")])]
    if clip.file.is_folder() and clip.file.path != clip.home.path:
        folders.append(clip.file)
    files = [file for folder in folders for file in folder.children if file.suffix in TRUTH_SUFFIXES]
    named = [file for file in files if TRUTH_NAME.search(file.path.stem)]
    own = re.compile(rf"{re.escape(clip.name)}([\W_]?(gt|truth|ground.?truth))?", re.IGNORECASE)
    matching = [file for file in files if own.fullmatch(file.path.stem)]
    if clip.file.is_folder():
        return named or matching
    return matching or (named if named and len(find_clips(clip.home, skip_damaged=True)) == 1 else [])


def objects_in(files: list[File]) -> list[AnnotatedObject]:
    """The objects of several files. OTB gives each target a numbered file, and leaves one of them empty."""
    files = [file for file in files if file.name not in FLAG_FILES] or files
    if len(files) == 1:
        return read_objects(files[0])
    objects = []
    for file in files:
        if file.size < 16 and not file.read(16).strip():
            continue
        in_file = read_objects(file)
        numbered = re.fullmatch(r"groundtruth_rect\.(\d+)\.txt", file.name, re.IGNORECASE)
        for found in in_file:
            key = numbered[1] if numbered else file.name
            objects.append(replace(found, id=key if len(in_file) == 1 else f"{key}:{found.id}"))
    return objects


def known_first_frame(sequence: Sequence, found: AnnotatedObject) -> int | None:
    """The frame that the first row belongs to, where the counts, the format or OTB settle it."""
    frames = len(sequence)
    if found.length == frames or (found.anchored and found.length < frames):
        return 0
    spare_rows_are_empty = found.length > frames and np.isnan(found.boxes()[frames:]).all()
    return 0 if spare_rows_are_empty else OTB_FIRST_FRAMES.get((sequence.name.lower(), frames, found.length))


def counts_differ(sequence: Sequence, found: AnnotatedObject) -> str:
    return f"{sequence.name} has {len(sequence)} frames, but its ground truth has {found.length} rows."


def aligned(
    sequence: Sequence, found: AnnotatedObject, first_frame: int | None = None, origin: int | None = None
) -> tuple[Sequence, range]:
    """The whole sequence with this object as its truth, and the frames that the rows speak of."""
    first = known_first_frame(sequence, found) if first_frame is None else first_frame
    if first is None:
        raise InputError(
            f"{counts_differ(sequence, found)} Say which frame the first row belongs to, "
            "counting from 0, with first_frame= (or --first-frame)."
        )
    covered = range(max(first, 0), min(first + found.length, len(sequence)))
    if not covered:
        raise InputError(f"With its first row on frame {first}, the ground truth misses all {len(sequence)} frames.")
    truth = np.full((len(sequence), 4), np.nan)
    truth[covered.start : covered.stop] = found.boxes(origin)[covered.start - first : covered.stop - first]
    if found.stored_pixels:
        truth *= sequence.reader.stretch * 2
    notes = sequence.notes
    if (first, found.length) != (0, len(sequence)):
        notes += (f"{counts_differ(sequence, found)} The rows are laid on frames {covered[0]} to {covered[-1]}.",)
    # A file that lists only what is visible, or only a start box, says nothing against the later frames.
    stop = len(sequence) if found.anchored or found.length == 1 else covered.stop
    return sequence.with_truth(truth).changed(notes=notes), range(covered.start, stop)


def from_first_appearance(sequence: Sequence, span: range) -> range:
    """Leave out the frames before the target enters, since no run can start there."""
    assert sequence.truth is not None
    return span[int(np.isfinite(sequence.truth[span.start : span.stop, 0]).argmax()) :]
