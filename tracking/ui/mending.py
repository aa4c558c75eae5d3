"""Keeps a target's path up with its key frames, in the background, and says how far that has come."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from tracking.analysis.paths.joining import join
from tracking.analysis.paths.passes import Leg, Passes, follow, stored
from tracking.analysis.paths.path import assembled
from tracking.analysis.paths.stretches import Stretch, stretches
from tracking.errors import InputError
from tracking.figures.shapes import Json, listed
from tracking.geometry import start_box
from tracking.runs import jobs
from tracking.sequences import Sequence
from tracking.sequences.library import Library, Target
from tracking.sequences.library.paths import UNSURE

JOBS_AT_ONCE = 2
LOOK_SECONDS = 0.02
LISTED_FRAMES = 1000
"""A longer leg is listed among the visitor's jobs, where it can be cancelled."""


@dataclass(frozen=True)
class Mending:
    """One visitor's target, over the source's frames `span`."""

    library: Library
    owner: str
    id: str
    span: range

    @property
    def key(self) -> tuple[str, str, range]:
        return self.owner, self.id, self.span

    def start(self, afresh: bool = False) -> "Mender | None":
        """The work on the path, if any is left. `afresh` follows an edit, and also retries work that has stopped."""
        with _lock:
            mender = _menders.get(self.key)
            if mender and not mender.problem:
                if afresh:
                    mender.edited.set()
                return mender
            if mender and not afresh:
                return mender
            _menders.pop(self.key, None)
        if not self.library.target(self.id).pending[self.span.start : self.span.stop].any():
            return None
        with _lock:
            if self.key not in _menders:
                _menders[self.key] = Mender(self)
                _menders[self.key].start()
            return _menders[self.key]

    def finish(self) -> Target:
        """Wait for the whole path."""
        if mender := self.start(afresh=True):
            mender.join()
            if mender.problem:
                raise InputError(mender.problem)
        return self.library.target(self.id)

    def shown(self) -> Json:
        """What the player draws of the path at this moment, by index into the span."""
        mender = self.start()
        target, span, part = self.library.target(self.id), self.span, slice(self.span.start, self.span.stop)
        boxes, pending = target.boxes, target.pending
        passes = mender.so_far() if mender else {}
        for stretch in _pending(target, span):
            frames = slice(stretch.first, stretch.last + 1)
            boxes[frames][pending[frames]] = join(stretch, passes).boxes[pending[frames]]
        states = np.select([target.sure, pending, target.path.states == UNSURE], ["s", "m", "u"], "-")[part]
        problem = mender.problem if mender else ""
        return {
            "boxes": listed(boxes[part], 1),
            "states": "".join(states),
            "keys": [frame - span.start for frame in target.keys if frame in span],
            "review": [frame - span.start for frame in _review(target) if frame in span],
            "undo": target.can_undo,
            "redo": target.can_redo,
            "mending": bool(pending[part].any()) and not problem,
            "problem": problem,
            "summary": f"Sure on {target.sure[part].sum():,} of {len(span):,} frames" if target.keys else "",
            "version": truth_version(target.whole.trim(span.start, span.stop)),
        }


