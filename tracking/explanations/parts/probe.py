"""Any box, scored by this frame's model and split into its parts, beside the winner and the ground truth."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.mkb.names import SVM_TICKS
from tracking.explanations.parts.maps import signed_bar
from tracking.explanations.parts.stages import Searched, is_held
from tracking.explanations.wmil.superpixels import Segments
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, patch
from tracking.figures.inspection.panel import Focus, Panel, internals_of, signed, truth_at
from tracking.figures.shapes import Json, Rect
from tracking.geometry import Box, start_box
from tracking.runs import Run
from tracking.trackers.search.compiled import LANES
from tracking.trackers.search.negatives import hard_negatives
from tracking.trackers.search.poses import Floats, Pose, box_of, pose_of
from tracking.trackers.search.records import Probe, SearchInternals
from tracking.trackers.wmil.model import WmilView
from tracking.trackers.wmil.tracker import WmilInternals

RIVAL_OVERLAP = 0.3
HEAD_HEIGHT = 96


@dataclass(frozen=True)
class Contender:
    name: str
    color: str
    pose: Pose
    probe: Probe

    @property
    def title(self) -> str:
        return f'<span style="color:{self.color}">■</span> <b>{self.name}</b>'


def contenders(run: Run, frame: int, box: Iterable[float] | None = None) -> list[Contender]:
    """The probe, the winner, and the truth if there is one. The probe defaults to the winner's strongest rival."""
    internals: Searched = internals_of(run, frame, SearchInternals)
    if box is None:
        rivals = hard_negatives(internals.search, 1, RIVAL_OVERLAP)
        box = box_of(rivals[0]) if len(rivals) else internals.box._replace(x=internals.box.x + internals.box.w / 2)
    else:
        box = start_box(box, *run.sequence.size)
    result = "Start box" if run.recipe.box_at(internals.index) else "Held box" if is_held(internals) else "Winner"
    boxes = ("Probe", style.PROBE, box), (result, style.OBJECT, internals.box)
    return [
        Contender(name, color, pose_of(each, internals.step.angle), internals.probe(each))
        for name, color, each in (*boxes, ("Truth", style.TRUTH, truth_at(run, frame)))
        if each
    ]


def probe_parts(run: Run, frame: int, box: Iterable[float] | None = None) -> go.Figure:
    """The scores of a box, the winner and the truth, split by SVM (MKB) or by weak classifier (WMIL)."""
    return _parts_figure(internals_of(run, frame, SearchInternals), contenders(run, frame, box))


def probe_superpixels(run: Run, frame: int, box: Iterable[float] | None = None) -> go.Figure:
    """WMIL's scores of a box, the winner and the truth, split by superpixel."""
    return _superpixels_figure(internals_of(run, frame, WmilInternals), contenders(run, frame, box))


def superpixel_parts(view: WmilView, pose: Pose) -> Floats:
    """A score by superpixel. A weak classifier's vote goes to those under its rectangles, by their weights."""
    parts, labels = view.parts(pose[None])[0], view.evidence.scene.superpixels.labels
    pool = view.model.pool
    groups = pool.columns[view.model.strong.selected] // LANES
    offsets = pool.stencil.points[groups] * pose[2:4]
    turned = (offsets[..., 0] + 1j * offsets[..., 1]) * np.exp(1j * np.radians(pose[4]))
    places = view.region.locate(pose[:2] + np.stack([turned.real, turned.imag], axis=-1)) * labels.shape[::-1]
    columns, rows = np.clip(places.astype(int), 0, np.array(labels.shape[::-1]) - 1).transpose(2, 0, 1)
    votes = parts[:-1, None] * pool.stencil.weights[groups]
    from_map = view.evidence.response_parts(pose) * view.model.settings.map_weight
    return np.bincount(labels[rows, columns].ravel(), votes.ravel(), len(from_map)) + from_map


def _parts_figure(internals: Searched, boxes: list[Contender]) -> go.Figure:
    board, aspect = Board(), aspect_of(internals.box)
    for position, each in enumerate(boxes):
        sheet = board.sheet((position * 215, 0, 210, HEAD_HEIGHT))
        height = min(HEAD_HEIGHT - 10, 110 / aspect)
        place = Box(2, 2, height * aspect, height)
        sheet.picture(patch(internals.frame, each.pose, 96), place)
        sheet.draw([Rect(place, each.color, width=3)])
        sheet.write(place.w + 12, height / 2 - 10, f"<b>{each.name}</b>")
        sheet.write(place.w + 12, height / 2 + 14, f'<span style="font-size:1.5em">{signed(each.probe.score)}</span>')
    (_weak_classifiers if isinstance(internals, WmilInternals) else _svms)(board, boxes)
    return board.figure({"part": boxes[0].probe.names, **{each.name.lower(): each.probe.parts for each in boxes}})


def _svms(board: Board, boxes: list[Contender]) -> None:
    bars = ({"type": "bar", "y": each.probe.parts, "marker": {"color": each.color}, **_hover(each)} for each in boxes)
    area = 0, HEAD_HEIGHT, 640, HEIGHT - HEAD_HEIGHT - 16
    board.plot(area, "<b>Each SVM's part of the score</b>", *bars, x=SVM_TICKS)


