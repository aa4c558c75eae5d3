"""How each data set's publishers score a run. Frames without a true box never count as hits or misses."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tracking.analysis import metrics
from tracking.analysis.metrics import Vector
from tracking.errors import InputError
from tracking.geometry import Boxes, centers, start_box
from tracking.runs.recipe import Recipe
from tracking.runs.run import Run
from tracking.sequences import Sequence, dataset_of

Scores = dict[str, Any]
"""A run's measures and curves, and under "scored" the number of frames that they rest on."""

NORMALISED_THRESHOLDS = metrics.ERROR_THRESHOLDS / 100
RESTART_DELAY, BURN_IN = 5, 10


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str
    score: Callable[[Run], Scores]
    measures: tuple[str, ...]
    """What its publishers report. The first ranks the trackers, and is the area under the success plot."""
    titles: Mapping[str, str] = field(default_factory=dict)
    """Its own words for measures."""
    pooled: bool = False
    """Frames weigh equally, not sequences."""
    restarts: bool = False


def _otb(run: Run) -> Scores:
    """Wu, Lim and Yang's one-pass evaluation, as got10k's ExperimentOTB computes it."""
    return _scores(run.boxes, _truth(run))


def _got10k(run: Run) -> Scores:
    """As got10k's ExperimentGOT10k: without the first frame and fully covered ones, and inside the picture."""
    truth, size = _truth(run), run.sequence.size
    truth[0] = np.nan
    if (cover := dataset_of(run.sequence).cover) is not None:
        truth[cover == 0] = np.nan
    boxes, truth = _pushed_inside(run.boxes, size), _pushed_inside(truth, size)
    if scores := _scores(boxes, truth, np.linspace(0, 1, 101)):
        scores["success_rate_75"] = float(scores["success_curve"][75])
    return scores


def _pushed_inside(boxes: Boxes, size: tuple[int, int]) -> Boxes:
    """got10k's clipping, which works on the files' 1-based numbers, and moves a box that starts before the picture."""
    corner = np.clip(boxes[:, :2] + 1, 0, size)
    return np.hstack([corner - 1, np.clip(boxes[:, 2:], 0, size - corner)])


def _lasot(run: Run) -> Scores:
    """As eval_tracker.m and calc_seq_err_robust.m in LaSOT's evaluation toolkit.

    A missing box repeats the last one, and frames with the target absent stay in the divisor. A true box that starts
    outside the picture counts as a miss for success and a hit for precision.
    """
    truth, count = _truth(run), int(run.sequence.labelled.sum())
    boxes = run.boxes[np.maximum.accumulate(np.arange(len(run)) * metrics.visible(run.boxes))]
    boxes[0] = truth[0]
    present = metrics.visible(truth)
    boxes, truth = boxes[present], truth[present]
    inside = (truth[:, :2] > -1).all(axis=1)
    shared = metrics.overlaps(boxes, truth) * inside
    offsets = (centers(boxes) - centers(truth)) * np.expand_dims(inside, 1)
    errors, normalised = (np.linalg.norm(each, axis=1)[:, None] for each in (offsets, offsets / truth[:, 2:]))
    success = (shared[:, None] > metrics.OVERLAP_THRESHOLDS).sum(axis=0) / count
    precision = (errors <= metrics.ERROR_THRESHOLDS).sum(axis=0) / count
    norm_precision = (normalised <= NORMALISED_THRESHOLDS).sum(axis=0) / count
    return {
        **run.metrics,
        "auc": float(success.mean()),
        "precision": float(precision[metrics.PRECISION_PIXELS]),
        "norm_precision": float(norm_precision[metrics.PRECISION_PIXELS]),
        "success_rate": float(success[10]),
        "mean_overlap": float(shared.sum() / count),
        "scored": count,
        "success_curve": success,
        "precision_curve": precision,
        "norm_precision_curve": norm_precision,
    }


