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
Counts = NDArray[np.intp]

GONE, OFF, BACK, GOOD = 0.1, 0.3, 0.4, 0.5
"""Overlaps: with nothing left, with the target lost, with it regained, and with it held well."""

STEADY = 5
"""Frames in a row that make a loss or a recovery."""

BRIEF = 3
"""Frames of doubt in a row that make a suspected episode."""

RECENT = 15
"""Frames before a loss that show how well the target was being held."""

ASK_AFTER = 40

COASTING = 50
"""Frames for which a tracker may go on claiming a target that is out of sight, if it is there when that returns."""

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
    measured, unknown = list(_measured(run)), ~run.sequence.labelled
    for span in measured:
        unknown[span.start : span.end + 1] = False
    suspected = [span for start, stop in stretches(unknown, RECENT) for span in _suspected(run, start, stop)]
    return sorted([*measured, *suspected], key=lambda span: span.start)


def frame_to_ask(run: Run, span: Span | None) -> int:
    """Where one true box says most about a suspected episode: late enough for a hidden target to be back in view."""
    if span is None:
        return len(run) - 1
    frame = min(span.loss + ASK_AFTER, span.end + 2 * STEADY, len(run) - 1)
    unlabelled = np.flatnonzero(~run.sequence.labelled[: frame + 1])
    return int(unlabelled[-1])


def has_truth(run: Run) -> bool:
    """A true box on the first frame alone says nothing about the run."""
    return bool(run.sequence.labelled[1:].any())


def true_boxes(run: Run) -> Boxes:
    return np.full((len(run), 4), np.nan) if run.sequence.truth is None else run.sequence.truth


def absences(run: Run) -> Flags:
    """The frames on which the target is known to be out of sight."""
    return run.sequence.labelled & ~visible(true_boxes(run))


def reported_lost(run: Run) -> Flags:
    return np.array([status is Status.LOST for status in run.statuses])


def stretches(flags: Flags, least: int = 1) -> list[tuple[int, int]]:
    """The start and stop of each run of at least `least` true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return [(start, stop) for start, stop in edges.tolist() if stop - start >= least]


def _measured(run: Run) -> Iterator[Span]:
    absent, lost = absences(run), reported_lost(run)
    frames = np.flatnonzero(visible(true_boxes(run)) | _false_claims(run))
    if not len(frames):
        return
    overlaps = np.nan_to_num(run.overlaps[frames])
    # The target may pass under a box that has been given up, which is no recovery.
    frozen = lost & np.r_[False, (run.boxes[1:] == run.boxes[:-1]).all(axis=1)]
    # Where labels are sparse, one stands for the unlabelled frames that follow it.
    known = np.r_[np.flatnonzero(run.sequence.labelled), len(run)]
    lengths = known[np.searchsorted(known, frames, side="right")] - frames
    earliest = 0
    for loss, recovery in _losses(overlaps < OFF, (overlaps >= BACK) & ~frozen[frames], lengths):
        good = earliest + _good_frames(overlaps[earliest:], loss - earliest)
        start = int(frames[good - 1]) + 1 if good else int(frames[0])
        start = _earliest_sign(absent | lost, _within_gap(run, start, int(frames[good])), int(frames[earliest]))
        back = None if recovery is None else int(frames[recovery])
        yield Span(start, int(frames[loss]), int(frames[-1]) if back is None else back - 1, back, suspected=False)
        earliest = recovery or 0


def _false_claims(run: Run) -> Flags:
    """Frames on which the tracker claims a target that is gone for good, or for too long to be coasting after it."""
    claims = absences(run) & ~reported_lost(run)
    gone_for_good = np.cumsum(visible(true_boxes(run))[::-1])[::-1] == 0
    wrong = claims & gone_for_good
    for start, stop in stretches(claims, COASTING):
        wrong[start:stop] = True
    return wrong


def _within_gap(run: Run, first: int, stop: int) -> int:
    """The likeliest onset among frames that no true box speaks for: the first absence or doubt, or else the middle."""
    signs = np.flatnonzero((absences(run) | reported_lost(run) | (run.confidences < DOUBTFUL))[first:stop])
    return first + int(signs[0] if len(signs) else (stop - first) // 2)


def _earliest_sign(trouble: Flags, start: int, limit: int) -> int:
    """An onset, moved back over the trouble that leads up to it. A glimpse in between does not end the trouble."""
    while start > limit and trouble[max(start - STEADY, limit) : start].any():
        start -= 1 + int(trouble[:start][::-1].argmax())
    return start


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
    lost = reported_lost(run)
    sure = (run.confidences >= SURE) & ~lost
    doubt = lost | (run.confidences < DOUBTFUL)
    doubt[:first] = False
    earliest = first
    for loss, recovery in _losses(doubt[:stop], sure[:stop], np.ones(stop, int), least=BRIEF):
        start = loss
        while start > max(earliest, loss - RECENT) and not sure[start - 1]:
            start -= 1
        yield Span(start, loss, (recovery or stop) - 1, recovery, suspected=True)
        earliest = recovery or 0


def _losses(off: Flags, back: Flags, lengths: Counts, least: int = STEADY) -> Iterator[tuple[int, int | None]]:
    """Each loss, and the recovery that follows it. `lengths` are the frames that each flag stands for."""

    def starts(flags: Flags, frames: int) -> Counts:
        return np.array([start for start, stop in stretches(flags) if lengths[start:stop].sum() >= frames], int)

    recoveries, resumed = starts(back, STEADY), 0
    for loss in starts(off, least).tolist():
        if loss >= resumed:
            later = recoveries[recoveries > loss]
            resumed = int(later[0]) if len(later) else len(off)
            yield loss, resumed if len(later) else None
