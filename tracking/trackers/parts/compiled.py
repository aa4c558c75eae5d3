"""How the trackers' inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

LANES = 8
"""Channels that sit side by side in a plane, and are read by one vector instruction."""


def compiled(function: F) -> F:
    """Compile on first use and keep the result on disk. Other threads, such as the decoder, run meanwhile."""
    arithmetic = {"reassoc", "contract", "nsz", "arcp"}
    return cast(F, numba.njit(function, cache=True, nogil=True, fastmath=arithmetic, error_model="numpy"))


def _add_blend(typing: Any, out: Any, at: Any, source: Any, corners: Any, weights: Any) -> Any:
    """`out.flat[at:at + LANES] += weight * source.flat[corner:corner + LANES]`, for each corner and weight.

    Numba does not vectorise so short a loop by itself, and the trackers spend most of their time in it.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.FloatType(), LANES)
        first = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)

        def address(argument: int, offset: Any) -> Any:
            data = context.make_array(signature.args[argument])(context, builder, arguments[argument]).data
            return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())

        target = address(0, arguments[1])
        total = builder.load(target, align=4)
        for index in range(len(corners)):
            weight = builder.insert_element(vector(None), builder.extract_value(arguments[4], index), ir.IntType(32)(0))
            values = builder.load(address(2, builder.extract_value(arguments[3], index)), align=4)
            product = builder.fmul(values, builder.shuffle_vector(weight, weight, first), flags=["contract"])
            total = builder.fadd(total, product, flags=["contract"])
        builder.store(total, target, align=4)
        return context.get_dummy_value()

    return numba.void(out, at, source, corners, weights), generate


add_blend: Callable[..., None] = intrinsic(_add_blend)
