"""How often the diagnosis of drift is right: python -m benchmarks.drift_accuracy [--data OTB_FOLDER]"""

import argparse
import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, product
from pathlib import Path

import numpy as np

import tracking
from benchmarks.drift_cases import KINDS, Case
from tracking.analysis.drift import Cause, Episode, Span, Trial, find_fix, find_spans
from tracking.analysis.drift.fixes import Bench, obstacle
from tracking.runs import Run
from tracking.sequences import find_sequences

MANUAL = Path(__file__).parents[1] / "docs" / "drift.md"
TRACKERS, PRESETS = ("mkb", "wmil"), ("paper", "tuned")
FIRST_SEED = 1000
"""The rules were developed on seeds under 100."""
ONSET_TOLERANCE, WARNING_TOLERANCE, RETEST_SEEDS = 5, 10, 5


def table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    header = list(header)
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))


def share(flags: Iterable[object]) -> str:
    hits = [bool(flag) for flag in flags]
    return f"{sum(hits)} of {len(hits)} ({np.mean(hits):.0%})" if hits else "none"


def generated(seeds: range) -> Iterator[str]:
    """Every episode of every fair case counts, not only a run's first."""
    cases = [Case(*each) for each in product(KINDS, TRACKERS, PRESETS, seeds)]
    failed = [(case, episodes) for case in cases if (episodes := case.run().drifts())]
    found = [(case, episode) for case, episodes in failed if case.is_fair() for episode in episodes]
    unfair = sum(not case.is_fair() for case, _ in failed)
    yield f"{len(cases)} runs; {len(failed)} have an episode, of which {unfair} also fail on the calm scene."

    def scores(pairs: list[tuple[Case, Episode]]) -> list[str]:
        return [
            share(episode.cause == case.kind.cause for case, episode in pairs),
            share(abs(episode.start - case.onset) <= ONSET_TOLERANCE for case, episode in pairs),
        ]

    named = [cause for cause in Cause if any(episode.cause is cause for _, episode in found)]
    rows = []
    for kind in KINDS:
        pairs = [pair for pair in found if pair[0].kind is kind]
        counts = Counter(episode.cause for _, episode in pairs)
        cells = [f"**{counts[cause]}**" if cause == kind.cause else counts[cause] or "" for cause in named]
        rows.append([kind.name, *cells, scores(pairs)[1]])
    yield table(["Built as ↓, named as →", *named, "Onset within 5 frames"], rows)
    groups = {
        f"{tracker.upper()} {preset}": [
            pair for pair in found if (pair[0].tracker, pair[0].preset) == (tracker, preset)
        ]
        for tracker, preset in product(TRACKERS, PRESETS)
    }
    rows = [[name, *scores(pairs)] for name, pairs in (groups | {"All": found}).items()]
    yield table(["Tracker", "Right cause", "Onset within 5 frames"], rows)


def real(folder: Path) -> Iterator[str]:
    runs = {
        tracker: [tracking.track(sequence, tracker, preset="paper") for sequence in find_sequences(folder)]
        for tracker in TRACKERS
    }
    columns = [_coverage(each) | _suspicions(each) | _remedies(each) for each in runs.values()]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    yield table([f"{len(runs['mkb'])} targets", *(f"{tracker.upper()} paper" for tracker in TRACKERS)], rows)


def _coverage(runs: list[Run]) -> dict[str, str]:
    covered = []
    for run in runs:
        for gone, group in groupby(range(len(run)), key=(run.overlaps < 0.1).__getitem__):
            if gone and len(frames := list(group)) >= 10:
                covered.append(any(each.start <= frames[0] and frames[-1] <= each.end for each in run.drifts()))
    causes = Counter(episode.cause for run in runs for episode in run.drifts())
    return {
        "Losses of 10 frames or more that lie in an episode": share(covered),
        "Causes named": ", ".join(f"{cause} {count}" for cause, count in causes.most_common()),
    }


def _suspicions(runs: list[Run]) -> dict[str, str]:
    warned, justified, marked = [], [], []

    def meets(suspected: Span, start: int, stop: int) -> bool:
        return suspected.start <= stop and suspected.end >= start - WARNING_TOLERANCE

    for run in runs:
        blind = find_spans(Run(run.recipe, run.sequence.with_truth(None), run.record))
        warned += [any(meets(s, true.start, true.loss + WARNING_TOLERANCE) for s in blind) for true in run.drifts()]
        justified += [any(meets(s, true.start, true.end) for true in run.drifts()) for s in blind]
        marked.append([_within(spans, len(run)) for spans in (run.drifts(), blind)])
    true_frames, suspected_frames = np.concatenate(marked, axis=1)
    return {
        "True episodes suspected within 10 frames of their onset or loss": share(warned),
        "Suspected episodes that fall in a true one, or up to 10 frames before it": share(justified),
        "Frames of true episodes that are suspected": share(suspected_frames[true_frames]),
        "Suspected frames that lie in a true episode": share(true_frames[suspected_frames]),
    }


def _within(spans: Iterable[Span], count: int) -> np.ndarray:
    return np.isin(np.arange(count), [frame for span in spans for frame in range(span.start, span.end + 1)])


def _remedies(runs: list[Run]) -> dict[str, str]:
    """The top remedy won on the search's own seeds, so it is scored here on others."""
    retests: list[tuple[bool, Trial, Trial]] = []
    for run in runs:
        for episode in [each for each in run.drifts() if not obstacle(run, each)]:
            search, bench = find_fix(run, episode), Bench(run, episode)
            seeds = bench.fresh_seeds(len(search.control.seeds) + RETEST_SEEDS)[-RETEST_SEEDS:]
            top, control = (bench.extended(Trial(each.remedy), seeds) for each in (search.trials[0], search.control))
            retests.append((search.cure is not None, top, control))

    def held(trials: Iterable[Trial]) -> str:
        return share(seed < trial.held for trial in trials for seed in range(RETEST_SEEDS))

    return {
        "New seeds on which the top remedy holds the target": held(top for _, top, _ in retests),
        "The same for the control": held(control for _, _, control in retests),
        "Episodes for which a cure is named": share(cured for cured, _, _ in retests),
        "New seeds on which a named cure holds the target": held(top for cured, top, _ in retests if cured),
        "The same for its control": held(control for cured, _, control in retests if cured),
    }


def report(name: str, parts: Iterable[str], into_manual: bool) -> None:
    text = "\n\n".join(parts)
    print(text, end="\n\n", flush=True)
    if into_manual:
        before, opening, rest = MANUAL.read_text("utf-8").partition(f"<!-- {name} -->\n")
        MANUAL.write_text(before + opening + text + rest[rest.index("\n<!-- end -->") :], "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.drift_accuracy", description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of OTB sequences, for the figures on real footage")
    parser.add_argument("--seeds", type=int, default=15, help="generated scenes of each kind, or 0 for none")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--manual", action="store_true", help="also write the tables into docs/drift.md")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tracklens-benchmark-", ignore_cleanup_errors=True) as scratch:
        os.environ["TRACKLENS_HOME"] = scratch
        if options.seeds:
            report(
                "generated", generated(range(options.first_seed, options.first_seed + options.seeds)), options.manual
            )
        if options.data:
            report("real", real(options.data), options.manual)


if __name__ == "__main__":
    main()
