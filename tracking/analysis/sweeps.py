"""Sweeps and benchmarks: every combination of some settings, on some sequences, repeated over seeds."""

import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from tracking import limits
from tracking.analysis.axes import NOTHING, SCENE, WITHOUT, is_parameter, read_axis, read_tracker, switches
from tracking.analysis.protocols import OTB, Protocol, as_vot_records, choose_protocol, next_restart
from tracking.analysis.results import ABOUT, COLUMNS, SEPARATOR, distinct, measured, measures_of
from tracking.analysis.rivals import Rival, read_rivals
from tracking.errors import InputError
from tracking.geometry import Box, start_box
from tracking.runs.batch import Outcome, run_all
from tracking.runs.recipe import Recipe
from tracking.runs.run import Progress, Run, cached_run, opened, run_recipe
from tracking.sequences import Sequence, dataset_of
from tracking.sequences.base import SCENE_PREFIXES
from tracking.sequences.library import SequenceId
from tracking.sequences.scenes import read_scene
from tracking.trackers.entry import IMPORTED
from tracking.trackers.parameters import Declaration, Value

if TYPE_CHECKING:
    import pandas as pd

Source = Sequence | str | os.PathLike[str]
Folder = str | os.PathLike[str]
Row = dict[str, Any]

JITTER = 0.05


