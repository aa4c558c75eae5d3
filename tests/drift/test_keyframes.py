import numpy as np
import pytest

from tracking.geometry import Box
from tracking.sequences.keyframes import interpolate

NONE = np.nan


def box(x):
    return Box(x, 2 * x, 10 + x, 20)


@pytest.mark.parametrize(
    ("keys", "base", "expected"),
    [
        ({}, NONE, [NONE] * 6),
        ({2: 4}, NONE, [NONE, NONE, 4, NONE, NONE, NONE]),
        ({4: 9, 1: 0}, NONE, [NONE, 0, 3, 6, 9, NONE]),
        ({0: 0, 2: None, 4: 8}, NONE, [0, 0, NONE, NONE, 8, NONE]),
        ({1: 0, 3: 4}, 7, [7, 0, 2, 4, 7, 7]),
        ({3: None}, 7, [7, 7, 7, NONE, NONE, NONE]),
        ({1: None, 3: 4}, 7, [7, NONE, NONE, 4, 7, 7]),
    ],
)
def test_frames_between_key_frames_are_filled_in(keys, base, expected):
    def rows(values):
        return np.array([[NONE] * 4 if np.isnan(x) else box(x) for x in values], float)

    keyframes = {frame: None if x is None else box(x) for frame, x in keys.items()}
    np.testing.assert_array_equal(interpolate(keyframes, rows([base] * 6)), rows(expected))
