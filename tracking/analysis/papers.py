"""A paper's experiment as a sweep. Each tracker's explanation lists its own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tracking.analysis.sweeps import Plan, Source, plan
from tracking.trackers.registry import entries, lookup

PAPER = "paper"


@dataclass(frozen=True)
class PublishedTable:
    source: str
    measure: str
    methods: tuple[str, ...]
    """Registry names, where TrackLens has the method."""
    rows: Mapping[str, tuple[float, ...]]
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The names, in lower case, under which the same footage goes in public data sets."""

    def figures(self, sequence: str) -> dict[str, float]:
        """What the table prints for a sequence, by method. Empty if it does not have that sequence."""
        plain = "".join(filter(str.isalnum, sequence.lower()))
        for name, row in self.rows.items():
            if name.lower() == self.aliases.get(plain, plain).lower():
                return dict(zip(self.methods, row, strict=True))
        return {}


@dataclass(frozen=True)
class Experiment:
    source: str
    question: str
    tracker: str
    """The paper's own."""
    measure: str
    values: tuple[Any, ...]
    table: PublishedTable
    """The paper's figures for the sequences that the experiment used."""
    axis: str = "tracker"
    published: Mapping[Any, float] = field(default_factory=dict)
    """The paper's figure for each value, where it has one for all sequences together."""
    note: str = ""
    rivals: bool = False
    """It is a table of rival trackers, some of which exist only as published figures."""
    over_time: bool = False
    """The paper plots the error on each frame."""

    @property
    def missing(self) -> list[str]:
        """The trackers that the installed OpenCV lacks."""
        return [name for name in self.values if name not in entries()] if self.axis == "tracker" else []

    @property
    def reference(self) -> Any:
        """The paper's own choice, against which the other values are judged."""
        return self.tracker if self.axis == "tracker" else getattr(lookup(self.tracker).parameters(PAPER), self.axis)

    def uses(self, sequence: str) -> bool:
        return bool(self.table.figures(sequence))

    def plan(self, sequences: Iterable[Source], preset: str = PAPER, **options: Any) -> Plan:
        missing = self.missing
        values = [value for value in self.values if value not in missing]
        return plan(sequences, self.tracker, {self.axis: values}, preset=preset, **{"protocol": "otb", **options})
