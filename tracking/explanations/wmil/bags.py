"""The positive and negative bags, their likelihood, and what the instance weights change."""

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.parts.common import Labelled, Paper, example_outlines, pose_columns
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, key, patch
from tracking.figures.inspection.panel import Focus, Panel, last_learned, signed, truth_at
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import Json
from tracking.geometry import overlap
from tracking.runs import Run
from tracking.trackers.parts.poses import boxes_of
from tracking.trackers.wmil.bags import softening
from tracking.trackers.wmil.learning import Bags
from tracking.trackers.wmil.tracker import WmilInternals


def _symbol(internals: WmilInternals) -> str:
    settings = internals.model.settings
    mapped = settings.map_weight and settings.superpixels
    return "H_K" if settings.classifier_weight == 1 and not mapped else r"\text{score}"


def _examples(internals: WmilInternals) -> Labelled | None:
    return (internals.bags.poses, internals.bags.positive) if internals.bags else None


PAPER = Paper(_symbol, _examples, lambda focus: last_learned(focus.run, focus.frame - (not focus.started)))


def latest_bags(run: Run, frame: int) -> tuple[WmilInternals, Bags]:
    """This frame's, or while learning is paused, the last that there were."""
    learned = last_learned(run, Focus(run, frame).of(WmilInternals).index)
    internals = Focus(run, learned).of(WmilInternals)
    assert internals.bags
    return internals, internals.bags


def bags_note(focus: Focus, internals: WmilInternals, bags: Bags) -> str:
    paused = f"Learning is paused: this is frame {focus.run.sequence.start + internals.index}. "
    return (
        paused * (internals.index != focus.frame)
        + f"Here p = σ(H / {softening(len(bags.selection.picks)):g}), lest it saturate."
    )


def likelihood_equation(positive: float, negative: float) -> str:
    return (
        r"L(H) = \ln \sum_j w_j p_j + \ln \tfrac1m \sum_j (1 - p_j) = "
        rf"{positive:.3f} {negative:+.3f} = {positive + negative:.3f}"
    )


def training_bags(run: Run, frame: int) -> go.Figure:
    """Both bags with each instance's posterior, the weights, and what uniform weights would have given."""
    internals, bags = latest_bags(run, frame)
    board, count, aspect, posteriors = Board(), len(bags.weights), aspect_of(internals.box), bags.posteriors
    order = np.argsort(-bags.weights, kind="stable")
    positives = [
        Tile(
            patch(internals.frame, bags.poses[at], 48),
            style.OBJECT,
            f"weight {bags.weights[at]:.3f}, p = {posteriors[at]:.3f}<br>mean confidence {signed(bags.responses[at])}",
            f"{bags.weights[at]:.2f}" * (count <= 12),
            bags.weights[at] / bags.weights.max(),
        )
        for at in order
    ]
    hardest = count + np.argsort(-posteriors[count:], kind="stable")
    negatives = [
        Tile(
            patch(internals.frame, bags.poses[at], 40),
            style.BACKGROUND,
            f"p = {posteriors[at]:.3f}",
            share=posteriors[at],
        )
        for at in hardest
    ]
    terms = [signed(term, 3) for term in bags.terms]
    board.sheet((0, 0, 400, 244), f"<b>Positive bag</b> of {count}, by weight: term {terms[0]}").tiles(
        positives, aspect
    )
    board.sheet((0, 250, 400, HEIGHT - 250), f"<b>Negative bag</b> of {len(negatives)}, by p: term {terms[1]}").tiles(
        negatives, aspect
    )

    weights = {"type": "bar", "x0": 1, "y": bags.weights[order], "marker": {"color": style.OBJECT}, "hoverinfo": "y"}
    even: Json = {"x": (0.5, count + 0.5), "y": (1 / count,) * 2, "mode": "lines", "hoverinfo": "skip"}
    even["line"] = {"color": style.NEUTRAL, "dash": "dash", "width": 3}
    title = key(("weights", style.OBJECT), ("uniform", style.NEUTRAL))
    board.plot((412, 0, 228, 190), title, weights, even, x={"visible": False}, y={"nticks": 4}, left=44)
    ranked = np.concatenate([order, hardest])
    chances = {"type": "bar", "y": posteriors[ranked], "hoverinfo": "y"}
    chances["marker"] = {"color": np.where(ranked < count, style.OBJECT, style.BACKGROUND)}
    y = {"range": (0, 1), "tickvals": (0, 0.5, 1)}
    board.plot((412, 200, 228, 190), "<b>Each box's p(y = 1 | x)</b>", chances, x={"visible": False}, y=y, left=44)

    relearned = internals.relearned(instance_weights=False)
    assert relearned
    differing = len(np.setdiff1d(relearned[1].selection.picks, bags.selection.picks))
    lines = (
        "<b>With uniform weights,</b>",
        f"{differing} of the {len(bags.selection.picks)} features",
        "selected would differ.",
    )
    for position, line in enumerate(lines):
        board.paper.write(416, 420 + 24 * position, line)
    missing = np.full(len(negatives), np.nan)
    weighing = {
        "response": [*bags.responses, *missing],
        "weight": [*bags.weights, *missing],
        "posterior": posteriors.tolist(),
    }
    weighing["overlap"] = overlap(boxes_of(bags.poses), truth_at(run, internals.index) or [np.nan] * 4).tolist()
    return board.figure({"positive": bags.positive, **pose_columns(bags.poses), **weighing})


def bags_panel(focus: Focus) -> Panel:
    internals, bags = latest_bags(focus.run, focus.frame)
    return Panel(
        "The result may be a little off, so a whole bag of boxes around it counts as the target, and a box counts "
        "for more (the bar under it) the more of the confidence map it holds.",
        likelihood_equation(*bags.terms),
        training_bags(focus.run, focus.frame),
        shapes=example_outlines(_examples(internals)) if internals.index == focus.frame else (),
        note=bags_note(focus, internals, bags),
    )
