"""A lesson's numbers, measured on its runs, and the claims that it makes about them.

A fact is read from the data of a figure, so that the text quotes what the class sees.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracking.figures.inspection.catalog import toys, views_of
from tracking.figures.inspection.layers import drawing_fingerprint
from tracking.figures.inspection.panel import Focus
from tracking.lessons.lesson import Lesson, Moment, Step
from tracking.runs import Run, cache
from tracking.trackers.protocol import Event, Status

Facts = Mapping[str, float]

_SUMMARIES: dict[str, Callable[[NDArray[np.float64]], Any]] = {
    "mean": np.mean,
    "sum": np.sum,
    "min": np.min,
    "max": np.max,
    "count": len,
    "first": lambda values: values[0],
    "last": lambda values: values[-1],
}


@dataclass(frozen=True)
class Measure:
    """One column of one run's data, summed up in one number."""

    column: str
    run: str = ""
    toy: str = ""
    """In place of a run: a toy's figure, on its points as they start."""
    take: str = "mean"
    view: str = ""
    """Whose data it is. Without one, the columns are frame, overlap, confidence, and each series, event and status."""
    frame: Moment | None = None
    """With a `view`, the frame to look at. Without a frame, its charts over time give the data."""
    choice: str = ""
    where: Mapping[str, Any] = field(default_factory=dict)
    """Keeps the rows whose column has this value, or lies within this [low, high]."""

    def of(self, run: Run | None, known: Facts) -> float:
        """NaN if no row is left, or if the frame is a fact that is itself NaN."""
        if isinstance(self.frame, str) and math.isnan(known[self.frame]):
            return math.nan
        table = self._table(run, known)
        values = np.array(table[self.column], float)
        kept = ~np.isnan(values)
        for name, wanted in self.where.items():
            if isinstance(wanted, list):
                low, high = (known[end] if isinstance(end, str) else end for end in wanted)
                kept &= (np.array(table[name], float) >= low) & (np.array(table[name], float) <= high)
            else:
                kept &= np.array(table[name]) == wanted
        return float(_SUMMARIES[self.take](values[kept])) if kept.any() or self.take == "count" else math.nan

    def _table(self, run: Run | None, known: Facts) -> Mapping[str, Any]:
        if run is None:
            toy = toys()[self.toy]
            figure = toy.build(toy.points, toy.chosen(self.choice))[0].figure
            assert figure
            return figure.layout.meta["table"]
        if not self.view:
            events = {str(event): [event in happened for happened in run.events] for event in Event}
            events |= {str(status): [status is each for each in run.statuses] for status in Status}
            return {"frame": range(len(run)), "overlap": run.overlaps, "confidence": run.confidences} | {
                **run.series,
                **events,
            }
        panel = views_of(run)[self.view].panel(Focus(run, frame_of(self.frame or 0, known), self.choice))
        figures = [timeline(run) for timeline in panel.timelines] if self.frame is None else [panel.figure]
        return next(table for each in figures if each and self.column in (table := each.layout.meta["table"]))


def frame_of(moment: Moment, facts: Facts) -> int:
    """The first frame stands in for an event that did not happen."""
    return int(np.nan_to_num(facts[moment])) if isinstance(moment, str) else moment


def facts_of(lesson: Lesson, runs: Mapping[str, Run]) -> Facts:
    def measure() -> Facts:
        known: dict[str, float] = {}
        for name, fact in lesson.facts.items():
            known[name] = Measure(**fact).of(runs[fact["run"]] if "run" in fact else None, known)
        return known

    if not lesson.facts:
        return {}
    code = cache.source_fingerprint(Path(__file__).parent), drawing_fingerprint()
    return cache.value("lessons", repr((lesson.facts, [run.key for run in runs.values()], code)), measure)


def holds(claim: str, facts: Facts) -> bool:
    """Whether a claim such as "with > 2 * without + 0.1" is true. Each side is a sum of products."""

    def value(side: str) -> float:
        terms = ([factor.strip() for factor in term.split("*")] for term in side.split("+"))
        return sum(math.prod(facts[each] if each in facts else float(each) for each in term) for term in terms)

    left, sign, right = re.split("([<>])", claim)
    return value(left) < value(right) if sign == "<" else value(left) > value(right)


def filled(text: str, facts: Facts) -> str:
    """A text with its facts put in, as in "{gain:.2f}"."""
    return re.sub(r"(?<![\w.])-(?=\d)", "−", text.format_map(facts))


def unusual(step: Step) -> str:
    """What stands in place of an answer whose claims do not hold."""
    return (
        "Rounding differs between processors, and tracking amplifies it. "
        f"The usual answer is **{step.correct}**, but this run does not bear it out."
    )
