"""Compiles a tracker's kernels, or loads them from Numba's cache, before the work that needs them."""

import importlib
from functools import cache as memoize

import numpy as np

from tracking.runs import cache
from tracking.trackers.builtin import BUILT_IN
from tracking.trackers.registry import create

COMPILED = tuple(entry.name for entry in BUILT_IN if isinstance(entry.implementation, str) and not entry.variant_of)
"""The trackers that load late, because they have kernels."""
FRAMES = 12
"""Enough for one model update."""


@memoize
def warm(family: str) -> None:
    """One process compiles while the others wait for its result."""
    if family not in COMPILED:
        return
    importlib.import_module("scipy.linalg")  # Numba loads SciPy's BLAS late, too late for `one_thread` to see it.
    tracker = create(family)
    frame = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    with cache.locked("compiling", family):
        tracker.init(frame, (48, 32, 32, 32))
        for _ in range(FRAMES):
            tracker.update(frame)
