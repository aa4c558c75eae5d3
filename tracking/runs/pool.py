"""The worker processes, and the choice of whose job runs next."""

import itertools
import os
import pickle
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Hashable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from joblib import cpu_count

from tracking.errors import InputError
from tracking.runs.job import Job
from tracking.runs.warmup import COMPILED, warm

KEPT_JOBS = 128
"""Finished jobs that can still be found by their key."""
WARM_WORKERS = 3
GRACE_SECONDS = 2.0
"""How long a cancelled job may take to stop before its worker is killed."""
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


class Worker:
    """A process that runs one job at a time. It ends when its input closes, so it cannot outlive the server."""

    def __init__(self) -> None:
        environment = os.environ | dict.fromkeys(THREAD_VARIABLES, "1") | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tracking.runs.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # Ctrl-C is for the server alone.
        )
        self.job: Job | None = None
        self.cold = list(COMPILED)

    def send(self, call: bytes | None) -> None:
        """Start a call, or with None, cancel the current one."""
        assert self.process.stdin
        with suppress(OSError):  # The reader of `messages` deals with a dead worker.
            pickle.dump(call, self.process.stdin)
            self.process.stdin.flush()

    def messages(self) -> Iterator[tuple[str, Any]]:
        assert self.process.stdout
        with suppress(Exception):  # A worker that dies can leave any part of a message.
            while True:
                yield pickle.load(self.process.stdout)
        self.process.kill()
        self.process.wait()


class Pool:
    """One worker more than there are cores, so that a short job never waits behind a sweep."""

    def __init__(self, cores: int | None = None) -> None:
        self.cores = cores or cpu_count()
        self.workers: list[Worker] = []
        self._lock = threading.RLock()
        self._queue: list[Job] = []
        self._jobs: dict[Hashable, Job] = {}
        self._finished: deque[Job] = deque()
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
            known = self._jobs.get(job.key)
            if known and (not known.finished or (known.state == "done" and not again)):
                job = known
            else:
                job.pool, self._jobs[job.key] = self, job
                self._queue.append(job)
            if owner not in job.owners:
                job.owners.append(owner)
            self._dispatch()
            return job

    def find(self, key: Hashable) -> Job | None:
        return self._jobs.get(key)

    def active(self, owner: str) -> list[Job]:
        with self._lock:
            return [job for job in (*self._running(), *self._queue) if owner in job.owners and not job.finished]

    def place(self, job: Job) -> int:
        with self._lock:
            return list(self._in_turn()).index(job) + 1 if job in self._queue else 0

    def withdraw(self, owner: str, job: Job) -> None:
        with self._lock:
            if job.finished or owner not in job.owners:
                return
            job.owners.remove(owner)
            if job.owners:
                return
            if job in self._queue:
                self._queue.remove(job)
            for worker in self.workers:
                if worker.job is job:
                    worker.send(None)
                    timer = threading.Timer(GRACE_SECONDS, self._kill_if_stuck, (worker, job))
                    timer.daemon = True
                    timer.start()
            self._finish(job, CancelledError())

    def forget_finished(self, keep: int = 0) -> None:
        with self._lock:
            while len(self._finished) > keep:
                old = self._finished.popleft()
                if self._jobs.get(old.key) is old:
                    del self._jobs[old.key]

    def _running(self) -> list[Job]:
        return [worker.job for worker in self.workers if worker.job]

    def _in_turn(self) -> Iterator[Job]:
        """The queue in order of service: first the owner with the fewest jobs running, then who has waited longest."""
        turns = Counter(job.owners[0] for job in self._running() if job.owners)
        ranked: list[tuple[int, int, int, Job]] = []
        for job in sorted(self._queue, key=lambda job: job.bulk):
            owner = job.owners[0]
            ranked.append((turns[owner], self._last_served.get(owner, 0), len(ranked), job))
            turns[owner] += 1
        return (job for *_, job in sorted(ranked))

    def _dispatch(self) -> None:
        for job in self._in_turn():
            if job.bulk and sum(other.bulk for other in self._running()) >= self.cores:
                continue
            idle = [worker for worker in self.workers if not worker.job]
            if not idle and len(self.workers) > self.cores:
                break
            self._queue.remove(job)
            self._last_served[job.owners[0]] = next(self._clock)
            self._assign(min(idle, key=lambda worker: len(worker.cold)) if idle else self._add_worker(), job)
        cold = [worker for worker in self.workers if worker.cold and not worker.job]
        if self._warming and cold and all(job.owners for job in self._running()):
            worker = max(cold, key=lambda worker: len(worker.cold))
            self._assign(worker, Job(warm, (worker.cold.pop(0),)))  # One at a time: it is the job without an owner.

    def _assign(self, worker: Worker, job: Job) -> None:
        worker.job, job.state = job, "running"
        worker.send(job.call)

    def _add_worker(self) -> Worker:
        worker = Worker()
        self.workers.append(worker)
        threading.Thread(target=self._listen, args=(worker,), daemon=True, name="job listener").start()
        return worker

    def _listen(self, worker: Worker) -> None:
        for kind, content in worker.messages():
            job = worker.job
            assert job
            if kind == "progress":
                job.done, job.total, job.preview = content
                continue
            with self._lock:
                worker.job = None
                self._finish(job, content)
                self._dispatch()
        with self._lock:
            self.workers.remove(worker)
            if (job := worker.job) and job.owners and not job.finished:
                self._retry(job)
            self._dispatch()

    def _retry(self, job: Job) -> None:
        job.crashes += 1
        if job.crashes > 1:
            self._finish(job, InputError("The job's process died twice. The machine may have run out of memory."))
        else:
            job.state, job.done, job.preview = "queued", 0, None
            self._queue.insert(0, job)

    def _finish(self, job: Job, outcome: bytes | BaseException) -> None:
        if job.finished:
            return
        if job.bulk:
            del self._jobs[job.key]
        else:
            self._finished.append(job)
            self.forget_finished(keep=KEPT_JOBS)
        job.finish(outcome)

    def _kill_if_stuck(self, worker: Worker, job: Job) -> None:
        with self._lock:
            if worker.job is job:
                worker.process.kill()
