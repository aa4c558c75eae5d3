"""A box's score, split by weak classifier or by superpixel."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.parts import probe
from tracking.explanations.parts.common import outline
from tracking.explanations.wmil.bags import PAPER
from tracking.explanations.wmil.superpixels import Segments
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, grown
from tracking.figures.inspection.maps import signed_bar
from tracking.figures.inspection.panel import Focus, Panel, signed
from tracking.figures.inspection.probe import HEAD_HEIGHT, Contender
from tracking.geometry import start_box
from tracking.runs import Run
from tracking.trackers.parts.compiled import LANES
from tracking.trackers.parts.poses import Floats, Pose, pose_of
from tracking.trackers.wmil.model import ConfidenceMap, WmilScorer
from tracking.trackers.wmil.tracker import WmilInternals


def probe_superpixels(run: Run, frame: int, box: Iterable[float] | None = None) -> go.Figure:
    """WMIL's scores of a box, the result and the truth, split by superpixel."""
    focus = Focus(run, frame, box=None if box is None else start_box(box, *run.sequence.size))
    return _by_superpixel(focus, probe.contenders(focus))


def superpixel_terms(scorer: WmilScorer, mapped: ConfidenceMap, pose: Pose) -> Floats:
    """A weak classifier's vote goes to the superpixels under its rectangles, by their weights."""
    terms, labels, pool = scorer.terms(pose[None])[0], mapped.superpixels.labels, scorer.model.pool
    groups = pool.columns[scorer.model.strong.selected] // LANES
    offsets = pool.stencil.points[groups] * pose[2:4]
    turned = (offsets[..., 0] + 1j * offsets[..., 1]) * np.exp(1j * np.radians(pose[4]))
    places = mapped.region.locate(pose[:2] + np.stack([turned.real, turned.imag], axis=-1)) * labels.shape[::-1]
    columns, rows = np.clip(places.astype(int), 0, np.array(labels.shape[::-1]) - 1).transpose(2, 0, 1)
    votes = terms[:-1, None] * pool.stencil.weights[groups]
    from_map = mapped.response_parts(pose) * scorer.model.settings.map_weight * scorer.unit if terms[-1] else 0
    return np.bincount(labels[rows, columns].ravel(), votes.ravel(), len(mapped.members)).astype(float) + from_map


def _by_classifier(board: Board, boxes: Sequence[Contender], terms: Floats) -> None:
    votes, mapped = terms[:, :-1], terms[:, -1].any()
    count, limit = votes.shape[1], float(np.abs(votes).max()) or 1.0
    strip = {"type": "heatmap", "z": votes, "x0": 1, "y": [each.name for each in boxes], "ygap": 3, "showscale": False}
    strip |= {"colorscale": style.SIGNED, "zmin": -limit, "zmax": limit}
    strip |= {"hovertemplate": "weak classifier %{x}: %{z:.2f}<extra></extra>"}
    span = {"range": (0, count * 1.04 + 1)}
    title = "<b>Each weak classifier's vote</b>, orange for and blue against"
    board.plot(
        (0, HEAD_HEIGHT, 640, 104), title, strip, x={"visible": False, **span}, y={"autorange": "reversed"}, left=68
    )
    sums = (
        {
            "x0": 1,
            "y": np.cumsum(row[: count + mapped]),
            "name": each.name,
            "mode": "lines",
            "line": {"color": each.color, "width": 3},
        }
        for each, row in zip(boxes, terms, strict=True)
    )
    x = {"title": "Weak classifiers in the order selected" + ", and last the superpixel map" * bool(mapped), **span}
    board.plot((0, HEAD_HEIGHT + 110, 640, HEIGHT - HEAD_HEIGHT - 110), "<b>Running sum</b>", *sums, x=x, left=68)


def _by_superpixel(focus: Focus, boxes: Sequence[Contender]) -> go.Figure:
    internals, board, width = focus.of(WmilInternals), Board(), 640 / len(boxes)
    poses = [pose_of(each.box, internals.step.angle) for each in boxes]
    scorers = [internals.scorer_of(pose) for pose in poses]
    cut = [Segments.of(scorer.confidence_map, internals.model.clusters, 6) for scorer in scorers]
    shares = [
        superpixel_terms(scorer, segments.mapped, pose)
        for scorer, segments, pose in zip(scorers, cut, poses, strict=True)
    ]
    bar = signed_bar(max(float(np.abs(terms).max()) for terms in shares))
    for position, (each, pose, segments, terms) in enumerate(zip(boxes, poses, cut, shares, strict=True)):
        colors = style.colorize(terms, bar.scale, bar.low, bar.high)
        colors[:, 3] = 225 * np.minimum(5 * np.abs(terms) / bar.high, 1)
        area, shapes = (
            (position * width, 0, width - 6, HEIGHT - 40),
            (segments.painted(colors), outline(pose, each.color, 3)),
        )
        sheet = board.closeup(
            area, f"{each.title}  {signed(each.score)}", internals.frame, grown(each.box, 1.5), shapes
        )
        sheet.regions(segments.cells, segments.box, "superpixel %{z}: %{customdata[0]:+.2f}", terms)
    board.color_bar(120, HEIGHT - 28, 400, bar, "the superpixel's part of the score")
    used = [np.flatnonzero(terms) for terms in shares]
    names = np.repeat([each.name.lower() for each in boxes], [len(labels) for labels in used])
    values = np.concatenate([terms[terms != 0] for terms in shares])
    return board.figure({"box": names, "superpixel": np.concatenate(used), "part": values})


def probe_panel(focus: Focus) -> Panel:
    internals, boxes = focus.of(WmilInternals), probe.contenders(focus)
    options = {"classifiers": "By classifier", "superpixels": "By superpixel"} if internals.model.clusters else {}
    terms, weight = internals.probe(boxes[:2][-1].box).parts, internals.model.settings.classifier_weight
    formula = f"{weight:g} " * (weight != 1) + r"\sum_k h_k"
    if terms[-1]:
        formula += rf" + \text{{map}} = {terms[:-1].sum():+.2f} {terms[-1]:+.2f}"
    if focus.chosen(options) == "superpixels":
        figure, reading = _by_superpixel(focus, boxes), "orange superpixels speak for it"
    else:
        figure, reading = probe.terms_figure(focus, boxes, _by_classifier), "its line ends at its score"
    return replace(probe.probe_panel(PAPER, focus, boxes, figure, reading, formula), options=options)
