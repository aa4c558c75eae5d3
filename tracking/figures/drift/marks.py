"""Episodes and forks on the player's timeline."""

from tracking.analysis.drift import find_spans
from tracking.figures import style
from tracking.figures.shapes import Mark
from tracking.runs import Run


def episode_marks(run: Run) -> list[Mark]:
    looks = {False: ("drift", style.FAILURE), True: ("suspected drift", style.NEUTRAL)}
    return [Mark(span.start, span.end, *looks[span.suspected]) for span in find_spans(run)]


def divergence_marks(fork: Run, parent: Run) -> list[Mark]:
    frame = fork.divergence(parent)
    return [] if frame is None else [Mark(frame, label="first divergence", color=style.ACCENT)]
