"""The browser player's code and data. The app serves them; a report or a notebook carries them inline."""

import base64
import json
import re
import uuid
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracking.figures import style
from tracking.figures.shapes import ColorBar, Json, Mark, listed
from tracking.sequences.video.rate import encoded_rate

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from tracking.runs import Run
    from tracking.sequences import Sequence

_PACKAGE = Path(__file__).parents[1]
APP_FOLDER = _PACKAGE if (_PACKAGE / "app.py").exists() else _PACKAGE.parent
"""Holds app.py, pages/ and assets/: the package itself in a wheel, and its parent in a checkout."""

OVERLAYS = ("box", "truth", "trail", "status", "zoom")
DEFAULT_OVERLAYS = ("box", "truth", "trail", "status")
CHART_HEIGHT = 300

_MODULES = (
    "common",
    "footage",
    "paint",
    "layers",
    "editor",
    "path",
    "controls",
    "stage",
    "timeline",
    "player",
    "chart",
    "camera",
    "toy",
    "mount",
)
_PALETTE = {
    "object": style.OBJECT,
    "truth": style.TRUTH,
    "probe": style.PROBE,
    "neutral": style.NEUTRAL,
    "statuses": style.STATUSES,
    "events": style.EVENTS,
}


@cache
def player_script() -> str:
    """The files of assets/player as one JavaScript module."""
    folder = APP_FOLDER / "assets" / "player"
    constants = {"PALETTE": _PALETTE, "STYLESHEET": (folder / "player.css").read_text("utf-8")}
    header = "".join(f"const {name} = {json.dumps(value)};\n" for name, value in constants.items())
    code = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _MODULES)
    return header + re.sub(r"^import .*\n", "", code, flags=re.MULTILINE)


def track_data(run: "Run") -> Json:
    """What the player draws of a run, by frame."""
    events: dict[str, list[int]] = {}
    for frame, happened in enumerate(run.events):
        for event in happened:
            events.setdefault(str(event), []).append(frame)
    return {
        "boxes": listed(run.boxes),
        "angles": listed(run.angles, 1),
        "confidences": listed(run.confidences, 3),
        "overlaps": listed(run.overlaps, 3),
        "statuses": [str(status) for status in run.statuses],
        "events": events,
    }


def player_spec(
    sequence: "Sequence",
    runs: "list[Run]",
    tracks: Iterable[Json | str],
    labels: Iterable[str] | None = None,
    marks: Iterable[Mark] = (),
) -> Json:
    """A plain player's description, less its video and ground truth. Each track is `track_data`, or its address."""
    if labels is None:
        labels = [run.label if len(runs) > 1 else "" for run in runs]
    (width, height), fps = sequence.size, float(encoded_rate(sequence.fps))
    return {
        "clip": {"width": width, "height": height, "start": sequence.start, "count": len(sequence), "fps": fps},
        "runs": [
            {"track": track, "label": label, "color": style.run_color(position)}
            for position, (track, label) in enumerate(zip(tracks, labels, strict=True))
        ],
        "marks": [mark.to_json() for mark in marks],
        "overlays": DEFAULT_OVERLAYS,
        "events": True,
        "shapes": [],
        "legends": [],
        "layers": [],
        "others": [],
        "frame": 0,
        "cue": "",
        "follow": True,
    }


def legend_json(label: str, bar: ColorBar | None) -> Json:
    return {"label": label, "bar": bar and bar.to_json()}


def player_html(
    runs: "list[Run]",
    video: bytes,
    *,
    labels: Iterable[str] | None = None,
    marks: Iterable[Mark] = (),
    charts: "Iterable[go.Figure]" = (),
) -> str:
    """A fragment of HTML that plays runs over their sequence's MP4, with time charts on its cursor, offline."""
    sequence = runs[0].sequence
    spec = player_spec(sequence, runs, map(track_data, runs), labels, marks)
    spec["truth"] = None if sequence.truth is None else listed(sequence.truth)
    figures = [
        {"figure": chart.to_json(), "height": chart.layout.height or CHART_HEIGHT, "time": True, "name": "chart"}
        for chart in charts
    ]
    plotly = f"<script>{plotly_script().read_text('utf-8')}</script>" if figures else ""
    name = f"tracklens-{uuid.uuid4().hex}"
    arguments = ", ".join(map(_inline, (spec, figures, base64.b64encode(video).decode())))
    start = f'mountStandalone(document.getElementById("{name}"), {arguments});'
    holder = f'<div id="{name}" style="--tl-around: 150px"></div>'
    return f'{holder}{plotly}<script type="module">{player_script()}{start}</script>'


def plotly_script() -> Path:
    import plotly

    return Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


def _inline(value: Any) -> str:
    """JSON that no text within it can break out of a script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
