"""The choice of whose job runs next."""

import itertools
import threading
from collections import Counter
from collections.abc import Callable, Hashable

from cachetools import FIFOCache
from joblib import cpu_count

from tracking.runs.job import Job
from tracking.runs.warmup import COMPILED, warm
from tracking.runs.worker import Worker

KEPT_JOBS = 128
"""Finished jobs that can still be found by their key."""
WARM_WORKERS = 3


class Pool:
    """One worker more than there are cores, so that a short job never waits behind a sweep."""

    def __init__(self, cores: int | None = None) -> None:
        self.cores = cores or cpu_count()
        self.workers: list[Worker] = []
        self._lock = threading.Condition()
        self._active: dict[Hashable, Job] = {}
        self._finished: FIFOCache[Hashable, Job] = FIFOCache(KEPT_JOBS)
        self._last_served: dict[str, int] = {}
        self._clock = itertools.count(1)
        self._warming = False

    def warm_up(self) -> None:
        with self._lock:
            self._warming = True
            while len(self.workers) < min(WARM_WORKERS, self.cores + 1):
                self._add_worker()
            self._dispatch()

    def submit(self, owner: str, job: Job, again: bool = False) -> Job:
        with self._lock:
            known = self.find(job.key)
            if known and (not known.finished or (known.state == "done" and not again)):
                job = known
            else:
                self._active[job.key] = job
                job.outcome.add_done_callback(lambda _: self._retire(job))
            job.join(owner)
            self._dispatch()
            return job

    def find(self, key: Hashable) -> Job | None:
        with self._lock:
            return self._active.get(key) or self._finished.get(key)

    def active(self, owner: str) -> list[Job]:
        with self._lock:
            return [job for job in self._active.values() if owner in job.owners and not (job.bulk or job.finished)]

    def forget(self, chosen: Callable[[Job], bool]) -> None:
        """Cancel these jobs, wait until no worker is busy with one, and keep none of their results."""
        with self._lock:
            for job in filter(chosen, list(self._active.values())):
                job.cancel()
            self._lock.wait_for(lambda: not any(job.finished and chosen(job) for job in self._running()))
            for job in filter(chosen, list(self._finished.values())):
                del self._finished[job.key]

    def forget_finished(self) -> None:
        with self._lock:
            self._finished.clear()

    def stop(self) -> None:
        """Cancel everything and end the processes. A later job starts new ones."""
        with self._lock:
            self._warming = False
            for job in sorted(self._active.values(), key=lambda job: job.started):
                job.cancel()
            workers, self.workers = self.workers, []
        for worker in workers:
            worker.stop()

    def _running(self) -> list[Job]:
        return [worker.job for worker in self.workers if worker.job]

    def _in_turn(self) -> list[Job]:
        """The queue in order of service: first the owner with the fewest jobs running, then who has waited longest."""
        turns = Counter(owner for job in self._running() for owner in job.owners[:1])
        ranked: list[tuple[int, int, int, Job]] = []
        for job in sorted(self._active.values(), key=lambda job: job.bulk):
            for owner in job.owners[:1] if job.state == "queued" else ():
                ranked.append((turns[owner], self._last_served.get(owner, 0), len(ranked), job))
                turns[owner] += 1
        return [job for *_, job in sorted(ranked)]

    def _dispatch(self) -> None:
        for job in self._in_turn():
            if job.bulk and sum(other.bulk for other in self._running()) >= self.cores:
                continue
            idle = [worker for worker in self.workers if not worker.job]
            if not idle and len(self.workers) > self.cores:
                break
            self._last_served.update(dict.fromkeys(job.owners[:1], next(self._clock)))
            self._assign(max(idle, key=lambda worker: len(worker.warmed)) if idle else self._add_worker(), job)
        for turn, job in enumerate(self._in_turn(), 1):
            job.turn = turn
        cold = [worker for worker in self.workers if len(worker.warmed) < len(COMPILED) and not worker.job]
        if self._warming and cold and all(job.owners for job in self._running()):
            worker = min(cold, key=lambda worker: len(worker.warmed))
            worker.warmed.append(COMPILED[len(worker.warmed)])
            self._assign(worker, Job(warm, (worker.warmed[-1],)))  # One at a time: it is the job without an owner.

    def _assign(self, worker: Worker, job: Job) -> None:
        worker.job, job.started = job, True
        threading.Thread(target=self._serve, args=(worker, job), daemon=True, name="job").start()

    def _add_worker(self) -> Worker:
        self.workers.append(Worker())
        # Python waits for an executor's work before `atexit`'s functions run. This hook comes before that wait.
        threading._register_atexit(self.stop)  # type: ignore[attr-defined]
        return self.workers[-1]

    def _serve(self, worker: Worker, job: Job) -> None:
        def run() -> object:
            try:
                return worker.run(job)
            finally:
                with self._lock:
                    worker.job, job.call = None, b""
                    self._lock.notify_all()

        job.finish(run)
        with self._lock:
            self._dispatch()

    def _retire(self, job: Job) -> None:
        with self._lock:
            if self._active.get(job.key) is job:
                del self._active[job.key]
                if not job.bulk:
                    self._finished[job.key] = job
            self._dispatch()
