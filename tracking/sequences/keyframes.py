"""Ground truth from a few drawn boxes."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from tracking.geometry import Box, Boxes


def interpolate(keyframes: Mapping[int, Box | None], base: Boxes) -> Boxes:
    """`base`, with the frames from the first key frame to the last filled in.

    A box moves in a straight line to the next one, and stays put if an absence (None) comes next. An absence lasts
    until the next box, or to the end.
    """
    boxes, keys = base.copy(), sorted(keyframes.items())
    for (start, box), (stop, following) in pairwise(keys):
        boxes[start:stop] = np.linspace(box, following or box, stop - start, False).round(2) if box else np.nan
    for frame, box in keys[-1:]:
        boxes[frame : frame + 1 if box else None] = box or np.nan
    return boxes
