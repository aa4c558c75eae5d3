"""The tables that TrackLens knows by sight. Any other is asked about."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tracking import limits
from tracking.sequences.annotations.columns import FLAG, meanings_from, names_images, rows_from
from tracking.sequences.annotations.rows import Rows, UnclearColumns
from tracking.sequences.annotations.table import Table
from tracking.sequences.annotations.titles import SHAPES, box_columns, meaning_of, word_of


def otb(table: Table) -> Rows | None:
    """x, y, w, h, a row a frame (Wu, Lim and Yang, CVPR 2013). UAV123, LaSOT, GOT-10k and TrackingNet follow it."""
    if table.width != 4 or table.titles:
        return None
    return rows_from(table, [*"xywh"], format="OTB-style", origin=_origin(table), assumed=True)


def numbered(table: Table) -> Rows | None:
    """The same, after a column that counts the rows from 0 or 1."""
    if table.width != 5 or table.titles:
        return None
    frames = (values := table.values(0))[~np.isnan(values)]
    if not (len(frames) and frames[0] in (0, 1) and np.array_equal(frames, frames[0] + np.arange(len(frames)))):
        return None
    return rows_from(table, ["frame", *"xywh"], format="table", origin=_origin(table), assumed=True)


def vot_polygons(table: Table) -> Rows | None:
    """The four corners of a turned rectangle, from 0 (Kristan et al., VOT2014)."""
    if table.width != 8 or table.titles or _counts_frames(table):
        return None
    corners = table.numbers(range(8)).reshape(-1, 4, 2)
    sizes = np.ptp(corners, axis=1).min(axis=1)
    # The diagonals of a rectangle cross at their middles. Perspective moves them a little.
    skew = np.abs(corners[:, ::2].mean(axis=1) - corners[:, 1::2].mean(axis=1)).max(axis=1)
    if (skew > sizes / 4).sum() > (sizes > 0).sum() / 10:
        return None
    return rows_from(table, "x1 y1 x2 y2 x3 y3 x4 y4".split(), format="VOT")  # noqa: SIM905


def nfs(table: Table) -> Rows | None:
    """VATIC's id, corners, frame, lost, occluded, generated and "label" (Galoogahi et al., Need for Speed, 2017)."""
    if table.width != 10 or table.titles or not np.isinf(table.values(9)).any():
        return None
    frames = (values := table.values(5))[np.isfinite(values)]
    if not (len(frames) and frames[0] <= 1 and len(np.unique(np.diff(frames))) <= 1 and _is_flag(table, 6)):
        return None
    return rows_from(table, ["id", "x1", "y1", "x2", "y2", "", "absent"], format="NfS", origin=1)


def mot(table: Table) -> Rows | None:
    """Frame and pixels from 1, an id, a box, and a flag or confidence (Milan et al., MOT16, arXiv:1603.00831)."""
    if table.titles:
        words, meanings = [*map(word_of, table.titles)], [*map(meaning_of, table.titles)]
        if not {"bbleft", "bbtop"} <= set(words) or not {"frame", "id", "w", "h"} <= set(meanings):
            return None
        if (table.values(meanings.index("frame")) == 0).any():
            return None
        flag = next((words.index(word) for word in ("conf", "confidence", "flag") if word in words), None)
    elif table.width in (9, 10) and _counts_frames(table):
        meanings, flag = ["frame", "id", *"xywh"], 6
    else:
        return None
    if flag is not None and _is_flag(table, flag):
        meanings[flag : flag + 1] = [FLAG]
    rows = rows_from(table, meanings, format="MOT", origin=1, base=1, complete=range(limits.FRAMES))
    return replace(rows, assumed=not table.titles and not (rows.boxes[:, 2:] <= rows.boxes[:, :2]).any())


def tracklens(table: Table) -> Rows | None:
    """Our own CSV of a run or of targets, whose frames are the source clip's, from 0."""
    words = [*map(word_of, table.titles)]
    if not {"frame", "time", *"xywh"} <= set(words) or not {"status", "sure"} & set(words):
        return None
    unsure = "sure" in words and (table.values(words.index("sure")) == 0).any()
    return rows_from(table, words, format="TrackLens", base=0, estimated=bool(unsure))


def imagej(table: Table) -> Rows | None:
    """Results with "Bounding rectangle": BX, BY, Width, Height. Slices count from 1 (ImageJ User Guide, 30.7)."""
    words = [*map(word_of, table.titles)]
    if not {"bx", "by", "width", "height"} <= set(words):
        if words[:2] == ["", "area"] and box_columns(map(meaning_of, words)) == "x y w h":
            centred = ({"x": "cx", "y": "cy", "width": "w", "height": "h"}.get(word, "_") for word in words)
            raise UnclearColumns(f"{table.name} looks like ImageJ's, whose X and Y are a centroid.", ",".join(centred))
        return None
    position = "frame" if "frame" in words else "slice"
    meanings = [{position: "frame", "label": ""}.get(word, meaning_of(word)) for word in words]
    return rows_from(table, meanings, format="ImageJ", base=1 if position in words else None)


