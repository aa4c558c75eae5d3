"""Key frames cut a clip into stretches, each of which is filled in by itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from tracking.analysis.paths.passes import Leg
from tracking.geometry import Box

Keys = Mapping[int, Box | None]
"""Boxes by the source's frame number. None says that the target is absent."""


@dataclass(frozen=True)
class Stretch:
    """Frames `first` to `last`. Each end is a key frame, or the end of the range."""

    first: int
    last: int
    ends: tuple[tuple[int, Box | None], ...]
    """The one or two key frames that bound it."""
    legs: tuple[Leg, ...]
    """From the boxes at its ends. Where it has none, from the nearest boxes beyond, since the target may come back."""

    @property
    def frames(self) -> range:
        return range(self.first, self.last + 1)


def stretches(keys: Keys, span: range) -> list[Stretch]:
    """The stretches of `span` that hold a frame which is no key frame."""
    boxes = sorted((frame, box) for frame, box in keys.items() if box is not None)
    found = []
    for first, last in pairwise(sorted({span[0], *(frame for frame in keys if frame in span), span[-1]})):
        ends = tuple((frame, keys[frame]) for frame in (first, last) if frame in keys)
        if last - first + 1 == len(ends):
            continue
        origins = [(frame, box) for frame, box in ends if box is not None]
        if not origins:
            origins = [key for key in boxes if key[0] < first][-1:] + [key for key in boxes if key[0] > last][:1]
        legs = tuple(Leg(frame, box, last if frame <= first else first) for frame, box in origins)
        found.append(Stretch(first, last, ends, legs))
    return found
