"""The lines of a table as people save it, cut into cells and read as numbers."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tracking.errors import InputError

MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "none", "null", "-", "–", "—"}
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.ASCII)
GROUPED = re.compile(r"[-+]?\d{1,3}(?:([ ,.'’])\d{3})+(?!\1)[.,]\d+|[-+]?\d{1,3}(?:([ '’])\d{3})+", re.ASCII)
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|##+")
THOUSAND_OR_ONE = re.compile(r"[-+]?[1-9][.,]\d{3}")


class Line(NamedTuple):
    number: int
    cells: list[str]
    separator: str | None
    """None stands for spaces."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def is_numeric(self) -> bool:
        """Whether this looks like a row of boxes rather than a title or a header."""
        count = sum(bool(NUMBER.fullmatch(cell) or cell.lower() == "nan") for cell in self.cells)
        return count >= 3 or (count > 0 and count == sum(map(bool, self.cells)))

    def is_comment(self) -> bool:
        return self.cells[0].startswith(("#", "%", "```")) and not SPREADSHEET_ERROR.fullmatch(self.cells[0])


def decode(name: str, data: bytes) -> list[str]:
    text = unicodedata.normalize("NFKC", data.decode(errors="replace")).replace("\ufeff", "").replace("−", "-")
    if "\0" in text:
        raise InputError(f"{name} is not UTF-8 text. Save it as CSV in UTF-8.")
    return re.split(r"\r*\n|\r", text.rstrip("\x1a"))


def loose_lines(name: str, texts: list[str]) -> Iterator[Line]:
    """Every line that is not blank, each cut at its own separator, since some OTB files mix them."""
    for number, text in enumerate(texts, 1):
        if not text.strip():
            continue
        text = re.sub(r",\t+", ",", text.strip(" "))
        separator = next((mark for mark in ";\t|," if mark in text), None)
        if separator == "\t" and text.count("\t") < 3:
            separator = "," if "," in text else None
        yield Line(number, next(_rows(name, [text], separator, strict=False)) if separator else text.split(), separator)


def lines_under(name: str, texts: list[str], header: Line) -> list[Line]:
    """The lines below a header, cut as it is."""
    below = texts[header.number :]
    rows = _rows(name, below, header.separator, strict=True) if header.separator else map(str.split, below)
    numbered = enumerate(rows, header.number + 1)
    return [Line(number, cells, header.separator) for number, cells in numbered if cells not in ([], [""])]


def _rows(name: str, texts: list[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    try:
        for cells in csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=strict):
            yield [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{name} has a quotation mark out of place, or a cell that never ends: {error}.") from error


def numbers(name: str, lines: list[Line], columns: list[int] | None = None) -> list[list[float]]:
    """The values in some columns of each line, or in all. A missing value is NaN."""
    picked = [line.cells if columns is None else [*map(line.cell, columns)] for line in lines]
    marks = {
        mark
        for cells in picked
        for cell in cells
        for mark in ".,"
        if mark in cell and not THOUSAND_OR_ONE.fullmatch(cell)
    }
    # Without other evidence a point is a decimal point, except between semicolons, which go with decimal commas.
    decimal = marks or (set() if lines and lines[0].separator == ";" else {"."})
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
