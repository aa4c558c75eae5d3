"""Many runs at once: in this machine's workers, where each queues fairly with other jobs, or on a Dask cluster."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from typing import Any

from joblib import cpu_count

from tracking.errors import InputError, one_line
from tracking.runs import cache, jobs
from tracking.runs.engine import Engine
from tracking.runs.job import Job
from tracking.runs.recipe import Recipe
from tracking.runs.run import Progress, Run, cached_run, run_recipe
from tracking.trackers import registry

Outcome = Run | InputError
"""A run, or the reason why there is none."""
Work = Callable[[Recipe, Progress | None], Run]
Reply = tuple[str, Run]
"""A run, and its key where it was made."""
Submit = Callable[..., Future[Reply]]
"""Starts `_work` with these arguments."""

PROBE_FRAMES, PROBE_SECONDS = 20, 1.0
CONNECT_SECONDS = 10


def run_all(
    recipes: Sequence[Recipe], workers: int | None = None, scheduler: str | None = None, work: Work | None = None
) -> Generator[tuple[int, Outcome], None, None]:
    """Each recipe's position and outcome, in the order in which they finish. Cached runs come first.

    `work` is an importable function that makes the run of each recipe in place of plain tracking.
    """
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be 1 or more, not {workers}.")
    if scheduler:
        return _on_cluster(recipes, work, scheduler)
    workers = workers or cpu_count()
    jobs.pool.cores = max(jobs.pool.cores, workers)
    return _outcomes(recipes, work, _here if workers == 1 else lambda *call: _queued("", *call).outcome, workers)


class Batch(Job):
    """`run_all` in the background, as one job. It takes the place of an unfinished one with the same key."""

    def __init__(
        self,
        owner: str,
        recipes: Sequence[Recipe],
        keep: Callable[[Outcome], Any],
        key: Hashable = None,
        label: str = "",
        work: Work | None = None,
    ) -> None:
        """`keep` turns an outcome into what `results` holds at the recipe's position."""
        super().__init__(None, key=key, label=label)
        self.total, self.sources = len(recipes), {recipe.sequence.source for recipe in recipes}
        self.results: dict[int, Any] = {}
        self.tracked = 0
        """How many runs had to be tracked so far."""
        self._parts: list[Job] = []
        if earlier := jobs.find(self.key):
            earlier.cancel()
        if jobs.pool.submit(owner, self, again=True) is not self:
            self.cancel()
        drive = partial(self._drive, _outcomes(recipes, work, partial(self._submit, owner), jobs.pool.cores), keep)
        threading.Thread(target=self.finish, args=(drive,), daemon=True, name="batch").start()
        self.outcome.add_done_callback(self._cancel_parts)

    @property
    def cancelled(self) -> bool:
        return self.state == "cancelled"

    @property
    def place(self) -> int:
        """The place in the queue while none of its runs has a worker, and otherwise 0."""
        return min((part.place for part in self._parts if not part.finished), default=0)

    def _drive(self, outcomes: Generator[tuple[int, Outcome], None, None], keep: Callable[[Outcome], Any]) -> None:
        with closing(outcomes):
            for position, outcome in outcomes:
                if self.finished:
                    return
                self.results[position] = keep(outcome)
                self.done = len(self.results)

    def _submit(self, owner: str, *call: Any) -> Future[Reply]:
        part = _queued(owner, *call)
        part.outcome.add_done_callback(self._count)
        self._parts = [*(other for other in self._parts if not other.finished), part]
        if self.finished:
            part.cancel()
        return part.outcome

    def _cancel_parts(self, _: object) -> None:
        for part in self._parts:
            part.cancel()

    def _count(self, future: Future[Reply]) -> None:
        self.tracked += not future.cancelled()


def estimate(recipes: Sequence[Recipe], progress: Progress | None = None) -> tuple[int, float]:
    """How many of the runs are not cached yet, and about how many seconds they will take on all cores.

    A few frames are timed at both ends of each tracker's share of the work.
    """
    waiting: dict[str, list[Recipe]] = defaultdict(list)
    for done, recipe in enumerate(dict.fromkeys(recipes)):
        if progress:
            progress(done, len(recipes), None)
        if _cached(recipe) is None:
            waiting[recipe.tracker].append(recipe)
    seconds = 0.0
    for group in waiting.values():
        frames = sum(recipe.sequence.stop - recipe.sequence.start for recipe in group)
        seconds += frames * (_frame_seconds(group[0]) + _frame_seconds(group[-1])) / 2
    count = sum(map(len, waiting.values()))
    return count, seconds / max(min(cpu_count(), count), 1)


def _frame_seconds(recipe: Recipe) -> float:
    engine = Engine(recipe, recipe.sequence.open())

    def timed() -> float:
        steps, count = engine.steps(0, min(PROBE_FRAMES, len(engine.sequence)), save=False), 0
        with suppress(InputError), closing(steps):
            next(steps)
            began = time.perf_counter()
            while time.perf_counter() - began < PROBE_SECONDS and next(steps, None):
                count += 1
            return (time.perf_counter() - began) / max(count, 1)
        return 0.0

    return cache.value("frame-seconds", engine.key, timed, engine.sequence)


def _cached(recipe: Recipe) -> Outcome | None:
    try:
        return cached_run(recipe)
    except InputError as error:
        return error


def _outcomes(
    recipes: Sequence[Recipe], work: Work | None, submit: Submit, at_once: int
) -> Generator[tuple[int, Outcome], None, None]:
    waiting: dict[Recipe, list[int]] = defaultdict(list)
    for position, recipe in enumerate(recipes):
        if work or (found := _cached(recipe)) is None:
            waiting[recipe].append(position)
        else:
            yield position, found
    # Seed by seed, so every setting gets a result early. Long runs and large values go first, so none ends alone.
    in_order = iter(sorted(waiting, key=lambda r: (r.seed, r.sequence.start - r.sequence.stop, -waiting[r][0])))
    running: dict[Future[Reply], Recipe] = {}
    try:
        while True:
            for recipe in islice(in_order, at_once - len(running)):
                running[submit(recipe, work, None if submit is _here else registry.packed(recipe.tracker))] = recipe
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                outcome = _received(future)
                yield from ((position, outcome) for position in waiting[running.pop(future)])
    finally:
        for future in running:
            future.cancel()


def _work(recipe: Recipe, work: Work | None, plugin: registry.Packed | None, progress: Progress | None = None) -> Reply:
    if plugin:
        registry.unpack(plugin)
    run = work(recipe, progress) if work else run_recipe(recipe, progress, sparse=True)
    return run.key, run


def _received(future: Future[Reply]) -> Outcome:
    """A worker on another machine has a cache of its own. Its result is kept here if the same code made it."""
    if error := future.exception():
        return error if isinstance(error, InputError) else InputError(one_line(error))
    key, run = future.result()
    if key == run.key and not run.recipe.imported:
        cache.value("runs", key, lambda: run.record, run.sequence)
    return run


def _here(*call: Any) -> Future[Reply]:
    job = Job(None)
    job.finish(partial(_work, *call))
    return job.outcome


def _queued(owner: str, *call: Any) -> Job:
    return jobs.pool.submit(owner, Job(_work, call, bulk=True))


def _on_cluster(
    recipes: Sequence[Recipe], work: Work | None, address: str
) -> Generator[tuple[int, Outcome], None, None]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs the Dask extra: pip install "tracklens[dask]".') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        yield from _outcomes(recipes, work, partial(client.get_executor(pure=False).submit, _work), len(recipes))
