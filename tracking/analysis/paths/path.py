"""`annotate`: a box for every frame, from boxes on a few."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from tracking.analysis.paths.joining import Joined, join
from tracking.analysis.paths.passes import follow
from tracking.analysis.paths.stretches import Keys, Stretch, stretches
from tracking.errors import InputError
from tracking.geometry import Box, Boxes, start_box
from tracking.sequences import Sequence


@dataclass(frozen=True, eq=False)
class Path:
    boxes: Boxes
    """(N, 4), with NaN where the target is absent."""
    sure: NDArray[np.bool_]
    """(N,): good enough to score and diagnose against."""
    review: list[int]
    """The frames on which one more box would help most, best first: one for each stretch."""


def annotate(sequence: Sequence, keys: Mapping[int, Iterable[float] | None]) -> Path:
    """The target's path through a sequence, from its box on some frames. None says that it is absent on that frame.

    The sequence's own ground truth plays no part. Passes are cached, so another key frame costs only its two stretches.
    """
    if not isinstance(keys, Mapping) or not keys:
        raise InputError("Give at least one key frame, as {frame: (x, y, width, height)}.")
    checked = {sequence.start + _frame(sequence, frame): _box(sequence, frame, box) for frame, box in keys.items()}
    span = range(sequence.start, sequence.stop)
    parts = {
        stretch: join(stretch, {leg: follow(sequence, leg) for leg in stretch.legs})
        for stretch in stretches(checked, span)
    }
    return assembled(checked, span, parts)


def assembled(keys: Keys, span: range, parts: Mapping[Stretch, Joined]) -> Path:
    """The path over `span`, whose first frame is its index 0."""
    boxes, sure, worth = np.full((len(span), 4), np.nan), np.zeros(len(span), bool), {}
    for stretch, joined in parts.items():
        where = slice(stretch.first - span.start, stretch.last + 1 - span.start)
        boxes[where], sure[where] = joined.boxes, joined.sure
        doubt = joined.doubt * [frame not in keys for frame in stretch.frames]
        reach = len(doubt) // 5 * 2 + 1
        # A box helps the doubtful frames around it, and most if it is on one of them.
        helped = uniform_filter1d(uniform_filter1d(doubt, reach, mode="constant"), reach, mode="constant") * np.sqrt(
            doubt
        )
        worth[where.start + int(helped.argmax())] = doubt.sum()
    for frame, box in keys.items():
        boxes[frame - span.start], sure[frame - span.start] = np.nan if box is None else box, True
    return Path(boxes, sure, sorted(worth, key=worth.__getitem__, reverse=True))


def _frame(sequence: Sequence, frame: object) -> int:
    if isinstance(frame, bool) or not isinstance(frame, int | np.integer) or not 0 <= frame < len(sequence):
        raise InputError(
            f"A key frame of {sequence.name} is a whole number from 0 to {len(sequence) - 1}, not {frame!r}."
        )
    return int(frame)


def _box(sequence: Sequence, frame: int, values: Iterable[float] | None) -> Box | None:
    """A row of NaN means absent, as it does in ground truth."""
    if values is None:
        return None
    row = tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)
    if len(row) == 4 and all(isinstance(value, float | np.floating) and np.isnan(value) for value in row):
        return None
    try:
        return start_box(row, *sequence.size)
    except InputError as error:
        raise InputError(f"Key frame {frame}: {error}") from None
