"""One background call, as its owners see it."""

import os
import pickle
import threading
import uuid
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, wait
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import cloudpickle

from tracking.errors import InputError

if TYPE_CHECKING:
    from tracking.runs.pool import Pool

State = Literal["queued", "running", "done", "failed", "cancelled"]


class Job:
    pool: "Pool"

    def __init__(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
        key: Hashable = None,
        label: str = "",
        bulk: bool = False,
    ) -> None:
        settings = {name: value for name, value in os.environ.items() if name.startswith("TRACKLENS_")}
        self.call = cloudpickle.dumps((settings, function, args, kwargs or {}))
        self.key: Hashable = uuid.uuid4().hex if key is None else key
        self.label = label
        self.bulk = bulk
        """One of a long series, which gives way to its owner's other jobs and never takes the last worker."""
        self.owners: list[str] = []
        self.state: State = "queued"
        self.done, self.total = 0, 0
        self.preview: Any = None
        self.crashes = 0
        self.outcome: Future[bytes] = Future()
        """The pickled result."""
        self._reading = threading.Lock()

    @property
    def finished(self) -> bool:
        return self.state not in ("queued", "running")

    @property
    def fraction(self) -> float:
        return 1.0 if self.state == "done" else min(self.done / max(self.total, 1), 1.0)

    @property
    def place(self) -> int:
        """1 for the job that starts next, and 0 for one that is not waiting."""
        return self.pool.place(self)

    @property
    def error(self) -> str:
        """Why the job failed, in one line."""
        if self.state != "failed":
            return ""
        error = self.outcome.exception()
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}".partition("\n")[0]

    def wait(self, timeout: float | None = None) -> bool:
        """Whether the job has finished within this many seconds."""
        return bool(wait([self.outcome], timeout).done)

    def result(self, timeout: float | None = None) -> Any:
        """Wait for the function's result, or raise what it raised."""
        self.outcome.result(timeout)
        with self._reading:
            return self._value

    def cancel(self, owner: str) -> None:
        """Withdraw this owner. The job stops once nobody wants it."""
        self.pool.withdraw(owner, self)

    def finish(self, outcome: bytes | BaseException) -> None:
        self.call = b""
        if isinstance(outcome, bytes):
            self.state = "done"
            self.outcome.set_result(outcome)
        else:
            self.state = "cancelled" if isinstance(outcome, CancelledError) else "failed"
            self.outcome.set_exception(outcome)

    @cached_property
    def _value(self) -> Any:
        return pickle.loads(self.outcome.result())
