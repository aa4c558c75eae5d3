"""When a run was off its target: from the overlap if there is ground truth, and from its own signals if not."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracking.analysis.metrics import visible
from tracking.geometry import Boxes
from tracking.runs import Run
from tracking.runs.record import Vector
from tracking.trackers.protocol import Status

Flags = NDArray[np.bool_]

GONE, OFF, BACK, GOOD = 0.1, 0.3, 0.4, 0.5
"""Overlaps: with nothing left, with the target lost, with it regained, and with it held well."""

STEADY = 5
"""Frames in a row that make a loss or a recovery."""

BRIEF = 3
"""Frames of doubt in a row that make a suspected episode."""

RECENT = 15
"""Frames before a loss that show how well the target was being held."""

DOUBTFUL, SURE = 0.5, 0.6
"""Confidences that start and end a suspected episode."""


@dataclass(frozen=True)
class Span:
    start: int
    """The onset: the first frame on which the box was leaving the target."""
    loss: int
    """The first frame on which it had left."""
    end: int
    """The episode's last frame."""
    recovery: int | None
    """The frame on which the target was back in the box, if that happened."""
    suspected: bool
    """True where there is no ground truth, and only the tracker's own signals speak of a loss."""


def find_spans(run: Run) -> list[Span]:
    """The run's episodes without their causes, which costs no replay."""
    if not has_truth(run):
        return list(_suspected(run, 0, len(run)))
    unlabelled = stretches(~visible(true_boxes(run)) & ~absences(run))
    suspected = [span for start, stop in unlabelled for span in _suspected(run, start, stop)]
    return sorted([*_measured(run), *suspected], key=lambda span: span.start)


def has_truth(run: Run) -> bool:
    """A true box on the first frame alone says nothing about the run."""
    return run.sequence.truth is not None and bool(visible(run.sequence.truth)[1:].any())


def true_boxes(run: Run) -> Boxes:
    return np.full((len(run), 4), np.nan) if run.sequence.truth is None else run.sequence.truth


def absences(run: Run) -> Flags:
    """The frames on which the target is known to be out of sight.

    Ground truth that ends in mid-picture may merely be unfinished, so the frames after it do not count.
    """
    truth = true_boxes(run)
    seen = np.flatnonzero(visible(truth))
    absent = ~visible(truth) & bool(len(seen))
    if len(seen):
        x, y, w, h = truth[seen[-1]]
        width, height = run.sequence.size
        absent[: seen[0]] = False
        absent[seen[-1] :] &= min(x, y, width - x - w, height - y - h) <= 1
    return absent


def stretches(flags: Flags, least: int = 1) -> list[tuple[int, int]]:
    """The start and stop of each run of at least `least` true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return [(start, stop) for start, stop in edges.tolist() if stop - start >= least]


def _measured(run: Run) -> Iterator[Span]:
    seen, absent = visible(true_boxes(run)), absences(run)
    # Once the target has left for good, a box that still claims to hold it is wrong.
    claims = absent & (np.array(run.statuses) != Status.LOST) & (np.arange(len(run)) > np.flatnonzero(seen)[-1])
    frames = np.flatnonzero(seen | claims)
    overlaps = np.nan_to_num(run.overlaps[frames])
    earliest = 0
    for loss, recovery in _losses(overlaps < OFF, overlaps >= BACK):
        good = earliest + _good_frames(overlaps[earliest:], loss - earliest)
        start = int(frames[good - 1]) + 1 if good else int(frames[0])
        while start > frames[earliest] and absent[max(start - STEADY, frames[earliest]) : start].any():
            start -= 1 + int(absent[:start][::-1].argmax())  # A glimpse on the way out of hiding is no recovery.
        back = None if recovery is None else int(frames[recovery])
        yield Span(start, int(frames[loss]), int(frames[-1]) if back is None else back - 1, back, suspected=False)
        earliest = recovery or 0


def _good_frames(overlaps: Vector, loss: int) -> int:
    """How many frames pass before the decline that ends in `loss`.

    A collapse is measured from the level just before it, however poor. A slow slide starts where it stops being good.
    """
    if not loss:
        return 0
    level = 0.8 * np.quantile(overlaps[max(loss - RECENT, 0) : loss], 0.8)
    collapses = overlaps[loss : loss + 2 * STEADY].min() < GONE
    good = np.flatnonzero(overlaps[:loss] >= (level if collapses else max(level, GOOD)))
    return int(good[-1]) + 1 if len(good) else min(STEADY, loss)


def _suspected(run: Run, first: int, stop: int) -> Iterator[Span]:
    lost = np.array(run.statuses) == Status.LOST
    sure = (run.confidences >= SURE) & ~lost
    doubt = lost | (run.confidences < DOUBTFUL)
    doubt[:first] = False
    earliest = first
    for loss, recovery in _losses(doubt[:stop], sure[:stop], least=BRIEF):
        start = loss
        while start > max(earliest, loss - RECENT) and not sure[start - 1]:
            start -= 1
        yield Span(start, loss, (recovery or stop) - 1, recovery, suspected=True)
        earliest = recovery or 0


def _losses(off: Flags, back: Flags, least: int = STEADY) -> Iterator[tuple[int, int | None]]:
    """Each loss, and the recovery that follows it."""
    recoveries = np.array([start for start, _ in stretches(back, STEADY)], int)
    resumed = 0
    for loss, _ in stretches(off, least):
        if loss >= resumed:
            later = recoveries[recoveries > loss]
            resumed = int(later[0]) if len(later) else len(off)
            yield loss, resumed if len(later) else None
