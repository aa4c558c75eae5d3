"""What a view is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import plotly.graph_objects as go

from tracking.errors import InputError
from tracking.figures.shapes import Shape
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.protocol import Event, Internals

T = TypeVar("T", bound=Internals)

START_NOTE = "The start box is given, not searched for."


@dataclass(frozen=True)
class Focus:
    """Where the user is looking."""

    run: Run
    frame: int
    choice: str = ""
    """One of the view's options. It may come from a link or from another frame, so it need not be valid."""
    point: tuple[float, float] | None = None
    """Where the probe was placed."""

    def chosen(self, options: Mapping[str, str]) -> str:
        return self.choice if self.choice in options else next(iter(options), "")


@dataclass(frozen=True)
class Panel:
    """One view of one frame."""

    reading: str
    """One sentence on how to read it, in Markdown."""
    equation: str
    """LaTeX, with this frame's numbers."""
    figure: go.Figure | None = None
    timelines: tuple[Callable[[Run], go.Figure], ...] = ()
    """Charts of the whole run, whose x is the frame."""
    shapes: Sequence[Shape] = ()
    """Drawn on the video."""
    note: str = ""
    """What is particular to this frame."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Each choice's label. Clicking a point whose `customdata` is a choice picks it too."""
    stops: Sequence[int] = ()
    """Frames worth jumping between."""
    stop_name: str = "update"


def internals_of(run: Run, frame: int, kind: type[T]) -> T:
    internals = run.inspect(frame)
    if not isinstance(internals, kind):
        raise InputError(f"{run.recipe.entry.title} does not compute what this figure shows.")
    return internals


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
    frame = run.inspect(frame).index
    return next(earlier for earlier in range(frame, -1, -1) if Event.PAUSED not in run.events[earlier])


def signed(value: float, digits: int = 2) -> str:
    """A number with a true minus sign, for labels."""
    return f"{value:+.{digits}f}".replace("-", "−")
