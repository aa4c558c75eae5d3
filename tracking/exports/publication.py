"""A sweep's or a benchmark's charts and tables as the files that go into a paper."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from tracking.analysis.reports import Sheet
from tracking.exports.charts import SUFFIXES, chart_bytes
from tracking.exports.tables import FORMATS

if TYPE_CHECKING:
    import plotly.graph_objects as go


def publication_files(charts: "dict[str, go.Figure]", sheets: Iterable[Sheet]) -> Iterator[tuple[str, bytes]]:
    """Each chart and table in every format, and results.tex, a document with the charts and the first table."""
    sheets = list(sheets)
    for name, figure in charts.items():
        yield from ((f"{name}.{suffix}", chart_bytes(figure, suffix)) for suffix in SUFFIXES)
    for sheet in sheets:
        yield from ((f"{sheet.name}.{suffix}", write(sheet).encode()) for suffix, (_, write) in FORMATS.items())
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{graphicx}",
        r"\begin{document}",
        rf"\input{{{sheets[0].name}.tex}}",
        r"\centering",
        *(rf"\includegraphics[width=0.49\linewidth]{{{name}.pdf}}" for name in charts),
        r"\end{document}",
        "",
    ]
    yield "results.tex", "\n".join(lines).encode()
