"""Rows of boxes from a table, once each column has a meaning."""

import re
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracking.errors import InputError
from tracking.geometry import Boxes
from tracking.sequences.annotations.rows import Rows, UnclearColumns, boxes_of
from tracking.sequences.annotations.table import Table, number
from tracking.sequences.annotations.titles import MEANINGS, PLAIN_COLUMNS, SHAPES, box_columns, meaning_of
from tracking.sequences.sources import IMAGE_SUFFIXES
from tracking.sequences.writers import FORMULA

UNITS = {"px", "pixel", "pixels"}
DASHES = {"-", "–", "—"}
FLAG = "!flag"
"""MOT's column in which 0 marks a row to ignore. No title means this."""


def meanings_from(table: Table, columns: str) -> list[str]:
    """What a user says that the columns are: all of them in order, or some of the header's own titles."""
    names = re.split(r"[,;]" if re.search("[,;]", columns) else r"\s+", columns.strip())
    meanings, titled = [*map(meaning_of, names)], [*map(meaning_of, table.titles)]
    for name in set(meanings) - MEANINGS.keys() - set(titled):
        for close in get_close_matches(name, ["frame", "absent", "file"], 1, 0.8):
            raise InputError(f"{name!r} in {columns!r} is no kind of column. Did you mean {close}?")
    if not box_columns(meanings):
        raise UnclearColumns(
            f"{columns!r} does not make a box of {table.name}, as x,y,w,h or x1,y1,x2,y2 or cx,cy,w,h do."
        )
    if len(meanings) < table.width and set(meanings) <= set(titled):
        return [meaning if meaning in meanings else "" for meaning in titled]
    if len(meanings) > table.width or (len(meanings) < table.width and table.titles):
        doubt = f"{table.name} has {table.width} columns, not {len(meanings)}. An unused one is called _."
        raise UnclearColumns(doubt, "frame,_,x,y,w,h")
    return meanings


def rows_from(table: Table, meanings: list[str], **facts: Any) -> Rows:
    names = box_columns(meanings)
    assert names
    for twice in (name for name in (*names.split(), "frame") if meanings.count(name) > 1):
        raise UnclearColumns(f"{table.name} has more than one column for {twice}.")
    at = {meaning: column for column, meaning in reversed(list(enumerate(meanings)))}
    box = [at[name] for name in names.split()]
    if "file" in at and table.titles and not names_images(table, at["file"]):
        del at["file"]
    table = _data_rows(table, box, [at[key] for key in ("frame", "file") if key in at])
    boxes = _boxes(table, box, SHAPES[names])
    if "absent" in at:
        boxes[(table.values(at["absent"]) == 1) | table.matching(at["absent"], r"(?i)^\s*(true|yes)\s*$")] = np.nan
    frames = table.numbers([at["frame"]])[:, 0] if "frame" in at else None
    if frames is not None:
        for row in np.flatnonzero(~(frames >= 0) | (frames != frames.round()))[:1]:
            raise InputError(
                f"Line {table.lines[row]} of {table.name} has no frame number that is whole, and 0 or more."
            )
    if SHAPES[names] == "corners" and {"w", "h"} <= at.keys():
        # Beside corners, a constant width and height that hold them all are the picture's, as in Pascal VOC's tables.
        sizes = np.unique(np.column_stack([table.values(at["w"]), table.values(at["h"])]), axis=0)
        if len(sizes) == 1 and not np.allclose(sizes[0], np.nanmedian(boxes[:, 2:], axis=0), atol=2):
            facts["size"] = tuple(sizes[0]) if np.isfinite(sizes).all() else None
    used: dict[int, str] = {at[key]: key for key in ("frame", "file", "id", "absent") if key in at}
    used |= zip(box, PLAIN_COLUMNS[SHAPES[names]].split(), strict=True)
    facts["columns"] = ",".join(used.get(column, "_") for column in range(table.width))
    if FLAG in at:
        facts["unknown"] = table.values(at[FLAG]) == 0
    rows = Rows(boxes=boxes, frames=frames, files=table.texts(at["file"]).tolist() if "file" in at else None, **facts)
    return _with_owners(table, at, rows)


