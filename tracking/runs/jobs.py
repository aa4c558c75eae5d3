"""Background jobs in warm worker processes, shared fairly between their owners.

A job is any importable function. If it has a `progress` parameter, it is given `progress(done, total, preview=None)`,
which raises when the job is cancelled.
"""

from collections.abc import Callable, Hashable
from typing import Any

from tracking.runs.job import Job
from tracking.runs.pool import Pool

__all__ = ["Job", "active", "find", "pool", "start", "submit"]

pool = Pool()


def start() -> None:
    """Start the workers, and have them compile the trackers while they are idle. Returns at once."""
    pool.warm_up()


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
    return pool.submit(owner, Job(function, args, kwargs, key, label), again)


def find(key: Hashable) -> Job | None:
    """The latest job with this key, in whatever state."""
    return pool.find(key)


def active(owner: str) -> list[Job]:
    """The owner's queued and running jobs. A sweep is one job."""
    return pool.active(owner)


def forget_finished() -> None:
    pool.forget_finished()
