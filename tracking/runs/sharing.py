"""A run to take away, as a recipe file."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from tracking.errors import InputError
from tracking.runs.recipe import FORMAT, Recipe
from tracking.sequences import Sequence
from tracking.sequences.base import SCENE_PREFIXES

KIND = "tracklens recipe"


def recipe_file(recipe: Recipe, sequence_id: str = "") -> str:
    return json.dumps(recipe_data(recipe, sequence_id), indent=1)


def recipe_data(recipe: Recipe, sequence_id: str = "") -> dict[str, Any]:
    """The recipe for JSON. It names its sequence as the app does, and holds no path of this machine."""
    ref = recipe.sequence
    sequence_id = sequence_id or ref.id or (ref.source if ref.source.startswith(SCENE_PREFIXES) else "")
    sequence = {"id": sequence_id, "name": ref.name, "fingerprint": ref.fingerprint, "range": [ref.start, ref.stop]}
    return {"kind": KIND, "format": FORMAT, **recipe.to_json(), "sequence": sequence}


def read_recipe_file(
    data: bytes, open_id: Callable[[str], Sequence], current: Sequence | None = None
) -> tuple[Recipe, str]:
    with _reading():
        return read_recipe(json.loads(data), open_id, current)


def read_recipe(
    content: dict[str, Any], open_id: Callable[[str], Sequence], current: Sequence | None = None
) -> tuple[Recipe, str]:
    """The recipe, checked as if it had been typed, and its sequence's id.

    Only `open_id` opens sequences. If `current` has the recipe's frames it is used, whatever its name here.
    """
    with _reading():
        if content["kind"] != KIND:
            raise KeyError
        if content["format"] > FORMAT:
            raise InputError("This recipe file comes from a newer TrackLens. Upgrade to open it.")
        sequence, sequence_id = _sequence(content["sequence"], open_id, current)
        return _rebuilt(content, sequence), sequence_id


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError("This is not a TrackLens recipe file, or it is damaged.") from None


def _sequence(
    wanted: dict[str, Any], open_id: Callable[[str], Sequence], current: Sequence | None
) -> tuple[Sequence, str]:
    def trimmed(sequence: Sequence) -> Sequence:
        start, stop = wanted["range"]
        same = (start, stop) == (sequence.start, sequence.stop)
        return sequence if same else sequence.trim(start - sequence.start, stop - sequence.start)

    if current is not None and current.fingerprint == wanted["fingerprint"]:
        return current, current.id
    missing = InputError(f"This recipe is for {wanted['name']}, which is not here. Add that clip and open it first.")
    try:
        sequence = trimmed(open_id(str(wanted["id"])))
    except InputError:
        raise missing from None
    if sequence.fingerprint != wanted["fingerprint"] and not wanted["id"].startswith(SCENE_PREFIXES):
        raise missing
    return sequence, wanted["id"]


def _rebuilt(content: dict[str, Any], sequence: Sequence) -> Recipe:
    if imported := content.get("imported"):
        return Recipe.of_result(sequence, [box or [np.nan] * 4 for box in imported["boxes"]], str(imported["name"]))
    read = Recipe.from_json(content, sequence.ref)
    recipe = Recipe.of(sequence, read.tracker, read.box, read.preset, read.seed, dict(read.changes))
    for fork in read.interventions:
        recipe = recipe.forked(fork.frame, fork.box, fork.until, fork.seed, **dict(fork.changes))
    return replace(recipe, version=read.version, dropped=read.dropped)