def names_images(table: Table, column: int) -> bool:
    named = table.matching(column, rf"(?i)({'|'.join(map(re.escape, IMAGE_SUFFIXES))})\s*$")
    return bool(named.any()) and len(set(table.texts(column)[named])) >= min(len(table), 2)


def _data_rows(table: Table, box: list[int], keys: list[int]) -> Table:
    """Without a repeated header, a row of units and, where rows name their frames, empty rows."""
    if table.titles:
        is_text = table.matching(box[0], r"[^-+.,\d\s]")
        extra = {table.titles[box[0]].lower(), *UNITS}
        is_text[is_text] = [cell.lower().strip("()[]") in extra for cell in table.rows(is_text).texts(box[0])]
        table = table.rows(~is_text)
    if keys:
        if (nameless := np.isnan([table.values(key) for key in keys]).all(axis=0)).any():
            table = table.rows(~nameless | np.any([~np.isnan(table.values(column)) for column in box], axis=0))
    elif table.titles and len(table) and all(table.rows(slice(1)).texts(column)[0] in DASHES for column in box):
        raise InputError(f"Line {table.lines[0]} of {table.name} may be units or a frame. Delete it, or write NaN.")
    return table


def _boxes(table: Table, columns: list[int], shape: str) -> Boxes:
    values = table.numbers(columns)
    missing = np.isnan(values)
    if (partial := missing.sum(axis=1) % len(columns) > 0).any():
        rows = table.rows(partial)
        says_nan = np.any([rows.matching(column, "(?i)nan") for column in columns], axis=0)
        for line in rows.lines[~says_nan][:1]:
            raise InputError(
                f"Line {line} of {table.name} has only part of a box. Fill it in, or leave all of it empty."
            )
    boxes = boxes_of(shape, values)
    if shape == "corners" and (backwards := (boxes[:, 2:] < 0).any(axis=1) & (values[:, 2:] > 0).all(axis=1)).any():
        line = table.lines[backwards.argmax()]
        raise UnclearColumns(f"On line {line} of {table.name}, the second corner lies before the first.")
    return boxes


def _with_owners(table: Table, at: dict[str, int], rows: Rows) -> Rows:
    """Tell objects apart by their ids, or else by their names where a frame has several rows."""
    where: NDArray[Any] | None = rows.frames if rows.files is None else np.array(rows.files)
    one_a_frame = where is None or len(np.unique(where)) == len(table)
    key = "id" if "id" in at else "name" if "name" in at and (rows.base is not None or not one_a_frame) else None
    if key is None:
        return rows
    cells, codes = table.words(at[key])
    words = [*map(_id if key == "id" else _unescaped, cells)]
    ids, places = np.unique(np.array(words, object), return_inverse=True)
    owners = places[codes]
    used = [id for id in ids[np.unique(owners)] if id]
    if len(used) < 2:
        return replace(rows, ids=used or ["1"])
    if one_a_frame and rows.base is None and len(used) == len(table):  # The ids only number the rows.
        return rows
    if where is None:
        raise InputError(f"{table.name} has several objects but no frame column. Add one called frame.")
    for line in table.lines[(ids == "")[owners] & np.isfinite(rows.boxes[:, 0])][:1]:
        raise InputError(f"Line {line} of {table.name} does not say which object its box belongs to.")
    return replace(rows, ids=ids.tolist(), owners=owners)


def _id(word: str) -> str:
    return f"{value:.0f}" if (value := number(word)).is_integer() and not word.isdigit() else word


def _unescaped(name: str) -> str:
    return " ".join((name.removeprefix("'") if FORMULA.match(name) else name).split())
