"""How often Drift is right on real footage: `python -m benchmarks.drift_accuracy --data FOLDER causes`.

The folder holds a folder for each clip, and `clips.tsv`, whose `use` column says `tune` or `check`.
"""

import argparse
import csv
import math
import runpy
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import tracking
from benchmarks.drift_strips import write_sheets
from tracking.analysis.drift import Cause, Span, find_spans
from tracking.analysis.drift.diagnosis import diagnose
from tracking.analysis.drift.spans import frame_to_ask, true_boxes
from tracking.analysis.metrics import visible
from tracking.runs import Run

HERE = Path(__file__).parent
SETTINGS = (("mkb", "paper"), ("mkb", "tuned"), ("wmil", "paper"), ("wmil", "tuned"), ("correlation", "tuned"))
SAME_LOSS, SAME_ONSET = 3, 10
AGREES = {
    "hidden": {Cause.HIDDEN},
    "size": {Cause.SIZE},
    "leap": {Cause.LEAP, Cause.UNSAMPLED},
    "jump": {Cause.LEAP, Cause.OUTSCORED},
    "slide": {Cause.SLIDE, Cause.BAD_UPDATE},
    "frozen": {Cause.DISTRUSTED},
}
"""What a filmstrip can show, and the causes that agree with it. In a leap the target moves, and in a jump the box."""


@dataclass(frozen=True)
class Clips:
    folder: Path
    groups: dict[str, str]
    """Each clip's group. Every third `tune` clip is kept out of the tuning."""

    @classmethod
    def read(cls, folder: Path, wanted: Iterable[str], longest: float = math.inf) -> "Clips":
        rows = _rows(folder / "clips.tsv")
        groups, short = (
            {row["name"]: row["use"] for row in rows},
            {r["name"] for r in rows if int(r["frames"]) <= longest},
        )
        groups |= dict.fromkeys([name for name, use in groups.items() if use == "tune"][2::3], "kept-out")
        return cls(folder, {name: group for name, group in groups.items() if group in wanted and name in short})

    def run(self, clip: str, tracker: str, preset: str) -> Run:
        return tracking.track(self.folder / clip, tracker, preset=preset)

    def runs(self, settings: Iterable[tuple[str, str]]) -> Iterator[tuple[str, Run]]:
        return ((clip, self.run(clip, *setting)) for setting in settings for clip in self.groups)


class Tally:
    """Counts of yes and no, printed as a table with a column for each group of clips."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))

    def add(self, row: str, group: str, answer: object) -> None:
        self.rows[row][group].append(bool(answer))

    def __str__(self) -> str:
        groups = sorted({group for row in self.rows.values() for group in row}, reverse=True)
        cells = [[name, *(_share(row[group]) for group in groups)] for name, row in self.rows.items()]
        return "\n".join(f"| {' | '.join(line)} |" for line in (["", *groups], ["---"] * (len(groups) + 1), *cells))


def causes(clips: Clips, settings: list[tuple[str, str]]) -> Tally:
    """The diagnosis against the labels. A label applies while its run still loses the target on about that frame."""
    tally = Tally()
    for label in _rows(HERE / "drift_labels.tsv"):
        group, setting = clips.groups.get(label["clip"]), (label["tracker"], label["preset"])
        if not group or setting not in settings:
            continue
        run = clips.run(label["clip"], *setting)
        spans = [span for span in find_spans(run) if abs(span.loss - int(label["loss"])) <= SAME_LOSS]
        tally.add("Labels that still apply", group, spans)
        if spans:
            episode, seen = diagnose(run, spans[0]), label["model-labelled as"].split("|")
            agreeing = set().union(*(AGREES[each] for each in seen))
            tally.add("With two labels", group, seen[1:])
            tally.add("Stated without a hedge", group, episode.certain)
            if episode.certain:
                tally.add("Of those, right", group, episode.cause in agreeing)
            else:
                named = {each.cause for each in (episode.finding, episode.alternative) if each}
                tally.add("Hedged, with a right cause named", group, named & agreeing)
    return tally


def coverage(clips: Clips, settings: list[tuple[str, str]]) -> Tally:
    """How many of all episodes get a cause."""
    tally = Tally()
    for clip, run in clips.runs(settings):
        for episode in run.drifts():
            tally.add(f"{run.label}: a cause", clips.groups[clip], episode.cause is not Cause.UNCLEAR)
            tally.add(f"{run.label}: without a hedge", clips.groups[clip], episode.certain)
    return tally


def one_box(clips: Clips, settings: list[tuple[str, str]]) -> Tally:
    """The truth is withheld, but for the start box and one box after the first loss, or wherever the page asks."""
    tally = Tally()
    for clip, run in clips.runs(settings):
        true, stated = find_spans(run), _stated_after_one_box(run)
        if true:
            found = any(abs(span.start - true[0].start) <= SAME_ONSET for span in stated)
            tally.add(f"Onset within {SAME_ONSET} frames", clips.groups[clip], found)
        for span in stated:
            real = any(span.loss <= each.end and each.start <= span.end for each in true)
            tally.add("Stated episodes that are false", clips.groups[clip], not real)
    return tally


def _stated_after_one_box(run: Run) -> list[Span]:
    truth, blind = true_boxes(run), Run(run.recipe, run.sequence.with_truth(None), run.record)
    asked = frame_to_ask(blind, next(iter(find_spans(run) or find_spans(blind)), None))
    frame = asked + int(visible(truth[asked:]).argmax())
    path = tracking.annotate(blind.sequence, {0: truth[0], frame: truth[frame] if visible(truth[frame]) else None})
    estimate = Run(run.recipe, run.sequence.with_truth(path.boxes, path.sure, estimated=True), run.record)
    return [span for span in find_spans(estimate) if not span.suspected]


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))


def _share(answers: list[bool]) -> str:
    return f"{sum(answers)} of {len(answers)} ({np.mean(answers):.0%})" if answers else ""


def main() -> None:
    measures = {"causes": causes, "coverage": coverage, "one-box": one_box}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=[*measures, "strips"], help="strips writes filmstrips to label")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--groups", nargs="+", default=["tune", "kept-out", "check"])
    parser.add_argument("--trackers", nargs="+", default=[":".join(each) for each in SETTINGS], metavar="NAME:PRESET")
    parser.add_argument("--longest", type=int, default=math.inf, help="leave out clips of more frames")
    parser.add_argument("--out", type=Path, default=Path("strips"))
    options = parser.parse_args()
    runpy.run_path(str(HERE.parent / "examples" / "correlation_filter.py"))
    clips = Clips.read(options.data, options.groups, options.longest)
    settings = [(name, preset) for name, _, preset in (each.partition(":") for each in options.trackers)]
    if options.measure == "strips":
        runs = clips.runs(settings)
        write_sheets(
            ((f"{clip} {run.label}", run, each) for clip, run in runs for each in find_spans(run)[:2]), options.out
        )
    else:
        print(measures[options.measure](clips, settings))


if __name__ == "__main__":
    main()
