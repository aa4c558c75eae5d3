"""Ground truth and result files, in every format that TrackLens reads. Boxes come out 0-based."""

import os
import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Boxes
from tracking.sequences.annotations.markup import read_xml
from tracking.sequences.annotations.objects import AnnotatedObject, choose
from tracking.sequences.annotations.tables import read_table
from tracking.sequences.files import File, locate

FLAG_FILES = ("absence.label", "full_occlusion.txt", "out_of_view.txt")
VOT_FILES = ("sequence", "camera_motion.tag", "camera_motion.label")


def parse_objects(name: str, data: bytes) -> list[AnnotatedObject]:
    limits.check(name, len(data), limits.ANNOTATION_BYTES, "bytes")
    is_xml = data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<") or name.lower().endswith(".xml")
    return read_xml(name, data) if is_xml else read_table(name, data)


@lru_cache(maxsize=8)
def _parsed(path: str, stamp: tuple[int, ...]) -> list[AnnotatedObject]:
    file = locate(path)
    return parse_objects(file.name, file.read(limits.ANNOTATION_BYTES))


def read_objects(file: File) -> list[AnnotatedObject]:
    """The objects in a file, together with what its dataset keeps in the files beside it."""
    if file.is_folder():
        raise InputError(f"{file.name} is a folder, not a file of boxes.")
    objects = _parsed(str(file.path), file.stamp)
    if objects[0].format != "OTB-style":
        return objects
    found, flag_files = objects[0], [file.parent.find("absent", file.name)]
    if file.name.lower() == "groundtruth.txt":
        beside = {child.name: child for child in file.parent.children}
        flag_files += [beside.get(name) for name in FLAG_FILES]
        if beside.keys() & VOT_FILES:
            found = replace(found, format="VOT", origin=0)
        # GOT-10k's test set gives the first frame's box alone.
        found = replace(found, anchored=found.length == 1)
    for flags in filter(None, flag_files):
        values = re.findall(rb"[^\s,]+", flags.read(limits.ANNOTATION_BYTES).removeprefix(b"\xef\xbb\xbf"))
        if len(values) != found.length or not set(values) <= {b"0", b"1"}:
            raise InputError(
                f"The absence flags in {flags.name} must be one 0 or 1 for each of the {found.length} boxes."
            )
        found = found.without(np.array(values) == b"1")
    return [found]


def read_boxes(
    path: str | os.PathLike[str],
    *,
    target: str | int | None = None,
    first_frame: int | None = None,
    origin: int | None = None,
) -> Boxes:
    """0-based x, y, w, h from a file, (N, 4), with NaN where the target is absent.

    `target` is the object's id where there are several, `first_frame` the frame that the first row belongs to,
    and `origin` what the file calls the first pixel, if not what its format does.
    """
    file = locate(path)
    return _from_frame_zero(file.name, choose(file.name, read_objects(file), target), first_frame, origin)


def parse_boxes(name: str, data: bytes, target: str | int | None = None) -> Boxes:
    """As `read_boxes`, for the content of a file."""
    return _from_frame_zero(name, choose(name, parse_objects(name, data), target), None, None)


def _from_frame_zero(name: str, found: AnnotatedObject, first_frame: int | None, origin: int | None) -> Boxes:
    if first_frame is None and found.numbered_from not in (0, 1):
        raise InputError(
            f"The frame numbers in {name} start at {found.numbered_from}, so they may count from 0 or from 1. "
            "Say which frame the first row belongs to, with first_frame=."
        )
    first = first_frame or 0
    limits.check(name, first + found.length, limits.FRAMES, "frames")
    return np.vstack([np.full((max(first, 0), 4), np.nan), found.boxes(origin)[max(-first, 0) :]])