def headed(table: Table) -> Rows | None:
    """Any table whose header names a box."""
    meanings = _titled(table)
    if not (names := box_columns(meanings)):
        return None
    rows = rows_from(table, meanings, format="table", origin=_origin(table))
    if rows.frames is None and rows.files is None and rows.columns.startswith("_"):
        counts = np.nan_to_num(table.values(0), posinf=0)
        if (np.diff(np.sort(counts)) == 1).all() and (np.diff(counts) < 0).any():
            raise UnclearColumns(
                f"The first column of {table.name} numbers the rows out of order.", "frame" + rows.columns[1:]
            )
    # In fractions of the picture, x and y are as often the centre, as in YOLO.
    return replace(rows, assumed=names == "x y w h" and _are_fractions(rows))


FORMATS: tuple[Callable[[Table], Rows | None], ...] = (otb, numbered, vot_polygons, nfs, mot, tracklens, imagej, headed)


def table_rows(table: Table, columns: str | None) -> Rows:
    if columns:
        meanings = meanings_from(table, columns)
        sized = SHAPES[box_columns(meanings) or ""] == "sized"
        rows = rows_from(table, meanings, format="table", origin=_origin(table) * sized, told=True)
    elif 0 < len(table.titles) < table.width:
        doubt = f"{table.name} has {table.width} values under {len(table.titles)} column names."
        raise UnclearColumns(doubt, _likely_columns(table))
    elif found := next(filter(None, (format(table) for format in FORMATS)), None):
        rows = found
    elif table.titles:
        doubt = f"The header of {table.name} ({', '.join(table.titles)[:80]}) names no box columns."
        raise UnclearColumns(doubt, _likely_columns(table))
    else:
        doubt = f"{table.name} has {table.width} values a row and no header, in no known format."
        raise UnclearColumns(doubt, _likely_columns(table))
    if not _are_fractions(rows):
        return rows
    if rows.assumed:
        doubt = f"{table.name} gives fractions of the frame, in which x and y may be a corner or the centre."
        raise UnclearColumns(doubt, rows.columns)
    return replace(rows, fractions=True, origin=0)


def _titled(table: Table) -> list[str]:
    """What the header says. A column of images' names needs no title."""
    meanings = [*map(meaning_of, table.titles)] or [""] * table.width
    images = (column for column in range(len(meanings)) if names_images(table, column))
    found = next(images, None)
    return ["file" if column == found else "" if each == "file" else each for column, each in enumerate(meanings)]


def _likely_columns(table: Table) -> str:
    """Only ever a suggestion: names or rising numbers, then an id, then the first four numbers that are left."""
    names, box = [], list("xywh")
    for column in range(table.width):
        values, is_spare = table.values(column), table.width - column > len(box)
        if names_images(table, column):
            names.append("file")
        elif column == 0 and is_spare and values[0] in (0, 1) and (np.diff(values) >= 0).all() and values[-1] > 1:
            names.append("frame")
        elif names == ["frame"] and is_spare and len(table.words(column)[0]) <= len(table) / 2:
            names.append("id")
        else:
            names.append(box.pop(0) if box and np.isfinite(values).any() else "_")
    return ",".join(names)


def _origin(table: Table) -> int:
    """Bare rows in a .txt file follow the benchmarks, which count from 1. What Python printed counts from 0."""
    bare = not table.titles and not table.printed
    return int(bool(re.match("groundtruth_rect", table.name, re.I)) or (bare and table.name.lower().endswith(".txt")))


def _are_fractions(rows: Rows) -> bool:
    sizes = rows.boxes[:, 2:]
    return not (rows.boxes >= 2).any() and bool(((sizes > 0) & (sizes < 1)).any())


def _is_flag(table: Table, column: int) -> bool:
    return bool(np.isin(np.nan_to_num(table.values(column)), (0, 1)).all())


def _counts_frames(table: Table) -> bool:
    """Whether the first two columns can be a frame from 1 and an id."""
    frames, ids = table.values(0), table.values(1)
    frames, ids = frames[(filled := ~np.isnan(frames))], ids[filled]
    if not (len(frames) and np.isfinite(frames + ids).all() and frames.min() >= 1):
        return False
    if (frames != frames.round()).any() or (ids != ids.round()).any():
        return False
    # A polygon's values may be whole too, but no id stays as its frames go on.
    if table.width != 8:
        return len(frames) < 5 or min(len(np.unique(ids)), len(np.unique(frames))) <= len(frames) * 0.75
    order = np.lexsort((frames, ids))
    steps = np.diff(frames[order])[np.diff(ids[order]) == 0]
    return bool((steps > 0).all() and len(steps) >= len(frames) / 2)
