"""The clusters and their confidence, and the retained frames that they come from."""

import re

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.explanations.wmil.superpixels import Segments
from tracking.figures import style
from tracking.figures.inspection.board import Board, key
from tracking.figures.inspection.diagram import bars, chart_card
from tracking.figures.inspection.panel import Card, Focus, Panel, check_choice, frames_with, signed
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import Json
from tracking.runs import Run
from tracking.trackers.protocol import Event
from tracking.trackers.wmil.clusters import BANDWIDTH, PERMANENT, Clusters, nearest_center
from tracking.trackers.wmil.tracker import WmilInternals

CHART_HEIGHT, FILM_HEIGHT = 386, 110


def _ranked(clusters: Clusters) -> list[int]:
    """From the target's to the background's, and the largest first among equals."""
    return np.lexsort((-clusters.inside - clusters.outside, -clusters.confidences)).tolist()


def _usual_cluster(clusters: Clusters) -> int:
    """The one that speaks most for the target."""
    return int((clusters.inside - clusters.outside).argmax())


def _colors(clusters: Clusters) -> list[str]:
    return ["#" + bytes(colour).hex() for colour in clusters.colours[_ranked(clusters)]]


def _counterparts(clusters: Clusters, others: Clusters) -> NDArray[np.intp]:
    """For each cluster, the one of another clustering that has its centre within the mean shift's radius, or −1."""
    members, distances = nearest_center(clusters.centers, others.centers)
    return np.where(distances <= BANDWIDTH, members, -1)


def _earlier_confidences(run: Run, clusters: Clusters) -> NDArray[np.float64]:
    """Each cluster's confidence before the clustering that made it. NaN for one that is new."""
    update = Focus(run, clusters.index)
    earlier = None if update.started else update.of(WmilInternals).model.clusters
    if earlier is None:
        return np.full(len(clusters.centers), np.nan)
    return np.append(earlier.confidences, np.nan)[_counterparts(clusters, earlier)]


def _name(run: Run, clusters: Clusters, cluster: int) -> str:
    """Clusters are numbered afresh at each clustering, so a choice also holds the frame of its own."""
    return f"{cluster}@{run.sequence.start + clusters.index}"


def _followed(focus: Focus, clusters: Clusters) -> int | None:
    """What has become of the chosen cluster in this frame's clustering."""
    if not (chosen := re.fullmatch(r"(\d{1,9})@(\d{1,9})", focus.choice)):
        return None
    cluster, frame = int(chosen[1]), int(chosen[2]) - focus.run.sequence.start
    if not 0 <= frame < len(focus.run):
        return None
    then = Focus(focus.run, frame).of(WmilInternals).learned.clusters
    if not then or then.index != frame or cluster >= len(then.centers):
        return None
    now = cluster if frame == clusters.index else int(_counterparts(then, clusters)[cluster])
    return now if now >= 0 else None


def clusters_card(focus: Focus) -> Card:
    clusters = focus.of(WmilInternals).learned.clusters
    assert clusters
    rebuilt = clusters.index == focus.frame
    numbers = f"{len(clusters.centers)} clusters, " + (
        "just made" if rebuilt else f"of frame {focus.run.sequence.start + clusters.index}"
    )
    shapes = bars(clusters.confidences[_ranked(clusters)], _colors(clusters))
    return chart_card("Cluster again", numbers, "clusters", shapes, "Eq. 1, section 2.5", idle=not rebuilt)


