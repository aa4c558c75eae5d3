"""Many runs' results as files: plain CSV, or the folder layouts that the OTB and GOT-10k experiments of got10k read."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tracking.analysis.results import distinct
from tracking.errors import InputError
from tracking.exports.outputs import check_output, saving
from tracking.exports.results import boxes_text
from tracking.runs.run import Run

LAYOUTS = ("csv", "otb", "got10k")
LONGEST_NAME = 60


def result_files(runs: Iterable[Run], layout: str = "otb") -> Iterator[tuple[str, str]]:
    """Each file's relative path and text. There is a folder for each setting, named after it."""
    if layout not in LAYOUTS:
        raise InputError(f"There is no layout {layout!r}. Choose from {', '.join(LAYOUTS)}.")
    groups: dict[tuple[str, str, str], list[Run]] = defaultdict(list)
    for run in {run.recipe: run for run in runs}.values():
        groups[replace(run.recipe, seed=0).label, run.sequence.name, run.sequence.fingerprint].append(run)
    settings, clips = _file_names(key[:1] for key in groups), _file_names(key[1:] for key in groups)
    for key, repeats in groups.items():
        setting, clip = settings[key[:1]], clips[key[1:]]
        repeats.sort(key=lambda run: run.recipe.seed)
        for number, run in enumerate(repeats, 1):
            folder = setting if number == 1 else f"{setting}+{number}"
            if layout == "csv":
                yield f"{folder}/{clip}.csv", boxes_text(run, "csv")
            elif layout == "otb":
                yield f"{folder}/{clip}.txt", boxes_text(run, "otb")
                yield f"{folder}/times/{clip}_time.txt", _times([run])
            else:
                yield f"{setting}/{clip}/{clip}_{number:03d}.txt", boxes_text(run, "got10k")
        if layout == "got10k":
            yield f"{setting}/{clip}/{clip}_time.txt", _times(repeats)


def save_results(runs: Iterable[Run], folder: str | os.PathLike[str], layout: str = "otb") -> None:
    runs = list(runs)
    files = {Path(folder) / name: text for name, text in result_files(runs, layout)}
    sequences = {(run.sequence.reader.source, run.sequence.truth_paths): run.sequence for run in runs}
    for path in files:
        named = [sequence for sequence in sequences.values() if path.stem.startswith(_safe(sequence.name))]
        check_output(path, named, run_csv=layout == "csv")
    for path, text in files.items():
        with saving(path, []) as draft:
            draft.write_text(text, "utf-8")


def _times(runs: list[Run]) -> str:
    """Seconds on each frame, with a column for each run."""
    rows = zip(*(run.record.seconds for run in runs), strict=True)
    return "".join(",".join(f"{seconds:.8f}" for seconds in row) + "\n" for row in rows)


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name)[:LONGEST_NAME].strip("._") or "unnamed"


def _file_names(keys: Iterable[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """A safe and different file name for each key, made from its first part."""
    unique = list(dict.fromkeys(keys))
    names = [_safe(key[0]) for key in unique]
    suffixes = [
        new.removeprefix(name.lower()) for name, new in zip(names, distinct(map(str.lower, names)), strict=True)
    ]
    return {key: name + suffix for key, name, suffix in zip(unique, names, suffixes, strict=True)}
