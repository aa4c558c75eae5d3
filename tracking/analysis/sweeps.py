"""Sweeps and benchmarks: every combination of some settings, on some sequences, repeated over seeds."""

import itertools
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from tracking import limits
from tracking.analysis import metrics
from tracking.analysis.axes import NOTHING, SCENE, WITHOUT, is_parameter, read_axis, read_tracker, switches
from tracking.errors import InputError
from tracking.geometry import Box, start_box
from tracking.runs.batch import Outcome, run_all
from tracking.runs.recipe import Recipe
from tracking.runs.run import opened
from tracking.sequences import Sequence
from tracking.sequences.base import SCENE_PREFIXES
from tracking.sequences.library import SequenceId
from tracking.sequences.scenes import read_scene
from tracking.trackers.parameters import Declaration, Value

if TYPE_CHECKING:
    import pandas as pd

Source = Sequence | str | os.PathLike[str]

MEASURES = {**metrics.TITLES, "confidence": "Mean confidence", "fps": "Frames per second", "ms": "ms per frame"}
LOWER_IS_BETTER = {*metrics.LOWER_IS_BETTER, "ms"}
COLUMNS = ("sequence", "tracker", "preset", "seed", "x", "y", "w", "h", "frames", *MEASURES, "error")
"""The columns of every table. The others are its axes."""
JITTER = 0.05


