"""A run's boxes as the text of a result file."""

from tracking.runs import Run
from tracking.sequences.writers import Layout, format_boxes


def boxes_text(run: Run, layout: Layout = "csv") -> str:
    """The CSV layout adds each frame's angle, confidence and status. The benchmarks' layouts are bare rows."""
    return format_boxes(run.boxes, layout, angle=run.angles, confidence=run.confidences, status=run.statuses)
