"""Several float32 values that a kernel treats as one number, held in vector registers.

LLVM does not vectorise a short inner loop reliably. With this type a kernel is written as if for
one model, and solves as many as its arrays have lanes. It is compiled once for each width.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

_CACHE_LINE = 64  # bytes


class _Lanes(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"Lanes({width})")
        self.width = width

    @property
    def vector(self) -> ir.VectorType:
        return ir.VectorType(ir.FloatType(), self.width)


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def zeros(rows: int, width: int) -> np.ndarray:
    """A (rows, width) array that starts on a cache line, so that few rows straddle two."""
    memory = np.zeros(rows * width + _CACHE_LINE, np.float32)
    skip = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[skip : skip + rows * width].reshape(rows, width)


def packed(array: np.ndarray) -> np.ndarray:
    """A (rows, width) array as a kernel takes it: the width is then part of its type."""
    return array.view(_record(array.shape[1]))[:, 0]


@cache
def _record(width: int) -> np.dtype:
    return np.dtype([("lanes", np.float32, (width,))])


def _lanes_of(array: Any) -> _Lanes:
    return _Lanes(array.dtype.size // 4)


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    if kind == lanes:
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(lanes.vector(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes.width)(None))


def _define(name: Callable[..., Any], emit: Callable[..., Any], result: Any = None) -> None:
    """Teach numba `name` for two operands, of which one may be a plain number."""

    def lanes_among(*kinds: Any) -> Any:
        return next((kind for kind in kinds if isinstance(kind, _Lanes)), None)

    def typer(first: Any, second: Any) -> Any:
        return (lanes := lanes_among(first, second)) and (result or lanes)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, operands = lanes_among(*signature.args), zip(values, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, *one, lanes) for one in operands))

    type_callable(name)(lambda context: typer)
    for kinds in [(_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)]:
        lower_builtin(name, *kinds)(lower)


def _compiled_only(name: str) -> Callable[..., Any]:
    def function(*operands: Any) -> Any:
        raise TypeError(f"{name} runs only inside a kernel")

    function.__name__ = function.__qualname__ = name
    return function


load = _compiled_only("load")  # load(array, row)
store = _compiled_only("store")  # store(array, row, lanes)
prefetch = _compiled_only("prefetch")  # prefetch(array, row), for any array; never faults
maximum = _compiled_only("maximum")
minimum = _compiled_only("minimum")
any_above = _compiled_only("any_above")  # any_above(a, b): whether a > b in some lane
sum_lanes = _compiled_only("sum_lanes")  # sum_lanes(lanes), for a width that is a power of two


def _any_above(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(a.type.count))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


for _names, _emit in [
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub, operator.isub), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv,), ir.IRBuilder.fdiv),
    ((maximum,), lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)),
    ((minimum,), lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b)),
]:
    for _name in _names:
        _define(_name, _emit)
_define(any_above, _any_above, types.boolean)


type_callable(sum_lanes)(lambda _: lambda lanes: types.float32)


@lower_builtin(sum_lanes, _Lanes)
def _sum_lanes(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Add the two halves until one lane is left, so the order is the same on every processor."""
    (vector,) = values
    while half := vector.type.count // 2:
        mask_type = ir.VectorType(cgutils.int32_t, half)
        masks = (mask_type(list(range(start, start + half))) for start in (0, half))
        vector = builder.fadd(*(builder.shuffle_vector(vector, vector, mask) for mask in masks))
    return builder.extract_element(vector, cgutils.int32_t(0))


def _row_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(array.shape, 0))
    vector = _lanes_of(signature.args[0]).vector
    return builder.bitcast(builder.gep(array.data, [row]), vector.as_pointer())


type_callable(load)(lambda _: lambda array, row: _lanes_of(array))
type_callable(store)(
    lambda _: lambda array, row, lanes: types.none if lanes == _lanes_of(array) else None
)


@lower_builtin(load, types.Array, types.Integer)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_row_pointer(context, builder, signature, values), align=4)


@lower_builtin(store, types.Array, types.Integer, _Lanes)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[2], _row_pointer(context, builder, signature, values), align=4)
    return context.get_dummy_value()


type_callable(prefetch)(lambda _: lambda array, row: types.none)


@lower_builtin(prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    offset = builder.mul(row, builder.extract_value(array.strides, 0))
    address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
    flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, into every cache, as data
    kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
    builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *flags]
    )
    return context.get_dummy_value()
