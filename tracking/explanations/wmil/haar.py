"""The selected Haar-like features on the target, their Gaussians, and how the selection turns over."""

from statistics import NormalDist

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.parts.common import result_pose
from tracking.explanations.wmil.bags import PAPER
from tracking.explanations.wmil.selection import wmil_series
from tracking.figures import style
from tracking.figures.inspection.board import Board, grown, key
from tracking.figures.inspection.panel import Card, Focus, Panel, check_choice, signed
from tracking.figures.inspection.sheet import Sheet
from tracking.figures.inspection.timelines import curve, overlap_curves, timeline
from tracking.figures.shapes import Line, Rect
from tracking.geometry import Box, corners
from tracking.runs import Run
from tracking.trackers.parts.poses import Floats, Pose, box_of
from tracking.trackers.wmil.haar import Rectangle
from tracking.trackers.wmil.tracker import WmilInternals
from tracking.trackers.wmil.weak import LIMIT

PAGE = 6
FIGURE_HEIGHT = 366
MARKS = ("#FFFFFF", "#F2E45C", "#7FD4FF", "#FF9DB5", "#B9A5FF", "#9BE58A")
"""They only tell the features of one page apart."""


def placed(rectangle: Rectangle, pose: Pose) -> Box:
    """Where a feature's rectangle lies in the frame, before it is turned by the pose's angle."""
    top_left, top_right, _, bottom_left = corners(box_of(pose), pose[4])
    x, y = pose[:2] + rectangle.u * (top_right - top_left) + rectangle.v * (bottom_left - top_left)
    return Box.around(x, y, rectangle.width * pose[2], rectangle.height * pose[3])


def _readings(internals: WmilInternals) -> tuple[Floats, Floats]:
    """The result's value f and vote h of each selected feature."""
    scorer, pose = internals.scorer_of(result_pose(internals)), result_pose(internals)[None]
    return scorer.model.pool.values(scorer.planes, pose)[0, scorer.model.strong.selected], scorer.weak_outputs(pose)[0]


def _rectangles(internals: WmilInternals, ranks: range) -> list[Rect]:
    model, pose = internals.model, result_pose(internals)
    return [
        Rect(placed(rectangle, pose), MARKS[rank % PAGE], angle=pose[4], fill=0.25, tip=f"feature {rank + 1}")
        for rank in ranks
        for rectangle in model.pool.rectangles(model.strong.selected[rank])
    ]


def haar_features(run: Run, frame: int, first: int = 1) -> go.Figure:
    """The features that scored this frame, on the target, and the Gaussians of six, from the `first` selected on."""
    focus = Focus(run, frame)
    internals, earlier = focus.of(WmilInternals), PAPER.earlier(focus)
    model, board, box = internals.model, Board(FIGURE_HEIGHT), internals.box
    selected = model.strong.selected
    means, sigmas = model.strong.table[[0, 2]], 1 / model.strong.table[[1, 3]]
    new = ~np.isin(selected, earlier.strong.selected) if earlier else np.zeros(len(selected), bool)
    check_choice("feature", first, range(1, len(selected) + 1))
    ranks, (values, votes) = range(len(selected))[first - 1 :][:PAGE], _readings(internals)

    subject = grown(box, 1.3)
    picture = board.closeup(
        (0, 0, 226, FIGURE_HEIGHT), f"<b>{len(selected)} features</b>", internals.frame, subject, dim=0.8
    )
    every = {rectangle for feature in selected for rectangle in model.pool.rectangles(feature)}
    faint = style.faded("#FFFFFF", 0.22)
    picture.draw(
        Rect(placed(each, result_pose(internals)), faint, angle=result_pose(internals)[4], width=1)
        for each in sorted(every, key=repr)
    )
    picture.draw(_rectangles(internals, ranks))

    title = key(("target", style.OBJECT), ("background", style.BACKGROUND), ("the result", style.ACCENT))
    sheet = board.sheet((238, 0, 402, FIGURE_HEIGHT), title)
    for position, rank in enumerate(ranks):
        row, column = divmod(position, 2)
        x, y, feature = column * 204, row * 114, selected[rank]
        sheet.draw([Rect(Box(x + 1, y + 6, 12, 12), MARKS[rank % PAGE], fill=1, width=0)])
        sheet.draw([Rect(Box(x + 1, y + 6, 12, 12), style.NEUTRAL, width=1)])
        sheet.write(x + 18, y + 12, f"<b>{rank + 1}</b> {model.pool.channel(feature)}" + " (new)" * bool(new[rank]))
        sheet.write(x + 190, y + 12, signed(votes[rank], 1), "right")
        bells = [NormalDist(float(means[side, feature]), float(sigmas[side, feature])) for side in range(2)]
        _gaussians(sheet, Box(x + 1, y + 26, 190, 78), bells, float(values[rank]))
    return board.figure(
        {
            "feature": selected,
            "channel": [model.pool.channel(feature) for feature in selected],
            "target mean": means[0, selected],
            "target sigma": sigmas[0, selected],
            "background mean": means[1, selected],
            "background sigma": sigmas[1, selected],
            "value": values,
            "vote": votes,
            "new": new,
        }
    )


