"""Reading parameter values that another release stored."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tracking.errors import InputError
from tracking.trackers.parameters import Parameters, Value

FIRST_VERSION = "0.1.0"
"""It wrote format 1, which holds only a preset's name and the differences from it."""


def first_values(tracker: str, preset: str, changes: Mapping[str, Value]) -> dict[str, Value]:
    """Every value of a recipe of format 1. A user's own tracker has only its changes."""
    known = _first_trackers().get(tracker, {})
    presets = _first_trackers().get(known.get("variant_of"), known)
    return {**presets.get(preset, {}), **known.get("overrides", {}), **changes}


def sifted(parameters: Parameters, values: Mapping[str, Value]) -> tuple[dict[str, Value], dict[str, Value]]:
    """The values that these parameters still take, and the others. An amount of 0 leaves a switch off."""
    declarations, kept, dropped = parameters.declarations(), {}, {}
    for name, value in values.items():
        try:
            kept[name] = declarations[name].read(0 if value == 0 else value)
        except (KeyError, InputError):
            dropped[name] = value
    return kept, dropped


@cache
def _first_trackers() -> dict[Any, Any]:
    return json.loads(Path(__file__).with_name("format1.json").read_bytes())
