"""The kinds of value that a tracker can show."""

from typing import Any, Literal

import numpy as np

from tracking.errors import InputError
from tracking.geometry import Box

Kind = Literal["number", "curve", "map", "picture", "mask", "boxes"]


def kind_of(name: str, value: Any, placed: bool) -> Kind:
    """What a value is, by its shape. Four columns are boxes, unless they are `placed` over a region."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"The shown value {name!r} is not an array: {error}") from None
    if array.dtype.kind in "biuf":
        match array.shape:
            case ():
                return "number"
            case (count,):
                return "boxes" if count == 0 or (count == 4 and isinstance(value, tuple)) else "curve"
            case (_, columns):
                return "mask" if array.dtype == bool else "boxes" if columns == 4 and not placed else "map"
            case (_, _, 3 | 4):
                return "picture"
    raise InputError(
        f"The shown value {name!r} must be a number, a curve, a map, a mask, an RGB picture or boxes, "
        f"not {type(value).__name__} of {array.dtype} and shape {array.shape}."
    )


def kept(value: Any) -> Any:
    """A copy that nothing can change."""
    if isinstance(value, Box):
        return value
    array = np.asarray(value).copy()
    array.flags.writeable = False
    return array
