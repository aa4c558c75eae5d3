"""What both trackers show of a camera's frame."""

from tracking.explanations.parts.common import Grid, Searched, circle
from tracking.figures import style
from tracking.figures.shapes import ColorBar, Heatmap, Line

MAP_SIDE = 13
SCORE_BAR = ColorBar(style.SIGNED, -1, 1, "−1 background", "+1 target")


def score_map(internals: Searched) -> Heatmap:
    """Over the model's total weight, so that the colours keep their meaning from frame to frame."""
    grid = Grid.over(internals, MAP_SIDE)
    scorer = grid.scorer(internals)
    return grid.heatmap(scorer.score(grid.poses) / scorer.unit, "score ÷ weight", SCORE_BAR)


def reaches(internals: Searched) -> list[Line]:
    """The searches beyond the usual one."""
    return [circle(each.origin, each.reach, style.FAILURE) for each in internals.searches if each.guide != "motion"]
