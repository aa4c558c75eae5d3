"""One meaning for each colour, in charts, in the player and in exports.

The hues stay apart under the common kinds of colour blindness, and read on both light and dark pages.
Ground truth is also always dashed, so colour is never the only cue.
"""

import html
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import plotly.graph_objects as go

OBJECT = "#F5A300"
"""The target as the tracker sees it: its box, its confidence, positive samples."""
BACKGROUND = "#2F7FD6"
"""Negative samples, and whatever the tracker takes for background."""
TRUTH = "#00B386"
"""Ground truth, and scores against it such as overlap."""
PROBE = "#E86FD0"
"""What the user placed: a probe, a drawn box."""
FAILURE = "#E0452B"
"""Drift and loss."""
NEUTRAL = "#8A93A3"
"""Controls, thresholds and context."""
ACCENT = "#6C63E8"
"""The cursor, and a quantity with no colour of its own."""

CAMERA = "#3FB6D3"
"""The camera's own move."""

FEATURES = {"color": "#CC6699", "hog": "#7A5CDB", "sift": "#3FB6D3"}
STATUSES = {"tracking": OBJECT, "uncertain": "#F2E45C", "lost": FAILURE, "recovered": "#7FD4FF"}
EVENTS = {"update": ACCENT, "update rejected": "#A0785A", "paused": NEUTRAL, "drift": FAILURE, "recovery": "#3FB6D3"}
RUNS = (OBJECT, "#56B4E9", "#CC79A7", "#8F7BFF", "#B5B82E", "#D55E00", "#9AA5B8", "#A0785A")
"""Runs shown together, in order."""

Scale = tuple[str, ...]
"""Evenly spaced colours from low to high. Plotly takes one as `colorscale`."""

SIGNED: Scale = ("#1B559C", BACKGROUND, "#E9E9E9", OBJECT, "#B86200")
"""From background, through undecided, to object. Centre it on zero."""
MAGNITUDE: Scale = ("#440154", "#3B528B", "#21918C", "#5EC962", "#FDE725")
"""From little to much (viridis)."""

_GRID = "rgba(138,147,163,0.22)"
_AXIS = {"gridcolor": _GRID, "linecolor": _GRID, "zerolinecolor": _GRID, "automargin": True, "title": {"standoff": 6}}
TEMPLATE: dict[str, Any] = {
    "layout": {
        "colorway": RUNS,
        "font": {"family": '"Source Sans", system-ui, sans-serif', "size": 13, "color": "#6B7485"},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def figure(*traces: Any, height: int = 260, **layout: Any) -> "go.Figure":
    """A Plotly figure in the product's style."""
    import plotly.graph_objects as go

    return go.Figure(list(traces), {"template": TEMPLATE, "height": height, **layout})


def run_color(position: int) -> str:
    return RUNS[position % len(RUNS)]


def rgb(color: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(color.removeprefix("#"))
    return red, green, blue


def faded(color: str, opacity: float) -> str:
    """A colour as CSS, partly transparent."""
    return "rgba({},{},{},{:g})".format(*rgb(color), opacity)


def colorize(values: ArrayLike, scale: Scale, low: float, high: float) -> NDArray[np.uint8]:
    """Values of any shape as RGBA, (..., 4). NaN is transparent."""
    array = np.asarray(values, float)
    stops = np.linspace(low, high if high > low else low + 1, len(scale))
    known = np.nan_to_num(array, nan=low)
    channels = [np.interp(known, stops, channel) for channel in zip(*map(rgb, scale), strict=True)]
    return np.stack([*channels, np.where(np.isnan(array), 0, 255)], axis=-1).round().astype(np.uint8)


def label(text: str) -> str:
    """A user's text for a Plotly title, legend or tick, where tags and hover templates would otherwise be read."""
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")
