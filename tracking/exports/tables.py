"""Tables as CSV, Markdown and LaTeX, in each of which a name stays text."""

import re
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING

from tracking.analysis.reports import Sheet
from tracking.sequences import spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # At the start of a row, they would belong to the \\ before it.
    **{sign: f"${sign}$" for sign in "<>|"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': "''"},
    **{"∞": r"$\infty$", "·": r"$\cdot$", "×": r"$\times$", "–": "--", "—": "---", "’": "'"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "ł": r"\l{}", "Ł": r"\L{}"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def table_csv(table: "pd.DataFrame") -> str:
    """With every digit."""

    def safe(cell: object) -> object:
        return spreadsheet_text(cell) if isinstance(cell, str) else cell

    return table.astype(object).map(safe).rename(columns=safe).to_csv(index=False, lineterminator="\n")


def table_markdown(sheet: Sheet) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", " ".join(text.split()))

    heading, *rows = _rows(sheet, escaped)
    rule = ["---:" if numeric else "---" for numeric in _numeric(sheet)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *rows)) + f"\n{escaped(sheet.caption)}\n"


def table_latex(sheet: Sheet) -> str:
    """A `table` that needs no package."""
    heading, *rows = (" & ".join(row) + r" \\" for row in _rows(sheet, latex_text))
    columns = "".join("r" if numeric else "l" for numeric in _numeric(sheet))
    tabular = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", heading, r"\hline", *rows, r"\hline", r"\end{tabular}"]
    caption = rf"\caption{{{latex_text(sheet.caption)}}}"
    return "\n".join([r"\begin{table}", r"\centering\small", caption, *tabular, r"\end{table}", ""])


def latex_text(text: str) -> str:
    """ASCII that any LaTeX sets. A character that plain LaTeX has no glyph for becomes its number."""

    def escaped(character: str) -> str:
        letter, *accents = list(unicodedata.normalize("NFD", character))
        if character in _LATEX or (character.isascii() and character.isprintable()):
            return _LATEX.get(character, character)
        if letter.isascii() and letter.isalpha() and all(accent in _ACCENTS for accent in accents):
            return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
        return f"(U+{ord(character):04X})"

    return "".join(map(escaped, unicodedata.normalize("NFC", " ".join(text.split()))))


def _rows(sheet: Sheet, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(str(cell)) for cell in row] for row in (sheet.cells.columns, *sheet.printed().to_numpy())]


def _numeric(sheet: Sheet) -> list[bool]:
    return [kind.kind in "if" for kind in sheet.cells.dtypes]


FORMATS: dict[str, tuple[str, Callable[[Sheet], str]]] = {
    "csv": ("CSV", lambda sheet: table_csv(sheet.cells)),
    "md": ("Markdown", table_markdown),
    "tex": ("LaTeX", table_latex),
}
"""Each suffix's title and writer."""
