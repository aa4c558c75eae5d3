"""What a sweep can vary, and the values that it takes.

An axis is a tracker's parameter, a scene's setting ("scene.occlusion"), "tracker", or "without", which switches off one
of the tracker's parts at a time.
"""

import itertools
import math
from collections.abc import Iterable, Mapping

import numpy as np

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.scenes import Scene
from tracking.trackers.parameters import Declaration, Value
from tracking.trackers.registry import entries, lookup

SCENE = "scene."
WITHOUT, NOTHING = "without", "nothing"


def read_tracker(text: str, preset: str = "tuned") -> tuple[str, str, dict[str, str]]:
    """The name, preset and changes in NAME[:PRESET][:KEY=VALUE…]."""
    name, *rest = text.strip().removeprefix("opencv:").split(":")
    if rest and "=" not in rest[0]:
        preset = rest.pop(0)
    return lookup(name).name, preset, dict(map(read_assignment, rest))


def read_assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise InputError(f"A setting is written KEY=VALUE, not {text!r}.")
    return name.strip().replace("-", "_"), value.strip()


def read_axis(
    name: str,
    values: Iterable[object] | None,
    grid: Mapping[str, Iterable[object] | None],
    tracker: str,
    preset: str,
    parameters: Mapping[str, object],
) -> tuple[str, list[Value]]:
    """One axis of `grid`: its name, and its checked values."""
    name = name.strip().replace("-", "_")
    checked: list[Value]
    if name == "tracker":
        names = [name for name in ("mkb", "wmil", "csrt") if name in entries()] if values is None else values
        checked = [str(item).strip() for item in (names.split(",") if isinstance(names, str) else names)]
    else:
        if "tracker" in grid:
            tracker = str(read_axis("tracker", grid["tracker"], {}, tracker, preset, parameters)[1][0])
        declaration, current = declaration_of(name, tracker, preset, parameters)
        if values is None:
            checked = suggested_values(declaration, current)
        elif isinstance(values, str) or not isinstance(values, Iterable):
            checked = read_values(str(values), declaration)
        else:
            checked = [declaration.read(value) for value in itertools.islice(values, limits.SWEEP_RUNS + 1)]
    if not checked:
        raise InputError(f"Give at least one value for {name}.")
    return name, list(dict.fromkeys(checked))


def read_values(text: str, declaration: Declaration) -> list[Value]:
    """An axis's values from "1, 2, 5", or from "LOW:HIGH:COUNT" for evenly spaced ones."""
    if text.count(":") != 2 or isinstance(declaration.default, bool | str):
        return [declaration.read(part) for part in text.split(",") if part.strip()]
    low, high, count = text.split(":")
    steps = Declaration(5, "", "The number of values", 1, limits.SWEEP_RUNS).read(count)
    return _rounded(np.linspace(float(declaration.read(low)), float(declaration.read(high)), int(steps)), declaration)


def suggested_values(declaration: Declaration, current: Value) -> list[Value]:
    """Every choice, or about five numbers that include the current one."""
    if isinstance(current, bool | str):
        return [False, True] if isinstance(current, bool) else list(declaration.choices)
    low, high = declaration.low, declaration.high
    if current > 0 and (4 * current <= high or math.isinf(low)):
        numbers = current * 2.0 ** np.arange(-2, 3)
    else:
        numbers = np.linspace(current - 2 if math.isinf(low) else low, current + 2 if math.isinf(high) else high, 5)
    rounded = _rounded(numbers.clip(low, high), declaration)
    rounded[int(np.abs(np.array(rounded) - current).argmin())] = current
    return rounded


def is_parameter(axis: str) -> bool:
    return axis not in ("tracker", WITHOUT) and not axis.startswith(SCENE)


def declaration_of(axis: str, tracker: str, preset: str, parameters: Mapping[str, object]) -> tuple[Declaration, Value]:
    """An axis's declaration and its current value."""
    name, preset, changes = read_tracker(tracker, preset)
    values = Scene() if axis.startswith(SCENE) else lookup(name).parameters(preset, **{**parameters, **changes})
    if axis == WITHOUT:
        parts = [part for part, off in switches(name).items() if getattr(values, part) != off]
        about = "Switches off one part of the tracker at a time."
        return Declaration(NOTHING, about, WITHOUT, choices=(NOTHING, *parts)), NOTHING
    field = axis.removeprefix(SCENE)
    if field not in values.declarations():
        values.changed(**{field: None})  # Raises, with the closest name.
    return values.declarations()[field], getattr(values, field)


def switches(tracker: str) -> dict[str, Value]:
    """The value that switches off each extension, and each other part that has a switch."""
    kind = lookup(tracker).parameters_type
    toggles = {name: False for name, declaration in kind.declarations().items() if declaration.default is True}
    return toggles | kind.extensions_off()


def _rounded(numbers: Iterable[float], declaration: Declaration) -> list[Value]:
    whole = isinstance(declaration.default, int)
    return list(dict.fromkeys(round(number) if whole else float(f"{number:.6g}") for number in numbers))
