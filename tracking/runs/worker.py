"""A worker process: pickled calls come in on standard input, and progress and results leave on standard output."""

import errno
import inspect
import os
import pickle
import queue
import sys
import threading
import time
import traceback
from concurrent.futures import CancelledError
from typing import Any, BinaryIO

from tracking.errors import InputError

REPORT_SECONDS = 0.05


class Worker:
    def __init__(self, inbox: BinaryIO, outbox: BinaryIO) -> None:
        self.inbox, self.outbox = inbox, outbox
        self.calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.cancelled = False
        self.reported = 0.0

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        import tracking.runs.run  # noqa: F401 - Loaded while there is nothing to do.

        while True:
            self._send("finished", self._execute(self.calls.get()))

    def _listen(self) -> None:
        """The server's end of the pipe closes however it dies, and this process goes with it."""
        try:
            while True:
                call = pickle.load(self.inbox)
                self.cancelled = call is None
                if call:
                    self.calls.put(call)
        finally:
            os._exit(0)

    def _execute(self, call: bytes) -> bytes | Exception:
        self.reported = 0.0
        try:
            settings, function, args, kwargs = pickle.loads(call)
            os.environ.update(settings)
            if "progress" in inspect.signature(function).parameters:
                kwargs["progress"] = self._progress
            return pickle.dumps(function(*args, **kwargs))
        except (InputError, CancelledError) as error:
            return InputError(str(error))
        except Exception as error:
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                return InputError("The disk is full. Free some space, or clear the cache, and try again.")
            traceback.print_exc()
            return RuntimeError(f"{type(error).__name__}: {error}")

    def _progress(self, done: int, total: int, preview: object = None) -> None:
        if self.cancelled:
            raise CancelledError
        if done == total or time.monotonic() - self.reported > REPORT_SECONDS:
            self.reported = time.monotonic()
            self._send("progress", (done, total, preview))

    def _send(self, kind: str, content: Any) -> None:
        self.outbox.write(pickle.dumps((kind, content)))
        self.outbox.flush()


if __name__ == "__main__":
    pipes = os.fdopen(os.dup(sys.stdin.fileno()), "rb"), os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a job prints stays out of the messages.
    Worker(*pipes).serve()
