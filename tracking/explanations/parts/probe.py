"""Any box, scored by this frame's model and split into its terms, beside the result and the ground truth."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.parts.common import Paper, Searched, result_pose, searched
from tracking.figures.inspection import probe
from tracking.figures.inspection.board import Board
from tracking.figures.inspection.catalog import view_figure
from tracking.figures.inspection.panel import Focus, Panel
from tracking.figures.inspection.probe import Contender
from tracking.figures.shapes import Json
from tracking.geometry import Box, Boxes, start_box
from tracking.runs import Run
from tracking.trackers.parts.poses import Floats, distance

Split = Callable[[Board, Sequence[Contender], Floats], None]
"""Draws the contenders' terms, (contenders, terms), under their pictures."""

SAME_FIND = 0.25
"""In target sizes."""


def probe_parts(run: Run, frame: int, box: Iterable[float] | None = None) -> go.Figure:
    """The scores of a box, the result and the truth, split by SVM (MKB) or by weak classifier (WMIL)."""
    return view_figure(run, frame, "probe", box=None if box is None else start_box(box, *run.sequence.size))


def contenders(focus: Focus) -> list[Contender]:
    internals = searched(focus)

    def score(boxes: Boxes) -> Floats:
        return (
            np.array([internals.probe(Box(*boxes[0])).score])
            if len(boxes) == 1
            else internals.model.score(internals.frame, boxes)
        )

    return probe.contenders(focus, score)


def terms_figure(focus: Focus, boxes: Sequence[Contender], split: Split) -> go.Figure:
    internals, board = searched(focus), Board()
    terms = np.array([internals.probe(each.box).parts for each in boxes])
    probe.heads(board, focus, boxes)
    split(board, boxes, terms)
    columns = {each.name.lower(): row for each, row in zip(boxes, terms, strict=True)}
    return board.figure({"part": internals.model.term_names, **columns})


def hover(each: Contender, names: Sequence[str]) -> Json:
    return {"name": each.name, "hovertext": np.array(names), "hovertemplate": "%{hovertext}: %{y:.3f}"}


def probe_panel(
    paper: Paper, focus: Focus, boxes: Sequence[Contender], figure: go.Figure, reading: str, terms: str
) -> Panel:
    """`terms` is the formula for the score of the second of the `boxes`, which is the probe if there is one."""
    internals, shown = searched(focus), boxes[:2][-1]
    scores = np.concatenate([each.scores for search in internals.searches for each in search.passes])
    return Panel(
        f"{probe.READING}: {reading}. {paper.update_note(focus)}",
        rf"{paper.symbol(internals)}(\text{{{shown.name.lower()}}}) = {terms} = {shown.score:+.2f}",
        figure,
        shapes=probe.labelled(focus, boxes),
        note=probe.verdict(focus, boxes, scores.__getitem__, partial(_passed_over, internals)),
    )


def _passed_over(internals: Searched, position: int) -> str:
    """Why a particle that outscores the result is not the result."""
    listed = [
        (search, each, at) for search in internals.searches for each in search.passes for at in range(len(each.poses))
    ]
    search, particles, at = listed[position]
    if internals.location.held_at is not None:
        return "the box is **held**: nothing passed the test for being the target"
    if search is not internals.search and distance(particles.poses[at], internals.search.pose) > SAME_FIND:
        return "it belongs to **another search** of this frame, whose find was not taken"
    best = int(particles.merits.argmax())
    if particles.scores[at] > particles.scores[best] and distance(particles.poses[at], search.pose) > SAME_FIND:
        return (
            f"the **motion prior** takes {particles.penalties[at]:.2g} from it, and "
            f"{particles.penalties[best]:.2g} from the winner"
        )
    found = float(internals.search.scorer.score(internals.search.pose[None])[0])
    if not np.allclose(internals.search.pose, result_pose(internals)) and found >= particles.scores[at] - 1e-4:
        return f"the box was **resized or moved** after the search, whose find scored {found:+.2f}"
    if internals.search.passes[-1].temperature == 0:
        return "only the best particle of the last pass counts"
    return "the result is the **weighted mean** of the particles, not the best of them"
