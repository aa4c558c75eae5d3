"""Opening a sequence from a path."""

import os
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from tracking.errors import InputError
from tracking.sequences.annotations.objects import AnnotatedObject, choose
from tracking.sequences.base import Sequence, clean_boxes
from tracking.sequences.files import locate
from tracking.sequences.reader import SCENE_PREFIXES
from tracking.sequences.sources import find_clips, only_clip, open_reader
from tracking.sequences.truth import aligned, from_first_appearance, objects_in, truth_files


def open_sequence(
    path: str | os.PathLike[str],
    truth: str | os.PathLike[str] | ArrayLike | Literal[False] | None = None,
    *,
    target: str | int | None = None,
    first_frame: int | None = None,
    origin: int | None = None,
) -> Sequence:
    """Open a video, an image stack, a folder, a zip, a path into a zip, or "demo:NAME".

    `truth` is a file or (N, 4) 0-based boxes. By default a folder's or zip's own is used; False opens none.
    `target` is the object's id where there are several. `first_frame` is the frame that the first row belongs to,
    where rows and frames differ in number; the sequence is then trimmed to the annotated frames.
    `origin` is what the file calls the first pixel, if not what its format does.
    """
    source, objects = os.fspath(path), []
    if source.startswith(SCENE_PREFIXES):
        sequence = Sequence(open_reader(source))
    else:
        file = locate(source)
        clip = only_clip(file)
        sequence = Sequence(clip.reader())
        if truth is None and file.is_folder():
            objects = objects_in(truth_files(clip))
    if truth is False:
        return sequence.with_truth(None)
    if isinstance(truth, str | os.PathLike):
        objects = objects_in([locate(truth)])
    elif truth is not None:
        boxes = clean_boxes(truth)
        objects = [AnnotatedObject("1", "array", 0, np.arange(len(boxes)), boxes, len(boxes))]
    if not objects:
        return sequence
    found = choose(f"The ground truth of {sequence.name}", objects, target)
    sequence, span = aligned(sequence, found, first_frame, origin)
    return sequence.trim(span.start, span.stop)


def find_sequences(folder: str | os.PathLike[str]) -> list[Sequence]:
    """Every annotated target below a folder or in a zip, each from the frame where it first appears."""
    sequences = []
    for clip in find_clips(locate(folder)):
        objects = objects_in(truth_files(clip))
        for found in objects:
            if np.isfinite(found.values).any():
                sequence, span = aligned(Sequence(clip.reader()), found)
                span, name = (
                    from_first_appearance(sequence, span),
                    f"{clip.name}.{found.id}" if objects[1:] else clip.name,
                )
                sequences.append(sequence.trim(span.start, span.stop).changed(name=name))
    if not sequences:
        raise InputError(f"{os.fspath(folder)} holds no sequence with ground truth.")
    return sequences
