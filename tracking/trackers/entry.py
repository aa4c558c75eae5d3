"""What is known about a tracker without loading it."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tracking.errors import InputError
from tracking.trackers.baselines import opencv
from tracking.trackers.dependencies import Dependencies
from tracking.trackers.parameters import Parameters, Value
from tracking.trackers.protocol import Tracker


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
    variant_of: str = ""
    random: bool = True
    """False for a tracker whose result does not depend on the seed."""
    dependencies: Dependencies | None = None
    """For a user's own tracker, the files that decide what it does."""
    fault: str = ""
    """Why its file no longer loads."""
    full_name: str = ""
    paper: str = ""
    """The citation of the paper that it implements."""
    tuned: str = ""
    """One line on what the `tuned` preset adds to the paper."""
    stand_in: bool = False
    """It only approximates the published tracker of this name."""

    @property
    def family(self) -> str:
        return self.variant_of or self.name

    @property
    def revision(self) -> str:
        """For a user's own tracker, a fingerprint of its code and data."""
        return f"{self.load().__qualname__}-{self.dependencies.revision}" if self.dependencies else ""

    @property
    def inspectable(self) -> bool:
        """Whether the tracker's state can be restored at any frame."""
        return self is not IMPORTED and self.load().checkpoints

    @property
    def installed(self) -> bool:
        source = self.implementation
        return not (isinstance(source, type) and issubclass(source, opencv.OpenCvTracker) and not source.factory())

    def parameters(self, preset: str = "tuned", /, **changes: object) -> Parameters:
        return self.parameters_type.preset(self.preset_name(preset)).changed(**{**self.overrides, **changes})

    def preset_name(self, preset: str) -> str:
        """A tracker with no presets of its own answers to `paper` too, so it can join any comparison."""
        return "tuned" if preset.lower() == "paper" and len(self.parameters_type.presets) == 1 else preset.lower()

    def load(self) -> type[Tracker[Any]]:
        if self is IMPORTED:
            raise InputError("An imported result has no tracker behind it, so it cannot be run or forked.")
        if self.fault:
            raise InputError(self.fault)
        source = self.implementation
        return pkgutil.resolve_name(source) if isinstance(source, str) else source

    def variant(self, name: str, title: str, summary: str, **overrides: Value) -> "Entry":
        return replace(self, name=name, title=title, summary=summary, overrides=overrides, variant_of=self.name)

    def standing_in(self) -> "Entry":
        return replace(self, stand_in=True)


IMPORTED = Entry("imported", "Imported", "Boxes read from another tracker's result file.", Parameters, "")
