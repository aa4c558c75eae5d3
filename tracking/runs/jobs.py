"""Background jobs in warm worker processes, shared fairly between their owners.

A job is any importable function. If it has a `progress` parameter, it is given `progress(done, total, preview=None)`,
which raises when the job is cancelled.
"""

import threading
from collections.abc import Callable, Hashable
from typing import Any

from tracking.runs.job import Job
from tracking.runs.pool import Pool

__all__ = ["Job", "active", "find", "pool", "start", "submit"]

_pool: Pool | None = None
_starting = threading.Lock()


def pool() -> Pool:
    global _pool
    with _starting:
        _pool = _pool or Pool()
    return _pool


def start() -> None:
    """Start the workers, and have them compile the trackers while they are idle. Returns at once."""
    pool().warm_up()


def submit(
    owner: str,
    function: Callable[..., Any],
    /,
    *args: Any,
    key: Hashable = None,
    label: str = "",
    again: bool = False,
    **kwargs: Any,
) -> Job:
    """Queue a call, or join the job that has this key. `again` repeats one that is already done."""
    return pool().submit(owner, Job(function, args, kwargs, key, label), again)


def find(key: Hashable) -> Job | None:
    """The latest job with this key, in whatever state."""
    return _pool.find(key) if _pool else None


def active(owner: str) -> list[Job]:
    """The owner's queued and running jobs."""
    return _pool.active(owner) if _pool else []


def forget_finished() -> None:
    if _pool:
        _pool.forget_finished()
