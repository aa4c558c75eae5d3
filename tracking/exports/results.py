"""A run's boxes as the text of a result file."""

from typing import Any

from tracking.runs import Run
from tracking.sequences.writers import Layout, format_boxes


def boxes_text(run: Run, layout: Layout = "csv") -> str:
    """The CSV layout adds each frame's angle, confidence, status, time and shown numbers. The others are bare rows."""
    columns: dict[str, Any] = {"angle": run.angles, "confidence": run.confidences, "status": run.statuses}
    shown = {f"shown_{name}": values for name, values in run.series.items() if name in run.shown_names}
    times = run.sequence.times.round(6)
    return format_boxes(run.boxes, layout, start=run.sequence.start, **columns, time=times, **shown)
