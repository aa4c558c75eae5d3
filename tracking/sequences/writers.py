"""Boxes as text, in layouts that read back unchanged."""

import csv
import io
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracking.errors import InputError
from tracking.geometry import Boxes, centers
from tracking.sequences.base import Sequence

Layout = Literal["csv", "otb", "got10k"]
TargetsLayout = Literal["csv", "mot", "cvat"]
FORMULA = re.compile(r"'*(\s*[-=+@]|[\t\r])")
ONE_BASED = np.array([1, 1, 0, 0])


@dataclass(frozen=True)
class NamedPath:
    """A target on each frame of a sequence."""

    name: str
    boxes: Boxes
    labelled: NDArray[np.bool_] | None = None
    sure: NDArray[np.bool_] | None = None


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet shows, rather than evaluates."""
    return f"'{text}" if FORMULA.match(text) else text


def format_boxes(boxes: ArrayLike, layout: Layout = "csv", *, start: int = 0, **columns: Iterable[object]) -> str:
    """(N, 4) boxes as the text of a file.

    "csv" is 0-based and exact, with a header, a column of frames from `start` and any further `columns`.
    "otb" and "got10k" are bare 1-based rows, for a file that ends in .txt.
    """
    rows = np.asarray(boxes, float).reshape(-1, 4)
    if layout != "csv":
        return _csv((rows + ONE_BASED).round(9))
    frames = range(start, start + len(rows))
    return _csv([["frame", "x", "y", "w", "h", *columns], *zip(frames, *rows.T, *columns.values(), strict=True)])


def format_targets(sequence: Sequence, targets: Iterable[NamedPath], layout: TargetsLayout = "csv") -> str:
    """Several targets in one file, on the source clip's frame numbers."""
    writers = {"csv": _targets_csv, "mot": _mot, "cvat": _cvat}
    if layout not in writers:
        raise InputError(f"There is no layout {layout!r}. Choose from {', '.join(writers)}.")
    return writers[layout](sequence, [(each, sequence.with_truth(each.boxes, each.labelled)) for each in targets])


def _targets_csv(sequence: Sequence, targets: list[tuple[NamedPath, Sequence]]) -> str:
    """An absent target has a row of NaN, and an unlabelled frame has no row."""
    rows: list[list[object]] = [["frame", "time", "name", "x", "y", "w", "h", "center_x", "center_y", "sure"]]
    for index, time in enumerate(sequence.times.round(6)):
        for target, marked in targets:
            if marked.truth is not None and marked.labelled[index]:
                box, sure = marked.truth[index], target.sure is None or target.sure[index]
                rows.append([sequence.start + index, time, target.name, *box, *centers(box).round(9), int(sure)])
    return _csv(rows)


def _mot(sequence: Sequence, targets: list[tuple[NamedPath, Sequence]]) -> str:
    """MOT16's gt.txt: frame, id and box from 1, then the flag, class and visibility. It has numbers for names."""
    names = [target.name for target, _ in targets]
    numeric = all(re.fullmatch(r"[1-9][0-9]{0,8}", name) for name in names)
    return _csv(
        [sequence.start + index + 1, int(target.name) if numeric else id, *(box + ONE_BASED).round(9), 1, 1, 1]
        for id, (target, marked) in enumerate(targets, 1)
        for index, box in _visible(marked).items()
    )


def _cvat(sequence: Sequence, targets: list[tuple[NamedPath, Sequence]]) -> str:
    """CVAT for video 1.1. Each box is a key frame, and one that is `outside` ends a stretch, lest CVAT prolong it."""
    stretch, root = np.array(sequence.reader.stretch), Element("annotations")
    names = [re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", target.name) for target, _ in targets]
    _children(root, version="1.1")
    task = SubElement(SubElement(root, "meta"), "task")
    _children(task, size=len(sequence), mode="interpolation", start_frame=sequence.start, stop_frame=sequence.stop - 1)
    labels = SubElement(task, "labels")
    for name in names:
        _children(SubElement(labels, "label"), name=name, type="rectangle", attributes="")
    width, height = (sequence.size / stretch).round().astype(int)
    _children(SubElement(task, "original_size"), width=width, height=height)
    for id, (name, (_, marked)) in enumerate(zip(names, targets, strict=True)):
        track, boxes = SubElement(root, "track", id=str(id), label=name, source="manual"), _visible(marked)
        for index in sorted({*boxes, *(index + 1 for index in boxes)} - {len(sequence)}):
            box = boxes[index if index in boxes else index - 1] / np.tile(stretch, 2)
            sides = zip(("xtl", "ytl", "xbr", "ybr"), np.round([*box[:2], *box[:2] + box[2:]], 9), strict=True)
            state = {"frame": sequence.start + index, "keyframe": 1, "outside": int(index not in boxes), "occluded": 0}
            SubElement(track, "box", {key: _cell(value) for key, value in (*state.items(), *sides, ("z_order", 0))})
        if not boxes:  # CVAT refuses a track without shapes.
            root.remove(track)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _visible(marked: Sequence) -> dict[int, Boxes]:
    assert marked.truth is not None
    return {index: box for index, box in enumerate(marked.truth) if not math.isnan(box[0])}


def _children(parent: Element, **texts: object) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = str(text)


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "NaN" if math.isnan(value) else str(value).removesuffix(".0")
    return spreadsheet_text(str(value)) if isinstance(value, str) else str(value)
