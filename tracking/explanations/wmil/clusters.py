"""The clusters and their confidence, and the retained frames that they come from."""

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.wmil.superpixels import Segments, superpixel_tips
from tracking.figures import style
from tracking.figures.inspection.board import Board, key
from tracking.figures.inspection.panel import Focus, Panel, check_choice, frames_with, internals_of, signed
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import Json, Picture
from tracking.runs import Run
from tracking.trackers.protocol import Event
from tracking.trackers.wmil.clusters import Clusters
from tracking.trackers.wmil.model import WmilView
from tracking.trackers.wmil.tracker import WmilInternals

CHART_HEIGHT, FILM_HEIGHT = 386, 110


def _ranked(clusters: Clusters) -> list[int]:
    """From the target's to the background's, and the largest first among equals."""
    return np.lexsort((-clusters.inside - clusters.outside, -clusters.confidences)).tolist()


def _usual_cluster(clusters: Clusters) -> int:
    """The one that speaks most for the target."""
    return int((clusters.inside - clusters.outside).argmax())


def _lit(view: WmilView, segments: Segments, cluster: int) -> Picture:
    """Tints one cluster's superpixels, and darkens the rest."""
    chosen = view.evidence.members == cluster
    colors = np.where(chosen[:, None], (*style.rgb(style.PROBE), 130), (0, 0, 0, 110)).astype(np.uint8)
    return segments.painted(colors, chosen.astype(np.intp), line=255)


def cluster_confidences(run: Run, frame: int, cluster: int | None = None) -> go.Figure:
    """The clusters that judged this frame, with one `cluster`'s superpixels lit, and the frames now retained."""
    internals = internals_of(run, frame, WmilInternals)
    view, clusters, board = internals.search.view, internals.model.clusters, Board()
    cluster = _usual_cluster(clusters) if cluster is None else cluster
    check_choice("cluster", cluster, range(len(clusters.centers)))
    order = _ranked(clusters)
    inside, outside, confidences = clusters.inside[order], clusters.outside[order], clusters.confidences[order]
    colors = ["#" + bytes(colour).hex() for colour in clusters.colours[order]]
    tips = [
        f"cluster {number}<br>S⁺ {plus:.0f}, S⁻ {minus:.0f}<br>Con {signed(confidence)}"
        for number, plus, minus, confidence in zip(order, inside, outside, confidences, strict=True)
    ]
    bar: Json = {"type": "bar", "hovertext": tips, "hoverinfo": "text", "customdata": [*map(str, order)]}
    bar |= {"width": 0.85, "offset": -0.425}
    x = {"visible": False, "range": (-0.6, len(order) - 0.4)}
    chosen = np.equal(order, cluster)
    rim = {"color": np.where(chosen, style.PROBE, style.NEUTRAL), "width": np.where(chosen, 3, 0.5)}
    swatches = {"x": np.arange(len(order)), "y": confidences, "mode": "markers", "hoverinfo": "skip"}
    swatches["marker"] = {"color": colors, "size": min(20, 280 / len(order)), "line": rim, "symbol": "square"}
    board.plot(
        (0, 0, 376, 200),
        "<b>Confidence</b> of each cluster, in its colour",
        bar | {"y": confidences, "marker": {"color": colors, "line": rim}},
        swatches | {"cliponaxis": False},
        x=x,
        y={"range": (-1.15, 1.15), "tickvals": (-1, 0, 1)},
    )
    opacity = np.where(chosen, 1, 0.6)
    board.plot(
        (0, 204, 376, CHART_HEIGHT - 210),
        "<b>Area</b>   " + key(("S⁺ in the box", style.OBJECT), ("S⁻ outside", style.BACKGROUND)),
        bar | {"y": inside, "marker": {"color": style.OBJECT, "opacity": opacity}, "width": 0.42},
        bar | {"y": outside, "marker": {"color": style.BACKGROUND, "opacity": opacity}, "width": 0.42, "offset": 0},
        x=x,
        y={"type": "log", "dtick": 1, "tickformat": "~s"},
    )

    segments = Segments.of(view.evidence)
    title = f"<b>Cluster {cluster}:</b> {np.count_nonzero(view.evidence.members == cluster)} superpixels here"
    board.closeup(
        (386, 0, 254, CHART_HEIGHT - 6), title, internals.frame, segments.box, [_lit(view, segments, cluster)]
    )

    retained, permanent = internals.learned.retained, internals.learned.settings.permanent
    tiles = [
        Tile(each.picture, style.ACCENT if position < permanent else style.NEUTRAL, f"frame {each.index}", caption)
        for position, each in enumerate(retained)
        for caption in [f"{'★' * (position < permanent)}{each.index}"]
    ]
    rows, columns = retained[0].picture.shape[:2]
    board.sheet((0, CHART_HEIGHT, 640, FILM_HEIGHT), "<b>Retained frames</b>   ★ kept for good").tiles(
        tiles, columns / rows
    )
    return board.figure({"cluster": order, "colour": colors, "S+": inside, "S-": outside, "confidence": confidences})


def clusters_panel(focus: Focus) -> Panel:
    internals = internals_of(focus.run, focus.frame, WmilInternals)
    view, clusters = internals.search.view, internals.model.clusters
    numbers = dict.fromkeys([_usual_cluster(clusters), *_ranked(clusters)])
    options = {str(number): f"Cluster {number}: Con {signed(clusters.confidences[number])}" for number in numbers}
    cluster, segments = int(focus.chosen(options)), Segments.of(view.evidence)
    inside, outside = clusters.inside[cluster], clusters.outside[cluster]
    last = len(focus.run) - 1
    return Panel(
        "A cluster of alike superpixels belongs to the target as far as it lay inside the box in the retained frames; "
        "click a bar to light up its superpixels.",
        rf"Con^0_{{{cluster}}} = \tfrac{{S^+ - S^-}}{{S^+ + S^-}} = \tfrac{{{inside:.0f} - {outside:.0f}}}"
        rf"{{{inside:.0f} + {outside:.0f}}} = {clusters.confidences[cluster]:+.2f}",
        cluster_confidences(focus.run, focus.frame, cluster),
        shapes=[_lit(view, segments, cluster), segments.regions(superpixel_tips(view.evidence))],
        note=f"Clustered after frame {clusters.index}",
        options=options,
        stops=[frame + 1 for frame in frames_with(focus.run, Event.UPDATE) if frame < last],
        stop_name="re-clustering",
    )
