"""What a sweep can vary, and the values that it takes.

An axis is a tracker's parameter, a scene's setting ("scene.occlusion"), "tracker", or "without", which switches off one
of the tracker's parts at a time.
"""

import itertools
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np

from tracking import limits
from tracking.errors import InputError
from tracking.runs.recipe import shown
from tracking.runs.stored import sifted
from tracking.sequences.scenes import Scene
from tracking.trackers.parameters import Declaration, Parameters, Value
from tracking.trackers.registry import entries, lookup

SCENE = "scene."
WITHOUT, NOTHING = "without", "nothing"
YARDSTICK = "csrt"
"""The outside tracker that joins a benchmark by default, where it is installed."""


def usual_trackers() -> list[str]:
    """Those that implement a paper, and the yardstick."""
    return [name for name, entry in entries().items() if name == YARDSTICK or (entry.paper and not entry.variant_of)]


def tracker_title(text: str, preset: str = "tuned") -> str:
    """What people read for NAME[:PRESET][:KEY=VALUE…]."""
    name, preset, changes = read_tracker(text, preset)
    entry = lookup(name)
    values, preset = entry.parameters(preset, **changes).values(), entry.preset_name(preset)
    title = entry.title + f" {preset}" * (preset != "tuned") + " (stand-in)" * entry.stand_in
    return " · ".join([title, *(f"{key.replace('_', ' ')} {shown(values[key])}" for key in changes)])


def tracker_text(name: str, preset: str, changes: Mapping[str, object]) -> str:
    """The reverse of `read_tracker`."""
    return ":".join([name, *[preset] * (preset != "tuned"), *(f"{key}={changes[key]}" for key in sorted(changes))])


def tracker_values(text: str) -> dict[str, Value]:
    """Every parameter of NAME[:PRESET][:KEY=VALUE…]."""
    name, preset, changes = read_tracker(text)
    return lookup(name).parameters(preset, **changes).values()


def restored_tracker(text: str, values: Mapping[str, Value]) -> tuple[str, list[str]]:
    """The text that has these `tracker_values` today, and the names of those that can no longer be set."""
    with suppress(InputError):
        if tracker_values(text) == values:
            return text, []
    name, preset, _ = read_tracker(text)
    today = lookup(name).parameters(preset)
    kept, dropped = sifted(today, values)
    changes = {key: value for key, value in kept.items() if value != getattr(today, key)}
    return tracker_text(name, preset, changes), list(dropped)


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
        names = usual_trackers() if values is None else values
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
        about = "Switches off one part of the tracker at a time."
        return Declaration(NOTHING, about, WITHOUT, choices=(NOTHING, *switches(values))), NOTHING
    field = axis.removeprefix(SCENE)
    if field not in values.declarations():
        values.changed(**{field: None})  # Raises, with the closest name.
    return values.declarations()[field], getattr(values, field)


def switches(parameters: Parameters) -> dict[str, Value]:
    """The value that takes away each part in use: off for a switch, and the paper's for a choice."""
    values = parameters.values()
    paper = parameters.preset("paper").values() if "paper" in parameters.presets else values
    return {
        name: False if values[name] is True else paper[name]
        for name, declaration in parameters.in_use().items()
        if values[name] is True or (declaration.choices and values[name] != paper[name])
    }


def _rounded(numbers: Iterable[float], declaration: Declaration) -> list[Value]:
    whole = isinstance(declaration.default, int)
    return list(dict.fromkeys(round(number) if whole else float(f"{number:.6g}") for number in numbers))