def _gaussians(sheet: Sheet, box: Box, bells: list[NormalDist], value: float) -> None:
    ends = [value, *(bell.mean + side * 3 * bell.stdev for bell in bells for side in (-1, 1))]
    low, high, top = min(ends), max(ends), max(bell.pdf(bell.mean) for bell in bells)
    along, floor = np.linspace(0, 1, 64), box.y + box.h
    for bell, color in zip(bells, (style.OBJECT, style.BACKGROUND), strict=True):
        heights = np.array([bell.pdf(low + share * (high - low)) for share in along]) / top
        points = np.column_stack([box.x + along * box.w, floor - heights * box.h])
        sheet.draw([Line([(box.x, floor), *points, (box.x + box.w, floor)], color, closed=True, fill=0.3, width=1.5)])
    x = box.x + (value - low) / (high - low) * box.w
    sheet.path([(x, box.y), (x, floor)], style.ACCENT, 3)
    sides = (
        f"{name} N({bell.mean:.2f}, {bell.stdev:.2f})"
        for name, bell in zip(("target", "background"), bells, strict=True)
    )
    sheet.spot(*box.center, "<br>".join([*sides, f"value {value:.2f}"]))


def turnover_over_time(run: Run) -> go.Figure:
    """The share of the selected features that each frame replaces."""
    turnover = wmil_series(run, "turnover")
    curves = curve("share of the features replaced", turnover, style.ACCENT), *overlap_curves(run)
    data = {"turnover": turnover, "overlap": run.overlaps}
    return timeline(run, *curves, height=130, data=data, yaxis={"range": (0, 1), "tickvals": (0, 0.5, 1)})


def haar_card(focus: Focus) -> Card:
    internals = focus.of(WmilInternals)
    count = len(internals.model.strong.selected)
    shapes = _rectangles(internals, range(count)[:PAGE])
    return Card("Describe", f"{count} Haar-like features", "haar", grown(internals.box, 1.2), shapes, "Section 2.3")


def haar_panel(focus: Focus) -> Panel:
    internals = focus.of(WmilInternals)
    count = len(internals.model.strong.selected)
    options = {str(rank + 1): f"Features {rank + 1} to {min(rank + PAGE, count)}" for rank in range(0, count, PAGE)}
    first, (values, votes) = int(focus.chosen(options)), _readings(internals)
    value = f"{values[first - 1]:.2f}"
    return Panel(
        "A feature is the mean of one channel over its rectangles, and it votes for the target where the orange "
        "Gaussian is higher than the blue one at the box's value.",
        rf"h_{{{first}}} = \ln \tfrac{{p(f = {value} \,\mid\, y = 1)}}{{p(f = {value} \,\mid\, y = 0)}} = "
        rf"{votes[first - 1]:+.2f}, \quad H_K = \sum_{{k=1}}^{{{count}}} h_k = {votes.sum():+.1f}",
        haar_features(focus.run, focus.frame, first),
        (turnover_over_time,),
        shapes=_rectangles(internals, range(count)[first - 1 :][:PAGE]),
        note=f"{PAPER.update_note(focus)} A vote is clipped to ±{LIMIT:g}.",
        options=options,
    )
