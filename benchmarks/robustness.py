"""Accuracy on altered copies, between seeds, and of the confidence: python -m benchmarks.robustness OTB_FOLDER"""

import argparse
from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score

import tracking
from tracking.analysis.metrics import overlaps, summary
from tracking.geometry import Boxes, Frame
from tracking.sequences import SequenceRef, find_sequences
from tracking.trackers.registry import entries

OURS, SEEDS = ("mkb", "wmil"), 3


@dataclass(frozen=True)
class Copy:
    name: str
    step: int = 1
    mirrored: bool = False
    scale: float = 1.0
    jitter: float = 0.0
    jerk: float = 0.0
    """How far the picture jumps on every tenth frame, in sizes of the start box."""


ORIGINAL = Copy("original")
COPIES = (
    Copy("every 2nd frame, mirrored, start box off by up to 10%", 2, mirrored=True, jitter=0.1),
    Copy("every 2nd frame, reversed", -2),
    Copy("every 2nd frame, half size", 2, scale=0.5),
    Copy("every 4th frame", 4),
    Copy("every 2nd frame, the camera jerking on every tenth", 2, jerk=1.0),
)


def trial(ref: SequenceRef, copy: Copy, name: str, seed: int) -> dict[str, object]:
    sequence = ref.open()
    assert sequence.truth is not None
    truth = sequence.truth[:: copy.step] * copy.scale
    frames = [cv2.resize(f, None, fx=copy.scale, fy=copy.scale) for f in list(sequence.frames())[:: copy.step]]
    if copy.mirrored:
        frames, truth[:, 0] = [frame[:, ::-1] for frame in frames], frames[0].shape[1] - truth[:, 0] - truth[:, 2]
    if copy.jerk:
        frames, truth = jerked(frames, truth, round(copy.jerk * np.sqrt(truth[0, 2:].prod())))
    box = truth[0] + np.random.default_rng(len(frames)).uniform(-1, 1, 4) * copy.jitter * truth[0, [2, 3, 2, 3]]
    tracker = tracking.create(name, seed=seed)
    steps = [tracker.init(frames[0], box), *map(tracker.update, frames[1:])]
    boxes, confidences = np.array([step.box for step in steps]), np.array([step.confidence for step in steps])
    scores = {"auc": summary(boxes, truth)["auc"], "overlaps": overlaps(boxes, truth), "confidences": confidences}
    return {"copy": copy.name, "tracker": name, "seed": seed, **scores}


def jerked(frames: list[Frame], truth: Boxes, pixels: int) -> tuple[list[Frame], Boxes]:
    """The picture goes round the corners of a larger one, whose rest repeats its edge."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])[np.arange(len(frames)) // 10 % 4] * pixels
    moved = [
        cv2.copyMakeBorder(frame, y, pixels - y, x, pixels - x, cv2.BORDER_REPLICATE)
        for frame, (x, y) in zip(frames, corners.tolist(), strict=True)
    ]
    return moved, truth + np.pad(corners, ((0, 0), (0, 2)))


def separation(runs: pd.DataFrame) -> str:
    overlap, confidence = (np.concatenate(runs[column].tolist()) for column in ("overlaps", "confidences"))
    on, off = overlap > 0.5, overlap < 0.1
    area = roc_auc_score(on[on | off], confidence[on | off])
    return f"{area:.3f} ({on.sum():,} frames on the target, {off.sum():,} off it)"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.robustness", description=__doc__)
    parser.add_argument("folder")
    refs = [sequence.ref for sequence in find_sequences(parser.parse_args().folder)]
    setups = [(ORIGINAL, name, seed) for name in OURS for seed in range(SEEDS)]
    setups += [(copy, name, 0) for copy in COPIES for name in (*OURS, "csrt") if name in entries()]
    table = pd.DataFrame(Parallel(-1)(delayed(trial)(ref, *setup) for setup in setups for ref in refs))
    original = table["copy"] == ORIGINAL.name
    print(table[original].pivot_table("auc", "tracker", "seed").round(3), end="\n\n")
    print(table[~original].pivot_table("auc", "copy", "tracker").round(3).to_string(), end="\n\n")
    for name in OURS:
        for kind, rows in (("originals", original), ("copies", ~original)):
            print(f"ROC area of {name}'s confidence, {kind}: {separation(table[rows & (table.tracker == name)])}")


if __name__ == "__main__":
    main()
