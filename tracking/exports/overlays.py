"""What an exported picture shows of its runs."""

import math
from dataclasses import dataclass

import numpy as np

from tracking.errors import InputError
from tracking.exports.canvas import Canvas
from tracking.exports.video import fitted_size
from tracking.figures import style
from tracking.figures.shapes import Layer, Line, Rect
from tracking.geometry import Box, Frame, centers, corners
from tracking.runs import Run
from tracking.trackers.protocol import Status

TRAIL_FRAMES = 40
_SMALLEST_SIDE = 32
_ZOOM_CONTEXT, _ZOOM_STEADYING = 2, 6


@dataclass(frozen=True)
class Overlays:
    box: bool = True
    truth: bool = True
    trail: bool = True
    status: bool = True
    """The frame's number, status, confidence and overlap."""
    zoom: bool = False
    """Follow the first run's target closely."""
    side_by_side: bool = False
    """Give each run a pane of its own."""
    layers: tuple[Layer, ...] = ()
    """Heatmaps and other shapes for each frame."""
    opacity: float = 0.6
    """Of the layers."""


def same_frames(runs: Run | list[Run]) -> list[Run]:
    """The runs as a list, checked to be of one sequence."""
    listed = [runs] if isinstance(runs, Run) else list(runs)
    if len({run.sequence.fingerprint for run in listed}) != 1:
        raise InputError("An export needs one run, or several runs of the same frames.")
    return listed


class Composer:
    """Draws runs of one sequence over its frames."""

    def __init__(self, runs: Run | list[Run], overlays: Overlays, longest_side: int | None = None) -> None:
        self.runs, self.overlays = same_frames(runs), overlays
        self.sequence = self.runs[0].sequence
        positions = list(range(len(self.runs)))
        self.panes = [[position] for position in positions] if overlays.side_by_side else [positions]
        self.columns = math.ceil(math.sqrt(len(self.panes)))
        self.pane_size = self.sequence.size
        if longest_side is not None:
            if longest_side < _SMALLEST_SIDE:
                raise InputError(f"longest_side must be at least {_SMALLEST_SIDE} pixels, not {longest_side}.")
            self.pane_size = fitted_size(self.sequence.size, longest_side // self.columns)

    def picture(self, index: int, frame: Frame) -> Frame:
        panes = [self._pane(index, frame, positions) for positions in self.panes]
        if len(panes) == 1:
            return panes[0]
        panes += [np.zeros_like(panes[0])] * (-len(panes) % self.columns)
        return np.vstack([np.hstack(panes[row : row + self.columns]) for row in range(0, len(panes), self.columns)])

    def _pane(self, index: int, frame: Frame, positions: list[int]) -> Frame:
        overlays, truth = self.overlays, self.sequence.truth
        canvas = Canvas(
            frame, self.pane_size, self._close_up(self.runs[positions[0]], index) if overlays.zoom else None
        )
        for layer in overlays.layers:
            canvas.draw(layer.shapes(index), overlays.opacity)
        if overlays.truth and truth is not None:
            canvas.draw([Rect(Box(*truth[index]), style.TRUTH, dashed=True)])
        for position in reversed(positions):
            run = self.runs[position]
            if overlays.trail:
                canvas.trail(centers(run.boxes[max(index - TRAIL_FRAMES, 0) : index + 1]), style.run_color(position))
            if overlays.box:
                box, angle, color = Box(*run.boxes[index]), run.angles[index], self._color(position, index)
                canvas.draw([Rect(box, color, angle=angle, width=3)])
                if run.statuses[index] == Status.LOST and math.isfinite(box.x):
                    canvas.draw([Line(corners(box, angle)[1::2], color, width=1.5)])
        y = 6
        for position in positions:
            if text := self._caption(self.runs[position], index):
                y += canvas.plate(text, 6, y, dot=self._color(position, index)) + 3
        for row, (label, bar) in enumerate((layer.label, layer.bar) for layer in overlays.layers if layer.bar):
            canvas.color_bar(label, bar, row)
        return canvas.pixels

    def _color(self, position: int, index: int) -> str:
        """A run on its own shows its status, and one among others shows which it is."""
        return style.STATUSES[self.runs[0].statuses[index]] if len(self.runs) == 1 else style.run_color(position)

    def _caption(self, run: Run, index: int) -> str:
        parts = [run.label] if len(self.runs) > 1 else []
        if self.overlays.status:
            numbers = {"confidence": run.confidences[index], "overlap": run.overlaps[index]}
            parts += [f"#{self.sequence.start + index}", run.statuses[index]]
            parts += [f"{name} {value:.2f}" for name, value in numbers.items() if math.isfinite(value)]
        return "   ".join(parts)

    def _close_up(self, run: Run, index: int) -> Box | None:
        """A view of the frame's shape around the target, steadied over the neighbouring frames."""
        near = run.boxes[max(index - _ZOOM_STEADYING, 0) : index + _ZOOM_STEADYING + 1]
        if np.isnan(run.boxes[index]).any():
            return None
        now, mean = Box(*run.boxes[index]), Box(*np.nanmean(near, axis=0))
        target = mean if math.dist(now.center, mean.center) < now.size else now
        whole = np.array(self.sequence.size)
        size = whole * min(_ZOOM_CONTEXT * max(target.w, target.h) / whole.min(), 1)
        return Box(*np.clip(target.center - size / 2, 0, whole - size), *size)
