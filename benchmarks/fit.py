"""Fit the weights in tracking/trackers/parts/fitted.py: python -m benchmarks.fit CLIP_OR_FOLDER ...

Both trackers run on each annotated clip with both presets, `tuned` backwards too, and what they saw is set against
the truth. The weights change the runs in turn, so run it twice after a change of design. Give it only tuning clips.
"""

import argparse
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression

import tracking
from tracking.geometry import Boxes, Frame, overlap
from tracking.sequences import Sequence, find_sequences
from tracking.trackers.parts import fitted
from tracking.trackers.parts.outline import OFFSETS
from tracking.trackers.parts.poses import box_of

SETUPS = [(name, *rest) for name in ("mkb", "wmil") for rest in (("tuned", 1), ("tuned", -1), ("paper", 1))]
ON, OFF = 0.3, 0.1
"""Overlaps above and below which a box is on the target and off it. Those between are left out."""
OUTLINES_A_CLIP = 90
ANNOTATION_NOISE = 0.025
RIDGE = 20.0


@dataclass
class Observations:
    """One run's rows. Each pairs what the tracker saw with what was true."""

    outlines: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    candidates: list[tuple[tuple[float, ...], float]] = field(default_factory=list)
    histories: list[tuple[tuple[float, ...], float]] = field(default_factory=list)


def observe(frames: Iterable[Frame], truth: Boxes, name: str, preset: str) -> Observations:
    tracker, seen, frames = tracking.create(name, preset), Observations(), iter(frames)
    tracker.init(next(frames), truth[0])
    for index, (frame, true) in enumerate(zip(frames, truth[1:], strict=True)):
        on_target = float(np.nan_to_num(overlap(tracker.update(frame).box, true)))
        decision, sizing = tracker.internals.decision, tracker.internals.decision.sizing
        seen.histories.append((decision.history, on_target))
        for candidate in tracker.internals.location.candidates:
            found = float(np.nan_to_num(overlap(box_of(candidate.search.pose), true)))
            seen.candidates.append((candidate.signals.remembered, found))
        if sizing and sizing.outline and on_target > ON and index % (1 + len(truth) // OUTLINES_A_CLIP) == 0:
            center, sides = sizing.before[:2], sizing.before[2:4]
            moves = np.column_stack([center - true[:2], true[:2] + true[2:] - center]) / sides[:, None] - 0.5
            seen.outlines.append((sizing.outline.features, moves.ravel()))
    return seen


def outline_weights(runs: list[Observations]) -> np.ndarray:
    """A conditional logit over each side's places, by Newton's method."""
    features, moves = map(np.concatenate, zip(*(row for run in runs for row in run.outlines), strict=True))
    wanted = np.exp(-0.5 * ((moves.clip(OFFSETS[0], OFFSETS[-1])[:, None] - OFFSETS) / ANNOTATION_NOISE) ** 2)
    wanted /= wanted.sum(axis=1, keepdims=True)
    weights = np.zeros(features.shape[-1], np.float32)
    for _ in range(6):
        logits = features @ weights
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        centred = (features - chances[:, None] @ features).reshape(-1, len(weights))
        curvature = (centred * chances.reshape(-1, 1)).T @ centred + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, (wanted - chances).astype(np.float32).ravel() @ centred - RIDGE * weights)
    return weights


def logistic_weights(runs: list[list[tuple[tuple[float, ...], float]]]) -> np.ndarray:
    """The intercept, then the coefficients. A run's frames are much alike, so a long run's count for less each."""
    rows = [(*row, 3 / np.sqrt(len(run))) for run in runs for row in run if not OFF <= row[1] <= ON]
    signals, overlaps, weights = map(np.array, zip(*rows, strict=True))
    model = LogisticRegression(max_iter=500).fit(signals, overlaps > ON, sample_weight=weights)
    return np.append(model.intercept_, model.coef_)


def source(runs: list[Observations]) -> str:
    found = {
        "OUTLINE": outline_weights(runs),
        "EVIDENCE": logistic_weights([run.candidates for run in runs]),
        "CONFIDENCE": logistic_weights([run.histories for run in runs]),
    }
    lines = ['"""Written by `python -m benchmarks.fit`."""', "", "import numpy as np", "", "# fmt: off"]
    for name, weights in found.items():
        rows = (", ".join(f"{weight:.3f}" for weight in weights[at : at + 13]) for at in range(0, len(weights), 13))
        lines += [f"{name} = np.array([", *(f"    {row}," for row in rows), "])"]
    return "\n".join([*lines, "# fmt: on", ""])


def _observe(sequence: Sequence, name: str, preset: str, direction: int) -> Observations:
    assert sequence.truth is not None
    frames, truth = list(sequence.frames())[::direction], sequence.truth[::direction]
    first = int(np.isfinite(truth[:, 0]).argmax())
    return observe(frames[first:], truth[first:], name, preset)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.fit", description=__doc__)
    parser.add_argument("folders", nargs="+")
    sequences = [sequence for folder in parser.parse_args().folders for sequence in find_sequences(folder)]
    runs = Parallel(-1)(delayed(_observe)(sequence, *setup) for sequence in sequences for setup in SETUPS)
    Path(fitted.__file__).write_text(source(runs), encoding="utf-8")


if __name__ == "__main__":
    main()
