"""Removing all that was computed, or all that is about one clip."""

from collections.abc import Iterable
from pathlib import PurePath

from tracking.runs import cache, history, jobs, replay


def clear_cache() -> None:
    jobs.forget_finished()  # Their results may point into the cache.
    replay.forget()
    cache.clear()


def forget_clip(source: str, names: Iterable[str]) -> None:
    """Stop all work on the clips at or below a path, and delete everyone's runs of them and these clips' caches."""

    def is_gone(other: str) -> bool:
        return PurePath(other).is_relative_to(source)

    jobs.pool.forget(lambda job: any(map(is_gone, job.sources)))
    history.remove_everyones(is_gone)
    replay.forget()
    cache.forget(names)
