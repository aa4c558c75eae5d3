"""The lines of a table as people save it, cut into cells and read as numbers."""

import csv
import math
import re
from typing import NamedTuple

from tracking.errors import InputError

MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "none", "null", "-", "–", "—"}
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII)
GROUPED = re.compile(r"[-+]?\d{1,3}(?:([ ,.'’])\d{3})+(?!\1)[.,]\d+|[-+]?\d{1,3}(?:([ '’])\d{3})+", re.ASCII)
THOUSAND_OR_ONE = re.compile(r"[-+]?[1-9][.,]\d{3}")


class Line(NamedTuple):
    number: int
    cells: list[str]

    def is_numeric(self) -> bool:
        """Whether this looks like a row of boxes rather than a title or a header."""
        count = sum(bool(NUMBER.fullmatch(cell) or cell.lower() == "nan") for cell in self.cells)
        return count >= 3 or (count > 0 and count == sum(map(bool, self.cells)))


def split_lines(name: str, data: bytes) -> list[Line]:
    """Every line that is not blank or a comment. Each has its own separator, as some OTB files mix them."""
    text = data.decode("utf-8-sig", errors="replace").replace("\u00a0", " ").replace("\u202f", " ").replace("−", "-")
    if "\0" in text:
        raise InputError(f"{name} is not UTF-8 text. Save it as CSV in UTF-8.")
    lines = []
    for number, line in enumerate(text.rstrip("\x1a").splitlines(), 1):
        if not (line := line.strip(" \ufeff")) or not line.strip():
            continue
        separator = next((mark for mark in ";\t|," if mark in line), None)
        if separator is None:
            cells = line.split()
        elif '"' in line:
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise InputError(f"Line {number} of {name} cannot be read: {error}.") from error
        elif (separator == "\t" and line.count(",\t") == line.count("\t")) or line.count("\t") < 3 <= line.count(","):
            cells = line.split("," if separator == "\t" else separator)
        else:
            cells = line.split(separator)
        lines.append(Line(number, [cell.strip() for cell in cells]))
    return lines


def numbers(name: str, lines: list[Line], columns: list[int] | None = None) -> list[list[float]]:
    """The values in some columns of each line, or in all. A missing value is NaN."""
    picked = [
        cells if columns is None else [cells[column] if column < len(cells) else "" for column in columns]
        for _, cells in lines
    ]
    marks = {
        mark
        for cells in picked
        for cell in cells
        for mark in ".,"
        if mark in cell and not THOUSAND_OR_ONE.fullmatch(cell)
    }
    # Without other evidence a point is a decimal point. "1,234" stays open to both readings.
    decimal = marks or {"."}
    return [
        [_number(name, line.number, cell, decimal) for cell in cells] for line, cells in zip(lines, picked, strict=True)
    ]


def _number(name: str, line: int, cell: str, decimal: set[str]) -> float:
    if cell.isascii() and cell.isdigit():
        return float(cell)
    text = cell.lower().removeprefix("'").removesuffix("px").rstrip()
    if text in MISSING:
        return math.nan
    if THOUSAND_OR_ONE.fullmatch(text) and decimal != {text[-4]}:
        raise InputError(
            f"Line {line} of {name} has {cell}, whose {text[-4]!r} may be a decimal mark or a thousands separator."
        )
    if grouped := GROUPED.fullmatch(text):
        text = text.replace(grouped[1] or grouped[2], "")
    if not NUMBER.fullmatch(text):
        raise InputError(f"Line {line} of {name} has {cell[:40]!r} where a number should be.")
    return float(text.replace(",", "."))