def _vot(run: Run) -> Scores:
    """VOT's supervised experiment, as got10k's ExperimentVOT runs it, on upright boxes."""
    size, truth = run.sequence.size, _truth(run)
    counted, failures = np.zeros(len(run), bool), 0
    for start, failure, restart in _attempts(run):
        counted[start + BURN_IN : failure] = True
        failures += failure < len(run)
        if run.recipe.imported and metrics.visible(run.boxes[failure + 1 : restart]).any():
            frame = run.sequence.start + failure
            raise InputError(f"It goes on after its failure on frame {frame}, so it was not made with VOT's restarts.")
    truth[~counted] = np.nan
    return {"scored": 0, **_scores(_cut(run.boxes, size), _cut(truth, size)), "failures": float(failures)}


def _cut(boxes: Boxes, size: tuple[int, int]) -> Boxes:
    low, high = np.clip(boxes[:, :2], 0, size), np.clip(boxes[:, :2] + boxes[:, 2:], 0, size)
    return np.hstack([low, high - low])


def _attempts(run: Run) -> Iterator[tuple[int, int, int]]:
    """Each start, the first frame after it with no overlap, and the next start. The run's length stands for never."""
    truth, size = _truth(run), run.sequence.size
    failed = metrics.overlaps(_cut(run.boxes, size), _cut(truth, size)) == 0
    start = 0
    while start < len(run):
        failure = next((frame for frame in range(start + 1, len(run)) if failed[frame]), len(run))
        restart = _next_start(truth, failure + RESTART_DELAY, size)
        yield start, failure, restart
        start = restart


def _next_start(truth: Boxes, first: int, size: tuple[int, int]) -> int:
    for frame in range(first, len(truth)):
        with suppress(InputError):
            start_box(truth[frame], *size)
            return frame
    return len(truth)


def next_restart(run: Run) -> Recipe | None:
    """The fork that starts afresh after the run's first failure that has had no restart yet, if there is one."""
    if run.recipe.imported or not run.metrics:
        return None
    due = (restart for _, _, restart in _attempts(run) if restart < len(run) and run.recipe.box_at(restart) is None)
    frame = next(due, None)
    return None if frame is None else run.recipe.forked(frame, _truth(run)[frame])


def as_vot_records(run: Run) -> Run:
    """For result files: named without its restarts, and with no box from each failure up to the next start."""
    boxes = run.boxes.copy()
    for _, failure, restart in _attempts(run) if run.metrics else ():
        boxes[failure:restart] = np.nan
    return Run(replace(run.recipe, interventions=()), run.sequence, replace(run.record, boxes=boxes))


def _truth(run: Run) -> Boxes:
    return np.array(run.sequence.truth)


def _scores(boxes: Boxes, truth: Boxes, thresholds: Vector = metrics.OVERLAP_THRESHOLDS) -> Scores:
    if not (summary := metrics.summary(boxes, truth)):
        return {}
    success = metrics.success_curve(boxes, truth, thresholds)
    curves = {"success_curve": success, "precision_curve": metrics.precision_curve(boxes, truth)}
    return {**summary, "auc": float(success.mean()), "scored": int(metrics.visible(truth).sum()), **curves}


OTB = Protocol("otb", "OTB", _otb, tuple(metrics.TITLES))
PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        OTB,
        Protocol(
            "got10k",
            "GOT-10k",
            _got10k,
            ("mean_overlap", "success_rate", "success_rate_75"),
            {"mean_overlap": "AO", "success_rate": "SR at 0.5"},
            pooled=True,
        ),
        Protocol("lasot", "LaSOT", _lasot, ("auc", "precision", "norm_precision")),
        Protocol("vot", "VOT", _vot, ("mean_overlap", "failures"), {"mean_overlap": "Accuracy"}, True, True),
    )
}


def choose_protocol(name: str | None, sequences: Iterable[Sequence]) -> Protocol:
    """The named one, or that of the sequences' one data set. Restarts change the runs, so they must be asked for."""
    if name:
        if (protocol := PROTOCOLS.get(str(name).lower().replace("-", ""))) is None:
            raise InputError(f"There is no protocol {name!r}. Choose from {', '.join(PROTOCOLS)}.")
        return protocol
    datasets = {dataset_of(sequence).name for sequence in sequences}
    return next((each for each in PROTOCOLS.values() if datasets == {each.title} and not each.restarts), OTB)
