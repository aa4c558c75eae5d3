"""A run on frames that are still arriving. It steps as the engine does, so its frames and recipe give it again."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tracking import limits
from tracking.errors import InputError, TrackerError
from tracking.geometry import Box, Frame
from tracking.runs.recipe import Recipe
from tracking.sequences import Sequence
from tracking.trackers.custom import described
from tracking.trackers.entry import Entry
from tracking.trackers.parameters import Parameters
from tracking.trackers.protocol import Status, Tracker
from tracking.trackers.registry import lookup


@dataclass(frozen=True)
class Settings:
    entry: Entry
    preset: str
    seed: int
    parameters: Parameters

    @classmethod
    def of(cls, tracker: str, preset: str, seed: int, changes: Mapping[str, object]) -> "Settings":
        entry = lookup(tracker)
        return cls(entry, entry.preset_name(preset), seed, entry.parameters(preset, **changes))

    def differences(self, earlier: "Settings") -> dict[str, Any]:
        return dict(self.parameters.values().items() - earlier.parameters.values().items())

    def continues(self, earlier: "Settings") -> bool:
        """Whether a tracker can change to these in the middle of a run."""
        declarations = self.parameters.declarations()
        same = (self.entry.name, self.preset, self.seed) == (earlier.entry.name, earlier.preset, earlier.seed)
        return same and not any(declarations[name].fixed for name in self.differences(earlier))


@dataclass(frozen=True)
class _Noted:
    index: int
    settings: Settings
    box: Box
    sure: bool


class LiveRun:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        """May be replaced between frames."""
        self.tracker: Tracker[Any] | None = None
        self._start: Iterable[float] | None = None
        self._noted: deque[_Noted] = deque(maxlen=limits.CAMERA_FRAMES)

    def start_from(self, box: Iterable[float]) -> None:
        """Begin afresh on the next frame."""
        self._start = box

    def step(self, frame: Frame) -> Tracker[Any]:
        """The tracker after this frame. Settings that it cannot change to start it afresh from its last box."""
        settings, tracker, start = self.settings, self.tracker, self._start
        self.tracker = self._start = None
        if start is None and tracker and not settings.continues(self._noted[-1].settings):
            start = next(each.box for each in reversed(self._noted) if each.sure or each is self._noted[0])
        try:
            if start is not None:
                self._noted.clear()
                tracker = settings.entry.load()(settings.parameters, settings.seed)
                tracker.watched = True
                step, box = tracker.init(frame, start), Box(*map(float, start))
            elif tracker is None:
                raise InputError("Draw a box around the target.")
            else:
                if changes := settings.differences(self._noted[-1].settings):
                    tracker.change(**changes)
                box = (step := tracker.update(frame)).box
        except InputError:
            raise
        except Exception as error:
            cause = described(error, settings.entry.dependencies)
            raise TrackerError(f"{settings.entry.title} failed: {cause}") from error
        self._noted.append(_Noted(tracker.index, settings, box, step.status in (Status.TRACKING, Status.RECOVERED)))
        self.tracker = tracker
        return tracker

    def first_sure(self, index: int) -> int:
        """The first frame from this one on at which a run can start."""
        for each in self._noted:
            if each.index >= index and (each.sure or each.index == 0) and np.isfinite(each.box).all():
                return each.index
        raise InputError("The target was not in sight in these frames, so there is no box to start their run from.")

    def recipe(self, sequence: Sequence, first: int = 0) -> Recipe:
        """For the frames from `first` on. From frame 0 it is this very run, with a fork for each change of settings."""
        start, *rest = [each for each in self._noted if first <= each.index < first + len(sequence)]
        now = start.settings
        recipe = Recipe.of(sequence, now.entry.name, start.box, now.preset, now.seed, now.parameters.values())
        for each in rest:
            if each.settings is not now and (changes := each.settings.differences(now)):
                recipe = recipe.forked(each.index - first, **changes)
            now = each.settings
        return recipe
