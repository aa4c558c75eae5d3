"""Options and output that several commands share."""

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracking.errors import InputError

if TYPE_CHECKING:
    from tracking.sequences import Sequence
    from tracking.sequences.sources import Clip


def add_input(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("input")
    group.add_argument("--box", metavar="X,Y,W,H", help="the start box, 0-based (default: the ground truth's first)")
    group.add_argument("--truth", metavar="FILE", help="ground truth (default: found beside the frames)")
    group.add_argument("--no-truth", dest="truth", action="store_const", const=False, help="use no ground truth")
    group.add_argument("--target", help="which object, where the ground truth has several")
    group.add_argument("--first-frame", type=int, metavar="N", help="the frame that the first row of truth belongs to")
    group.add_argument("--origin", type=int, choices=(0, 1), help="the first pixel's number in the ground truth")
    add_columns(group)
    group.add_argument("--frames", metavar="START:STOP", help="only these frames of the clip, from 0, STOP left out")


def add_columns(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--columns", metavar="NAME,...", help="what a table's columns are, as in frame,_,x1,y1,x2,y2")


def add_tracker(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tracker", default="mkb", metavar="NAME", help="see `tracklens trackers` (default: mkb)")
    parser.add_argument("--preset", default="tuned", metavar="NAME", help="tuned or paper (default: tuned)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a parameter")


def add_only(parser: argparse.ArgumentParser, default: str = "all") -> None:
    parser.add_argument("--only", metavar="NAME,...", help=f"which of a folder's sequences to use (default: {default})")


def inputs(arguments: argparse.Namespace) -> "list[Sequence]":
    """Each source's sequence, or all of them where a source is a folder of several."""
    sequences = []
    for source in arguments.sources:
        several = len(_clips(source)) > 1 and arguments.truth is None
        found = (
            annotated([source], None, arguments.columns, arguments.origin)
            if several
            else [open_input(source, arguments)]
        )
        sequences += [_trimmed(each, arguments.frames, each.start) for each in found] if several else found
    return _named(sequences, arguments.only)


def open_input(source: str, arguments: argparse.Namespace) -> "Sequence":
    from tracking.sequences import open_sequence
    from tracking.sequences.truth import from_first_appearance

    options = {name: getattr(arguments, name) for name in ("target", "first_frame", "origin", "columns")}
    sequence = open_sequence(source, arguments.truth, **options)
    for note in sequence.notes:
        print(note, file=sys.stderr)
    if arguments.frames or arguments.box or sequence.truth is None:
        return _trimmed(sequence, arguments.frames)
    if start := from_first_appearance(sequence, range(len(sequence))).start:
        print(f"Starting on frame {sequence.start + start}, the first with a true box.", file=sys.stderr)
    return sequence.trim(start)


def _trimmed(sequence: "Sequence", frames: str | None, zero: int = 0) -> "Sequence":
    """`zero` is the source's frame that the range calls 0. A range for a folder counts from each sequence's start."""
    if frames is None:
        return sequence
    if not (match := re.fullmatch(r"(\d*):(\d*)", frames)):
        raise InputError(f"--frames is written START:STOP, not {frames!r}.")
    start, stop = (int(end) + zero - sequence.start if end else None for end in match.groups())
    return sequence.trim(start or 0, stop)


def annotated(
    sources: list[str], only: str | None = None, columns: str | None = None, origin: int | None = None
) -> "list[Sequence]":
    """The sequences with ground truth in these folders. `only` lists the names to keep."""
    from tracking.sequences import find_sequences, open_sequence

    found: list[Sequence] = []
    for source in sources:
        if _clips(source):
            found += find_sequences(source, columns=columns, origin=origin)
        else:
            found.append(open_sequence(source, columns=columns, origin=origin))
    return _named(found, only)


def _clips(source: str) -> "list[Clip]":
    from tracking.sequences.files import locate
    from tracking.sequences.sources import find_clips

    return find_clips(locate(source)) if Path(source).is_dir() or source.lower().endswith(".zip") else []


def _named(found: "list[Sequence]", only: str | None) -> "list[Sequence]":
    if only is None:
        return found
    kept = []
    for name in only.split(","):
        if not (
            named := [s for s in found if name.strip().lower() in (s.name.lower(), s.name.lower().rpartition(".")[0])]
        ):
            raise InputError(f"There is no sequence {name!r}. Choose from {', '.join(s.name for s in found)}.")
        kept += [sequence for sequence in named if sequence not in kept]
    return kept


def start_box(arguments: argparse.Namespace) -> tuple[float, ...] | None:
    if arguments.box is None:
        return None
    try:
        x, y, w, h = map(float, re.split(r"[,\s]+", arguments.box.strip("()[] ")))
    except ValueError:
        raise InputError(f"--box is four numbers, X,Y,W,H, not {arguments.box!r}.") from None
    return x, y, w, h


def changes(arguments: argparse.Namespace) -> dict[str, str]:
    from tracking.analysis.axes import read_assignment

    return dict(map(read_assignment, arguments.set))


@contextmanager
def progress_bar(description: str, unit: str) -> Iterator[Callable[..., None]]:
    """A `progress(done, total)` that draws on standard error from its first call on."""
    from tqdm import tqdm

    bars: list[Any] = []

    def progress(done: int, total: int, preview: object = None) -> None:
        if not bars:
            bars.append(
                tqdm(total=total, desc=description, unit=f" {unit}", mininterval=0.1 if sys.stderr.isatty() else 5)
            )
        bars[0].update(done - bars[0].n)

    try:
        yield progress
    finally:
        for bar in bars:
            bar.close()
