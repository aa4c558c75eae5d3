"""Diagnosing a 600-frame run, auditing its updates, forking it and finding a fix, against tracking it."""

from collections.abc import Iterator
from functools import partial

import tracking
from benchmarks.common import Context, Figure, seconds
from tracking.analysis.drift import audit_updates, find_fix
from tracking.analysis.drift.fixes import obstacle
from tracking.runs.warmup import warm
from tracking.sequences import Sequence


def measure(context: Context) -> Iterator[Figure]:
    # The ball is too fast for the paper presets, and a loss in plain view is the costliest to diagnose.
    size = "frames=40,resolution=180" if context.quick else "frames=600"
    sequences = [tracking.open_sequence(f"scene:subject=ball,backdrop=park,speed=0.7,shake=0.2,seed=21,{size}")]
    if (woman := context.otb("Woman")) and not context.quick:
        sequences.append(tracking.open_sequence(woman))
    for sequence in sequences:
        for tracker in ("mkb", "wmil"):
            yield from _measure_run(sequence, tracker, seeds=1 if context.quick else 8)


def _measure_run(sequence: Sequence, tracker: str, seeds: int) -> Iterator[Figure]:
    warm(tracker)
    track = partial(tracking.track, sequence, tracker, preset="paper")
    whole, run = seconds(track), track()
    described = f"{run.label}, {len(run)} frames of {'a scene' if sequence.reader.truth is not None else sequence.name}"

    def figure(feature: str, taken: float, target: float | None = None) -> Figure:
        return Figure(
            f"Drift: {feature}", "library", described, taken, "s", target, peer=f"{taken / whole:.2f} × the run"
        )

    taken = seconds(run.drifts)
    yield figure(f"diagnosing every episode ({len(run.drifts())})", taken, 3)
    yield figure("auditing every update", seconds(partial(audit_updates, run)))
    yield figure("a fork of the last tenth", seconds(partial(run.fork, len(run) * 9 // 10, learning=False)))
    for episode in [each for each in run.drifts() if not obstacle(run, each)][:1]:
        yield figure("finding a fix", seconds(partial(find_fix, run, episode, seeds)))
