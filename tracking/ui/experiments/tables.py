"""Tables of results on the page, and their downloads."""

import io
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from tracking.analysis.papers import printed
from tracking.analysis.sweeps import MEASURES
from tracking.exports.layouts import result_files, table_csv
from tracking.runs import Run
from tracking.ui.notices import plain

if TYPE_CHECKING:
    import pandas as pd

HEADINGS = {**MEASURES, "fps": "fps", "auc_range": "AUC range", "std": "Deviation", "divergence": "Diverges at"}
LAYOUT_TITLES = {"csv": "Boxes as CSV files", "otb": "Boxes in OTB's layout", "got10k": "Boxes in GOT-10k's layout"}
LISTED_ROWS = 100


def show_table(table: "pd.DataFrame", markup: Callable[[int, str], str] | None = None, headings: bool = True) -> None:
    """`markup(row, text)` may decorate the first column's Markdown."""
    cells = printed(table.head(LISTED_ROWS)).map(plain)
    if markup:
        cells.iloc[:, 0] = [markup(row, text) for row, text in enumerate(cells.iloc[:, 0])]
    titles = [HEADINGS.get(name, name.replace("_", " ").capitalize()) if headings else name for name in cells.columns]
    # Invisible joiners keep equal headings apart.
    cells.columns = [plain(title) + "\u2060" * titles[:place].count(title) for place, title in enumerate(titles)]
    st.table(cells, border="horizontal", hide_index=True)
    if len(table) > LISTED_ROWS:
        st.caption(f"The first {LISTED_ROWS} of {len(table):,} rows. The download has them all.")


def downloads(table: "pd.DataFrame", runs: Callable[[], Iterable[Run]], name: str) -> None:
    with st.popover("Download", icon=":material/download:"):
        st.download_button("Table as CSV", partial(table_csv, table), f"{name}.csv", "text/csv", on_click="ignore")
        for layout, title in LAYOUT_TITLES.items():
            archive = partial(_zipped, runs, layout)
            st.download_button(title, archive, f"{name}-{layout}.zip", "application/zip", on_click="ignore")


def _zipped(runs: Callable[[], Iterable[Run]], layout: str) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in result_files(runs(), layout):
            archive.writestr(path, text)
    return content.getvalue()
