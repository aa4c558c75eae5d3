"""A sweep of five values by three seeds: against CSRT, against one core, and repeated."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import tracking
from benchmarks.common import Context, Figure, seconds
from benchmarks.peers import csrt_seconds
from benchmarks.runs import call
from tracking.runs import cache

AXIS = "particles"
CSRT_PASSES = 4


def measure(context: Context) -> Iterator[Figure]:
    clip, david = context.short_clip(), context.otb("David")
    source, truth = (david, None) if david else (clip.path, clip.truth_path)
    sequence = tracking.open_sequence(source, truth)
    title = f"MKB, 5 values × 3 seeds on {'David' if david else 'a generated video'}"
    sweep = partial(tracking.sweep, sequence, "mkb", {AXIS: None})
    for workers in (1, 2):  # Every process loads the tracker's kernels.
        tracking.sweep(sequence.trim(0, 10 + workers), "mkb", {AXIS: None}, workers=workers)

    with _one_core():
        alone = seconds(partial(sweep, workers=1))
    cache.clear()
    together = seconds(partial(sweep, workers=2))
    yield Figure("Speed-up of a sweep on two cores", "library", title, alone / together, "×", 1.7, at_least=True)
    yield Figure("Repeat a sweep", "library", title, seconds(sweep), "s", 1)

    cache.clear()
    command = partial(call, "sweep", source, "--vary", AXIS, "--workers", 2, *(["--truth", truth] if truth else []))
    cold = seconds(command)
    yield Figure("Repeat a sweep", "command line", title, seconds(command), "s", 1)
    csrt = csrt_seconds(sequence)
    for interface, taken in (("library", together), ("command line", cold)):
        target, peer = (round(CSRT_PASSES * csrt, 1), f"{taken / csrt:.1f} passes of CSRT") if csrt else (None, "")
        yield Figure("Sweep on two cores", interface, title, taken, "s", target, peer=peer)


@contextmanager
def _one_core() -> Iterator[None]:
    """Keep the decoding thread off the other cores too, where the system allows it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
