"""Runs in the browser's player, outside the app: as one HTML file that opens offline, and in a notebook."""

import math
import os
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from tracking.analysis.metrics import TITLES, basis
from tracking.exports import playable
from tracking.exports.clips import Progress
from tracking.exports.outputs import saving
from tracking.exports.overlays import same_frames
from tracking.figures.player import APP_FOLDER, player_html
from tracking.figures.shapes import Mark
from tracking.runs import Run, cache
from tracking.runs.recipe import shown
from tracking.runs.script import python_lines
from tracking.sequences import Sequence

if TYPE_CHECKING:
    import plotly.graph_objects as go

_LONGEST_SIDE, _FULL_SIZE_FRAMES = 960, 3000


def export_report(
    runs: Run | list[Run], path: str | os.PathLike[str], *, marks: Iterable[Mark] = (), progress: Progress | None = None
) -> None:
    """Write one HTML file with the player, the main charts, the scores and the settings."""
    runs = same_frames(runs)
    with saving(path, [run.sequence for run in runs]) as draft:
        draft.write_text(_page(runs, marks, progress), "utf-8")


def _page(runs: list[Run], marks: Iterable[Mark], progress: Progress | None) -> str:
    sequence = runs[0].sequence
    width, height = sequence.size
    summary = [f"Frames {sequence.start:,} to {sequence.stop - 1:,}, of {width}×{height}", basis(sequence)]
    return Template((APP_FOLDER / "assets" / "report.html").read_text("utf-8")).substitute(
        title=escape(sequence.name),
        summary=". ".join(filter(None, [*summary, "Click a chart to go to that frame."])),
        scores=_scores(runs),
        player=player_html(runs, embedded_video(sequence, progress), marks=marks, charts=_charts(runs)),
        scripts="".join(f"<pre>{escape(python_lines(run.recipe, run.sequence))}</pre>" for run in runs),
        parameters=_parameters(runs),
    )


def notebook_html(run: Run) -> str:
    """The player in a frame of its own, which keeps its keys and styles apart from the notebook's."""
    page = (
        '<!doctype html><meta charset="utf-8"><body style="margin:8px;color-scheme:light;background:#fff">'
        + player_html([run], embedded_video(run.sequence), labels=[run.label])
    )
    width, height = run.sequence.size
    tall = min(round(744 * height / width), 480) + 160
    size = f"width:100%;max-width:760px;height:{tall}px;border:0"
    return f'<iframe title="{escape(repr(run))}" srcdoc="{escape(page)}" style="{size}" allow="fullscreen"></iframe>'


def embedded_video(sequence: Sequence, progress: Progress | None = None, scale: float = 1.0) -> bytes:
    """The frames as an MP4. A very long clip gets a smaller picture, so that the page stays light enough to open."""
    side = round(scale * min(_LONGEST_SIDE * min(math.sqrt(_FULL_SIZE_FRAMES / len(sequence)), 1), max(sequence.size)))

    def encode() -> bytes:
        report = None if progress is None else lambda done: progress(done, len(sequence))
        with TemporaryDirectory(prefix="tracklens-") as folder:
            playable.write_playable(sequence, path := Path(folder) / "video.mp4", side, crf=25, progress=report)
            return path.read_bytes()

    return cache.value("embedded", (sequence.fingerprint, sequence.fps, side, playable.FORMAT), encode, sequence)


def _charts(runs: list[Run]) -> "list[go.Figure]":
    from tracking.figures import compare, shown_figure

    charts = [compare.overlap_over_time, compare.center_error_over_time] if runs[0].metrics else []
    figures = [chart(runs) for chart in (*charts, compare.confidence_over_time)]
    figures += [shown_figure(runs[0], 0, name) for name, kind in runs[0].shown_names.items() if kind == "number"]
    return [figure.update_layout(height=210) for figure in figures]


def _scores(runs: list[Run]) -> str:
    names = list(runs[0].metrics)
    rows = [
        [run.label, *(_number(run.metrics.get(name, math.nan)) for name in names), _number(run.fps)] for run in runs
    ]
    return _table(["Run", *(TITLES[name] for name in names), "Frames a second"], rows)


def _parameters(runs: list[Run]) -> str:
    """Each run's parameters on its first frame."""
    values = [{name: getattr(each, name) for name in each.in_use()} for each in (run.parameters_at(0) for run in runs)]
    names = dict.fromkeys(name for settings in values for name in settings)
    rows = [[name, *(shown(settings.get(name, "")) for settings in values)] for name in names]
    return _table(["Parameter", *(run.label for run in runs)], rows)


def _number(value: float) -> str:
    if math.isinf(value):
        return "∞"
    return "–" if math.isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _table(header: list[str], rows: list[list[str]]) -> str:
    def line(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f'<div class="scroll"><table>{line(header, "th")}{"".join(line(row, "td") for row in rows)}</table></div>'
