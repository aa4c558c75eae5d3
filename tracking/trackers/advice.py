"""A tracker's own remedies for each cause of drift."""

from collections.abc import Mapping
from dataclasses import dataclass

from tracking.trackers.parameters import Parameters, Value


@dataclass(frozen=True)
class Times:
    """A multiple of a parameter's present value."""

    factor: float


@dataclass(frozen=True)
class Advice:
    title: str
    causes: tuple[str, ...]
    """The values of the `Cause`s that it may cure."""
    settings: Mapping[str, Value | Times]

    def changes(self, parameters: Parameters) -> dict[str, Value]:
        """The values that following it would change, within each parameter's range."""
        declarations, values, changes = parameters.declarations(), parameters.values(), {}
        for name, setting in self.settings.items():
            if isinstance(setting, Times):
                declared = declarations[name]
                number = min(max(float(f"{float(values[name]) * setting.factor:.3g}"), declared.low), declared.high)
                setting = round(number) if isinstance(declared.default, int) else number
            if setting != values[name]:
                changes[name] = setting
        return changes
