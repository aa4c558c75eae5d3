"""Tables of results on the page, and their downloads."""

import io
import zipfile
from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from tracking.analysis.reports import Sheet
from tracking.analysis.results import distinct
from tracking.exports.layouts import result_files
from tracking.exports.tables import FORMATS
from tracking.runs import Run
from tracking.ui.notices import plain

LAYOUT_TITLES = {"csv": "Boxes as CSV files", "otb": "Boxes in OTB's layout", "got10k": "Boxes in GOT-10k's layout"}
LISTED_ROWS = 100


def show_sheet(sheet: Sheet, markup: Callable[[int, str], str] | None = None) -> None:
    """`markup(row, text)` may decorate the first column's Markdown."""
    cells = sheet.printed().head(LISTED_ROWS).map(plain)
    if markup:
        cells.iloc[:, 0] = [markup(row, text) for row, text in enumerate(cells.iloc[:, 0])]
    cells.columns = list(map(plain, distinct(cells.columns)))
    st.table(cells, border="horizontal", hide_index=True)
    cut = f" These are the first {LISTED_ROWS} of {len(sheet.cells):,} rows, and the files have them all."
    sheet_footer(sheet, cut * (len(sheet.cells) > LISTED_ROWS))


def sheet_footer(sheet: Sheet, note: str = "") -> None:
    """Its caption, and a button for each format."""
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key=f"sheet-{sheet.name}"):
        st.caption(plain(sheet.caption + note), width="stretch")
        for suffix, (title, write) in FORMATS.items():
            name = f"{sheet.name}.{suffix}"
            about = f"Save this table as {title}"
            st.download_button(
                title, partial(write, sheet), name, "text/plain", name, about, on_click="ignore", type="tertiary"
            )


def box_downloads(runs: Callable[[], Iterable[Run]], name: str) -> None:
    def files(layout: str) -> Iterable[tuple[str, str]]:
        return result_files(runs(), layout)

    for layout, title in LAYOUT_TITLES.items():
        zip_button(title, partial(files, layout), f"{name}-{layout}")


def zip_button(title: str, files: Callable[[], Iterable[tuple[str, str | bytes]]], name: str) -> None:
    st.download_button(title, lambda: zipped(files()), f"{name}.zip", "application/zip", on_click="ignore")


def zipped(files: Iterable[tuple[str, str | bytes]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files:
            archive.writestr(path, data)
    return content.getvalue()