@dataclass(frozen=True)
class Plan:
    """The runs of a sweep, and the start of each one's row in its table."""

    recipes: tuple[Recipe, ...]
    rows: tuple[dict[str, Any], ...]

    def table(self, results: Mapping[int, Mapping[str, Any]]) -> "pd.DataFrame":
        """One row for each run. A run that is not among `results` has no measures yet."""
        import pandas as pd

        blank = dict.fromkeys(MEASURES, math.nan) | {"error": ""}
        return pd.DataFrame([{**row, **blank, **results.get(position, {})} for position, row in enumerate(self.rows)])

    def run(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> "pd.DataFrame":
        results = {}
        with closing(run_all(self.recipes, workers, scheduler)) as outcomes:
            for position, outcome in outcomes:
                results[position] = measured(outcome)
                if progress:
                    progress(len(results), len(self.recipes))
        if all("error" in result for result in results.values()):
            raise InputError(results[0]["error"])
        return self.table(results)


def sweep(
    sequences: Source | Iterable[Source],
    tracker: str,
    grid: Mapping[str, Iterable[object] | None],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> "pd.DataFrame":
    """Run every combination in `grid`, and return one row for each run. `options` are those of `plan`."""
    return plan(sequences, tracker, grid, **options).run(workers, scheduler, progress)


def benchmark(
    sequences: Source | Iterable[Source], trackers: Iterable[str] | None = None, **options: Any
) -> "pd.DataFrame":
    """Run each tracker (NAME[:PRESET][:KEY=VALUE…]) on each sequence, from its exact first box."""
    return sweep(sequences, "mkb", {"tracker": trackers}, **{"jitter": 0.0, **options})


def plan(
    sequences: Source | Iterable[Source],
    tracker: str,
    grid: Mapping[str, Iterable[object] | None],
    *,
    preset: str = "tuned",
    seeds: int = 3,
    jitter: float = JITTER,
    box: ArrayLike | None = None,
    parameters: Mapping[str, object] | None = None,
) -> Plan:
    """Check a sweep and list its runs. An axis without values gets five around the current one.

    Seed 0 starts from the exact box. Each later seed also moves and resizes it, by up to `jitter` of its size.
    `box` is one box, or one for each sequence. A scene that the sweep rebuilds starts from its own ground truth.
    """
    clips = [opened(s) for s in ([sequences] if isinstance(sequences, Sequence | str | os.PathLike) else sequences)]
    if not clips:
        raise InputError("Choose at least one sequence.")
    if not 1 <= len(grid) <= 2:
        raise InputError(f"A sweep has one or two parameters, not {len(grid)}.")
    seeds = int(Declaration(3, "", "The number of seeds", 1, limits.SWEEP_RUNS).read(seeds))
    jitter = float(Declaration(JITTER, "", "The jitter", 0, 0.5).read(jitter))
    boxes, parameters = _each(box, len(clips)), dict(parameters or {})
    base_name, preset, base_changes = read_tracker(tracker, preset)
    axes = dict(read_axis(name, values, grid, tracker, preset, parameters) for name, values in grid.items())
    if len(axes) < len(grid):
        raise InputError("A sweep's two parameters must differ.")
    limits.check("This sweep", math.prod(map(len, axes.values())) * len(clips) * seeds, limits.SWEEP_RUNS, "runs")

    recipes, rows = [], []
    for values in itertools.product(*axes.values()):
        setting = dict(zip(axes, values, strict=True))
        name, its_preset, changes = read_tracker(str(setting.get("tracker", tracker)), preset)
        changes = {**base_changes, **changes} if name == base_name else changes
        scene = {axis.removeprefix(SCENE): value for axis, value in setting.items() if axis.startswith(SCENE)}
        swept: dict[str, object] = {axis: value for axis, value in setting.items() if is_parameter(axis)}
        columns = {(f"{axis} (set)" if axis in swept and axis in COLUMNS else axis): setting[axis] for axis in axes}
        if (part := str(setting.get(WITHOUT, NOTHING))) != NOTHING:
            swept[part] = switches(name).get(part)
        for clip, own_box, title in zip(clips, boxes, distinct(clip.name for clip in clips), strict=True):
            sequence = _rebuilt(clip, scene) if scene else clip
            settings = {**parameters, **changes, **swept}
            base = Recipe.of(sequence, name, None if scene else own_box, its_preset, 0, settings)
            for seed in range(seeds):
                start = jittered(base.box, seed, jitter, sequence.size)
                recipes.append(replace(base, box=start, seed=seed if base.entry.random else 0))
                row = {"sequence": title, "tracker": name, **columns, "preset": base.preset, "seed": seed}
                rows.append({**row, **start._asdict(), "frames": len(sequence)})
    return Plan(tuple(recipes), tuple(rows))


def measured(outcome: Outcome) -> dict[str, Any]:
    """A run's part of its row."""
    if isinstance(outcome, InputError):
        return {"error": str(outcome)}
    speed = {"fps": outcome.fps, "ms": 1000 / outcome.fps}
    return {**outcome.metrics, "confidence": float(outcome.confidences.mean()), **speed}


def failures(table: "pd.DataFrame") -> list[str]:
    """A sentence for each kind of run that failed."""
    failed = table[table["error"] != ""][["tracker", "sequence", "error"]].drop_duplicates()
    return [f"{row.tracker} failed on {row.sequence}: {row.error}" for row in failed.itertuples()]


def axes_of(table: "pd.DataFrame") -> list[str]:
    """The columns that a table sweeps."""
    axes = [column for column in table.columns if column not in COLUMNS]
    return [*axes, "tracker"] if table["tracker"].nunique() > 1 or not axes else axes


def is_scene(sequence: Sequence) -> bool:
    return sequence.reader.source.startswith(SCENE_PREFIXES)


def jittered(box: Box, seed: int, jitter: float, size: tuple[int, int]) -> Box:
    """The start box of one repeat. Every setting gets the same one."""
    if seed and jitter:
        dx, dy, dw, dh = np.random.default_rng(seed).uniform(-jitter, jitter, 4)
        cx, cy = box.center
        with suppress(InputError):
            return start_box(Box.around(cx + dx * box.w, cy + dy * box.h, box.w * (1 + dw), box.h * (1 + dh)), *size)
    return box


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with repeats numbered."""
    seen: Counter[str] = Counter()
    numbered: dict[str, None] = {}
    for name in names:
        new = name
        while new in numbered:
            seen[name] += 1
            new = f"{name} ({seen[name] + 1})"
        numbered[new] = None
    return list(numbered)


def _rebuilt(clip: Sequence, changes: Mapping[str, Value]) -> Sequence:
    if not is_scene(clip):
        raise InputError(f"{clip.name} is not a generated scene, so it has no setting {next(iter(changes))}.")
    scene = read_scene(clip.ref.source).changed(**changes)
    if len(clip) == clip.reader.count:
        return scene.open().changed(id=scene.source)
    name = SequenceId.parse(scene.source).changed(start=clip.start, stop=clip.stop)
    return scene.open().trim(clip.start, clip.stop).changed(id=str(name))


def _each(box: Any, count: int) -> list[Any]:
    if box is None or np.ndim(box) < 2:
        return [box] * count
    if len(box) != count:
        raise InputError(f"There are {len(box)} start boxes for {count} sequences.")
    return list(box)
