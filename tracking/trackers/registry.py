"""Every tracker by name. Listing them, or their parameters, imports none of their numeric code."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tracking.errors import InputError
from tracking.trackers.mkb.parameters import MkbParameters
from tracking.trackers.parameters import Parameters, Value
from tracking.trackers.protocol import Tracker
from tracking.trackers.wmil.parameters import WmilParameters


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    summary: str
    parameters_type: type[Parameters]
    implementation: str | type[Tracker[Any]]
    """The class, or its `module:Class` path."""
    overrides: Mapping[str, Value] = field(default_factory=dict)
    """What makes a named variant differ from the tracker that it is built on."""

    def parameters(self, preset: str = "tuned", /, **changes: object) -> Parameters:
        return self.parameters_type.preset(preset).changed(**{**self.overrides, **changes})

    def load(self) -> type[Tracker[Any]]:
        source = self.implementation
        return pkgutil.resolve_name(source) if isinstance(source, str) else source

    def variant(self, name: str, title: str, summary: str, **overrides: Value) -> "Entry":
        return replace(self, name=name, title=title, summary=summary, overrides=overrides)


MKB = Entry(
    "mkb",
    "MKB",
    "Boosts twelve single-kernel SVMs, under locality affinity constraints.",
    MkbParameters,
    "tracking.trackers.mkb.tracker:MkbTracker",
)
WMIL = Entry(
    "wmil",
    "WMIL",
    "Selects weak classifiers by a bag likelihood that superpixels weight.",
    WmilParameters,
    "tracking.trackers.wmil.tracker:WmilTracker",
)

_entries = {entry.name: entry for entry in (MKB, WMIL)}


def entries() -> dict[str, Entry]:
    return dict(_entries)


def lookup(name: str) -> Entry:
    available = entries()
    if name.lower() not in available:
        raise InputError(f"There is no tracker {name!r}. Choose from {', '.join(available)}.")
    return available[name.lower()]


def register(name: str, tracker: type[Tracker[Any]], title: str = "") -> None:
    """Add a tracker of your own."""
    summary = (tracker.__doc__ or "").strip().partition("\n")[0]
    _entries[name.lower()] = Entry(name.lower(), title or name, summary, tracker.parameters_type, tracker)


def create(name: str, preset: str = "tuned", seed: int = 0, **parameters: object) -> Tracker[Any]:
    """A new tracker, with a preset's parameters and any changes to them."""
    entry = lookup(name)
    return entry.load()(entry.parameters(preset, **parameters), seed)
