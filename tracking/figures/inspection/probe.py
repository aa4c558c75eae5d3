"""The probe and the score map, for any tracker that can score a box."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.errors import InputError
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, grown, key
from tracking.figures.inspection.maps import Places
from tracking.figures.inspection.panel import START_NOTE, Focus, Panel, signed, truth_at
from tracking.figures.inspection.timelines import equations
from tracking.figures.shapes import Heatmap, Json, Rect, Shape
from tracking.geometry import Box, Boxes, centers, crop, overlap
from tracking.runs import Run

Scores = NDArray[np.floating[Any]]
Scorer = Callable[[Boxes], Scores]

MAP_SIDE = 17
RIVAL_OVERLAP = 0.3
"""A box that overlaps the result by more is the same find, less well placed."""
NEAREST, NEAR = 3, 0.2
"""This many candidates, within this many box sizes, stand for a box that was not itself tried."""
HEAD_HEIGHT = 96
READING = "**Click anywhere in the video** to score a box there"


@dataclass(frozen=True)
class Contender:
    name: str
    color: str
    box: Box
    score: float

    @property
    def title(self) -> str:
        return f'<span style="color:{self.color}">■</span> <b>{self.name}</b>'


def can_score(run: Run) -> bool:
    return not run.recipe.imported and run.recipe.entry.load().scores()


def scores_freely(run: Run) -> bool:
    """Whether every frame's model is cheap to have."""
    return can_score(run) and not run.record.costly


def scorer(focus: Focus) -> Scorer:
    if score := focus.run.scorer(focus.frame):
        return score
    why = f"its state before frame {focus.number} was not kept" if can_score(focus.run) else "it has no score method"
    raise InputError(f"{focus.run.recipe.entry.title} cannot score a box here: {why}.")


def score_grid(focus: Focus, side: int = MAP_SIDE) -> tuple[Places, Heatmap]:
    """Boxes of the previous box's size, out to one such size from it, or further if the result is."""
    before = focus.previous_box
    if not np.isfinite(before).all():
        raise InputError(f"The tracker had no box before frame {focus.number}, so there is no place to map.")
    step = np.nan_to_num(np.abs(np.subtract(focus.internals.box.center, before.center)).max())
    places = Places.around(before, max(before.size, 1.2 * step), side)
    return places, places.heatmap(scorer(focus)(places.boxes), "score")


def score_shapes(focus: Focus) -> list[Shape]:
    return [score_grid(focus)[1]] if np.isfinite(focus.previous_box).all() else []


def score_map(run: Run, frame: int) -> go.Figure:
    """What a box centred at each place scores, around where the tracker last had the target."""
    focus = Focus(run, frame)
    return map_figure(focus, score_grid(focus)[1])


def map_figure(focus: Focus, shown: Heatmap) -> go.Figure:
    """A map beside the part of the frame that it covers."""
    board, marks = Board(), [Rect(focus.internals.box, style.OBJECT, angle=focus.internals.step.angle)]
    legend = key(("result", style.OBJECT))
    if truth := truth_at(focus.run, focus.frame):
        marks.append(Rect(truth, style.TRUTH, dashed=True))
        legend += "   " + key(("truth", style.TRUTH))
    board.closeup(
        (0, 0, 220, 260), legend, focus.pixels, grown(shown.box, 1.05), [Rect(shown.box, style.NEUTRAL), *marks]
    )
    board.sheet((230, 0, 410, HEIGHT - 40), f"<b>{style.label(shown.label)}</b>", shown.box).draw([shown])
    board.color_bar(0, 274, 220, shown.bar)
    values = np.asarray(shown.values)
    rows, columns = np.indices(values.shape) + 0.5
    x, y = shown.box.x + columns / values.shape[1] * shown.box.w, shown.box.y + rows / len(values) * shown.box.h
    if np.isfinite(values).any():
        peak = np.nanargmax(values)
        board.paper.write(1, 330, f"Highest <b>{values.flat[peak]:.3g}</b> at {x.flat[peak]:.0f}, {y.flat[peak]:.0f}")
        board.paper.write(1, 354, f"Lowest <b>{np.nanmin(values):.3g}</b>")
    return board.figure({"x": x, "y": y, "value": values})


def score_map_panel(focus: Focus) -> Panel:
    shown = score_grid(focus)[1]
    scores = np.asarray(shown.values)
    return Panel(
        "Each point stands for a box centred there, scored by the model from before this frame: one sharp peak is a "
        "sure tracker, and a second one is a rival.",
        equations({"best on the map": np.nanmax(scores), "median": float(np.nanmedian(scores))}),
        map_figure(focus, shown),
        map=shown,
    )


