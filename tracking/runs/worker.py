"""A worker: a loky executor of one process, so that a job that hangs can be killed without harming any other."""

import errno
import inspect
import io
import itertools
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

import psutil
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from tracking.errors import InputError, one_line
from tracking.runs.job import Job

REPORT_SECONDS = 0.05
GRACE_SECONDS = 2.0
"""How long a cancelled job may take to stop before its process is killed."""
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")

_numbers = itertools.count()
_server: Any = None
"""In a worker's process, its end of the pipe: progress goes out, and the number of a call to cancel comes in."""


class Worker:
    def __init__(self) -> None:
        self.job: Job | None = None
        self.warmed: list[str] = []
        self._begin()

    def run(self, job: Job) -> Any:
        """The job's result. If the process dies, a new one tries once more."""
        for _ in range(2):
            with suppress(BrokenProcessPool):
                return pickle.loads(self._follow(job))
            self.stop()
            self._begin()
            if job.finished:
                break
        raise InputError("The job's process died twice. The machine may have run out of memory.")

    def stop(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def _begin(self) -> None:
        self.warmed = []
        self._pipe, theirs = Pipe()
        self._executor = ProcessPoolExecutor(1, initializer=_settle, initargs=(os.getpid(), theirs), env=ONE_THREAD)
        self._executor.submit(_preload)

    def _follow(self, job: Job) -> bytes:
        number = next(_numbers)
        future, deadline = self._executor.submit(_execute, job.call, number), None
        while True:
            ended = wait([future], REPORT_SECONDS).done
            while self._pipe.poll():
                job.done, job.total, job.preview = self._pipe.recv()
            if ended:
                return future.result()
            if job.finished and deadline is None:
                self._pipe.send(number)
                deadline = time.monotonic() + GRACE_SECONDS
            elif deadline and time.monotonic() > deadline:
                self.stop()
                self._begin()
                raise CancelledError


def _settle(parent: int, pipe: Any) -> None:
    global _server
    _server = pipe
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent alone.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """End this process when its parent ends, even if that is killed."""
    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    os._exit(0)


def _preload() -> None:
    __import__("tracking.runs.run")


def _execute(call: bytes, number: int) -> bytes:
    reported = 0.0

    def progress(done: int, total: int, preview: object = None) -> None:
        nonlocal reported
        if done == total or time.monotonic() - reported > REPORT_SECONDS:
            while _server.poll():
                if _server.recv() == number:
                    raise CancelledError
            reported = time.monotonic()
            _server.send((done, total, preview))

    try:
        stream = io.BytesIO(call)
        _adopt(*pickle.load(stream))
        function, args, kwargs = pickle.load(stream)
        if "progress" in inspect.signature(function).parameters:
            kwargs["progress"] = progress
        return pickle.dumps(function(*args, **kwargs))
    except (InputError, CancelledError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise InputError("The disk is full. Free some space, or clear the cache, and try again.") from None
        traceback.print_exc()
        raise RuntimeError(one_line(error)) from None


def _adopt(settings: dict[str, str], paths: list[str], folder: str) -> None:
    """Take on the caller's settings, import paths and working folder."""
    for name in [name for name in os.environ if name.startswith("TRACKLENS_")]:
        del os.environ[name]
    os.environ.update(settings)
    sys.path[:] = paths
    os.chdir(folder)
