"""Trackers run on one thread: a sum split among threads rounds differently, and a run must repeat exactly."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import LibController, OpenBLASController, ThreadpoolController

_lock = threading.Lock()
_users = 0
_restore = ExitStack()
_pinned: ThreadpoolController | None = None


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS and OpenCV to one thread. The setting is the whole process's, so the last to leave restores it."""
    import cv2

    global _users, _pinned
    with _lock:
        if not _users and (threads := cv2.getNumThreads()) > 1:
            _restore.callback(cv2.setNumThreads, threads)
            cv2.setNumThreads(1)
        if (pools := _pools(len(sys.modules))) is not _pinned:
            _pinned = pools
            for pool in pools.lib_controllers:
                if (threads := pool.num_threads or 1) > 1:
                    _restore.callback(_set_threads, pool, threads)
                    _set_threads(pool, 1)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _pinned = None
                _restore.close()


def _set_threads(pool: LibController, threads: int) -> None:
    """threadpoolctl ignores every thread but the one that set a limit last, unless it is told to forget that one."""
    OpenBLASController.clear_controlling_thread(force=True)
    pool.set_num_threads(threads)
    OpenBLASController.clear_controlling_thread()


@lru_cache(maxsize=1)
def _pools(modules: int) -> ThreadpoolController:
    """Finding the loaded libraries is slow, so it is done again only after an import."""
    return ThreadpoolController().select(user_api="blas")
