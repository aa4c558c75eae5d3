"""What the tracker's boxes and the true ones show by themselves, for any tracker or imported result."""

from functools import cached_property

import numpy as np

from tracking.analysis.drift.episode import Cause, Finding
from tracking.analysis.drift.sight import Cover, deepest_cover
from tracking.analysis.drift.spans import GOOD, OFF, RECENT, STEADY, Span, absences, stretches, true_boxes
from tracking.analysis.metrics import visible
from tracking.geometry import Box, Boxes, centers, intersection, overlap
from tracking.runs import Run

MOSTLY_COVERED, COVERED, MAYBE_COVERED = 0.6, 0.38, 0.28
"""Shares of the true box that came from outside it."""
INSIDE, MAYBE_INSIDE = 0.75, 0.6
"""Shares of the smaller box that lie within the larger."""
MAYBE_MISFIT = 0.6
LEAP = 0.3
"""How far the box and the target must part in one frame, in sides of the target, to make a leap."""


def alignment(boxes: Boxes, truth: Boxes) -> Boxes:
    """The overlap that boxes would have if the target had their size, which leaves only the error of position."""
    return overlap(boxes, np.concatenate([centers(truth) - boxes[..., 2:] / 2, boxes[..., 2:]], axis=-1))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


class Paths:
    def __init__(self, run: Run, span: Span) -> None:
        self.run, self.span, self.truth = run, span, true_boxes(run)
        during = slice(span.start, span.loss + 1)
        astray = span.start + np.flatnonzero(alignment(run.boxes[during], self.truth[during]) < GOOD)
        self.frame = next((frame for frame in astray.tolist() if not run.recipe.box_at(frame)), span.loss)
        """The first frame on which the box was plainly in the wrong place."""

    def named(self, frame: int) -> str:
        return f"frame {self.run.sequence.start + frame}"

    @property
    def unlabelled(self) -> int:
        """The frames just before the deciding one on which nobody has said where the target is."""
        return int(np.r_[True, self.run.sequence.labelled[: self.frame]][::-1].argmax())

    def bad_start(self) -> Finding | None:
        run = self.run
        for frame in range(self.span.start, self.span.loss + 1):
            if not run.recipe.imported and run.recipe.box_at(frame) and run.overlaps[frame] < OFF:
                sentence = (
                    f"The box drawn on {self.named(frame)} overlaps the true one by only {run.overlaps[frame]:.0%}, "
                    "so the tracker was following something else from the start."
                )
                return Finding(Cause.BAD_START, sentence, frame)
        return None

    def absence(self) -> Finding | None:
        """The ground truth itself has the target out of sight, by the time of the loss or soon after it."""
        span = self.span
        since, until = max(span.start, span.loss - RECENT), span.loss + 2 * STEADY
        gaps = [(first, stop) for first, stop in stretches(absences(self.run)) if stop >= since and first < until]
        if not gaps:
            return self._out_of_frame()
        first, stop = gaps[0]
        if first > span.loss and (self.size() or self.target_leapt):
            return None
        if self.target_leapt and (self.run.overlaps[stop : self.frame] >= GOOD).sum() > 1:
            return None  # The box was on the target again when that leapt.
        if not visible(self.truth[stop:]).any():
            sentence = f"The target went out of sight on {self.named(first)}, and the tracker went on claiming it."
        else:
            claimed = span.loss < stop and span.recovery is not None and span.recovery <= stop + STEADY
            sentence = f"The target was out of sight for {counted(stop - first, 'frame')} from {self.named(first)}, "
            sentence += "but the tracker went on claiming it." if claimed else "and came back outside the box."
        return Finding(Cause.HIDDEN, sentence, min((first + stop) // 2, first + RECENT))

    @cached_property
    def deepest(self) -> Cover | None:
        return deepest_cover(
            self.run, np.clip(self.span.start, self.frame - 2 * RECENT, self.frame - 2 * STEADY), self.frame + STEADY
        )

    def cover(self) -> Finding | None:
        cover = self.deepest
        if not cover or cover.share < MAYBE_COVERED:
            return None
        sentence = (
            f"Something passed in front of the target: on {self.named(cover.frame)} it filled "
            f"about {round(cover.share, 1):.0%} of the true box, which it had entered from outside."
        )
        return Finding(Cause.HIDDEN, sentence, cover.frame, cover.share >= COVERED)

    @property
    def partly_covered(self) -> bool:
        return not self.absence() and self.deepest is not None and self.deepest.share < MOSTLY_COVERED

    def back_in_view(self, hidden: Finding) -> int | None:
        """The first frame of the episode on which the target shows again, away from the box."""
        cover = self.deepest
        since = cover.after if cover and cover.frame == hidden.frame else hidden.frame + 1
        frames = np.arange(max(since, self.span.loss), self.span.end + 1)
        return next(iter(frames[self.run.overlaps[frames] < OFF].tolist()), None)

    def size(self) -> Finding | None:
        """The smaller box lay within the larger and stayed there, and could not have overlapped it well anywhere."""
        loss = self.span.loss
        box, target = Box(*self.run.boxes[loss]), Box(*self.truth[loss])
        fit = overlap([0, 0, *box[2:]], [0, 0, *target[2:]])
        if not fit < MAYBE_MISFIT:
            return None
        own, true = self.run.boxes[loss : loss + STEADY], self.truth[loss : loss + STEADY]
        inside = np.nanmedian(intersection(own, true) / np.minimum(own[:, 2:].prod(axis=1), true[:, 2:].prod(axis=1)))
        if inside < (MAYBE_INSIDE if fit < GOOD else INSIDE):
            return None
        ratio = box.w * box.h / (target.w * target.h)
        how = f"{ratio:.1f} times the target's area" if ratio > 1 else f"only {ratio:.0%} of the target's area"
        if GOOD < ratio < 1 / GOOD:
            how = f"the wrong shape: {box.w:.0f}×{box.h:.0f} pixels for a target of {target.w:.0f}×{target.h:.0f}"
        sentence = f"The box stayed on the target, but by {self.named(loss)} it had {how}."
        return Finding(Cause.SIZE, sentence, loss, bool(inside >= INSIDE and fit < GOOD))

    @cached_property
    def parting(self) -> tuple[int, float, float, float]:
        """The frame of the onset on which box and target parted most: by how many sides, and each one's pixels."""
        frames = np.arange(max(self.frame - 2, 1), min(self.span.loss, self.frame + 2) + 1)
        own, true = (centers(boxes[frames]) - centers(boxes[frames - 1]) for boxes in (self.run.boxes, self.truth))
        sides = np.maximum(self.truth[frames, 2:], self.run.boxes[frames, 2:])
        parted = np.nan_to_num(np.hypot(*((own - true) / sides).T))
        if not len(frames):
            return self.frame, 0.0, 0.0, 0.0
        most = parted.argmax()
        return int(frames[most]), float(parted[most]), float(np.hypot(*own[most])), float(np.hypot(*true[most]))

    @property
    def target_leapt(self) -> bool:
        _, parted, own, true = self.parting
        return parted >= LEAP and true > own

    def leap(self) -> Finding | None:
        frame, parted, own, true = self.parting
        if parted < LEAP:
            return None
        moves = f"the target moved {true:.0f} pixels, and the box only {own:.0f}"
        if not self.target_leapt:
            moves = f"the box jumped {own:.0f} pixels, while the target moved {true:.0f}"
        return Finding(Cause.LEAP, f"On {self.named(frame)} {moves}.", frame)

    def slide(self) -> Finding | None:
        span = self.span
        if self.parting[1] >= LEAP or self.unlabelled >= STEADY or span.loss == span.start:
            return None
        gap = np.hypot(*(centers(self.run.boxes[span.loss]) - centers(self.truth[span.loss])))
        sentence = (
            f"With no jump, the box crept away over {counted(span.loss - span.start + 1, 'frame')}, "
            f"until on {self.named(span.loss)} it was {gap:.0f} pixels off the target."
        )
        return Finding(Cause.SLIDE, sentence, span.loss) if np.isfinite(gap) else None

    def _out_of_frame(self) -> Finding | None:
        target = Box(*self.truth[self.frame])
        inside = intersection(target, (0, 0, *self.run.sequence.size)) / (target.w * target.h)
        if not inside < GOOD:
            return None
        sentence = f"On {self.named(self.frame)} only {inside:.0%} of the target was within the picture."
        return Finding(Cause.HIDDEN, sentence, self.frame)
