"""A parameter is declared once. Widgets, options, links, sweep axes and the manual all read that declaration."""

import dataclasses
import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from tracking.errors import InputError

Value = bool | int | float | str

_SWITCH_WORDS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


@dataclass(frozen=True)
class Declaration:
    """All that any interface needs to know about one parameter. Its type is its default's type."""

    default: Value
    help: str
    name: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    unit: str = ""
    symbol: str = ""
    """The paper's symbol, if it has one."""
    group: str = "General"
    advanced: bool = False
    """Folded away in the app."""
    fixed: bool = False
    """Shapes the stored model, so it cannot change in the middle of a run."""
    part: str = ""
    """For a parameter of an optional part: "name" of the switch that adds the part, or "name=choice"."""

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def read(self, value: object) -> Value:
        """Check a value, given as itself or as text, and return it in the parameter's own type."""
        text = str(value).strip().lower()
        if isinstance(self.default, bool):
            if text not in _SWITCH_WORDS:
                raise InputError(f"{self.name} must be true or false, not {value!r}.")
            return _SWITCH_WORDS[text]
        if isinstance(self.default, str):
            for choice in self.choices:
                if choice.lower() == text:
                    return choice
            raise InputError(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}.")
        try:
            number = float(text if isinstance(value, str | bool) else value)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise InputError(f"{self.name} must be a number, not {value!r}.") from None
        if not (math.isfinite(number) and self.low <= number <= self.high):
            raise InputError(f"{self.name} must be between {self.low:g} and {self.high:g}, not {value}.")
        if isinstance(self.default, float):
            return number
        if not number.is_integer():
            raise InputError(f"{self.name} must be a whole number, not {value}.")
        return int(number)


def parameter(default: Value, **details: Any) -> Any:
    """Declare a field of a `Parameters` dataclass. `details` are the fields of `Declaration`."""
    return dataclasses.field(default=default, metadata={"declaration": Declaration(default, **details)})


@dataclass(frozen=True)
class Parameters:
    """A tracker's settings. Subclass it as a frozen dataclass whose defaults are the `tuned` preset."""

    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {"tuned": {}}
    """Each preset's differences from the defaults."""

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        return {
            field.name: dataclasses.replace(field.metadata["declaration"], name=field.name)
            for field in dataclasses.fields(cls)
        }

    @classmethod
    def preset(cls, name: str) -> Self:
        if name.lower() not in cls.presets:
            raise InputError(f"There is no preset {name!r} for this tracker. Choose from {', '.join(cls.presets)}.")
        return cls().changed(**cls.presets[name.lower()])

    def changed(self, /, **changes: object) -> Self:
        """A copy with these values, each checked against its declaration."""
        declarations = self.declarations()
        for name in sorted(changes.keys() - declarations.keys()):
            close = difflib.get_close_matches(name.lower(), declarations, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(declarations) or 'none'}."
            raise InputError(f"This tracker has no parameter {name!r}. {hint}")
        checked: dict[str, Any] = {name: declarations[name].read(value) for name, value in changes.items()}
        return dataclasses.replace(self, **checked)

    def in_use(self) -> dict[str, Declaration]:
        """The declarations, less those of parts that these settings leave out."""
        declarations = self.declarations()

        def used(name: str) -> bool:
            switch, _, choice = declarations[name].part.partition("=")
            return not switch or (getattr(self, switch) == (choice or True) and used(switch))

        return {name: declared for name, declared in declarations.items() if used(name)}

    def values(self) -> dict[str, Value]:
        return dataclasses.asdict(self)
