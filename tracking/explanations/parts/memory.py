"""The protected memory of the target, the confidence that comes of it, and the scan for a lost target."""

from functools import partial

import numpy as np

from tracking.explanations.parts.common import outline, result_pose, searched
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, grown, key
from tracking.figures.inspection.maps import heatmap, translucent
from tracking.figures.inspection.panel import Card, Focus, Panel
from tracking.figures.inspection.sheet import Tile
from tracking.figures.inspection.timelines import signals_over_time
from tracking.figures.shapes import Shape
from tracking.geometry import Box
from tracking.trackers.parts import fitted

FIGURE_HEIGHT = 330
_SIGNALS = {
    "strength": "score against the usual",
    "lead": "lead over the best rival",
    "colour_contrast": "its colours stand out",
    "likeness": "like the first view",
    "colours": "like the remembered colours",
    "distinction": "few others have them",
}


def check_card(focus: Focus, view: str, source: str) -> Card:
    internals = searched(focus)
    step = internals.step
    shapes = [outline(result_pose(internals), style.STATUSES[step.status], 3)]
    return Card("Check", f"{step.status}, {step.confidence:.0%} sure", view, grown(step.box, 1.6), shapes, source)


def memory_panel(focus: Focus) -> Panel:
    internals, board = searched(focus), Board(FIGURE_HEIGHT)
    memory, found, start = internals.before.memory, internals.location.chosen, focus.run.sequence.start
    likenesses = memory.likenesses(found.appearance)
    tiles = [
        Tile(
            picture,
            style.OBJECT if likeness == likenesses.max() else style.NEUTRAL,
            f"frame {start + frame}: likeness {likeness:.2f}",
            str(start + frame),
            max(likeness, 0),
        )
        for picture, frame, likeness in zip(memory.pictures, memory.frames, likenesses, strict=True)
    ]
    board.sheet((0, 0, 270, FIGURE_HEIGHT), "<b>Remembered views</b>, by frame").tiles(tiles, aspect_of(internals.box))
    names, values = (
        [_SIGNALS.get(name, name.replace("_", " ")) for name in found.signals._fields],
        np.array(found.signals),
    )
    weights = fitted.EVIDENCE[1:]  # Of the last signals, which are the memory's own.
    shares = np.pad(weights, (len(values) - len(weights), 0)) * values
    bars = {"type": "bar", "orientation": "h", "x": values, "y": names, "marker": {"color": style.ACCENT}}
    bars |= {
        "customdata": shares,
        "hovertemplate": "%{x:.2f}, which adds %{customdata:+.2f} to the evidence<extra></extra>",
    }
    board.plot(
        (280, 0, 360, FIGURE_HEIGHT),
        "<b>What speaks for the find</b>",
        bars,
        x={"range": (-0.25, 1.25)},
        y={"autorange": "reversed"},
        left=190,
    )
    return Panel(
        "Views from sure frames are kept apart from the model, so that drift cannot spoil them. A fitted regression "
        "turns the signals of this frame and the last ones into the chance of being on the target.",
        rf"\text{{evidence}} = {fitted.EVIDENCE[0]:.1f} {shares.sum():+.1f} = {found.signals.evidence:+.1f} "
        rf"\text{{ log odds}}, \quad \text{{confidence}} = {internals.step.confidence:.2f}",
        board.figure({"signal": found.signals._fields, "value": values, "evidence": shares}),
        (partial(signals_over_time, height=HEIGHT - FIGURE_HEIGHT),),
        note="The bar under a view is how like the find it is.",
    )


def scan_panel(focus: Focus) -> Panel:
    internals, board = searched(focus), Board()
    reading = (
        "While in doubt, the tracker compares a coarse picture with a remembered view and its colours. The best places "
        "get a search of their own, and take the box only if the memory knows them."
    )
    scan, doubted = (
        internals.location.scan,
        np.flatnonzero(np.diff(np.isin(focus.run.statuses, ("lost", "uncertain")), prepend=False) > 0),
    )
    stops = [frame for frame in doubted.tolist() if focus.run.statuses[frame] in ("lost", "uncertain")]
    if scan is None:
        note = "No scan on this frame. It runs on some of the frames in doubt."
        return Panel(reading, timelines=(signals_over_time,), note=note, stops=stops, stop_name="doubt")
    shown = heatmap(scan.matches, scan.box, "match with the memory")
    taken = internals.search.guide == "redetection"
    shapes: list[Shape] = [outline(pose, style.ACCENT, 3) for pose in scan.proposals]
    title = "<b>The scan</b>   " + key(("proposals", style.ACCENT), ("result", style.OBJECT))
    whole = Box(0, 0, *focus.run.sequence.size)
    board.closeup(
        (0, 0, 640, HEIGHT - 34),
        title,
        internals.frame,
        whole,
        [translucent(shown), *shapes, outline(result_pose(internals), style.OBJECT)],
    )
    board.color_bar(0, HEIGHT - 28, 400, shown.bar, "match")
    return Panel(
        reading,
        rf"\max (\text{{correlation}} + \text{{colour contrast}}) = {scan.matches.max():.2f}",
        board.figure({"centre x": scan.proposals[:, 0], "centre y": scan.proposals[:, 1]}),
        shapes=shapes,
        map=shown,
        note="A proposal took the box." if taken else "No proposal took the box.",
        stops=stops,
        stop_name="doubt",
    )
