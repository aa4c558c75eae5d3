"""Runs: the cost of recording, and the wait for a cached run, for any frame's internals and for a fork."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

import tracking
from benchmarks.common import Context, Figure, median_seconds, seconds
from tracking.runs import cache, clear_cache
from tracking.runs.warmup import warm
from tracking.sequences import Sequence
from tracking.trackers.threads import one_thread

COMMAND = [sys.executable, "-m", "tracking.cli"]


def measure(context: Context) -> Iterator[Figure]:
    repeats = 1 if context.quick else 5
    yield Figure("tracklens --help", "command line", "", median_seconds(partial(call, "--help"), repeats), "s", 0.5)
    importing = partial(subprocess.run, [sys.executable, "-c", "import tracking"], check=True)
    yield Figure("import tracking", "library", "a new process", median_seconds(importing, repeats), "s", 0.5)

    source = context.otb("Woman") or context.short_clip().path
    short = tracking.open_sequence(source, None if source.is_dir() else context.short_clip().truth_path)
    clip = context.long_clip()
    long = tracking.open_sequence(clip.path, clip.truth_path)
    for name in ("mkb", "wmil"):
        warm(name)
        yield _overhead(short, name, repeats)
        for sequence in (short, long):
            yield from _one_run(sequence, name, 5 if context.quick else 40)

    clear_cache()
    box = ",".join(map(str, tracking.track(short, "pf").recipe.box))
    command = partial(call, "track", source, "--box", box)
    yield Figure("Track", "command line", _title(short, "mkb"), seconds(command), "s")
    yield Figure("Open a cached run", "command line", _title(short, "mkb"), median_seconds(command, repeats), "s", 0.5)


def call(*arguments: object) -> None:
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)


def _title(sequence: Sequence, tracker: str) -> str:
    name = "a generated video" if sequence.name.startswith("clip-") else sequence.name
    return f"{tracker.upper()} on {name}, {len(sequence):,} frames of {sequence.size[1]}p"


def _overhead(sequence: Sequence, name: str, repeats: int) -> Figure:
    frames = list(sequence)

    def bare(seed: int) -> None:
        assert sequence.truth is not None
        tracker = tracking.create(name, seed=seed)
        with one_thread():
            tracker.init(frames[0], sequence.truth[0])
            for frame in frames[1:]:
                tracker.update(frame)

    times = [
        (seconds(partial(bare, s)), seconds(partial(tracking.track, sequence, name, seed=s))) for s in range(repeats)
    ]
    share = 100 * statistics.median(alone / whole for alone, whole in times)
    peer = f"the bare tracker: {len(frames) / min(times)[0]:.0f} fps"
    return Figure(
        "Speed kept with decoding and recording", "library", _title(sequence, name), share, "%", 70, True, peer
    )


def _one_run(sequence: Sequence, name: str, samples: int) -> Iterator[Figure]:
    def figure(feature: str, value: float, unit: str, target: float | None = None, peer: str = "") -> Figure:
        return Figure(feature, "library", _title(sequence, name), value, unit, target, peer=peer)

    clear_cache()
    track = partial(tracking.track, sequence, name)
    whole = seconds(track)
    yield figure("Track", len(sequence) / whole, "fps")
    yield figure("Stored size", cache.size() / 1e3 / len(sequence), "MB per 1,000 frames", 30)
    yield figure("Open a cached run", 1000 * median_seconds(track), "ms", 500)

    run, frames = track(), np.random.default_rng(0).permutation(len(sequence))[:samples]
    yield figure("Inspect a random frame", _median_ms(run, frames), "ms", 150)
    middle = len(run) // 2
    yield figure("Inspect the next frame", _median_ms(run, np.arange(middle, len(run))[:samples]), "ms", 150)
    yield figure("Inspect the previous frame", _median_ms(run, np.arange(middle)[::-1][:samples]), "ms", 150)
    share = seconds(partial(run.fork, len(run) * 9 // 10, seed=1)) / whole
    yield figure("Fork the last tenth", 1000 * share * whole, "ms", peer=f"{share:.2f} × the whole run")


def _median_ms(run: tracking.Run, frames: np.ndarray) -> float:
    return 1000 * statistics.median(seconds(partial(run.inspect, frame)) for frame in frames)
