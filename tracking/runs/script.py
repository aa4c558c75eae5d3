"""The Python lines that repeat a run, beside the user's own files."""

import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tracking.errors import InputError
from tracking.runs.recipe import Recipe
from tracking.sequences import Sequence, open_sequence
from tracking.sequences.files import locate
from tracking.sequences.reader import SCENE_PREFIXES
from tracking.sequences.sources import Clip
from tracking.trackers.protocol import NO_BOX


def python_lines(recipe: Recipe, sequence: Sequence | None = None) -> str:
    """A script that gives the same boxes and scores. It names no folder above the clip, which is nobody's business.

    The open `sequence` knows which file its ground truth came from.
    """
    lines = list(_opening(recipe.sequence.open() if sequence is None else sequence))
    settings: dict[str, Any]
    if recipe.imported:
        lines += [_rows("boxes", [box or NO_BOX for box in recipe.imported.boxes])]
        lines += [f"run = tracking.import_result(sequence, boxes, {recipe.imported.name!r})"]
    else:
        settings = {"box": tuple(recipe.box), "preset": recipe.preset, "seed": recipe.seed, **dict(recipe.changes)}
        lines += [f"run = tracking.track(sequence, {recipe.tracker!r}{_keywords(settings)})"]
    for fork in recipe.interventions:
        settings = {"box": fork.box and tuple(fork.box), "until": fork.until, "seed": fork.seed, **dict(fork.changes)}
        lines += [f"run = run.fork({fork.frame}{_keywords(settings)})"]
    return "\n".join([*_imports(recipe), "", *lines, "print(run.metrics)", ""])


def _imports(recipe: Recipe) -> Iterator[str]:
    yield "import tracking"
    if (files := recipe.entry.dependencies) and files.source:
        name = files.source.stem
        yield f"import {name}" if name.isidentifier() else f"__import__({name!r})"


def _opening(sequence: Sequence) -> Iterator[str]:
    """Each way to open the clip is tried here. If none gives the same ground truth, the script holds its rows."""
    source = sequence.reader.source
    root = None if source.startswith(SCENE_PREFIXES) else _root(source)

    def named(path: str) -> str:
        return Path(path).relative_to(root).as_posix() if root else path

    def line(truth: str | bool | None, opened: range) -> str:
        span = sequence.start - opened.start, sequence.stop - opened.start
        trim = "" if span == (0, len(opened)) else f".trim{span}"
        return f"sequence = tracking.open_sequence({named(source)!r}{_keywords({'truth': truth})}){trim}"

    nearby = [path for path in sequence.truth_paths if root and Path(path).is_relative_to(root)]
    for truth in (None, *nearby) if sequence.truth is not None else ():
        with suppress(InputError):
            opened = open_sequence(source, truth)
            if _same_truth(opened.trim(sequence.start - opened.start, sequence.stop - opened.start), sequence):
                yield line(truth and named(truth), range(opened.start, opened.stop))
                return
    yield line(False, range(sequence.reader.count))
    if sequence.truth is not None:
        yield _rows("truth", sequence.truth)
        labelled = None if sequence.labelled.all() else sequence.labelled.astype(int).tolist()
        options = _keywords({"labelled": labelled, "estimated": sequence.estimated or None})
        yield f"sequence = sequence.with_truth(truth{options})"


def _root(source: str) -> Path:
    """The folder that holds the clip as its owner knows it: the video, the sequence's folder, or the zip."""
    clip = Clip(locate(source))
    path = clip.home.path if clip.file.is_folder() else clip.file.path
    return next(each for each in (path, *path.parents) if each.exists()).parent


def _same_truth(one: Sequence, other: Sequence) -> bool:
    if one.truth is None or other.truth is None or one.estimated != other.estimated:
        return False
    return np.array_equal(one.truth, other.truth, equal_nan=True) and np.array_equal(one.labelled, other.labelled)


def _rows(name: str, boxes: ArrayLike) -> str:
    rows = (",".join(repr(value).removesuffix(".0") for value in row) for row in np.asarray(boxes, float).tolist())
    text = " ".join(f"[{row}]," for row in rows).replace("nan", "None")
    return f"{name} = [\n{textwrap.fill(text, 116, initial_indent='    ', subsequent_indent='    ')}\n]"


def _keywords(settings: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in settings.items() if value is not None)
