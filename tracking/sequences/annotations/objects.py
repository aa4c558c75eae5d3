"""A file's rows as objects on a clip's frames."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Boxes
from tracking.sequences.annotations.picture import Picture, check, in_pixels, number_in, stem_of
from tracking.sequences.annotations.rows import Rows
from tracking.sequences.base import clean_boxes
from tracking.sequences.files import natural

Places = NDArray[np.int64]
NOWHERE: Places = np.zeros(0, np.int64)


@dataclass(frozen=True)
class AnnotatedObject:
    """One object's boxes. Places count frames from the first that its file covers."""

    id: str
    format: str
    origin: int
    """What the file calls the first pixel."""
    rows: Places
    values: Boxes
    """In pixels from `origin`, one box for each of `rows`."""
    length: int
    """The number of frames that the file covers."""
    first: int | None = None
    """The clip's frame at place 0, where the file settles that."""
    numbered_from: int | None = None
    """The lowest of the file's own frame numbers, where its format does not say how they count."""
    listed: Places = field(default_factory=NOWHERE.copy)
    """Where the file has looked for all its objects, as it has throughout `complete`."""
    complete: range = range(0)
    unknown: Places = field(default_factory=NOWHERE.copy)
    starts: Places = field(default_factory=NOWHERE.copy)
    """Where a tracker was given the true box."""
    label: str = ""
    part: str = ""
    """Its data set's name for it, where that makes a sequence of a part of the clip."""
    estimated: bool = False
    notes: tuple[str, ...] = ()

    def title(self, clip: str, several: bool) -> str:
        """The name of this object's sequence."""
        return self.part or (f"{clip}.{self.id}" if several else clip)

    def laid(self, first: int, count: int, origin: int | None = None) -> tuple[Boxes, NDArray[np.bool_]]:
        """0-based boxes on `count` frames, with place 0 on frame `first`, and which of the frames are labelled."""
        if origin not in (None, 0, 1):
            raise InputError(f"The pixel origin is 0 or 1, not {origin!r}.")
        places, boxes = np.arange(count) - first, np.full((count, 4), np.nan)
        inside = (self.rows >= -first) & (self.rows < count - first)
        boxes[self.rows[inside] + first] = self.values[inside]
        if self.origin if origin is None else origin:
            boxes[:, :2] = (boxes[:, :2] - 1).round(9)
        complete = np.arange(self.complete.start, min(self.complete.stop, count - first), self.complete.step)
        labelled = np.isin(places, np.concatenate([self.rows, self.listed, complete]))
        return boxes, labelled & ~np.isin(places, self.unknown)

    def without(self, absent: NDArray[np.bool_]) -> "AnnotatedObject":
        return replace(self, values=np.where(absent[self.rows, None], np.nan, self.values))


def objects_from(name: str, rows: Rows, picture: Picture | None, is_result: bool = False) -> list[AnnotatedObject]:
    boxes = clean_boxes(in_pixels(name, rows, picture))
    nothing = np.zeros(len(boxes), bool)
    unknown = nothing if rows.unknown is None or is_result else rows.unknown
    seen = np.isfinite(boxes[:, 0]) & ~unknown
    if not seen.any():
        flagged = " that is not flagged 0" if np.isfinite(boxes).any() else ""
        raise InputError(f"{name} holds no box with a positive width and height{flagged}.")
    if ((boxes > limits.PIXELS) | (boxes < -limits.PIXELS)).any():
        raise InputError(f"{name} has the value {np.nanmax(np.abs(boxes)):g}, which is no place in a picture.")
    notes = check(name, rows, boxes[seen], picture, is_result) if picture or rows.assumed else ()
    places, first, numbered_from = places_of(name, rows, picture)
    limits.check(name, places.max() + 1, limits.FRAMES, "frames")
    places, starts = places.astype(np.int64), nothing if rows.starts is None else rows.starts
    owners = np.zeros(len(boxes), int) if rows.owners is None else rows.owners
    order = np.argsort(owners, kind="stable")
    groups = {rows.ids[owners[own[0]]]: own for own in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)}
    listed = places[groups.pop("", NOWHERE)]
    shared = AnnotatedObject(
        "", rows.format, rows.origin, NOWHERE, boxes[:0], int(places.max()) + 1, first, numbered_from, listed
    )
    shared = replace(shared, complete=rows.complete, estimated=rows.estimated, notes=notes)
    objects = []
    for id in sorted(groups, key=natural if all(map(str.isdigit, groups)) else lambda id: groups[id][0]):
        own = groups[id]
        if len(np.unique(places[own])) < len(own):
            whose = f" of object {id}" if len(groups) > 1 else ""
            raise InputError(f"{name} has two boxes{whose} on one frame. Give each object its own id.")
        if not unknown[own].all():
            marks: dict[str, Any] = {"unknown": places[own[unknown[own]]], "starts": places[own[starts[own]]]}
            values = np.where(seen[own, None], boxes[own], np.nan)
            objects.append(
                replace(shared, id=id, label=rows.labels.get(id, ""), rows=places[own], values=values, **marks)
            )
    return objects


def places_of(name: str, rows: Rows, picture: Picture | None) -> tuple[NDArray[np.number], int | None, int | None]:
    """Each row's place, and the object's `first` and `numbered_from`."""
    frames = rows.frames
    if rows.files is not None:
        stems, known = [*map(stem_of, rows.files)], picture.places if picture else {}
        strange = [file for file, stem in zip(rows.files, stems, strict=True) if stem not in known]
        if not strange:
            return np.array([known[stem] for stem in stems]), 0, None
        if frames is None:
            if len(strange) < len(stems) or None in (numbers := [*map(number_in, stems)]):
                raise InputError(f"{name} names the image {strange[0]!r}, which is no frame of the clip.")
            frames = np.array(numbers, float)
    if frames is None:
        return np.arange(len(rows.boxes)), None, None
    if rows.base is None:
        low = int(frames.min())
        return frames - low, _first_frame(low, int(min(frames.max(), 2**62)), picture), low
    if frames.min() < rows.base:
        raise InputError(f"{name} has frame {frames.min():g}, but {rows.format} counts frames from {rows.base}.")
    return frames - rows.base, 0, None


def _first_frame(low: int, high: int, picture: Picture | None) -> int | None:
    """The frame that a table calls `low`, unless its numbers could as well count from 0 as from 1."""
    if low == 0 or picture is None:
        return 0 if low <= 1 else None
    images_from_one = picture.numbers.get(1) == 0
    if high == picture.count or (high < picture.count and low == 1 and images_from_one):
        return low - 1
    if high == picture.count - 1 and low > 1 and not images_from_one:
        return low
    first, last = picture.numbers.get(low), picture.numbers.get(high)
    return first if high > picture.count and first is not None and last == first + high - low else None


def choose(name: str, objects: list[AnnotatedObject], target: str | int | None) -> AnnotatedObject:
    """The object with this id, or else the only one with this label, or the only one."""
    if target is None and len(objects) == 1:
        return objects[0]
    for key in ("id", "label", "part"):
        if len(chosen := [found for found in objects if getattr(found, key) == str(target)]) == 1:
            return chosen[0]
    ids = ", ".join(candidate.id for candidate in objects[:12]) + (", …" if objects[12:] else "")
    problem = f"has {len(objects)} objects" if target is None else f"has no object {target}"
    raise InputError(f"{name} {problem}. Choose one of {ids} with target= (or --target).")
