"""Boxes as text, in layouts that `read_boxes` reads back unchanged."""

import csv
import io
import math
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

Layout = Literal["csv", "otb", "got10k"]


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet shows, rather than evaluates."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def format_boxes(boxes: ArrayLike, layout: Layout = "csv", **columns: Iterable[object]) -> str:
    """(N, 4) boxes as the text of a file.

    "csv" is 0-based and exact, with a header, a frame column and any further `columns`.
    "otb" and "got10k" are bare 1-based rows, for a file that ends in .txt.
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    rows = np.asarray(boxes, float).reshape(-1, 4)
    if layout == "csv":
        writer.writerow(["frame", "x", "y", "w", "h", *columns])
        writer.writerows(map(_cell, row) for row in zip(range(len(rows)), *rows.T, *columns.values(), strict=True))
    else:
        writer.writerows(map(_cell, row) for row in (rows + np.array([1, 1, 0, 0])).round(9))
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "NaN" if math.isnan(value) else str(value).removesuffix(".0")
    return spreadsheet_text(str(value)) if isinstance(value, str) else str(value)
