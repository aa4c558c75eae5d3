"""How right `annotate` is, on a folder of clips with ground truth: python -m benchmarks.path_accuracy FOLDER

With a clips.tsv in the folder, --use picks the clips by its `use` column. --fit fits the models of joining.py to them.
"""

import argparse
import csv
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import tracking
from tracking.analysis.paths import joining
from tracking.analysis.paths.evidence import SAME_OBJECT, Evidence, Flags, Floats, Signs, evidence_of
from tracking.analysis.paths.passes import follow
from tracking.analysis.paths.stretches import Keys, Stretch, stretches
from tracking.geometry import Box, Boxes, overlap, start_box
from tracking.sequences import Sequence

EVERY, FITS, GOAL = 100, 0.5, 0.95
Case = tuple[Stretch, Evidence, Boxes]


def right(boxes: Boxes, truth: Boxes, least: float = FITS) -> Flags:
    return (overlap(boxes, truth) > least) | (np.isnan(boxes[..., 0]) & np.isnan(truth[..., 0]))


def true_keys(clip: Sequence, frames: list[int]) -> Keys:
    """A sliver that no tracker starts from counts as not visible."""
    assert clip.truth is not None
    keys: dict[int, Box | None] = {}
    for frame in frames:
        try:
            keys[frame] = start_box(clip.truth[frame], *clip.size)
        except tracking.InputError:
            keys[frame] = None
    return keys


def spaced(count: int, step: int) -> list[int]:
    return sorted({*range(0, count, step), count - 1})


def straight(truth: Boxes, frames: list[int]) -> Boxes:
    """Straight lines between the true boxes of some frames. Towards an absence, a box stays put."""
    boxes = truth.copy()
    for first, last in pairwise(frames):
        goal = truth[first] if np.isnan(truth[last, 0]) else truth[last]
        boxes[first:last] = np.linspace(truth[first], goal, last - first, endpoint=False)
    return boxes


def lines_need(truth: Boxes) -> int:
    """The fewest evenly spaced boxes with which straight lines reach the goal."""
    choices = (np.linspace(0, len(truth) - 1, count).round().astype(int).tolist() for count in range(2, len(truth) + 1))
    return next(len(frames) for frames in choices if right(straight(truth, frames), truth).mean() >= GOAL)


def reviewing(clip: Sequence) -> Iterator[tuple[Keys, float]]:
    """A user who starts from the first box and answers `review`: each turn's key frames and share of right frames."""
    assert clip.truth is not None
    frames = [0]
    while True:
        path = tracking.annotate(clip, keys := true_keys(clip, frames))
        yield keys, (share := right(path.boxes, clip.truth).mean())
        if share >= GOAL or not path.review:
            return
        frames.append(path.review[0])


def report(clips: list[Sequence], review: bool) -> None:
    print("| Clip | Lines fit | Fits | Sure | Sure and right | Boxes by review | Reached | Boxes by lines |")
    print("|---" * 8 + "|")
    rows, checked = [], []
    for clip in clips:
        truth = clip.truth
        assert truth is not None
        path = tracking.annotate(clip, true_keys(clip, frames := spaced(len(clip), EVERY)))
        checked.append(right(path.boxes, truth, SAME_OBJECT)[path.sure])
        keys, reached = list(reviewing(clip))[-1] if review else ({}, np.nan)
        shares = right(straight(truth, frames), truth), right(path.boxes, truth), path.sure, checked[-1]
        rows.append([*map(np.mean, shares), len(keys), reached, lines_need(truth)])
        print(f"| {clip.name} | " + " | ".join(f"{value:.3g}" for value in rows[-1]) + " |", flush=True)
    print(f"| Mean of {len(clips)} | " + " | ".join(f"{value:.4g}" for value in np.mean(rows, axis=0)) + " |")
    print(f"\nOf all sure frames, {np.concatenate(checked).mean():.2%} are right.")


def cases(clip: Sequence) -> list[Case]:
    """The stretches that both trials meet, and each of their legs by itself."""
    assert clip.truth is not None
    keyings = [true_keys(clip, spaced(len(clip), EVERY)), *(keys for keys, _ in reviewing(clip))]
    met = [stretch for keys in keyings for stretch in stretches(keys, range(len(clip)))]
    met += [replace(each, ends=((leg.origin, leg.box),), legs=(leg,)) for each in met[:] for leg in each.legs[1:]]
    found = [(each, evidence_of(each, {leg: follow(clip, leg) for leg in each.legs})) for each in dict.fromkeys(met)]
    return [(each, evidence, clip.truth[each.first : each.last + 1]) for each, evidence in found if evidence]


def fit(clips: list[list[Case]]) -> joining.Odds:
    """Every clip weighs the same."""
    every = [(*case, 1 / sum(len(truth) for *_, truth in clip)) for clip in clips for case in clip]
    trust = _logistic(
        [
            (each.signs, overlap(each.boxes, truth) > SAME_OBJECT, each.reached * weight)
            for _, each, truth, weight in every
        ]
    )
    paths = [
        (*joining.fused(stretch, each, joining.chance(trust, each.signs)), truth, weight)
        for stretch, each, truth, weight in every
    ]
    return {"trust": trust} | {
        name: _logistic(
            [
                (signs, right(boxes, truth, least), np.isfinite(boxes[:, 0]) * weight)
                for boxes, signs, truth, weight in paths
            ]
        )
        for name, least in (("on", SAME_OBJECT), ("fits", FITS))
    }


def _logistic(samples: list[tuple[Signs, Flags, Floats]]) -> dict[str, float]:
    names = list(samples[0][0])
    table = np.vstack([np.stack([signs[name].ravel() for name in names], axis=1) for signs, *_ in samples])
    outcomes, weights = (np.concatenate([sample[column].ravel() for sample in samples]) for column in (1, 2))
    model = LogisticRegression(C=10, max_iter=500).fit(table, outcomes, sample_weight=weights)
    values = np.round([*model.intercept_, *model.coef_[0]], 3).tolist()
    return dict(zip(["bias", *names], values, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.path_accuracy", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--use", help="such as tune or check")
    parser.add_argument("--no-review", action="store_true", help="leave out the simulated user, who takes longest")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    names = sorted(path.name for path in options.folder.iterdir() if path.is_dir())
    if options.use:
        with (options.folder / "clips.tsv").open(encoding="utf-8") as file:
            names = [row["name"] for row in csv.DictReader(file, delimiter="\t") if row["use"] == options.use]
    clips = [tracking.open_sequence(options.folder / name) for name in names]
    if options.fit:
        joining.ODDS.write_text(json.dumps(fit([cases(clip) for clip in clips]), indent=2) + "\n", "utf-8")
    else:
        report(clips, not options.no_review)


if __name__ == "__main__":
    main()