def cluster_confidences(run: Run, frame: int, cluster: int | None = None) -> go.Figure:
    """The clusters that judged this frame, with one `cluster`'s superpixels lit, and the frames now retained."""
    focus = Focus(run, frame)
    internals, segments, board = focus.of(WmilInternals), Segments.on(focus), Board()
    clusters, start = segments.clusters, run.sequence.start
    cluster = _usual_cluster(clusters) if cluster is None else cluster
    check_choice("cluster", cluster, range(len(clusters.centers)))
    order = _ranked(clusters)
    inside, outside, confidences = clusters.inside[order], clusters.outside[order], clusters.confidences[order]
    colors, before = _colors(clusters), _earlier_confidences(run, clusters)[order]
    tips = [
        f"cluster {number}<br>S⁺ {plus:.0f}, S⁻ {minus:.0f}<br>Con {signed(confidence)}"
        for number, plus, minus, confidence in zip(order, inside, outside, confidences, strict=True)
    ]
    bar: Json = {
        "type": "bar",
        "hovertext": tips,
        "hoverinfo": "text",
        "customdata": [_name(run, clusters, each) for each in order],
    }
    bar |= {"width": 0.85, "offset": -0.425}
    x = {"visible": False, "range": (-0.6, len(order) - 0.4)}
    chosen = np.equal(order, cluster)
    rim = {"color": np.where(chosen, style.PROBE, style.NEUTRAL), "width": np.where(chosen, 3, 0.5)}
    swatches = {"x": np.arange(len(order)), "y": confidences, "mode": "markers", "hoverinfo": "skip"}
    swatches["marker"] = {"color": colors, "size": min(20, 280 / len(order)), "line": rim, "symbol": "square"}
    board.plot(
        (0, 0, 376, 200),
        "<b>Each cluster's confidence</b>   " + key(("before", style.ACCENT)),
        bar | {"y": confidences, "marker": {"color": colors, "line": rim}},
        swatches | {"cliponaxis": False},
        swatches
        | {"y": before, "marker": {"symbol": "line-ew", "size": 9, "line": {"color": style.ACCENT, "width": 2}}},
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
        y={"type": "log", "nticks": 4, "tickformat": "~s"},
    )

    title = f"<b>Cluster {cluster}:</b> {np.count_nonzero(segments.mapped.members == cluster)} superpixels"
    board.closeup(
        (386, 0, 254, CHART_HEIGHT - 6), title, internals.frame, segments.box, [segments.lit(cluster, shade=110)]
    )

    retained = internals.learned.retained
    tiles = [
        Tile(
            each.picture,
            style.ACCENT if position < PERMANENT else style.NEUTRAL,
            f"frame {start + each.index}",
            caption,
        )
        for position, each in enumerate(retained)
        for caption in [f"{'★' * (position < PERMANENT)}{start + each.index}"]
    ]
    rows, columns = retained[0].picture.shape[:2]
    board.sheet((0, CHART_HEIGHT, 640, FILM_HEIGHT), "<b>Retained frames</b>   ★ kept for good").tiles(
        tiles, columns / rows
    )
    return board.figure(
        {"cluster": order, "colour": colors, "S+": inside, "S-": outside, "confidence": confidences, "before": before}
    )


def clusters_panel(focus: Focus) -> Panel:
    run, segments = focus.run, Segments.on(focus)
    clusters, pointed_at = segments.clusters, focus.point and segments.at(*focus.point)
    options = {
        _name(run, clusters, each): f"Cluster {each}: {signed(clusters.confidences[each])}"
        for each in _ranked(clusters)
    }
    followed = cluster = _followed(focus, clusters)
    if cluster is None:
        cluster = _usual_cluster(clusters) if pointed_at is None else int(segments.mapped.members[pointed_at])
    name, before = _name(run, clusters, cluster), _earlier_confidences(run, clusters)[cluster]
    note = f"Clustered after frame {run.sequence.start + clusters.index}. "
    if focus.choice and followed is None:
        note += ":orange[The cluster that you chose is gone.]"
    elif focus.choice not in ("", name):
        note += f"It is your cluster {focus.choice.partition('@')[0]}, renumbered."
    else:
        note += "This one is new." if np.isnan(before) else f"Before, this one had {signed(before)}."
    inside, outside = clusters.inside[cluster], clusters.outside[cluster]
    return Panel(
        "A cluster of alike superpixels belongs to the target as far as it lay inside the box in the retained frames. "
        "S⁻ is scaled to the box's area. Click a bar to follow its cluster.",
        rf"Con^0_{{{cluster}}} = \tfrac{{S^+ - S^-}}{{S^+ + S^-}} = \tfrac{{{inside:.1f} - {outside:.1f}}}"
        rf"{{{inside:.1f} + {outside:.1f}}} = {clusters.confidences[cluster]:+.2f}",
        cluster_confidences(run, focus.frame, cluster),
        shapes=[segments.lit(cluster, shade=110), segments.regions()],
        note=note,
        options=options,
        chosen=name,
        stops=[frame + 1 for frame in frames_with(run, Event.UPDATE) if frame + 1 < len(run)],
        stop_name="clustering",
    )
