"""Many runs at once through `joblib.Parallel`: on this machine's cores, on a Dask cluster, or in the app's workers."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from typing import Any

import cloudpickle
from joblib import Parallel, cpu_count, delayed, parallel_config

from tracking.errors import InputError
from tracking.runs import cache, jobs
from tracking.runs.engine import Engine
from tracking.runs.job import Job
from tracking.runs.recipe import Recipe
from tracking.runs.record import Record
from tracking.runs.run import Progress, Run, cached_run, run_recipe
from tracking.trackers import registry

Outcome = Run | InputError
"""A run, or the reason why its tracker refused it."""
Reply = tuple[int, str, Record | InputError]

PROBE_FRAMES = 20
CONNECT_SECONDS = 10


def run_all(
    recipes: Sequence[Recipe], workers: int | None = None, scheduler: str | None = None
) -> Generator[tuple[int, Outcome], None, None]:
    """Each recipe's position and outcome, in the order in which they finish. Cached runs come first."""
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be 1 or more, not {workers}.")
    return _run_all(recipes, _work, lambda: _cluster(scheduler) if scheduler else _cores(workers or cpu_count()))


class Batch:
    """`run_all` in the background, through the app's workers, where each run queues fairly with other people's jobs."""

    def __init__(self, owner: str, recipes: Sequence[Recipe], keep: Callable[[Outcome], Any]) -> None:
        """`keep` turns an outcome into what `results` holds at the recipe's position."""
        self.owner, self.total = owner, len(recipes)
        self.results: dict[int, Any] = {}
        self.tracked = 0
        """How many runs had to be tracked so far."""
        self.cancelled = False
        self._jobs: set[Job] = set()
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._drive, args=(recipes, keep), daemon=True, name="batch")
        self._thread.start()

    @property
    def finished(self) -> bool:
        return not self._thread.is_alive()

    @property
    def place(self) -> int:
        """The place in the queue while none of the batch's runs has a worker, and otherwise 0."""
        with self._lock:
            return min((job.place for job in self._jobs), default=0)

    def wait(self, timeout: float | None = None) -> bool:
        self._thread.join(timeout)
        return self.finished

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            for job in self._jobs:
                job.cancel(self.owner)

    def _drive(self, recipes: Sequence[Recipe], keep: Callable[[Outcome], Any]) -> None:
        with suppress(CancelledError):
            for position, outcome in _run_all(
                recipes, self._delegate, lambda: parallel_config("threading", n_jobs=jobs.pool().cores)
            ):
                self.results[position] = keep(outcome)

    def _delegate(self, position: int, recipe: Recipe, own_tracker: bytes) -> Reply:
        with self._lock:
            if self.cancelled:
                raise CancelledError
            job = jobs.pool().submit(self.owner, Job(_work, (position, recipe, own_tracker), bulk=True))
            self._jobs.add(job)
        job.wait()
        with self._lock:
            self._jobs.remove(job)
            self.tracked += 1
        return (position, "", InputError(job.error)) if job.error else job.result()


def estimate(recipes: Sequence[Recipe], progress: Progress | None = None) -> tuple[int, float]:
    """How many of the runs are not cached yet, and about how many seconds they will take on all cores.

    A few frames are timed at both ends of each tracker's share of the work.
    """
    waiting: dict[str, list[Recipe]] = defaultdict(list)
    for done, recipe in enumerate(dict.fromkeys(recipes)):
        if progress:
            progress(done, len(recipes), None)
        if cached_run(recipe) is None:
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
        steps = engine.steps(0, min(PROBE_FRAMES, len(engine.sequence)), save=False)
        with suppress(InputError), closing(steps):
            next(steps)
            began = time.process_time()
            count = sum(1 for _ in steps)
            return (time.process_time() - began) / max(count, 1)
        return 0.0

    return cache.value("frame-seconds", engine.key, timed)


def _run_all(
    recipes: Sequence[Recipe], work: Callable[[int, Recipe, bytes], Reply], backend: Callable[[], Any]
) -> Generator[tuple[int, Outcome], None, None]:
    waiting: dict[Recipe, list[int]] = defaultdict(list)
    for position, recipe in enumerate(recipes):
        try:
            run: Outcome | None = cached_run(recipe)
        except InputError as error:
            run = error
        if run is None:
            waiting[recipe].append(position)
        else:
            yield position, run
    if not waiting:
        return
    # Seed by seed, so every setting gets a result early. Long runs and large values go first, so none ends alone.
    in_order = sorted(waiting, key=lambda r: (r.seed, r.sequence.start - r.sequence.stop, -waiting[r][0]))
    tasks = (delayed(work)(waiting[recipe][0], recipe, _own_tracker(recipe)) for recipe in in_order)
    with backend(), closing(Parallel(return_as="generator_unordered", batch_size=1)(tasks)) as replies:
        for first, key, result in replies:
            outcome = result if isinstance(result, InputError) else _received(recipes[first], key, result)
            yield from ((position, outcome) for position in waiting[recipes[first]])


def _own_tracker(recipe: Recipe) -> bytes:
    """The registry's entry for a user's tracker, which a worker has to be told about."""
    return cloudpickle.dumps(recipe.entry) if recipe.entry.revision else b""


def _work(position: int, recipe: Recipe, own_tracker: bytes, progress: Progress | None = None) -> Reply:
    if own_tracker:
        registry.entries()  # Loads the user's files, in which the class may live.
        registry.add(cloudpickle.loads(own_tracker))
    try:
        run = run_recipe(recipe, progress, sparse=True)
    except InputError as error:
        return position, "", error
    return position, run.key, run.record


def _received(recipe: Recipe, key: str, record: Record) -> Run:
    """A worker on another machine has a cache of its own. Its result is kept here if the same code made it."""
    run = Run(recipe, recipe.sequence.open(), record)
    if key == run.key:
        cache.value("runs", key, lambda: record)
    return run


def _cores(count: int) -> Any:
    return parallel_config("loky", n_jobs=count, inner_max_num_threads=1, initializer=_follow, initargs=(os.getpid(),))


def _follow(parent: int) -> None:
    """End this worker when its parent ends, even if that is killed."""
    import psutil

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs the Dask extra: pip install "tracklens[dask]".') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client, parallel_config("dask", n_jobs=-1, client=client):
        yield
