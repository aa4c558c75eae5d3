"""Text as people save it, cut into rows by pyarrow and read as numbers."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.annotations.titles import box_columns, meaning_of

SEPARATORS = ";\t|, "
MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "none", "null", "-", "–", "—"}
MOST_COLUMNS = 1000
COMMENT = r"(?:#(?![A-Z/0]+[!?]|N/A|#+[,;\t])|%|```)"
"""A spreadsheet's errors, such as #REF!, are cells."""
NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
GROUPED = re.compile(r"[-+]?\d{1,3}(?:([ ,.'’])\d{3})+(?!\1)[.,]\d+|[-+]?\d{1,3}(?:([ '’])\d{3})+")
THOUSAND_OR_ONE = re.compile(r"^[-+]?[1-9][.,]\d{3}$", re.MULTILINE)
ONE_CELL = r'"((?:[^"\n]|"")*+)"'
PRINTED = re.compile(r'"?(?:array|tensor|Box)?[(\[]+ *((?:[-+.\de]+|nan)(?:[, ]+(?:[-+.\de]+|nan)){3,}) *[)\]]+"?')
"""A tuple, list or array as Python prints it."""


@dataclass(frozen=True)
class Table:
    name: str
    titles: list[str]
    """The header's cells, if there is one."""
    lines: NDArray[np.int64]
    """Each row's line in the file."""
    words: list[Any]
    """Each column's different cells, as an Arrow array."""
    codes: list[NDArray[np.int32]]
    """Each column's cells, as places in its words."""
    separator: str
    printed: bool

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.codes)

    def distinct(self, column: int) -> list[str]:
        return [word.strip() for word in self.words[column].to_pylist()]

    def texts(self, column: int) -> NDArray[np.object_]:
        return np.array(self.distinct(column), object)[self.codes[column]]

    def rows(self, chosen: NDArray[np.bool_] | slice) -> "Table":
        return replace(self, lines=self.lines[chosen], codes=[codes[chosen] for codes in self.codes])

    def values(self, column: int) -> NDArray[np.float64]:
        """NaN where a cell is missing, and infinity where it is no number."""
        return np.array([*map(number, self.distinct(column))], float)[self.codes[column]]

    def numbers(self, columns: Iterable[int]) -> NDArray[np.float64]:
        """Columns that must hold numbers, as (rows, columns). A missing one is NaN."""
        places = list(columns)
        values, marks, doubts = np.empty((len(self), len(places))), set[str](), set[str]()
        for place, column in enumerate(places):
            values[:, place] = self.values(column)
            for row in np.flatnonzero(np.isinf(values[:, place]))[:1]:
                cell = self.texts(column)[row][:40]
                raise InputError(f"Line {self.lines[row]} of {self.name} has {cell!r} where a number should be.")
            cells = "\n".join(self.distinct(column))
            doubts.update(THOUSAND_OR_ONE.findall(cells))
            marks.update(re.findall(r"([.,])\d[^.,\n]*$", THOUSAND_OR_ONE.sub("", cells), re.MULTILINE))
        # Without other evidence a point is a decimal point, except between semicolons, which go with decimal commas.
        decimal = marks or ({"."} if self.separator != ";" else set())
        for cell in sorted(cell for cell in doubts if decimal != {cell[-4]}):
            line = self.lines[np.any([self.texts(column) == cell for column in places], axis=0).argmax()]
            raise InputError(
                f"Line {line} of {self.name} has {cell}, "
                f"whose {cell[-4]!r} may be a decimal mark or a thousands separator."
            )
        return values


def number(cell: str) -> float:
    """NaN if the cell is missing, and infinity if it is no number."""
    if not NUMBER.fullmatch(cell):
        cell = (
            unicodedata.normalize("NFKC", cell).lower().replace("−", "-").removeprefix("'").removesuffix("px").strip()
        )
        if grouped := GROUPED.fullmatch(cell):
            cell = cell.replace(grouped[1] or grouped[2], "")
        if not NUMBER.fullmatch(cell):
            return math.nan if cell in MISSING else math.inf
    return float(cell.replace(",", "."))


def text_of(name: str, data: bytes) -> str:
    text = data.decode("utf-8-sig", "replace").replace("\ufeff", "").rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{name} is not UTF-8 text. Save it as CSV in UTF-8.")
    return re.sub(r"\r+\n|\r", "\n", text) if "\r" in text else text


def read_table(name: str, text: str) -> Table:
    text, printed = _unwrapped(text)
    above, first = _top(name, text)
    separator = _separator(first)
    width, titles, skipped = len(_cells(first, separator)), list[str](), 0
    for place, line in enumerate(above, 1):
        # NumPy writes a header as a comment, and with whatever separator it is given.
        cuts = [_cells(re.sub("^[#%] ", "", line), mark) for mark in (separator, *SEPARATORS)]
        named = next((cells for cells in cuts if box_columns(map(meaning_of, cells))), None)
        is_title = not re.match(COMMENT, line) and any(math.isinf(number(cell)) for cell in cuts[0])
        if named:
            titles, skipped = named, place
        elif is_title and not box_columns(map(meaning_of, titles)):
            titles, skipped = cuts[0] if sum(map(bool, cuts[0])) >= max(width - 1, 4) else titles, place
        elif skipped == place - 1 > 0 and not titles and not cuts[0]:  # Empty rows under a title are only spacing.
            skipped = place
    if titles and above[skipped - 1].endswith(separator * (width - len(titles))):  # The last columns have empty titles.
        titles += [""] * (width - len(titles))
    width = max(width, len(titles))
    limits.check(f"A row of {name}", width, MOST_COLUMNS, "values")
    body = _evened(name, text, separator, width, skipped, titles)
    lines, words, codes = _split(name, body, separator, width)
    table = Table(name, titles, lines, words, codes, separator, printed)
    if titles:
        return table
    used = slice(next((column for column in range(width) if any(table.distinct(column))), 0), None)
    return replace(table, words=words[used], codes=codes[used])


