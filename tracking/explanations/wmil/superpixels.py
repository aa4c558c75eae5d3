"""The superpixels of one frame, their clusters, and the confidence map."""

from dataclasses import dataclass, replace

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.errors import InputError
from tracking.explanations.parts.common import upright
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board
from tracking.figures.inspection.maps import heatmap
from tracking.figures.inspection.panel import Focus, Panel, check_choice, signed
from tracking.figures.shapes import ColorBar, Picture, Rect, Regions, Shape
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.wmil.clusters import ETA, Clusters
from tracking.trackers.wmil.model import ConfidenceMap
from tracking.trackers.wmil.tracker import WmilInternals

CONFIDENCE_BAR = ColorBar(style.SIGNED, -1, 1, "−1 background", "+1 target")
MAPS = {"confidence": "Confidence", "boundaries": "Superpixels", "clusters": "Clusters"}
LONGEST_SIDE = 460
"""A widened region is drawn less finely, since no view shows more pixels than this."""

Colors = NDArray[np.uint8]

_TIP = "superpixel %{z}: confidence %{customdata[0]:+.2f}<br>cluster %{customdata[1]}: confidence %{customdata[2]:+.2f}"


@dataclass(frozen=True)
class Segments:
    """Superpixels as an upright label image, finer than the tracker's so that lines between them can be thin."""

    mapped: ConfidenceMap
    clusters: Clusters
    labels: NDArray[np.int16]
    """−1 beyond a turned region."""
    box: Box
    fineness: int

    @classmethod
    def of(cls, mapped: ConfidenceMap | None, clusters: Clusters | None, fineness: int = 5) -> "Segments":
        if not (mapped and clusters):
            raise InputError("This run has no superpixels.")
        labels = mapped.superpixels.labels.astype(np.int16)
        fineness = max(min(fineness, LONGEST_SIDE // max(labels.shape)), 2)
        return cls(mapped, clusters, *upright(labels, mapped.region, -1, fineness), fineness)

    @classmethod
    def on(cls, focus: Focus, fineness: int = 5) -> "Segments":
        internals = focus.of(WmilInternals)
        return cls.of(internals.search.scorer.confidence_map, internals.model.clusters, fineness)

    @property
    def cells(self) -> NDArray[np.int16]:
        """The labels, only as finely as the tracker has them."""
        return self.labels[self.fineness // 2 :: self.fineness, self.fineness // 2 :: self.fineness]

    @property
    def priors(self) -> NDArray[np.floating]:
        """The confidence of each superpixel's cluster."""
        return self.clusters.confidences[self.mapped.members]

    def at(self, x: float, y: float) -> int | None:
        """The superpixel at a point of the frame."""
        column, row = np.floor((np.array([x, y]) - self.box[:2]) / self.box[2:] * self.cells.shape[::-1]).astype(int)
        inside = 0 <= row < len(self.cells) and 0 <= column < self.cells.shape[1] and self.cells[row, column] >= 0
        return int(self.cells[row, column]) if inside else None

    def painted(self, colors: Colors, groups: NDArray[np.intp] | None = None, line: int = 0) -> Picture:
        """Each superpixel in its RGBA colour, with lines of this grey between them, or between their `groups`."""
        image = np.vstack([colors, np.zeros(4, np.uint8)]).take(self.labels, axis=0)
        parts = self.labels if groups is None else groups.take(self.labels)
        edges = np.zeros(parts.shape, bool)
        edges[1:] |= parts[1:] != parts[:-1]
        edges[:, 1:] |= parts[:, 1:] != parts[:, :-1]
        image[edges & (self.labels >= 0)] = line, line, line, 235 if line else 130
        return Picture(image, self.box, smooth=True)

    def picture(self, kind: str, opacity: int = 255) -> Picture:
        """One of `MAPS`."""
        colors = np.zeros((len(self.mapped.members), 4), np.uint8)
        if kind == "boundaries":
            return self.painted(colors, line=255)
        if kind == "clusters":
            colors[:, :3] = self.clusters.colours[self.mapped.members]
        else:
            colors = style.colorize(self.mapped.confidences, style.SIGNED, CONFIDENCE_BAR.low, CONFIDENCE_BAR.high)
        colors[:, 3] = opacity
        return self.painted(colors, self.mapped.members if kind == "clusters" else None)

    def lit(self, cluster: int, superpixel: int | None = None, shade: int = 0) -> Picture:
        """Tints one cluster's superpixels, and one of them strongly. `shade` darkens the rest."""
        levels = (self.mapped.members == cluster).astype(np.intp) + (np.arange(len(self.mapped.members)) == superpixel)
        tints = np.array([(0, 0, 0, shade), (*style.rgb(style.PROBE), 90), (*style.rgb(style.PROBE), 255)], np.uint8)
        return self.painted(tints[levels], levels, line=255)

    def regions(self) -> Regions:
        rows = zip(self.mapped.confidences.tolist(), self.mapped.members.tolist(), self.priors.tolist(), strict=True)
        tips = [
            f"superpixel {label}: confidence {signed(own)}\ncluster {member}: confidence {signed(prior)}"
            for label, (own, member, prior) in enumerate(rows)
        ]
        return Regions(self.cells, self.box, tips, outlined=True)


def map_shapes(kind: str, focus: Focus) -> list[Shape]:
    segments = Segments.on(focus, 3)
    return [segments.picture(kind), segments.regions()]


def superpixel_maps(run: Run, frame: int, large: str = "confidence") -> go.Figure:
    """The "boundaries" of the superpixels, their "clusters" or the "confidence" map, beside those that lead to it."""
    check_choice("map", large, list(MAPS))
    focus = Focus(run, frame)
    return _figure(focus, Segments.on(focus), large, [])


def _figure(focus: Focus, segments: Segments, large: str, marks: list[Shape]) -> go.Figure:
    board, mapped, step = Board(), segments.mapped, focus.internals.step
    titles = {
        "boundaries": f"{np.count_nonzero(mapped.superpixels.areas)} superpixels",
        "clusters": "Clusters, in their colours",
        "confidence": "Confidence map",
    }
    for row, kind in enumerate(list(titles)[: list(titles).index(large)]):
        board.closeup(
            (428, 234 * row, 212, 228), f"<b>{titles[kind]}</b>", focus.pixels, segments.box, [segments.picture(kind)]
        )
    shapes = (
        segments.picture(large, 225 if large == "confidence" else 255),
        *marks,
        Rect(step.box, "#FFFFFF", angle=step.angle),
    )
    sheet = board.closeup((0, 0, 416, HEIGHT - 34), f"<b>{titles[large]}</b>", focus.pixels, segments.box, shapes)
    sheet.regions(segments.cells, segments.box, _TIP, mapped.confidences, mapped.members, segments.priors)
    if large == "confidence":
        board.color_bar(0, HEIGHT - 28, 416, CONFIDENCE_BAR)
    return board.figure(
        {
            "superpixel": np.arange(len(mapped.members)),
            "area": mapped.superpixels.areas,
            "cluster": mapped.members,
            "distance": mapped.distances,
            "cluster's confidence": segments.priors,
            "confidence": mapped.confidences,
        }
    )


def superpixels_panel(focus: Focus) -> Panel:
    segments, kind = Segments.on(focus), focus.chosen(MAPS)
    mapped, picked = segments.mapped, focus.point and segments.at(*focus.point)
    k = (segments.at(*focus.of(WmilInternals).search.pose[:2]) or 0) if picked is None else picked
    marks: list[Shape] = [] if picked is None else [segments.lit(int(mapped.members[k]), k)]
    if picked is not None:
        note = f"Superpixel {k} lies at your click, in cluster {mapped.members[k]}."
    else:
        note = (
            "Your click lies outside this frame's region." if focus.point else "The equation is for the box's middle."
        )
    values = np.where(segments.cells < 0, np.nan, mapped.confidences[segments.cells])
    return Panel(
        "The region is cut into superpixels, each joins the nearest cluster, and takes that cluster's confidence. "
        "Point at one, here or in the video, and click to pick it.",
        rf"Con_{{{k}}} = e^{{-\eta \|f_k - f_c\|}} \, Con^0_{{{mapped.members[k]}}} = e^{{-{ETA:g} \cdot "
        rf"{mapped.distances[k]:.3f}}} \cdot ({segments.priors[k]:+.2f}) = {mapped.confidences[k]:+.2f}",
        _figure(focus, segments, kind, marks),
        shapes=[*([] if kind == "confidence" else [segments.picture(kind, 140)]), *marks, segments.regions()],
        map=replace(heatmap(values, segments.box, "confidence", CONFIDENCE_BAR), smooth=False)
        if kind == "confidence"
        else None,
        note=note,
        options=MAPS,
    )
