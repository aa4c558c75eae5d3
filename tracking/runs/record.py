"""The light record that a run keeps of each frame."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tracking.geometry import Box, Boxes
from tracking.trackers.protocol import Event, Status, Step
from tracking.trackers.showing import Kind

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Record:
    boxes: Boxes
    angles: Vector
    confidences: Vector
    statuses: tuple[Status, ...]
    events: tuple[tuple[Event, ...], ...]
    series: Mapping[str, Vector]
    seconds: Vector
    """The processor time that the tracker took on each frame."""
    shown_names: Mapping[str, Kind] = field(default_factory=dict)
    extended: bool = False
    """Whether the tracker has a class of internals of its own."""
    costly: bool = False
    """Whether the tracker is too slow to replay, or cannot be restored midway."""

    def __len__(self) -> int:
        return len(self.boxes)

    @classmethod
    def of(cls, timed_steps: Iterable[tuple[Step, float]], count: int) -> "Record":
        boxes, (angles, confidences, seconds) = np.empty((count, 4)), np.empty((3, count))
        statuses, events = [], []
        series: dict[str, Vector] = {}
        for index, (step, taken) in zip(range(count), timed_steps, strict=True):
            boxes[index], angles[index], confidences[index], seconds[index] = (
                step.box,
                step.angle,
                step.confidence,
                taken,
            )
            statuses.append(Status(step.status))
            events.append(tuple(step.events))
            for name, number in step.series.items():
                if name not in series:
                    series[name] = np.full(count, np.nan)
                series[name][index] = number
        return cls(boxes, angles, confidences, tuple(statuses), tuple(events), series, seconds)

    def before(self, index: int) -> "Record":
        """Enough of the first frames for `holds`."""
        return replace(self, boxes=self.boxes[:index])

    def holds(self, index: int, step: Step) -> bool:
        """Whether this is exactly the step of that frame."""
        own = self.step(index)
        numbers = {name: number for name, number in step.series.items() if not np.isnan(number)}
        return np.array_equal(own.box, step.box, equal_nan=True) and own == replace(step, box=own.box, series=numbers)

    def step(self, index: int) -> Step:
        return Step(
            Box(*self.boxes[index].tolist()),
            float(self.confidences[index]),
            self.statuses[index],
            float(self.angles[index]),
            self.events[index],
            {name: float(values[index]) for name, values in self.series.items() if not np.isnan(values[index])},
        )