def _unwrapped(text: str) -> tuple[str, bool]:
    """The rows without what was put around them, and whether Python printed them."""
    if re.match(f"({ONE_CELL}\n+){{2}}", text):  # A spreadsheet took each line for one cell, and saved it so.
        text = re.sub(f"(?m)^{ONE_CELL}$", lambda found: found[1].replace('""', '"'), text)
    if re.match(r"\s*\[\s*\[", text):  # A list of boxes, as JSON or as Python prints it.
        text = re.sub(r"\] ?,? ?\[", "]\n[", re.sub(r"(?<=[\[\]]) (?=[\[\]])", "", " ".join(text.split())))
    printed = 0
    if re.search(r"[(\[]", text[:10_000]):
        text, printed = PRINTED.subn(
            lambda found: re.sub("[, ]+", ",", found[1]), re.sub(r"np\.\w+\(([^()]*)\)", r"\1", text)
        )
    return text, bool(printed)


def _top(name: str, text: str) -> tuple[list[str], str]:
    """The first row of numbers, and the lines above it."""
    above: list[str] = []
    for found in islice(re.finditer(r"^.*", text, re.MULTILINE), limits.FRAMES):
        line = found[0][:100_000].strip(" ")
        is_row = re.search(r"\d|nan", line, re.IGNORECASE) and not re.match(COMMENT, line)
        numbered_titles = not above and re.match(r",0,1,2,3\b", line)  # pandas, for columns without names
        if is_row and not numbered_titles and _count_numbers(line, _separator(line)) >= 3:
            return above, line
        above.append(re.sub(r"\d+", r"#\g<0>", line) if numbered_titles else line)
    raise InputError(f"{name} holds no boxes." if text.strip() else f"{name} is empty.")


def _cells(line: str, separator: str) -> list[str]:
    """One line's cells, without the empty ones at its end."""
    line = " ".join(line.split()) if separator == " " else line
    cells = [cell.strip() for cell in next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))]
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def _count_numbers(line: str, separator: str) -> int:
    return sum(math.isfinite(number(cell)) or cell.lower() == "nan" for cell in _cells(line, separator))


def _separator(line: str) -> str:
    """The mark that cuts a line into the most numbers."""
    return max(SEPARATORS, key=lambda mark: _count_numbers(line, mark))


def _evened(name: str, text: str, separator: str, width: int, skipped: int, titles: list[str]) -> bytes:
    """The same lines, each either `width` cells or a lone #."""
    text = "\n#" * skipped + "\n" + "".join(text.split("\n", skipped)[skipped:])
    if separator == " ":
        text = re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]{2,}|\t", " ", text))
    elif '"' in text:
        text = re.sub(re.escape(separator) + ' +"(?!")', separator + '"', text)

    def even(found: re.Match[str]) -> str:
        line = found[1].strip(" ")
        if not line.strip("\t" * (separator != "\t")) or re.match(COMMENT, line):
            return "\n#"
        if line.count('"') % 2:  # A cell goes on in the next line.
            return found[0]
        # Some OTB files change their separator halfway.
        cells = _cells(line, separator if separator in line or titles else _separator(line))
        short_is_clear = (titles and separator != " ") or all(cell.lower() in MISSING for cell in cells)
        if len(cells) > width or (len(cells) < width and not short_is_clear):
            where = f"Line {text.count(chr(10), 0, found.start()) + 1} of {name} has {len(cells)} values"
            raise InputError(
                f"{where} under {width} column names." if titles else f"{where}, but the first has {width}."
            )
        quoted = ['"' + cell.replace('"', '""') + '"' for cell in cells]
        return "\n" + separator.join(quoted + ['""'] * (width - len(cells)))

    mark = re.escape(separator)
    cell = rf'(?:"[^"\n]*+"|[^"\n{mark}])*+' if '"' in text else rf"[^\n{mark}]*+"
    regular = rf"(?! *{COMMENT}){mark.join([cell] * width)}$"
    return re.sub(rf"(?m)\n(?!{regular})(.*)", even, text).encode()[1:] + b"\n"


def _split(
    name: str, body: bytes, separator: str, width: int
) -> tuple[NDArray[np.int64], list[Any], list[NDArray[np.int32]]]:
    import pyarrow as pa
    from pyarrow import csv as arrow

    skipped = []

    def skip_comment(row: Any) -> str:
        skipped.append(row.number)
        return "skip" if row.text == "#" else "error"

    names = [str(column) for column in range(width)]
    try:
        table = arrow.read_csv(
            pa.py_buffer(body),
            arrow.ReadOptions(column_names=names, use_threads=False),
            arrow.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_comment),
            arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))),
            pa.system_memory_pool(),
        )
    except pa.ArrowInvalid as error:
        where = f"Line {skipped[-1]} of {name}" if skipped else name
        raise InputError(f"{where} has a quotation mark out of place, or a cell that never ends.") from error
    columns = [column.combine_chunks(pa.system_memory_pool()) for column in table.columns]
    lines = np.delete(np.arange(1, len(table) + len(skipped) + 1), np.array(skipped, int) - 1)
    return lines, [column.dictionary for column in columns], [np.from_dlpack(column.indices) for column in columns]
