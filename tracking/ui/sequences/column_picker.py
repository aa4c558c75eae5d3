"""Saying what a table's columns are, while its rows are drawn on the frames."""

from collections.abc import Callable

import cv2
import numpy as np
import streamlit as st
from PIL import ImageColor

from tracking.errors import InputError
from tracking.figures import style
from tracking.sequences import Sequence
from tracking.sequences.annotations import Picture, UnclearColumns
from tracking.sequences.annotations.formats import table_rows
from tracking.sequences.annotations.objects import objects_from, places_of
from tracking.sequences.annotations.picture import in_pixels
from tracking.sequences.annotations.rows import Rows
from tracking.sequences.annotations.table import Table
from tracking.sequences.annotations.titles import box_columns
from tracking.sequences.thumbnails import data_address, thumbnail
from tracking.ui.notices import plain

MEANINGS = {
    "_": "Not used",
    "frame": "Frame",
    "file": "Image's name",
    "id": "Object",
    "x": "Left",
    "y": "Top",
    "w": "Width",
    "h": "Height",
    "x2": "Right",
    "y2": "Bottom",
    "cx": "Centre x",
    "cy": "Centre y",
    "absent": "Absent if 1",
    **{f"{axis}{corner}": f"Corner {corner}, {axis}" for corner in (3, 4) for axis in "xy"},
}
MOST_COLUMNS, SAMPLE_ROWS, PREVIEWS = 40, 3, 4


@st.dialog("What are the columns?", width="large")
def column_picker(table: Table, whole: Sequence, columns: str | None, use: Callable[[str | None], None]) -> None:
    st.caption(f"{plain(table.name)} has {len(table):,} rows. Name its columns until the boxes sit on the target.")
    picture, sample, chosen = Picture.of(whole.reader), table.rows(slice(SAMPLE_ROWS)), []
    suggested = _suggested(table, picture, columns)
    with st.container(horizontal=True, gap="xsmall"):
        for column in range(min(table.width, MOST_COLUMNS)):
            title = "".join(table.titles[column : column + 1]) or f"Column {column + 1}"
            with st.container(width=135, gap=None):
                first = list(MEANINGS).index(suggested[column])
                key = f"column-{column}-{whole.id}-{table.name}"
                chosen.append(st.selectbox(plain(title[:30]), list(MEANINGS), first, MEANINGS.__getitem__, key=key))
                st.text("\n".join(cell[:14] for cell in sample.texts(column)))
    named, problem = ",".join(chosen + ["_"] * (table.width - len(chosen))), ""
    try:
        if not box_columns(chosen):
            raise InputError(
                "A box needs left and top with its size or its right and bottom, or a centre with its size."
            )
        rows = table_rows(table, named)
        _preview(table.name, rows, whole, picture)
        for note in objects_from(table.name, rows, picture)[0].notes:
            st.warning(plain(note), icon=":material/warning:")
    except InputError as error:
        problem = error.doubt if isinstance(error, UnclearColumns) else str(error)
        st.warning(plain(problem), icon=":material/warning:")
    with st.container(horizontal=True):
        accepted = st.button("Use these columns", type="primary", disabled=bool(problem))
        forgotten = bool(columns) and st.button("Forget my columns", help="Read the file by its own header or format.")
    if accepted or forgotten:
        use(named if accepted else None)
        st.rerun()


def _suggested(table: Table, picture: Picture, columns: str | None) -> list[str]:
    """How the table is read now, or else the likeliest way."""
    names = ""
    try:
        rows = table_rows(table, columns)
        names = rows.columns
        objects_from(table.name, rows, picture)
    except UnclearColumns as error:
        names = error.example.replace("x1,y1", "x,y")
    except InputError:
        names = names or columns or ""
    return [name if name in MEANINGS else "_" for name in names.split(",")] + ["_"] * table.width


def _preview(name: str, rows: Rows, whole: Sequence, picture: Picture) -> None:
    """Frames from across the table, with all their boxes, whether or not those suit the picture."""
    boxes = in_pixels(name, rows, picture) - (rows.origin, rows.origin, 0, 0)
    places, first, numbered_from = places_of(name, rows, picture)
    frames = places + (max((numbered_from or 0) - 1, 0) if first is None else first)
    drawable = np.isfinite(boxes).all(axis=1) & (frames < len(whole))
    if not (candidates := np.unique(frames[drawable]).astype(int)).size:
        return
    shown = np.unique(candidates[np.linspace(0, len(candidates) - 1, PREVIEWS).round().astype(int)])
    color, thickness = ImageColor.getrgb(style.TRUTH), max(max(whole.size) // 100, 2)
    for frame, column in zip(shown, st.columns(PREVIEWS, gap="xsmall"), strict=False):
        pixels = whole[frame]
        for box in boxes[drawable & (frames == frame)].clip(-1e5, 1e5).round().astype(int).tolist():
            cv2.rectangle(pixels, box, color, thickness)
        column.image(data_address(thumbnail(pixels)), f"Frame {frame}", width="stretch")
