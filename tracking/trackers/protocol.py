"""What every tracker is: `init` on the first frame, then `update` on each one after."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tracking.errors import InputError
from tracking.geometry import Box, Boxes, Frame, start_box
from tracking.trackers.advice import Advice
from tracking.trackers.parameters import Parameters
from tracking.trackers.showing import Kind, kept, kind_of
from tracking.trackers.threads import one_thread

P = TypeVar("P", bound=Parameters)

NO_BOX = Box(math.nan, math.nan, math.nan, math.nan)
ROUNDING = 1e-3
"""How far a confidence may stray past 0 or 1, as a correlation in single precision does."""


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
    shown: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """What the tracker passed to `show`, by name."""
    shown_boxes: Mapping[str, Box] = field(default_factory=dict, kw_only=True)
    """The part of the frame that a shown value covers."""
    note: str = field(default="", kw_only=True)
    """Why some of it is missing or coarser than it was, if so."""

    @property
    def box(self) -> Box:
        return self.step.box

    @property
    def candidates(self) -> Boxes | None:
        """Every box that the tracker scored on this frame, if it says."""
        return self._boxes("candidates") if "candidates" in self.shown else None

    @property
    def learned_from(self) -> Examples | None:
        """What the model was updated with at the end of this frame, if it was and the tracker says."""
        positives, negatives = self._boxes("positives"), self._boxes("negatives")
        count = len(positives) + len(negatives)
        if not count:
            return None
        return Examples(
            np.full(count, self.index), np.vstack([positives, negatives]), np.arange(count) < len(positives)
        )

    def _boxes(self, name: str) -> Boxes:
        return np.asarray(self.shown.get(name, ()), float).reshape(-1, 4)


class Tracker(ABC, Generic[P]):
    """Subclasses write `start` and `advance`, and draw random numbers only from the generator they are given.

    A pickled tracker is a checkpoint: it continues exactly as the original would.
    """

    parameters_type: ClassVar[type[Parameters]] = Parameters
    checkpoints: ClassVar[bool] = True
    """False for a tracker that cannot be pickled, or does not repeat itself exactly."""
    state_attributes: ClassVar[tuple[str, ...] | None] = None
    """If given, a checkpoint holds these attributes alone, and `__init__` supplies the others, such as weights."""
    explanation: ClassVar[object] = None
    """Its own views in Inspect: a `tracking.figures.Explanation`, or the "module:NAME" of one."""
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
        self.watched = False
        """Whether `show` keeps arrays. It keeps numbers always."""
        self.shown_names: dict[str, Kind] = {}
        self._showing: dict[str, tuple[Any, Box | None]] = {}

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
        return callable(cls.score) and cls.score is not Tracker.score

    def show(self, name: str, value: Any, box: Iterable[float] | None = None) -> None:
        """Offer a number, a curve, a map, a mask, a picture or boxes. `box` is the part of the frame that it covers."""
        if name not in self.shown_names:
            self.shown_names[name] = kind_of(name, value, box is not None)
        if self.shown_names[name] == "number":
            self._showing[name] = float(value), None
        elif self.watched:
            self._showing[name] = kept(value), None if box is None else Box(*map(float, box))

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
        showing, self._showing = self._showing, {}
        internals = result if isinstance(result, Internals) else Internals(self.index, result)
        numbers = {name: value for name, (value, _) in showing.items() if isinstance(value, float)}
        self.internals = replace(
            internals,
            step=_checked_step(internals.step, numbers),
            shown={name: value for name, (value, _) in showing.items()},
            shown_boxes={name: box for name, (_, box) in showing.items() if box},
        )
        return self.internals.step

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__ | {"internals": None, "watched": False}
        if self.state_attributes is None:
            return state
        names = ("parameters", "seed", "index", "frame_shape", "shown_names", *self.state_attributes)
        return {name: state[name] for name in names if name in state}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if self.state_attributes is not None:
            type(self).__init__(self, state["parameters"], state["seed"])
        self.__dict__.update(state)


def _checked_step(step: Step, numbers: Mapping[str, float]) -> Step:
    """The step in its declared types. A box that is missing, empty or NaN means that the target is lost."""
    if not isinstance(step, Step):
        raise InputError(f"A tracker must return a tracking.Step, not {type(step).__name__}.")
    try:
        box = NO_BOX if step.box is None else Box(*map(float, step.box))
    except (TypeError, ValueError):
        raise InputError(f"A step's box is four numbers (x, y, width, height), not {step.box!r}.") from None
    try:
        confidence, angle, status = float(step.confidence), float(step.angle), Status(step.status)
        events = tuple(map(Event, step.events))
        series = {name: float(number) for name, number in {**step.series, **numbers}.items()}
    except (TypeError, ValueError) as error:
        raise InputError(f"A step is not valid: {error}.") from None
    if any(map(math.isinf, box)) or box.w < 0 or box.h < 0:
        raise InputError(f"A step's box must be finite, with no negative size, unlike {tuple(box)}.")
    if any(map(math.isnan, box)) or not (box.w and box.h):
        return Step(NO_BOX, 0.0, Status.LOST, 0.0, events, series)
    if not -ROUNDING <= confidence <= 1 + ROUNDING:
        raise InputError(f"A step's confidence must be from 0 to 1, not {confidence:g}.")
    if not math.isfinite(angle):
        raise InputError(f"A step's angle must be finite, not {angle:g}.")
    return Step(box, min(max(confidence, 0.0), 1.0), status, angle, events, series)


def _checked(frame: Frame) -> Frame:
    if not isinstance(frame, np.ndarray):
        raise InputError(f"A frame must be a NumPy array, not {type(frame).__name__}.")
    if frame.dtype != np.uint8 or frame.ndim != 3 or frame.shape[2] != 3:
        raise InputError(f"A frame must be RGB uint8 of shape (height, width, 3), not {frame.dtype} {frame.shape}.")
    return np.ascontiguousarray(frame)
