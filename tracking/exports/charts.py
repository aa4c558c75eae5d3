"""A chart of results as SVG, PNG or PDF. Plotly needs a browser for that, so Matplotlib draws the same traces."""

import html
import io
import os
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tracking.errors import InputError
from tracking.exports.outputs import saving

if TYPE_CHECKING:
    import plotly.graph_objects as go
    from matplotlib.axes import Axes

SUFFIXES = ("svg", "png", "pdf")
INCHES, DOTS_PER_INCH = (6.4, 4.4), 200
LEGEND_INSIDE = 8
_DASHES = {None: "-", "solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}
_MARKERS = {None: "o", "circle": "o", "diamond": "D", "star": "*"}


def save_chart(figure: "go.Figure", path: str | os.PathLike[str]) -> None:
    """Save a chart of lines, points or one heatmap, in the format that the name ends in."""
    content = chart_bytes(figure, Path(path).suffix.lower().removeprefix("."))
    with saving(path, []) as draft:
        draft.write_bytes(content)


def chart_bytes(figure: "go.Figure", suffix: str) -> bytes:
    from matplotlib.figure import Figure

    if suffix not in SUFFIXES:
        raise InputError(f"A chart's name must end in .{', .'.join(SUFFIXES)}, not in .{suffix}.")
    layout = figure.layout
    if layout.images or "yaxis2" in layout or {trace.type for trace in figure.data} - {"scatter", "heatmap"}:
        raise InputError("Only a chart of lines, points or one heatmap is saved from Python. The app saves any chart.")
    page = Figure(INCHES, layout="constrained")
    axes = page.add_subplot()
    handles = [(_scatter if trace.type == "scatter" else _heatmap)(axes, trace) for trace in figure.data]
    for line in layout.shapes:
        if line.type == "line" and line.x0 == line.x1:
            axes.axvline(line.x0, color=_color(line.line.color), linestyle=_DASHES[line.line.dash], linewidth=0.8)
    for letter, axis in (("x", layout.xaxis), ("y", layout.yaxis)):
        axes.set(**{f"{letter}label": _text(axis.title.text)}, **({f"{letter}lim": axis.range} if axis.range else {}))
        if axis.tickvals is not None:
            slanted = {"rotation": 30, "ha": "right"} if sum(map(len, axis.ticktext)) > 50 else {}
            getattr(axes, f"set_{letter}ticks")(axis.tickvals, list(map(_text, axis.ticktext)), **slanted)
    axes.set_title(_text(layout.title.text), fontsize=9, wrap=True)
    _legend(axes, figure, handles)
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        page.savefig(content, format=suffix, dpi=DOTS_PER_INCH)
    return content.getvalue()


def _scatter(axes: "Axes", trace: Any) -> Any:
    y = np.asarray(trace.y, float)
    x = (trace.x0 or 0) + np.arange(len(y)) if trace.x is None else np.asarray(trace.x, float)
    axes.grid(alpha=0.3)
    if trace.fill == "toself":
        return next(iter(axes.fill(x, y, color=_color(trace.fillcolor), linewidth=0)), None)
    color, mode, handle = _color(trace.line.color or trace.marker.color), trace.mode or "lines", None
    if "markers" in mode:
        symbols = np.broadcast_to(np.array(trace.marker.symbol, object), y.shape)
        for symbol in dict.fromkeys(symbols):
            own, size = symbols == symbol, (trace.marker.size or 6) * (1 if symbol == "star" else 0.55)
            [handle] = axes.plot(x[own], y[own], _MARKERS.get(symbol, "o"), color=color, markersize=size, mew=0)
    if "lines" in mode:
        [handle] = axes.plot(x, y, color=color, linestyle=_DASHES.get(trace.line.dash, "-"), linewidth=1.8)
    return handle


def _heatmap(axes: "Axes", trace: Any) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    values = np.array(trace.z, float)
    scale = LinearSegmentedColormap.from_list("", [(at, _color(color)) for at, color in trace.colorscale or []])
    image = axes.imshow(values, scale.reversed() if trace.reversescale else scale, aspect="auto", origin="lower")
    axes.figure.colorbar(image)
    for set_ticks, labels in ((axes.set_xticks, trace.x), (axes.set_yticks, trace.y)):
        if labels is not None:
            set_ticks(range(len(labels)), list(map(_text, labels)))
    for row, column in np.argwhere(np.isfinite(values) & bool(trace.texttemplate)):
        dark = np.mean(image.to_rgba(values[row, column])[:2]) < 0.45
        text = _text(trace.text[row][column])
        axes.text(column, row, text, ha="center", va="center", fontsize=7, color="white" if dark else "black")


def _legend(axes: "Axes", figure: "go.Figure", handles: list[Any]) -> None:
    named = [
        (t, handle) for t, handle in zip(figure.data, handles, strict=True) if handle and t.showlegend is not False
    ]
    named.sort(key=lambda pair: pair[0].legendrank or 0)
    if named:
        beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if named[LEGEND_INSIDE:] else {}
        names = [_text(trace.name) for trace, _ in named]
        title = _text(figure.layout.legend.title.text) or None
        axes.legend([handle for _, handle in named], names, title=title, fontsize=8, title_fontsize=8, **beside)


def _text(markup: object) -> str:
    return html.unescape(re.sub("<[^>]*>", "", str(markup or "").replace("<br>", "\n"))).replace("$", r"\$")


def _color(css: str | None) -> Any:
    if css and css.startswith("rgb"):
        red, green, blue, *opacity = map(float, re.findall(r"[\d.]+", css))
        return red / 255, green / 255, blue / 255, *opacity
    return css