@dataclass(frozen=True)
class Plan:
    """The runs of a sweep, and the start of each one's row in its table."""

    recipes: tuple[Recipe, ...]
    rows: tuple[Row, ...]
    """A row for each recipe, and then one for each result file that is missing or cannot be read."""
    protocol: Protocol = OTB

    def table(self, results: Mapping[int, Mapping[str, Any]]) -> "pd.DataFrame":
        """One row for each run. A run that is not among `results` has no measures yet."""
        import pandas as pd

        blank = dict.fromkeys([*measures_of(self.protocol), "scored"], math.nan) | {"error": ""}
        rows = [{**blank, **row, **results.get(position, {})} for position, row in enumerate(self.rows)]
        table = pd.DataFrame(rows).assign(protocol=self.protocol.name)
        first = [name for name in self.rows[0] if name not in (*ABOUT, "error")]
        return table[[*first, *(name for name in COLUMNS if name in table and name not in first)]]

    def measured(self, outcome: Outcome) -> Row:
        return measured(outcome, self.protocol)

    def work(self) -> Callable[..., Run] | None:
        """What a worker does with each recipe, if that is more than to run it."""
        return run_with_restarts if self.protocol.restarts else None

    def at_hand(self, position: int) -> Run | None:
        """A row's run if it is cached, with any restarts."""
        run = cached_run(self.recipes[position])
        while run and self.protocol.restarts and (fork := next_restart(run)):
            run = cached_run(fork, run.sequence)
        return run

    def runs(self, table: "pd.DataFrame") -> Iterator[Run]:
        """The run behind each row of the plan's table that has a result."""
        for row in table.index[table["confidence"].notna()]:
            recipe = self.recipes[row]
            yield (
                as_vot_records(run_with_restarts(recipe)) if self.protocol.restarts else run_recipe(recipe, sparse=True)
            )

    def run(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> "pd.DataFrame":
        results = {}
        with closing(run_all(self.recipes, workers, scheduler, work=self.work())) as outcomes:
            for position, outcome in outcomes:
                results[position] = self.measured(outcome)
                if progress:
                    progress(len(results), len(self.recipes))
        table = self.table(results)
        if (table["error"] != "").all():
            raise InputError(table["error"][0])
        return table


def run_with_restarts(recipe: Recipe, progress: Progress | None = None) -> Run:
    """The run under VOT's protocol, in which each restart is a fork."""
    run = run_recipe(recipe, progress, sparse=True)
    while fork := next_restart(run):
        run = run_recipe(fork, progress, run.sequence, run, sparse=True)
    return run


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
    sequences: Source | Iterable[Source],
    trackers: Iterable[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> "pd.DataFrame":
    """Run each tracker (NAME[:PRESET][:KEY=VALUE…]) on each sequence. `options` are those of `plan_benchmark`."""
    return plan_benchmark(sequences, trackers, **options).run(workers, scheduler, progress)


def plan_benchmark(
    sequences: Source | Iterable[Source],
    trackers: Iterable[str] | None = None,
    *,
    rivals: Folder | Iterable[Folder] | None = None,
    seeds: int = 3,
    jitter: float = 0.0,
    protocol: str | None = None,
    **options: Any,
) -> Plan:
    """A sweep over trackers from the exact first box, joined by those whose result files are in `rivals`."""
    clips, folders = _clips(sequences), [rivals] if isinstance(rivals, str | os.PathLike) else list(rivals or ())
    trackers = trackers if trackers is None or isinstance(trackers, str) else list(trackers)
    ours = Plan((), (), choose_protocol(protocol, clips))
    if trackers != [] or not folders:
        ours = plan(clips, "", {"tracker": trackers}, seeds=seeds, jitter=jitter, protocol=protocol, **options)
    if not folders:
        return ours
    taken = list(dict.fromkeys(row["tracker"] for row in ours.rows))
    theirs = [rival for folder in folders for rival in read_rivals(folder, clips)]
    names = distinct([*taken, *(rival.name for rival in theirs)])[len(taken) :]
    limits.check("This benchmark", len(ours.rows) + len(theirs) * len(clips) * _seeds(seeds), limits.SWEEP_RUNS, "runs")
    about = _about(clips)
    pairs = [pair for each in zip(theirs, names, strict=True) for pair in _rival_rows(*each, about, _seeds(seeds))]
    read = [(result, row) for result, row in pairs if isinstance(result, Recipe)]
    unread = [{**row, "error": str(result)} for result, row in pairs if isinstance(result, InputError)]
    recipes = (*ours.recipes, *(recipe for recipe, _ in read))
    return replace(ours, recipes=recipes, rows=(*ours.rows, *(row for _, row in read), *unread))


def _rival_rows(rival: Rival, name: str, about: list[Row], seeds: int) -> Iterator[tuple[Recipe | InputError, Row]]:
    """A rival's repeats stand for the seeds, in turn."""
    for clip, repeats in zip(about, rival.results, strict=True):
        for seed, result in zip(range(seeds), itertools.cycle(repeats), strict=False):
            box = result.box if isinstance(result, Recipe) else Box(*[math.nan] * 4)
            yield result, _row(clip, {"tracker": name, "preset": IMPORTED.name, "seed": seed}, box)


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
    protocol: str | None = None,
) -> Plan:
    """Check a sweep and list its runs. An axis without values gets five around the current one.

    Seed 0 starts from the exact box. Each later seed also moves and resizes it, by up to `jitter` of its size.
    `box` is one box, or one for each sequence. A scene that the sweep rebuilds starts from its own ground truth.
    `tracker` may be empty where the grid names the trackers.
    """
    clips, seeds = _clips(sequences), _seeds(seeds)
    if not 1 <= len(grid) <= 2:
        raise InputError(f"A sweep has one or two parameters, not {len(grid)}.")
    jitter = float(Declaration(JITTER, "", "The jitter", 0, 0.5).read(jitter))
    boxes, parameters, about = _each(box, len(clips)), dict(parameters or {}), _about(clips)
    base_name, preset, base_changes = read_tracker(tracker, preset) if tracker else ("", preset, {})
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
        for clip, own_box, its in zip(clips, boxes, about, strict=True):
            sequence = _rebuilt(clip, scene) if scene else clip
            settings = {**parameters, **changes, **swept}
            base = Recipe.of(sequence, name, None if scene else own_box, its_preset, 0, settings)
            if (part := str(setting.get(WITHOUT, NOTHING))) != NOTHING:
                whole = base.parameters_at(0)
                base = base.changed(**{part: switches(whole).get(part, whole.values().get(part))})
            for seed in range(seeds):
                start = jittered(base.box, seed, jitter, sequence.size)
                recipes.append(replace(base, box=start, seed=seed if base.entry.random else 0))
                row = _row(its, {"tracker": name, **columns, "preset": base.preset, "seed": seed}, start)
                rows.append(row | {"frames": len(sequence)})
    return Plan(tuple(recipes), tuple(rows), choose_protocol(protocol, clips))


def _clips(sequences: Source | Iterable[Source]) -> list[Sequence]:
    clips = [opened(s) for s in ([sequences] if isinstance(sequences, Sequence | str | os.PathLike) else sequences)]
    if not clips:
        raise InputError("Choose at least one sequence.")
    return clips


def _seeds(seeds: object) -> int:
    return int(Declaration(3, "", "The number of seeds", 1, limits.SWEEP_RUNS).read(seeds))


def _about(clips: list[Sequence]) -> list[Row]:
    """What the table says of each sequence."""
    return [
        {"sequence": name, "frames": len(clip), "estimated": clip.estimated}
        | {"attributes": SEPARATOR.join(dataset_of(clip).attributes)}
        for clip, name in zip(clips, distinct(clip.name for clip in clips), strict=True)
    ]


def _row(clip: Row, setting: Row, box: Box) -> Row:
    return {"sequence": clip["sequence"], **setting, **box._asdict(), **clip}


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
