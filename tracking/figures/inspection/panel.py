"""What a view is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
import plotly.graph_objects as go

from tracking.errors import InputError
from tracking.figures.shapes import Heatmap, Shape
from tracking.geometry import Box, Frame
from tracking.runs import Run
from tracking.trackers.protocol import Event, Internals

T = TypeVar("T", bound=Internals)

START_NOTE = "The start box is given, not searched for."


@dataclass(frozen=True)
class Focus:
    """Where the user is looking."""

    run: Run
    frame: int
    """An index into the run. People see `number`."""
    choice: str = ""
    """One of the view's options. It may come from a link or from another frame, so it need not be valid."""
    point: tuple[float, float] | None = None
    """Where the user last clicked in the picture."""
    box: Box | None = None
    """A probe of any size, in place of one at `point`."""

    @classmethod
    def replayed(cls, run: Run, pixels: Frame, internals: Internals) -> "Focus":
        focus = cls(run, internals.index)
        vars(focus).update(pixels=pixels, internals=internals)
        return focus

    @cached_property
    def internals(self) -> Internals:
        return self.run.inspect(self.frame)

    @cached_property
    def pixels(self) -> Frame:
        return self.run.sequence[self.frame]

    @property
    def number(self) -> int:
        """The frame's number in the source clip."""
        return self.run.sequence.start + self.frame

    @property
    def started(self) -> bool:
        """Whether the tracker was handed its box on this frame."""
        return bool(self.run.recipe.box_at(self.frame))

    @property
    def previous_box(self) -> Box:
        """Where the tracker had the target before this frame."""
        return Box(*self.run.boxes[self.frame - (not self.started)].tolist())

    def of(self, kind: type[T]) -> T:
        """The internals, which must be of this kind."""
        if not isinstance(self.internals, kind):
            raise InputError(f"{self.run.recipe.entry.title} does not compute what this figure shows.")
        return self.internals

    def chosen(self, options: Mapping[str, str]) -> str:
        return self.choice if self.choice in options else next(iter(options), "")


@dataclass(frozen=True, eq=False)
class Card:
    """One step in the diagram of an algorithm."""

    title: str
    numbers: str
    """What came of the step on this frame, in a few words of plain text."""
    view: str
    """The view that it leads to."""
    window: Box
    """The part of the picture to show."""
    shapes: Sequence[Shape] = ()
    source: str = ""
    """Where the paper has it, such as "Eq. 8"."""
    choice: str = ""
    picture: Frame | None = None
    """In place of the frame."""
    idle: bool = False
    """The step did not run on this frame."""


@dataclass(frozen=True)
class Panel:
    """One view of one frame."""

    reading: str
    """One sentence on how to read it, in Markdown."""
    equation: str = ""
    """LaTeX, with this frame's numbers."""
    figure: go.Figure | None = None
    timelines: tuple[Callable[[Run], go.Figure], ...] = ()
    """Charts of the whole run, whose x is the frame's number."""
    shapes: Sequence[Shape] = ()
    """Drawn on the video."""
    map: Heatmap | None = None
    """Laid over the video, with its label, its colour bar and its values under the pointer."""
    note: str = ""
    """What is particular to this frame."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Each choice's label. Clicking a point whose `customdata` is a choice picks it too."""
    chosen: str | None = None
    """The option shown, where the view follows a choice that has another name on this frame."""
    stops: Sequence[int] = ()
    """Frames worth jumping between."""
    stop_name: str = "update"
    in_order: bool = False
    """The options are the stages of a frame, and the next frame's first follows the last."""
    cards: Sequence[Card] = ()


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError(f"There is no {name} {value!r} here. Choose from {', '.join(map(str, choices))}.")


def truth_at(run: Run, frame: int) -> Box | None:
    truth = run.sequence.truth
    return None if truth is None or np.isnan(truth[frame]).any() else Box(*truth[frame].tolist())


def frames_with(run: Run, *events: Event) -> list[int]:
    return [frame for frame, happened in enumerate(run.events) if happened and not set(events).isdisjoint(happened)]


def last_learned(run: Run, frame: int) -> int:
    """The latest frame, up to this one, from which the tracker learned."""
    return next(earlier for earlier in range(frame, -1, -1) if Event.PAUSED not in run.events[earlier])


def signed(value: float, digits: int = 2) -> str:
    """A number with a true minus sign, for labels."""
    return f"{value:+.{digits}f}".replace("-", "−")
