"""What is drawn over a camera's picture and beside it."""

from typing import Any

import numpy as np

from tracking.figures import style
from tracking.figures.inspection.catalog import explanation_of
from tracking.figures.inspection.explanation import Gauge, Live
from tracking.figures.inspection.maps import Places, heatmap, translucent
from tracking.figures.player import legend_json
from tracking.figures.shapes import Heatmap, Json, Rect
from tracking.geometry import Frame
from tracking.trackers.entry import Entry
from tracking.trackers.protocol import Event, Internals, Tracker

MAP_SIDE, MOST_GAUGES = 11, 12


def live_json(entry: Entry, tracker: Tracker[Any], frame: Frame) -> Json:
    """The tracker's latest frame, for the browser."""
    internals, own = tracker.internals, explanation_of(entry).live
    assert internals
    step, live = internals.step, own(internals) if own else _plain(tracker, internals, frame)
    maps = [translucent(live.map, 0.45)] if live.map else []
    return {
        "index": internals.index,
        "status": step.status,
        "confidence": round(step.confidence, 2),
        "paused": Event.PAUSED in step.events,
        "box": Rect(step.box, style.STATUSES[step.status], angle=step.angle, width=3).to_json(),
        "shapes": [shape.to_json() for shape in (*maps, *live.shapes)],
        "legend": live.map and legend_json(live.map.label, live.map.bar),
        "title": live.title,
        "gauges": [[each.label, round(float(np.nan_to_num(each.value)), 3), each.color] for each in live.gauges],
    }


def _plain(tracker: Tracker[Any], internals: Internals, frame: Frame) -> Live:
    """The first map that the tracker shows on the frame, or else its scores, and its numbers."""
    placed = (name for name in internals.shown_boxes if tracker.shown_names[name] == "map")
    shown: Heatmap | None = None
    if name := next(placed, ""):
        shown = heatmap(internals.shown[name], internals.shown_boxes[name], name)
    elif tracker.scores() and np.isfinite(internals.box).all():
        places = Places.around(internals.box, internals.box.size, MAP_SIDE)
        shown = places.heatmap(tracker.score(frame, places.boxes), "score")
    numbers = list(internals.step.series.items())[:MOST_GAUGES]
    return Live(shown, title="Its numbers" * bool(numbers), gauges=[Gauge(*each) for each in numbers])
