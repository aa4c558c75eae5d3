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
THOUSAND_OR_ONE = r"^\s*[-+]?[1-9][{}]\d{{3}}\s*$"
ONE_CELL = r'"((?:[^"\n]|"")*+)"'
PRINTED = re.compile(r'"?(?:array|tensor|Box)?[(\[]+ *((?:[-+.\de]+|nan)(?:[, ]+(?:[-+.\de]+|nan)){3,}) *[)\]]+"?')
"""A tuple, list or array as Python prints it."""


@dataclass(frozen=True)
class Table:
    name: str
    titles: list[str]
    """The header's cells, if there is one."""
    columns: list[Any]
    """Arrow's arrays of strings."""
    kept: NDArray[np.integer]
    """Each row's place in them."""
    lines: NDArray[np.integer]
    """Each row's line in the file."""
    separator: str
    printed: bool

    def __len__(self) -> int:
        return len(self.kept)

    @property
    def width(self) -> int:
        return len(self.columns)

    def rows(self, chosen: NDArray[np.bool_] | slice) -> "Table":
        return replace(self, kept=self.kept[chosen], lines=self.lines[chosen])

    def texts(self, column: int) -> NDArray[np.object_]:
        words, codes = self.words(column)
        return np.array(words, object)[codes]

    def words(self, column: int) -> tuple[list[str], NDArray[np.int32]]:
        """A column's different cells, and each row's place among them."""
        encoded = _arrow("dictionary_encode", self.columns[column]).chunks
        words = encoded[-1].dictionary.to_pylist() if encoded else []
        return [word.strip() for word in words], self._joined(np.from_dlpack(chunk.indices) for chunk in encoded)

    def values(self, column: int) -> NDArray[np.float64]:
        """NaN where a cell is missing, and infinity where it is no number."""
        parts = []
        for cells in self.columns[column].chunks:
            plain = _arrow("match_substring_regex", cells, r"^-?\d+(\.\d+)?$")
            is_plain, values = _flags(plain), np.empty(len(cells))
            values[is_plain] = np.from_dlpack(_arrow("cast", _arrow("filter", cells, plain), "float64"))
            values[~is_plain] = [
                number(cell.strip()) for cell in _arrow("filter", cells, _arrow("invert", plain)).to_pylist()
            ]
            parts.append(values)
        return self._joined(parts)

    def numbers(self, columns: Iterable[int]) -> NDArray[np.float64]:
        """Columns that must hold numbers, as (rows, columns). A missing one is NaN."""
        places = list(columns)
        values = np.empty((len(self), len(places)))
        for place, column in enumerate(places):
            values[:, place] = self.values(column)
            for row in np.flatnonzero(np.isinf(values[:, place]))[:1]:
                cell = self.texts(column)[row][:40]
                raise InputError(f"Line {self.lines[row]} of {self.name} has {cell!r} where a number should be.")
        self._check_marks(places)
        return values

    def _check_marks(self, columns: list[int]) -> None:
        """1,011 may be a thousand or one, unless the other cells show which mark is the decimal one."""
        for mark, other in (".,", ",."):
            doubtful = np.any([self.matching(column, THOUSAND_OR_ONE.format(mark)) for column in columns], axis=0)
            if not doubtful.any():
                continue
            # Without other evidence a point is a decimal point, except between semicolons, which go with commas.
            is_decimal = self._shows(columns, mark) or (mark == "." and self.separator != ";")
            if self._shows(columns, other) or not is_decimal:
                row = self.rows(doubtful).rows(slice(1))
                cell = next(row.texts(at)[0] for at in columns if row.matching(at, THOUSAND_OR_ONE.format(mark))[0])
                raise InputError(
                    f"Line {row.lines[0]} of {self.name} has {cell}, "
                    f"whose {mark!r} may be a decimal mark or a thousands separator."
                )

    def _shows(self, columns: list[int], mark: str) -> bool:
        decimal, doubtful = rf"[{mark}]\d[^.,]*$", THOUSAND_OR_ONE.format(mark)
        return any((self.matching(column, decimal) & ~self.matching(column, doubtful)).any() for column in columns)

    def matching(self, column: int, pattern: str) -> NDArray[np.bool_]:
        return self._joined(map(_flags, _arrow("match_substring_regex", self.columns[column], pattern).chunks)) > 0

    def _joined(self, chunks: Iterable[NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([np.zeros(0, np.int32), *chunks])[self.kept]


def _arrow(function: str, *arguments: Any) -> Any:
    """Arrow's own allocator would keep what it frees from NumPy."""
    import pyarrow.compute

    return getattr(pyarrow.compute, function)(*arguments, memory_pool=pyarrow.system_memory_pool())


def _flags(array: Any) -> NDArray[np.bool_]:
    """Through DLPack, since `to_numpy` imports pandas."""
    return np.from_dlpack(_arrow("cast", array, "uint8")) > 0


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


def read_table(name: str, data: bytes) -> Table:
    text, printed = _unwrapped(text_of(name, data))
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
    # The line above the first is a comment too, so that every line starts with a line break.
    text = "#\n" * (skipped + 1) + "".join(text.split("\n", skipped)[skipped:])
    body = _evened(name, text, separator, width, titles).encode()
    del text
    columns, lines = _split(name, body, separator, width)
    table = Table(name, titles, columns, np.arange(len(lines), dtype=np.int32), lines, separator, printed)
    used = (column for column in range(width) if titles or table.matching(column, r"\S").any())
    return replace(table, columns=columns[next(used, 0) :])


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


def _evened(name: str, text: str, separator: str, width: int, titles: list[str]) -> str:
    """The same lines, each either `width` cells or a lone #."""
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
            where = f"Line {text.count(chr(10), 0, found.end())} of {name} has {len(cells)} values"
            raise InputError(
                f"{where} under {width} column names." if titles else f"{where}, but the first has {width}."
            )
        quoted = ['"' + cell.replace('"', '""') + '"' for cell in cells]
        return "\n" + separator.join(quoted + ['""'] * (width - len(cells)))

    mark = re.escape(separator)
    cell = rf'(?:"[^"\n]*+"|[^"\n{mark}])*+' if '"' in text else rf"[^\n{mark}]*+"
    regular = rf"(?! *{COMMENT}){mark.join([cell] * width)}$"
    return re.sub(rf"(?m)\n(?!{regular}|\Z)(.*)", even, text)


def _split(name: str, body: bytes, separator: str, width: int) -> tuple[list[Any], NDArray[np.integer]]:
    import pyarrow as pa
    from pyarrow import csv as arrow

    skipped = []

    def skip_comment(row: Any) -> str:
        skipped.append(row.number - 1)
        return "skip" if row.text == "#" else "error"

    names = [str(column) for column in range(width)]
    try:
        table = arrow.read_csv(
            pa.py_buffer(body),
            arrow.ReadOptions(column_names=names, use_threads=False, block_size=2**18),
            arrow.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_comment),
            arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            pa.system_memory_pool(),
        )
    except pa.ArrowInvalid as error:
        where = f"Line {skipped[-1]} of {name}" if skipped else name
        raise InputError(f"{where} has a quotation mark out of place, or a cell that never ends.") from error
    return table.columns, np.delete(np.arange(len(table) + len(skipped), dtype=np.int32), skipped)
