"""An algorithm as a row of steps, each with this frame's picture and numbers."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tracking.figures import style
from tracking.figures.inspection import probe, shown
from tracking.figures.inspection.board import extent, grown
from tracking.figures.inspection.maps import translucent
from tracking.figures.inspection.panel import START_NOTE, Card, Focus, Panel
from tracking.figures.shapes import Heatmap, Line, Picture, Rect, Shape
from tracking.geometry import Box

SLATE = Box(0, 0, 160, 100)
"""The window of a card that holds a small chart."""
SLATE_COLOR = 28, 32, 44
MOST_SHOWN = 7


def diagram_panel(cards: Callable[[Focus], Sequence[Card]], focus: Focus) -> Panel:
    entry = focus.run.recipe.entry
    name = f"**{entry.full_name}** ({entry.title})" if entry.full_name else "The tracker"
    return Panel(
        f"{name} on frame {focus.number}, step by step. Click a step to look inside it.",
        cards=cards(focus),
        note=START_NOTE * focus.started,
    )


def chart_card(
    title: str, numbers: str, view: str, shapes: Sequence[Shape], source: str = "", choice: str = "", idle: bool = False
) -> Card:
    """A card whose shapes lie on a dark `SLATE`."""
    return Card(title, numbers, view, SLATE, shapes, source, choice, np.full((1, 1, 3), SLATE_COLOR, np.uint8), idle)


def bars(values: ArrayLike, colors: Sequence[str]) -> list[Shape]:
    """A bar chart that fills the slate."""
    heights = np.append(np.nan_to_num(values), 0)
    tops, pitch = _down(heights), 140 / len(colors)
    return [
        Rect(Box(10 + at * pitch, min(top, tops[-1]), 0.8 * pitch, max(abs(top - tops[-1]), 1)), color, fill=1, width=0)
        for at, (top, color) in enumerate(zip(tops, colors, strict=False))
    ]


def sparkline(values: ArrayLike, color: str = style.ACCENT) -> list[Shape]:
    """A curve that fills the slate."""
    heights = np.asarray(values, float)
    known = np.flatnonzero(np.isfinite(heights))
    known = known[:: len(known) // 200 + 1]
    return (
        [Line(np.column_stack([10 + 140 * known / max(len(heights) - 1, 1), _down(heights[known])]), color)]
        if len(known)
        else []
    )


def _down(heights: np.ndarray) -> np.ndarray:
    return 90 - 80 * (heights - heights.min()) / (np.ptp(heights) or 1)


def result_card(focus: Focus, view: str = "signals", source: str = "") -> Card:
    step, whole = focus.internals.step, Box(0, 0, *focus.run.sequence.size)
    window = grown(step.box, 1.6) if np.isfinite(step.box).all() else whole
    outline = Rect(step.box, style.STATUSES[step.status], angle=step.angle, width=3)
    return Card("The result", f"{step.status}, confidence {step.confidence:.2f}", view, window, [outline], source)


def plain_cards(focus: Focus) -> list[Card]:
    """For a tracker with no diagram of its own: what it shows, in that order, then its scores and its result."""
    cards = [_shown_card(name, focus) for name in list(focus.run.shown_names)[:MOST_SHOWN]]
    if probe.scores_freely(focus.run) and np.isfinite(focus.previous_box).all():
        scores = probe.score_grid(focus, 11)[1]
        cards.append(Card("Score", "of a box at each place", "scores", scores.box, [translucent(scores)]))
    return [*cards, result_card(focus)]


def _shown_card(name: str, focus: Focus) -> Card:
    kind, view, shapes = focus.run.shown_names[name], shown.link_name(name), shown.shown_shapes(name, focus)
    numbers = ", ".join(f"{title} {value:.3g}" for title, value in list(shown.summary(name, focus).items())[:2])
    card = chart_card(name, numbers, view, [])
    match shapes:
        case _ if name not in focus.internals.shown:
            return replace(card, numbers="not shown on this frame", idle=True)
        case [Picture(image=image)] if kind == "picture":
            return Card(name, numbers, view, Box(0, 0, *image.shape[1::-1]), picture=image[..., :3])
        case [Heatmap() as scores]:
            return Card(name, numbers, view, scores.box, [translucent(scores, 0.8)])
        case [_, *_]:
            return Card(
                name,
                numbers,
                view,
                grown(extent([each.box for each in shapes if isinstance(each, Picture | Rect)]), 1.1),
                shapes,
            )
        case _ if kind == "number":
            return replace(card, shapes=sparkline(focus.run.series[name][: focus.frame + 1]))
    return replace(card, shapes=sparkline(focus.internals.shown[name]) if kind == "curve" else [])
