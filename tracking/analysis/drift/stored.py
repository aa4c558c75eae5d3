"""Keeps the results of analysing a run in the cache."""

from collections.abc import Callable
from functools import cache as memoize
from pathlib import Path
from typing import Any, TypeVar

import joblib

from tracking.runs import Run, cache

T = TypeVar("T")


@memoize
def _code() -> str:
    return cache.source_fingerprint(Path(__file__).parent)


def analysis_key(run: Run) -> str:
    """Changes with the run's result, its ground truth and the code that analyses it."""
    truth, labelled = run.sequence.truth, run.sequence.labelled
    return joblib.hash((run.key, _code(), None if truth is None else truth.tobytes(), labelled.tobytes()))


def stored(kind: str, run: Run, compute: Callable[[], T]) -> T:
    return cache.value(kind, analysis_key(run), compute, run.sequence)


def peek(kind: str, run: Run) -> Any:
    """What `stored` holds, or None."""
    return cache.peek(kind, analysis_key(run), run.sequence)
