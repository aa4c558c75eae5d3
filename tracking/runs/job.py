"""One background call, as its owners see it."""

import io
import os
import sys
import threading
import uuid
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, InvalidStateError, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import cloudpickle

from tracking.errors import one_line
from tracking.sequences import SequenceRef

State = Literal["queued", "running", "done", "failed", "cancelled"]


class Job:
    def __init__(
        self,
        function: Callable[..., Any] | None,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
        key: Hashable = None,
        label: str = "",
        bulk: bool = False,
    ) -> None:
        """Without a function, the job needs no worker: whoever made it finishes it."""
        self.key: Hashable = uuid.uuid4().hex if key is None else key
        self.label = label
        self.bulk = bulk
        """One of a long series, which gives way to its owner's other jobs and never takes the last worker."""
        self.call = b""
        self.sources: set[str] = set()
        """The clips that it uses."""
        if function:
            self._pack(function, args, kwargs or {})
        self.owners: list[str] = []
        self.started = function is None
        self.turn = 0
        self.done, self.total = 0, 0
        self.preview: Any = None
        self.outcome: Future[Any] = Future()
        self.outcome.add_done_callback(_wake_if_cancelled)
        self._lock = threading.Lock()

    @property
    def state(self) -> State:
        if not self.finished:
            return "running" if self.started else "queued"
        return "cancelled" if self.outcome.cancelled() else "failed" if self.outcome.exception() else "done"

    @property
    def finished(self) -> bool:
        return self.outcome.done()

    @property
    def place(self) -> int:
        """1 for the job that starts next, and 0 for one that is not waiting."""
        return self.turn if self.state == "queued" else 0

    @property
    def fraction(self) -> float:
        return 1.0 if self.state == "done" else min(self.done / max(self.total, 1), 1.0)

    @property
    def error(self) -> str:
        """Why the job failed, in one line."""
        error = self.outcome.exception() if self.state == "failed" else None
        return one_line(error) if error else ""

    def wait(self, timeout: float | None = None) -> bool:
        """Whether the job has finished within this many seconds."""
        return bool(wait([self.outcome], timeout).done)

    def result(self, timeout: float | None = None) -> Any:
        """Wait for the function's result, or raise what it raised."""
        return self.outcome.result(timeout)

    def join(self, owner: str) -> None:
        with self._lock:
            self.owners = list(dict.fromkeys([*self.owners, owner]))

    def cancel(self, owner: str | None = None) -> None:
        """Withdraw this owner, or all of them. The job stops once nobody wants it."""
        with self._lock:
            self.owners = [other for other in self.owners if owner not in (other, None)]
        if not self.owners:
            self.outcome.cancel()

    def finish(self, compute: Callable[[], Any]) -> None:
        """End with what `compute` returns or raises, unless the job is cancelled first."""
        with suppress(InvalidStateError):
            try:
                result = compute()
            except CancelledError:
                self.outcome.cancel()
            except Exception as error:
                self.outcome.set_exception(error)
            else:
                self.outcome.set_result(result)

    def _pack(self, *call: object) -> None:
        sources = self.sources

        class Packer(cloudpickle.Pickler):
            def reducer_override(self, value: object) -> Any:
                if isinstance(value, SequenceRef):
                    sources.add(value.source)
                return super().reducer_override(value)

        stream = io.BytesIO()
        settings = {name: value for name, value in os.environ.items() if name.startswith("TRACKLENS_")}
        cloudpickle.dump((settings, sys.path, Path.cwd()), stream)
        Packer(stream).dump(call)
        self.call = stream.getvalue()


def _wake_if_cancelled(future: Future[Any]) -> None:
    if future.cancelled():
        future.set_running_or_notify_cancel()
