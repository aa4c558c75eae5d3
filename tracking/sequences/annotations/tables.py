"""Boxes in text tables: those with a header, and the bare rows of the benchmarks."""

import math
import re
import statistics
from dataclasses import replace

import numpy as np

from tracking.errors import InputError
from tracking.sequences.annotations.cells import MISSING, Line, decode, lines_under, loose_lines, numbers
from tracking.sequences.annotations.objects import AnnotatedObject, objects_from

SPELLINGS = {
    "frame": "frame frames frameid frameno framenum framenumber frameindex frameidx",
    "id": "id trackid track objectid object objid targetid target",
    "x": "x left xmin minx xtl tlx topleftx x0",
    "y": "y top ymin miny ytl tly toplefty y0",
    "absent": "absent absence outside outofview",
    "w": "w width",
    "h": "h height",
    "right": "right xmax maxx xbr brx bottomrightx",
    "bottom": "bottom ymax maxy ybr bry bottomrighty",
    "cx": "cx xc centerx centrex xcenter xcentre",
    "cy": "cy yc centery centrey ycenter ycentre",
    **{axis + digit: axis + digit for axis in "xy" for digit in "1234"},
}
MEANINGS = {spelling: meaning for meaning, spellings in SPELLINGS.items() for spelling in spellings.split()}
LAYOUTS = [
    ("polygon", "x1 y1 x2 y2 x3 y3 x4 y4"),
    ("corners", "x y right bottom"),
    ("corners", "x1 y1 x2 y2"),
    ("corners", "x y x1 y1"),
    ("corners", "x y x2 y2"),
    ("sized", "x y w h"),
    ("sized", "x1 y1 w h"),
    ("centred", "cx cy w h"),
]
NO_BOX = [math.nan] * 4


def read_table(name: str, data: bytes) -> list[AnnotatedObject]:
    texts = decode(name, data)
    lines, above, first = loose_lines(name, texts), [], None
    for line in lines:
        if line.is_numeric() and not line.is_comment():
            first = line
            break
        above.append(line)
    for line in reversed(above):
        header = line._replace(cells=line.cells[1:]) if line.cells[0] in ("#", "%") and not line.separator else line
        if first and len(first.cells) == len(
            header.cells
        ):  # NumPy writes a header with whatever separator it is given.
            header = header._replace(separator=first.separator)
        for kind, layout in LAYOUTS:
            if set(map(_meaning, header.cells)) >= set(layout.split()):
                return _with_header(name, header, lines_under(name, texts, header), kind, layout.split())
    if first is None:
        raise InputError(f"{name} holds no boxes." if above else f"{name} is empty.")
    titles = [line for line in above if set(map(str.lower, line.cells)) - MISSING]
    for line in titles:
        if line.separator == first.separator and sum(map(bool, line.cells)) >= max(sum(map(bool, first.cells)) - 1, 4):
            raise InputError(f"Line {line.number} of {name} names no box columns. Call them x, y, w, h.")
    # Rows of empty cells at the very top are frames without a target. Under a title they are only spacing.
    absent = [] if titles else above
    return _bare(name, [line for line in (*absent, first, *lines) if not line.is_comment()])


def _meaning(title: str) -> str | None:
    """What a column holds, whatever its title's case, punctuation, unit or prefix."""
    word = re.sub(r"[^a-z0-9]", "", re.sub(r"[(\[].*", "", title.lower()))
    return MEANINGS.get(re.sub(r"^(bbox|box|bb|gt)|(px|pixels)$", "", word))


def _box(kind: str, values: list[float]) -> list[float]:
    """x, y, w, h. A polygon gives the upright box around it."""
    if any(map(math.isnan, values)):
        return NO_BOX
    if kind == "polygon":
        return _box("corners", [min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])])
    a, b, c, d = values
    if kind == "corners":
        return [a, b, round(c - a, 9), round(d - b, 9)]
    return [a - c / 2, b - d / 2, c, d] if kind == "centred" else values


def _boxes(name: str, lines: list[Line], rows: list[list[float]], kind: str = "") -> list[list[float]]:
    boxes = []
    for line, values in zip(lines, rows, strict=True):
        if 0 < sum(map(math.isnan, values)) < len(values) and "nan" not in map(str.lower, line.cells):
            raise InputError(
                f"Line {line.number} of {name} has only part of a box. Fill it in, or leave all of it empty."
            )
        boxes.append(_box(kind or ("polygon" if len(values) == 8 else "sized"), values))
    seen = [box for box in boxes if box[2] > 0 and box[3] > 0]
    if not seen:
        raise InputError(f"{name} holds no box with a positive width and height.")
    if max(map(max, seen)) <= 1 and any(box[2] < 1 for box in seen):
        raise InputError(f"{name} gives boxes as fractions of the frame. Convert them to pixels.")
    return boxes


def _origin(name: str, bare: bool) -> int:
    """Bare rows in a .txt file are the benchmarks' convention, which counts from 1."""
    return int(name.lower().startswith("groundtruth_rect") or (bare and name.lower().endswith(".txt")))


