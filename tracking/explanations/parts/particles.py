"""The passes of particles, and the map of what any box would score."""

import numpy as np

from tracking.explanations.parts.common import Grid, Paper, searched
from tracking.explanations.swarm import READING, Swarm
from tracking.figures import style
from tracking.figures.inspection.board import Board, grown, key
from tracking.figures.inspection.maps import signed_bar
from tracking.figures.inspection.panel import START_NOTE, Focus, Panel
from tracking.figures.shapes import Heatmap, Rect, Shape
from tracking.trackers.parts.search import Particles

LAYER_SIDE = 19
_PASSES = {"wide": "Wide pass", "peaks": "Peaks", "fine": "Fine pass"}


def swarm_of(particles: Particles) -> Swarm:
    return Swarm(particles.boxes, particles.scores, particles.weights)


def weight_rule(particles: Particles, symbol: str) -> str:
    merit = rf"{symbol}(x_i)" + r" - \text{prior}_i" * bool(particles.penalties.any())
    if particles.temperature == 0:
        return rf"x^t = \arg\max_i {merit}"
    return (
        rf"w_i \propto e^{{{merit}}}"
        if particles.temperature == 1
        else rf"w_i \propto e^{{({merit})/{particles.temperature:.2g}}}"
    )


def particles_panel(paper: Paper, focus: Focus) -> Panel:
    internals = searched(focus)
    passes: dict[str, Particles] = {each.stage: each for each in internals.search.passes}
    options = {stage: _PASSES[stage] if len(passes) > 1 else "One pass" for stage in passes}
    particles, symbol = passes[focus.chosen(options)], paper.symbol(internals)
    swarm = swarm_of(particles)
    picked = swarm.picked(focus)
    prior = rf"\text{{prior}}_i = {particles.penalties[picked]:.2f}, \;" * bool(particles.penalties.any())
    note = ""
    if earlier := paper.earlier(focus):
        pose = particles.poses[picked]
        scorer = earlier.on(internals.frame, pose, 0)
        before, now = scorer.score(pose[None])[0] / scorer.unit, particles.scores[picked] / internals.search.scorer.unit
        note = f"Its score per unit of weight is {now:+.2f}, and was {before:+.2f} before the last update."
    return Panel(
        READING,
        rf"{weight_rule(particles, symbol)}: \; {symbol}(x_i) = {particles.scores[picked]:+.2f}, \; {prior}"
        rf" w_i = {particles.weights[picked]:.3f}",
        swarm.figure(focus),
        shapes=swarm.shapes(focus, 2),
        note=START_NOTE if focus.started else note,
        options=options,
    )


def particle_shapes(focus: Focus) -> list[Shape]:
    return [swarm_of(searched(focus).search.passes[0]).dots(2.5)]


def score_heatmap(focus: Focus, side: int = LAYER_SIDE) -> Heatmap:
    internals = searched(focus)
    grid = Grid.over(internals, side)
    scores = grid.scorer(internals).score(grid.poses)
    return grid.heatmap(scores, "score", signed_bar(float(np.abs(scores).max())))


def scores_panel(paper: Paper, focus: Focus) -> Panel:
    """The score map now and before the last update. Each is over its model's total weight, so that they compare."""
    internals, board = searched(focus), Board()
    grid, earlier = Grid.over(internals), paper.earlier(focus)
    scorer = grid.scorer(internals)
    scores = scorer.score(grid.poses)
    maps = {"Now": scores / scorer.unit}
    if earlier:
        before = grid.scorer(internals, earlier)
        maps["Before the last update"] = before.score(grid.poses) / before.unit
    bar = signed_bar(max(float(np.abs(values).max()) for values in maps.values()))
    drawn = {title: grid.heatmap(values, "score per unit of weight", bar) for title, values in maps.items()}
    if earlier:
        maps["The change"] = change = maps["Now"] - maps["Before the last update"]
        drawn["The change"] = grid.heatmap(change, "change by the last update", signed_bar(float(np.abs(change).max())))
        board.color_bar(456, 300, 180, drawn["The change"].bar, "change")
    board.color_bar(456, 26, 180, bar, "score ÷ weight")
    marks = [
        Rect(grid.places.box, style.NEUTRAL, width=1),
        Rect(internals.box, style.OBJECT, angle=internals.step.angle),
    ]
    title = "<b>Search region</b>   " + key(("result", style.OBJECT))
    board.closeup((0, 0, 216, 246), title, internals.frame, grown(grid.places.box, 1.02), marks)
    for (x, y), (title, shown) in zip(((226, 0), (0, 246), (226, 246)), drawn.items(), strict=False):
        board.sheet((x, y, 216, 246), f"<b>{title}</b>", shown.box).draw([shown])
    options = {"now": "Score", "change": "Its change"}
    symbol, on_video = paper.symbol(internals), grid.heatmap(scores, "score", signed_bar(float(np.abs(scores).max())))
    return Panel(
        "Each point stands for a box centred there: one sharp orange peak is a sure tracker. The change shows what "
        "the last update taught it.",
        rf"\max {symbol} = {scores.max():+.2f}, \quad \min {symbol} = {scores.min():+.2f}, \quad "
        rf"\text{{total weight}} = {scorer.unit:.2f}",
        board.figure({"x": grid.poses[:, 0], "y": grid.poses[:, 1], "score": scores, **maps}),
        map=drawn.get("The change") if focus.chosen(options) == "change" else on_video,
        note=paper.update_note(focus) + " It is the first." * (not earlier),
        options=options,
    )