class Mender(threading.Thread):
    """Has the workers track the legs that are missing, and stores each stretch once it is whole."""

    def __init__(self, mending: Mending) -> None:
        super().__init__(name="mender", daemon=True)
        self.mending, self.edited, self.problem = mending, threading.Event(), ""
        self._passes: dict[Leg, Passes] = {}
        self._jobs: dict[Leg, jobs.Job] = {}
        self._kept: set[Stretch] = set()

    def so_far(self) -> dict[Leg, Passes]:
        return {leg: job.preview for leg, job in self._jobs.copy().items() if job.preview is not None} | self._passes

    def run(self) -> None:
        try:
            while self._advance():
                while not (self.edited.wait(LOOK_SECONDS) or any(job.finished for job in self._jobs.values())):
                    pass
        except Exception as error:  # No page is there to catch it, so the player shows it.
            self.problem = str(error) or type(error).__name__
        finally:
            self._cancel(set(self._jobs))

    def _advance(self) -> bool:
        """Whether there is more to wait for."""
        mending = self.mending
        if self.edited.is_set():
            self.edited.clear()
            self._kept.clear()
        target = mending.library.target(mending.id)
        clip = target.whole.with_truth(None)
        wanted = {stretch: _startable(stretch, clip) for stretch in _pending(target, mending.span)}
        legs = [leg for each in wanted.values() for leg in each]
        self._passes = {leg: passes for leg in legs if (passes := self._finished(clip, leg)) is not None}
        self._cancel(self._jobs.keys() - set(legs))
        for leg in sorted(set(legs) - self._passes.keys() - self._jobs.keys(), key=lambda leg: len(leg.frames)):
            if len(self._jobs) < JOBS_AT_ONCE:
                label = f"The path of {target.name} in {clip.name}" * (len(leg.frames) > LISTED_FRAMES)
                self._jobs[leg] = jobs.submit(mending.owner, follow, clip, leg, label=label)
        for stretch, own in wanted.items():
            if stretch not in self._kept and all(leg in self._passes for leg in own):
                path = assembled(dict(stretch.ends), stretch.frames, {stretch: join(stretch, self._passes)})
                review = [stretch.first + index for index in path.review]
                mending.library.keep_path(mending.id, target.anchors, path.boxes, path.sure, review, stretch.first)
                self._kept.add(stretch)
        with _lock:
            if not (more := bool(self._jobs) or self.edited.is_set()):
                del _menders[mending.key]
        return more

    def _finished(self, clip: Sequence, leg: Leg) -> Passes | None:
        if leg in self._passes:
            return self._passes[leg]
        if (job := self._jobs.get(leg)) is None:
            # A key frame that is drawn while its neighbour's leg is under way takes what that has covered.
            longer = (passes for other, passes in self.so_far().items() if other.covers(leg, len(passes)))
            return stored(clip, leg) if (found := next(longer, None)) is None else found[: len(leg.frames)]
        if not job.finished:
            return None
        if job.state != "done":
            raise InputError(job.error or "Mending the path was cancelled. The next edit resumes it.")
        self._passes[leg] = self._jobs.pop(leg).result()
        return self._passes[leg]

    def _cancel(self, legs: set[Leg]) -> None:
        for leg in legs:
            self._jobs.pop(leg).cancel(self.mending.owner)


_menders: dict[Any, Mender] = {}
_lock = threading.Lock()


def truth_version(sequence: Sequence) -> str:
    truth = sequence.truth
    return "" if truth is None else hashlib.sha256(truth.tobytes() + sequence.labelled.tobytes()).hexdigest()


def _pending(target: Target, span: range) -> list[Stretch]:
    """The stretches to compute. Those at the edges of the span reach to the nearest anchors outside it."""
    anchors, pending = target.anchors, target.pending
    first = max((frame for frame in anchors if frame <= span[0]), default=span[0])
    last = min((frame for frame in anchors if frame >= span[-1]), default=span[-1])
    return [each for each in stretches(anchors, range(first, last + 1)) if pending[each.first : each.last + 1].any()]


def _startable(stretch: Stretch, clip: Sequence) -> list[Leg]:
    """A file's box beside a gap can be a sliver at the picture's edge, which no tracker starts from."""
    legs = []
    for leg in stretch.legs:
        with suppress(InputError):
            start_box(leg.box, *clip.size)
            legs.append(leg)
    return legs


def _review(target: Target) -> list[int]:
    """First the frame whose stretch has the most unsure ones."""
    stretch_of = np.searchsorted(sorted(target.anchors), np.arange(len(target.sure)))
    unsure = np.bincount(stretch_of, ~target.sure)
    return sorted(target.review, key=lambda frame: -unsure[stretch_of[frame]])