def _with_header(name: str, header: Line, lines: list[Line], kind: str, layout: list[str]) -> list[AnnotatedObject]:
    meanings = [_meaning(cell) for cell in header.cells]
    columns = {meaning: place for place, meaning in enumerate(meanings)}
    if twice := [key for key in (*layout, "frame") if meanings.count(key) > 1]:
        raise InputError(f"{name} has more than one column for {twice[0]}. Keep one.")
    lines = [line for line in lines if line.cells != header.cells and not line.is_comment()]
    if lines and lines[0].cell(columns[layout[0]]).strip("()[]").lower() in ("px", "pixels"):
        del lines[0]
    if "frame" in columns:
        lines = [line for line in lines if any(character.isdigit() for cell in line.cells for character in cell)]
    for line in lines:
        if any(line.cells[len(meanings) :]) or (not header.separator and len(line.cells) < len(meanings)):
            raise InputError(
                f"Line {line.number} of {name} has {len(line.cells)} values under {len(meanings)} column names."
            )
    boxes = _boxes(name, lines, numbers(name, lines, [columns[key] for key in layout]), kind)
    if "absent" in columns:
        flags = [line.cell(columns["absent"]).lower() for line in lines]
        boxes = [NO_BOX if flag in ("1", "true", "yes") else box for flag, box in zip(flags, boxes, strict=True)]
    ids = [line.cell(columns["id"]) if "id" in columns else "1" for line in lines]
    if "frame" in columns:
        frames = [row[0] for row in numbers(name, lines, [columns["frame"]])]
        only_numbers_rows = len(set(ids)) == len(set(frames)) == len(lines)
        return _numbered(name, None if only_numbers_rows else ids, frames, boxes)
    if 1 < len(set(filter(None, ids))) < sum(map(bool, ids)):
        raise InputError(f"{name} has several objects but no frame column. Add one called frame.")
    return objects_from(name, ["1"] * len(boxes), range(len(boxes)), boxes, format="table", origin=_origin(name, False))


def _numbered(name: str, ids: list[str] | None, frames: list[float], boxes: list[list[float]]) -> list[AnnotatedObject]:
    first = np.min(frames)
    objects = objects_from(
        name, ids or ["1"] * len(boxes), np.subtract(frames, first), boxes, format="table", origin=_origin(name, False)
    )
    if first != round(first):
        raise InputError(f"{name} has a frame number, {first:g}, that is not a whole number.")
    return [replace(found, numbered_from=int(first)) for found in objects]


def _bare(name: str, lines: list[Line]) -> list[AnnotatedObject]:
    """Tell the format by the number of columns. Columns that are empty throughout do not count."""
    used = sorted({place for line in lines for place, cell in enumerate(line.cells) if cell})
    lines = [line._replace(cells=line.cells[used[0] : used[-1] + 1]) for line in lines]
    width = used[-1] + 1 - used[0]
    if width in (9, 10):
        return _mot(name, lines)
    rows = numbers(name, lines)
    for line, row in zip(lines, rows, strict=True):
        # VOT's results mark frames without a box by a lone 0, 1 or 2.
        if all(map(math.isnan, row)) or (len(row) == 1 and row[0] in (0, 1, 2) and width in (4, 8)):
            row[:] = [math.nan] * width
        elif len(row) != width and (len(row), width) != (4, 8):
            usual = statistics.mode(len(other.cells) for other in lines)
            odd = line if len(row) != usual else next(other for other in lines if len(other.cells) == width)
            raise InputError(f"Line {odd.number} of {name} has {len(odd.cells)} values, but the others have {usual}.")
    if width in (4, 8):
        format, origin = ("VOT", 0) if width == 8 else ("OTB-style", _origin(name, True))
        return objects_from(
            name, ["1"] * len(rows), range(len(rows)), _boxes(name, lines, rows), format=format, origin=origin
        )
    filled = [(line, row) for line, row in zip(lines, rows, strict=True) if any(line.cells)]
    frames = [row[0] for _, row in filled]
    if width == 5 and frames[0] in (0, 1) and (np.diff(frames) == 1).all():
        return _numbered(name, None, frames, _boxes(name, [line for line, _ in filled], [row[1:] for _, row in filled]))
    raise InputError(
        f"{name} has {width} values a row and no header. Add one that names the columns, such as frame,x,y,w,h."
    )


def _mot(name: str, lines: list[Line]) -> list[AnnotatedObject]:
    """MOTChallenge: frame from 1, id, box, and columns that do not matter here."""
    lines = [line for line in lines if any(line.cells)]
    rows = numbers(name, lines, list(range(6)))
    if not all(row[0] >= 1 and row[0].is_integer() and row[1].is_integer() for row in rows):
        raise InputError(f"{name} has no header, and its rows do not start with a frame and an id as MOT's do.")
    ids, frames = [str(int(row[1])) for row in rows], [row[0] - 1 for row in rows]
    objects = objects_from(name, ids, frames, _boxes(name, lines, [row[2:] for row in rows]), format="MOT", origin=1)
    return [replace(found, anchored=True) for found in sorted(objects, key=lambda found: int(found.id))]
