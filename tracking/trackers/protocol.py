"""What every tracker is: `init` on the first frame, then `update` on each one after."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tracking.errors import InputError
from tracking.geometry import Box, Boxes, Frame, start_box
from tracking.trackers.advice import Advice
from tracking.trackers.parameters import Parameters
from tracking.trackers.threads import one_thread

P = TypeVar("P", bound=Parameters)


class Status(StrEnum):
    TRACKING = "tracking"
    UNCERTAIN = "uncertain"
    LOST = "lost"
    RECOVERED = "recovered"


class Event(StrEnum):
    """Something that happened on one frame."""

    UPDATE = "update"
    """The appearance model was rebuilt: MKB's retraining, or WMIL's re-clustering."""
    UPDATE_REJECTED = "update rejected"
    """Boosting found no useful SVM, so the previous classifier stays."""
    PAUSED = "paused"
    """Nothing was learned from this frame."""
    DRIFT = "drift"
    """The tracker's own test for drift fired."""
    RECOVERY = "recovery"
    """A search of a wider region moved the box."""


@dataclass(frozen=True)
class Step:
    """The light result of one frame."""

    box: Box
    confidence: float = 1.0
    status: Status = Status.TRACKING
    angle: float = 0.0
    """Degrees clockwise about the centre of `box`, for a tracker that estimates rotation."""
    events: tuple[Event, ...] = ()
    series: Mapping[str, float] = field(default_factory=dict)
    """A few numbers that a run keeps for its timelines."""


@dataclass(frozen=True, eq=False)
class Examples:
    """The boxes that went into one update of a model."""

    frames: NDArray[np.intp]
    """(N,): the frame that each was cut from."""
    boxes: Boxes
    positive: NDArray[np.bool_]


@dataclass(frozen=True)
class Internals:
    """What a tracker computed on one frame. The papers' trackers extend it."""

    index: int
    step: Step

    @property
    def box(self) -> Box:
        return self.step.box

    @property
    def candidates(self) -> Boxes | None:
        """Every box that the tracker scored on this frame, if it says."""
        return None

    @property
    def learned_from(self) -> Examples | None:
        """What the model was updated with at the end of this frame, if it was and the tracker says."""
        return None


class Tracker(ABC, Generic[P]):
    """Subclasses write `start` and `advance`, and draw random numbers only from the generator they are given.

    A pickled tracker is a checkpoint: it continues exactly as the original would.
    """

    parameters_type: ClassVar[type[Parameters]] = Parameters
    checkpoints: ClassVar[bool] = True
    """False for a tracker that cannot be pickled."""
    advice: ClassVar[tuple[Advice, ...]] = ()
    """What to try first for each cause of drift."""

    def __init__(self, parameters: P, seed: int = 0) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"The seed must be a whole number of 0 or more, not {seed!r}.")
        self.parameters = parameters
        self.seed = int(seed)
        self.index = -1
        self.frame_shape: tuple[int, ...] = ()
        self.internals: Internals | None = None
        """The latest frame's internals. They only refer to arrays that the step made anyway."""

    @abstractmethod
    def start(self, frame: Frame, box: Box, random: np.random.Generator) -> Step | Internals:
        """Forget everything, and learn the target from its box."""

    @abstractmethod
    def advance(self, frame: Frame, random: np.random.Generator) -> Step | Internals:
        """Find the target in the next frame."""

    def score(self, frame: Frame, boxes: Boxes) -> NDArray[np.floating[Any]]:
        """Optional: the (N,) scores of (N, 4) boxes on any frame, under the present model, which must not change."""
        raise NotImplementedError

    @classmethod
    def scores(cls) -> bool:
        """Whether the tracker has a `score`."""
        return cls.score is not Tracker.score

    def init(self, frame: Frame, box: Iterable[float], index: int = 0) -> Step:
        """Start from `box`. `index` is the frame's number, for a restart in the middle of a run."""
        frame = _checked(frame)
        checked_box = start_box(box, frame.shape[1], frame.shape[0])
        self.index, self.frame_shape = index, frame.shape
        with one_thread():
            return self._keep(self.start(frame, checked_box, self._random()))

    def update(self, frame: Frame) -> Step:
        if self.index < 0:
            raise InputError("Call init with the first frame and a box before update.")
        frame = _checked(frame)
        if frame.shape != self.frame_shape:
            now, first = (f"{shape[1]}×{shape[0]}" for shape in (frame.shape, self.frame_shape))
            raise InputError(f"Frame {self.index + 1} is {now}, but the first frame was {first}.")
        self.index += 1
        with one_thread():
            return self._keep(self.advance(frame, self._random()))

    def change(self, /, **changes: object) -> None:
        """Use other parameter values from the next frame on."""
        changed, declarations = self.parameters.changed(**changes), self.parameters.declarations()
        for name in changes:
            if declarations[name].fixed and getattr(changed, name) != getattr(self.parameters, name):
                raise InputError(f"{name} cannot change in the middle of a run, because the model is built on it.")
        self.parameters = changed

    def _random(self) -> np.random.Generator:
        return np.random.default_rng((self.seed, self.index))

    def _keep(self, result: Step | Internals) -> Step:
        self.internals = result if isinstance(result, Internals) else Internals(self.index, result)
        return self.internals.step

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"internals": None}


def _checked(frame: Frame) -> Frame:
    if not isinstance(frame, np.ndarray):
        raise InputError(f"A frame must be a NumPy array, not {type(frame).__name__}.")
    if frame.dtype != np.uint8 or frame.ndim != 3 or frame.shape[2] != 3:
        raise InputError(f"A frame must be RGB uint8 of shape (height, width, 3), not {frame.dtype} {frame.shape}.")
    return np.ascontiguousarray(frame)