def contenders(focus: Focus, score: Scorer) -> list[Contender]:
    """The result, the probe and the truth. With neither of the last two, the result's strongest rival."""
    result, truth = focus.internals.box, truth_at(focus.run, focus.frame)
    boxes = [("Result", style.OBJECT, result)] if np.isfinite(result).all() else []
    size = (result if boxes else focus.run.recipe.box)[2:]
    if box := focus.box or (focus.point and Box.around(*focus.point, *size)):
        boxes.append(("Probe", style.PROBE, box))
    if truth:
        boxes.append(("Truth", style.TRUTH, truth))
    if boxes and not (box or truth):
        tried = focus.internals.candidates
        others = Places.around(result, result.size, 9).boxes if tried is None else tried
        if len(others := others[overlap(others, result) < RIVAL_OVERLAP]):
            boxes.append(("Rival", style.BACKGROUND, Box(*others[np.argmax(score(others))].tolist())))
    return [Contender(name, color, each, float(score(np.array([each]))[0])) for name, color, each in boxes]


def verdict(
    focus: Focus,
    boxes: Sequence[Contender],
    score: Callable[[NDArray[np.intp]], Scores],
    passed_over: Callable[[int], str],
) -> str:
    """Why a box that outscores the result was not chosen.

    Both functions take positions in `Internals.candidates`: one gives their scores, and one the reason why a candidate
    that scored better than the result did not win.
    """
    if focus.started or len(boxes) < 2 or boxes[0].name != "Result":
        return START_NOTE * focus.started
    result, *others = boxes
    better = [each for each in others if each.score > result.score]
    other = others[0] if others[0].name == "Probe" or not better else better[0]
    lead = f"The {other.name.lower()} scores {abs(other.score - result.score):.2g}"
    if other not in better:
        return f"{lead} less than the result."
    tried = focus.internals.candidates
    if tried is None or not len(tried):
        return f"{lead} more. This tracker does not say whether it tried that box."
    distances = np.hypot(*(centers(tried) - other.box.center).T)
    near = np.argsort(distances)[:NEAREST]
    near = near[distances[near] < NEAR * other.box.size]
    if not len(near):
        return f"{lead} more, but was **not sampled**: the nearest box tried is {distances.min():.0f} px away."
    scores = score(near)
    if scores.max() <= result.score:
        return f"{lead} more, but was **not sampled**: the nearest boxes tried score {signed(scores.max())} at best."
    return f"{lead} more, but {passed_over(int(near[scores.argmax()]))}."


def heads(board: Board, focus: Focus, boxes: Sequence[Contender]) -> None:
    """Each contender's picture, name and score, along the top."""
    for position, each in enumerate(boxes):
        sheet, aspect = board.sheet((position * 215, 0, 210, HEAD_HEIGHT)), aspect_of(each.box)
        height = min(HEAD_HEIGHT - 10, 110 / aspect)
        place = Box(2, 2, height * aspect, height)
        sheet.picture(crop(focus.pixels, each.box, (96, 96), focus.internals.step.angle), place)
        sheet.draw([Rect(place, each.color, width=3)])
        sheet.write(place.w + 12, height / 2 - 10, f"<b>{each.name}</b>")
        sheet.write(place.w + 12, height / 2 + 14, f'<span style="font-size:1.5em">{signed(each.score)}</span>')


def labelled(focus: Focus, boxes: Sequence[Contender]) -> list[Shape]:
    """The contenders on the video, each under its own score. A label that would cover another is left to the chart."""
    shapes: list[Rect] = []
    for each in sorted(boxes, key=lambda each: each.name != "Probe"):
        covers = any(overlap(each.box, shape.box) > RIVAL_OVERLAP for shape in shapes)
        label = "" if covers else f"{each.name.lower()} {signed(each.score)}"
        shapes.append(Rect(each.box, each.color, label, focus.internals.step.angle, dashed=each.name == "Truth"))
    return [*shapes]


def probe_panel(focus: Focus) -> Panel:
    score, board = scorer(focus), Board()
    boxes = contenders(focus, score)
    heads(board, focus, boxes)
    if len(boxes) > 1:
        first, second = (np.array(each.box) for each in boxes[:2])
        shares = np.linspace(-0.25, 1.25, 31)
        along = score(
            np.column_stack(
                [
                    first[:2] + np.outer(shares, (second - first)[:2]),
                    first[2:] + np.outer(shares.clip(0, 1), (second - first)[2:]),
                ]
            )
        )
        line = {"x": shares, "y": along, "mode": "lines", "line": {"color": style.ACCENT, "width": 3}, "hoverinfo": "y"}
        ends: Json = {"x": (0, 1), "y": [each.score for each in boxes[:2]], "mode": "markers", "hoverinfo": "y"}
        ends["marker"] = {"color": [each.color for each in boxes[:2]], "size": 14}
        title = f"<b>The score on the way from the result to the {boxes[1].name.lower()}</b>"
        ticks = {"tickvals": (0, 1), "ticktext": [each.name for each in boxes[:2]]}
        board.plot((0, HEAD_HEIGHT, 640, HEIGHT - HEAD_HEIGHT), title, line, ends, x=ticks)
    return Panel(
        f"{READING}, by the model from before this frame.",
        equations({each.name.lower(): each.score for each in boxes}),
        board.figure({"box": [each.name.lower() for each in boxes], "score": [each.score for each in boxes]}),
        shapes=labelled(focus, boxes),
        note=verdict(
            focus,
            boxes,
            lambda near: score(np.asarray(focus.internals.candidates)[near]),
            lambda _: "the tracker does not simply take its best-scoring candidate",
        ),
    )