def _weak_classifiers(board: Board, boxes: list[Contender]) -> None:
    votes = np.array([each.probe.parts[:-1] for each in boxes])
    count, limit = votes.shape[1], float(np.abs(votes).max()) or 1.0
    names = [each.name for each in boxes]
    strip = {"type": "heatmap", "z": votes, "x0": 1, "y": names, "ygap": 3, "showscale": False, "zmid": 0}
    strip |= {"colorscale": style.SIGNED, "zmin": -limit, "zmax": limit}
    strip |= {"hovertemplate": "weak classifier %{x}: %{z:.4f}<extra></extra>"}
    span = {"range": (0, count * 1.04 + 1)}
    title = "<b>Each weak classifier's vote</b>, orange for and blue against"
    board.plot(
        (0, HEAD_HEIGHT, 640, 104), title, strip, x={"visible": False, **span}, y={"autorange": "reversed"}, left=68
    )
    sums = (
        {"x0": 1, "y": np.cumsum(each.probe.parts), "mode": "lines", "line": {"color": each.color, "width": 3}}
        | _hover(each)
        for each in boxes
    )
    x = {"title": "Weak classifiers in the order selected; the last step is the superpixel map", **span}
    board.plot((0, HEAD_HEIGHT + 110, 640, HEIGHT - HEAD_HEIGHT - 110), "<b>Running sum</b>", *sums, x=x, left=68)


def _hover(each: Contender) -> Json:
    return {"name": each.name, "hovertext": np.array(each.probe.names), "hovertemplate": "%{hovertext}: %{y:.3f}"}


def _superpixels_figure(internals: WmilInternals, boxes: list[Contender]) -> go.Figure:
    board, width = Board(), 640 / len(boxes)
    views: list[WmilView] = [internals.view_of(each.pose) for each in boxes]  # type: ignore[misc]
    shares = [superpixel_parts(view, each.pose) for view, each in zip(views, boxes, strict=True)]
    bar = signed_bar(max(float(np.abs(parts).max()) for parts in shares), digits=2)
    for position, (each, view, parts) in enumerate(zip(boxes, views, shares, strict=True)):
        segments, box = Segments.of(view.evidence, 6), each.probe.box
        colors = style.colorize(parts, bar.scale, bar.low, bar.high)
        colors[:, 3] = 225 * np.minimum(5 * np.abs(parts) / bar.high, 1)
        shapes = (
            segments.painted(colors),
            segments.regions([f"superpixel {label}: {signed(part, 3)}" for label, part in enumerate(parts)]),
            Rect(box, each.color, angle=each.pose[4], width=3),
        )
        area, subject = (position * width, 0, width - 6, HEIGHT - 40), Box.around(*box.center, 1.5 * box.w, 1.5 * box.h)
        board.closeup(area, f"{each.title}  {signed(each.probe.score)}", internals.frame, subject, shapes)
    board.color_bar(120, HEIGHT - 28, 400, bar, "the superpixel's part of the score")
    used = [np.flatnonzero(parts) for parts in shares]
    names = np.repeat([each.name.lower() for each in boxes], [len(labels) for labels in used])
    values = np.concatenate([parts[parts != 0] for parts in shares])
    return board.figure({"box": names, "superpixel": np.concatenate(used), "part": values})


def probe_panel(focus: Focus) -> Panel:
    run, frame = focus.run, focus.frame
    internals = internals_of(run, frame, SearchInternals)
    boxes = contenders(run, frame, focus.point and Box.around(*focus.point, internals.box.w, internals.box.h))
    probe, winner = boxes[0].probe, boxes[1].probe
    if isinstance(internals, WmilInternals):
        options = {"classifiers": "By weak classifier", "superpixels": "By superpixel"}
        by_place = focus.chosen(options) == "superpixels"
        figure = (_superpixels_figure if by_place else _parts_figure)(internals, boxes)
        reading = "orange superpixels speak for a box" if by_place else "the line that ends highest wins"
        terms = r"\frac1K \sum_k h_k(x) + \text{map}"
        numbers = f"{probe.parts[:-1].sum():+.2f} {probe.parts[-1]:+.2f}"
    else:
        options, figure, reading = {}, _parts_figure(internals, boxes), "each box's bars add up to its score"
        terms = r"\sum_l \beta_l " + ("A_l(x) " if internals.model.settings.lac else "") + "h_l(x)"
        numbers = " ".join(f"{part:+.2f}" for part in probe.parts.reshape(3, -1).sum(axis=1))
    return Panel(
        f"**Click anywhere in the video** to score a box there: {reading}.",
        rf"F(\text{{probe}}) = {terms} = {numbers} = {probe.score:+.2f}",
        figure,
        shapes=[Rect(probe.box, style.PROBE, f"probe {signed(probe.score)}", internals.step.angle, width=3)],
        note=_verdict(probe.score - winner.score, placed=focus.point is not None),
        options=options,
    )


def _verdict(lead: float, placed: bool) -> str:
    if not placed:
        return "Until you click, the probe is on the strongest rival."
    return f"The probe scores {abs(lead):.2f} {'more' if lead > 0 else 'less'} than the result."
