"""The superpixels of one frame, their clusters, and the confidence map."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board
from tracking.figures.inspection.panel import Focus, Panel, check_choice, internals_of, signed
from tracking.figures.shapes import ColorBar, Picture, Rect, Regions, Shape
from tracking.geometry import Box, corners
from tracking.runs import Run
from tracking.trackers.wmil.model import Evidence, WmilView
from tracking.trackers.wmil.tracker import WmilInternals

CONFIDENCE_BAR = ColorBar(style.SIGNED, -1, 1, "−1 background", "+1 target")
MAPS = {"confidence": "Confidence", "boundaries": "Superpixels", "clusters": "Clusters"}
LONGEST_SIDE = 460
"""A widened region is drawn less finely, since no view shows more pixels than this."""

Colors = NDArray[np.uint8]


@dataclass(frozen=True)
class Segments:
    """Superpixels as an upright label image, finer than the tracker's so that lines between them can be thin."""

    labels: NDArray[np.int16]
    """−1 beyond a turned region."""
    box: Box
    fineness: int

    @classmethod
    def of(cls, evidence: Evidence, fineness: int = 5) -> "Segments":
        region, labels = evidence.scene.region, evidence.scene.superpixels.labels.astype(np.int16)
        fineness = max(min(fineness, LONGEST_SIDE // max(labels.shape)), 2)
        if not region.angle:
            return cls(labels.repeat(fineness, axis=0).repeat(fineness, axis=1), region.box, fineness)
        points = corners(region.box, region.angle)
        box, side = Box(*points.min(axis=0), *np.ptp(points, axis=0)), fineness * max(labels.shape)
        across, down = box.w / side, box.h / side
        to_frame = np.array([(across, 0, box.x + across / 2), (0, down, box.y + down / 2), (0, 0, 1)])
        to_labels = region.from_frame @ to_frame * np.array(labels.shape[::-1])[:, None] - (0, 0, 0.5)
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cls(
            np.asarray(cv2.warpAffine(labels, to_labels, (side, side), flags=flags, borderValue=-1)), box, fineness
        )

    def painted(self, colors: Colors, groups: NDArray[np.intp] | None = None, line: int = 0) -> Picture:
        """Each superpixel in its RGBA colour, with lines of this grey between them, or between their `groups`."""
        image = np.vstack([colors, np.zeros(4, np.uint8)]).take(self.labels, axis=0)
        parts = self.labels if groups is None else groups.take(self.labels)
        edges = np.zeros(parts.shape, bool)
        edges[1:] |= parts[1:] != parts[:-1]
        edges[:, 1:] |= parts[:, 1:] != parts[:, :-1]
        image[edges & (self.labels >= 0)] = line, line, line, 235 if line else 130
        return Picture(image, self.box, smooth=True)

    def regions(self, tips: Sequence[str]) -> Regions:
        middle = self.fineness // 2
        return Regions(self.labels[middle :: self.fineness, middle :: self.fineness], self.box, tips)


def superpixel_tips(evidence: Evidence) -> list[str]:
    rows = zip(evidence.members.tolist(), evidence.distances.tolist(), evidence.confidences.tolist(), strict=True)
    return [
        f"cluster {member}\ndistance {distance:.3f}\nconfidence {signed(confidence)}"
        for member, distance, confidence in rows
    ]


def map_picture(view: WmilView, segments: Segments, kind: str, opacity: int = 255) -> Picture:
    """One of `MAPS`."""
    evidence = view.evidence
    colors = np.zeros((len(evidence.members), 4), np.uint8)
    if kind == "boundaries":
        return segments.painted(colors, line=255)
    if kind == "clusters":
        colors[:, :3] = view.model.clusters.colours[evidence.members]
    else:
        colors = style.colorize(evidence.confidences, style.SIGNED, CONFIDENCE_BAR.low, CONFIDENCE_BAR.high)
    colors[:, 3] = opacity
    return segments.painted(colors, evidence.members if kind == "clusters" else None)


def superpixel_maps(run: Run, frame: int, large: str = "confidence") -> go.Figure:
    """The "boundaries" of the superpixels, their "clusters" and the "confidence" map, with one of them large."""
    check_choice("map", large, list(MAPS))
    internals = internals_of(run, frame, WmilInternals)
    view, board = internals.search.view, Board()
    evidence, segments = view.evidence, Segments.of(view.evidence)
    titles = {
        "boundaries": f"{np.count_nonzero(evidence.scene.superpixels.areas)} superpixels",
        "clusters": "Clusters, in their colours",
        "confidence": "Confidence map",
    }
    small = iter([(428, 0, 212, 228), (428, 234, 212, 228)])
    for kind, title in titles.items():
        area = (0, 0, 416, HEIGHT - 34) if kind == large else next(small)
        shapes: list[Shape] = [map_picture(view, segments, kind, 225 if kind == "confidence" else 255)]
        if kind == large:
            shapes += (
                segments.regions(superpixel_tips(evidence)),
                Rect(internals.box, "#FFFFFF", angle=internals.step.angle),
            )
        board.closeup(area, f"<b>{title}</b>", internals.frame, segments.box, shapes)
        if kind == "confidence":
            board.color_bar(area[0], HEIGHT - 28, area[2], CONFIDENCE_BAR)
    return board.figure(
        {
            "superpixel": np.arange(len(evidence.members)),
            "area": evidence.scene.superpixels.areas,
            "cluster": evidence.members,
            "distance": evidence.distances,
            "confidence": evidence.confidences,
        }
    )


def central_superpixel(internals: WmilInternals) -> int:
    """The one at the middle of the best box."""
    scene = internals.search.view.evidence.scene
    labels = scene.superpixels.labels
    column, row = (scene.region.locate(internals.search.pose[:2]).clip(0, 0.999) * labels.shape[::-1]).astype(int)
    return int(labels[row, column])


def superpixels_panel(focus: Focus) -> Panel:
    internals = internals_of(focus.run, focus.frame, WmilInternals)
    view, kind, k = internals.search.view, focus.chosen(MAPS), central_superpixel(internals)
    evidence, segments = view.evidence, Segments.of(view.evidence)
    prior = view.model.clusters.confidences[evidence.members[k]]
    return Panel(
        "The region is cut into superpixels, each joins the nearest cluster, and takes that cluster's confidence: "
        "hover over one, here or in the video, for its numbers.",
        rf"Con_k = e^{{-\eta \|f_k - f_c\|}} \, Con^0 = e^{{-{view.model.settings.eta:g} \cdot "
        rf"{evidence.distances[k]:.3f}}} \cdot ({prior:+.2f}) = {evidence.confidences[k]:+.2f}",
        superpixel_maps(focus.run, focus.frame, kind),
        shapes=[map_picture(view, segments, kind, 140), segments.regions(superpixel_tips(evidence))],
        note="The equation is for the best box's middle.",
        options=MAPS,
    )


def map_shapes(kind: str, focus: Focus) -> list[Shape]:
    view = focus.of(WmilInternals).search.view
    segments = Segments.of(view.evidence, 3)
    return [map_picture(view, segments, kind), segments.regions(superpixel_tips(view.evidence))]
