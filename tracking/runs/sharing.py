"""A run to take away: as a recipe file, or as the Python lines that repeat it."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from tracking.errors import InputError
from tracking.runs.recipe import Intervention, Recipe
from tracking.sequences import Sequence
from tracking.sequences.base import SCENE_PREFIXES

FORMAT = 1
KIND = "tracklens recipe"


def recipe_file(recipe: Recipe, sequence_id: str = "") -> str:
    """The recipe as JSON. It names its sequence as the app does, and holds no path of this machine."""
    ref = recipe.sequence
    sequence_id = sequence_id or ref.id or (ref.source if ref.source.startswith(SCENE_PREFIXES) else "")
    sequence = {"id": sequence_id, "name": ref.name, "fingerprint": ref.fingerprint, "range": [ref.start, ref.stop]}
    return json.dumps({"kind": KIND, "format": FORMAT, **recipe.to_json(), "sequence": sequence}, indent=1)


def read_recipe_file(
    data: bytes, open_id: Callable[[str], Sequence], current: Sequence | None = None
) -> tuple[Recipe, str]:
    """The recipe, checked as if it had been typed, and its sequence's id.

    Only `open_id` opens sequences. If `current` has the recipe's frames it is used, whatever its name here.
    """
    try:
        content = json.loads(data)
        if content["kind"] != KIND:
            raise KeyError
        if content["format"] > FORMAT:
            raise InputError("This recipe file comes from a newer TrackLens. Upgrade to open it.")
        sequence, sequence_id = _sequence(content["sequence"], open_id, current)
        return _rebuilt(content, sequence), sequence_id
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError("This is not a TrackLens recipe file, or it is damaged.") from None


def python_lines(recipe: Recipe) -> str:
    """A script that gives the same run. A file is named without its folder, which is this machine's own business."""
    ref = recipe.sequence
    generated = ref.source.startswith(SCENE_PREFIXES)
    opening = f"sequence = tracking.open_sequence({ref.source if generated else ref.open().reader.name!r})"
    if (ref.start, ref.stop) != (0, ref.open().reader.count):
        opening = opening if generated else opening.removesuffix(")") + ", truth=False)"
        opening += f".trim({ref.start}, {ref.stop})"
    lines = ["import tracking", "", opening + ("" if generated else "  # Put the path to your copy here.")]
    settings: dict[str, Any]
    if recipe.imported:
        lines.append(f"run = tracking.import_result(sequence, {recipe.imported.name!r})")
    else:
        settings = {"box": tuple(recipe.box), "preset": recipe.preset, "seed": recipe.seed, **dict(recipe.changes)}
        lines.append(f"run = tracking.track(sequence, {recipe.tracker!r}{_keywords(settings)})")
    for fork in recipe.interventions:
        settings = {"box": fork.box and tuple(fork.box), "until": fork.until, "seed": fork.seed, **dict(fork.changes)}
        lines.append(f"run = run.fork({fork.frame}{_keywords(settings)})")
    return "\n".join([*lines, "print(run.metrics)", ""])


def _keywords(settings: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in settings.items() if value is not None)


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
    recipe = Recipe.of(sequence, *(content[name] for name in ("tracker", "box", "preset", "seed", "changes")))
    for fork in map(Intervention.from_json, content["interventions"]):
        recipe = recipe.forked(fork.frame, fork.box, fork.until, fork.seed, **dict(fork.changes))
    return recipe
