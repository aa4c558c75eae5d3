"""The door: what a tracker class names as its `explanation`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from tracking.figures import style
from tracking.figures.inspection.panel import Card, Focus, Panel
from tracking.figures.inspection.toy import Toy
from tracking.figures.shapes import ColorBar, Heatmap, Shape
from tracking.runs import Run
from tracking.trackers.threads import one_thread

if TYPE_CHECKING:
    from tracking.analysis.papers import Experiment


def always(run: Run) -> bool:
    return True


@dataclass(frozen=True)
class View:
    """One way to look at a frame."""

    title: str
    build: Callable[[Focus], Panel]
    applies: Callable[[Run], bool] = always
    """Whether a run has it, as when it shows an optional part."""
    pointed: bool = False
    """It reads `Focus.point`, so a click in the video stays in it."""
    chooses: str = ""
    """What its options are. A choice carries over between views that choose the same thing."""

    def panel(self, focus: Focus) -> Panel:
        with one_thread():  # As the tracker itself runs, so that its numbers come out the same.
            return self.build(focus)


@dataclass(frozen=True)
class LayerKind:
    """Shapes for every frame, which play with the video and go into exports."""

    title: str
    draw: Callable[[Focus], Iterable[Shape]]
    bar: ColorBar | None = None
    """Colours its heatmaps. By default it is fitted to their values over the run."""
    applies: Callable[[Run], bool] = always


class Gauge(NamedTuple):
    label: str
    value: float
    color: str = style.ACCENT


@dataclass(frozen=True)
class Live:
    """One frame of a camera: what lies over the picture, and the bars beside it."""

    map: Heatmap | None = None
    shapes: Sequence[Shape] = ()
    title: str = ""
    gauges: Sequence[Gauge] = ()


@dataclass(frozen=True)
class Explanation:
    """A tracker's own account of itself. Names go into links, and replace the general views and layers of that name."""

    views: Mapping[str, View] = field(default_factory=dict)
    layers: Mapping[str, LayerKind] = field(default_factory=dict)
    diagram: Callable[[Focus], Sequence[Card]] | None = None
    """The algorithm's steps on one frame."""
    experiments: Mapping[str, "Experiment"] = field(default_factory=dict)
    toys: Mapping[str, Toy] = field(default_factory=dict)
    """For lessons."""
    live: Callable[[Any], Live] | None = None
    """From a frame's internals, since a camera has no run yet. It is called on every frame, so it must be quick."""
