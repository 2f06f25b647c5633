"""Sixteen float32 values as one value in a kernel, and raw pointers to read them from.

Everything is emitted as generic LLVM vector code, which the compiler splits into whatever
registers the processor has.
"""

from collections.abc import Callable
from itertools import accumulate
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

LANES = 16
_LINE = 64  # bytes in a cache line

# An intrinsic is called without the first argument of its definition, which mypy cannot follow.
intrinsic: Callable[[Any], Any] = extending.intrinsic
# In a kernel `int` keeps a narrow or unsigned type; this widens it.
as_index: Callable[[Any], int] = np.int64  # type: ignore[assignment]

_I32 = ir.IntType(32)
_BYTES = ir.IntType(8).as_pointer()
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_VECTOR, [0.0] * LANES)


def aligned_zeros(shape: int | tuple[int, ...], dtype: Any) -> np.ndarray:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    return _aligned(np.zeros, shape, dtype)


def aligned_copy(array: np.ndarray) -> np.ndarray:
    """Return a copy that starts on a cache line."""
    copy = _aligned(np.empty, array.shape, array.dtype)
    copy[...] = array
    return copy


def _aligned(allocate: Any, shape: int | tuple[int, ...], dtype: Any) -> np.ndarray:
    size = (prod(shape) if isinstance(shape, tuple) else shape) * np.dtype(dtype).itemsize
    raw = allocate(size + _LINE, np.uint8)
    skip = -raw.ctypes.data % _LINE
    return raw[skip : skip + size].view(dtype).reshape(shape)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _Lanes()


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_I32, LANES), order))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _beyond(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, _ZEROS)


def _sixteen(builder: Any, base: Any) -> list[Any]:
    first = builder.bitcast(base, _VECTOR.as_pointer())
    return [builder.gep(first, [_I32(i)]) for i in range(LANES)]


def _transposed(builder: Any, base: Any) -> list[Any]:
    rows = [builder.load(address, align=4) for address in _sixteen(builder, base)]
    for bit in (1, 2, 4, 8):  # Exchange this bit of the row's number with that of the lane's.
        low = [(lane ^ bit) + LANES if lane & bit else lane for lane in range(LANES)]
        high = [source + bit for source in low]
        rows = [
            _shuffle(builder, rows[i & ~bit], rows[i | bit], high if i & bit else low)
            for i in range(LANES)
        ]
    return rows


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    declared = builder.module.globals.get(name) or ir.Function(builder.module, signature, name)
    return builder.call(declared, arguments)


def _vector_address(context: Any, builder: Any, dtype: Any, base: Any, offset: Any) -> Any:
    vector = ir.VectorType(context.get_data_type(dtype), LANES)
    return builder.bitcast(builder.gep(base, [offset]), vector.as_pointer())


@intrinsic
def pointer(_: Any, array: Any) -> Any:
    """Point at a C-contiguous array, which the kernel's caller must keep alive.

    Indexing a pointer is flat, and costs no reference count and no test for a negative index.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return (types.CPointer(array.dtype)(array), emit) if array.layout == "C" else None


@intrinsic
def shifted(_: Any, base: Any, offset: Any) -> Any:
    """Point `offset` elements further."""
    return base(base, types.intp), lambda _c, builder, _s, given: builder.gep(given[0], [given[1]])


@intrinsic
def load(_: Any, base: Any, offset: Any) -> Any:
    """Read sixteen int32, float32 or float64 values as float32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_vector_address(context, builder, base.dtype, *arguments), align=4)
        if base.dtype == types.int32:
            return builder.sitofp(values, _VECTOR)
        return builder.fptrunc(values, _VECTOR) if base.dtype == types.float64 else values

    readable = base.dtype in (types.int32, types.float32, types.float64)
    return (_lanes(base, types.intp), emit) if readable else None


@intrinsic
def load_counts(_: Any, base: Any, offset: Any) -> Any:
    """Read sixteen int32 counts, or float32 ones, which rounding may have left just below 0."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_vector_address(context, builder, base.dtype, *arguments), align=4)
        if base.dtype == types.int32:
            return builder.sitofp(values, _VECTOR)
        return _larger(builder, values, _ZEROS)

    return (_lanes(base, types.intp), emit) if base.dtype in (types.int32, types.float32) else None


@intrinsic
def store(_: Any, base: Any, offset: Any, values: Any) -> Any:
    """Write sixteen float32 values."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _vector_address(context, builder, types.float32, *arguments[:2])
        builder.store(arguments[2], address, align=4)

    return (types.void(base, types.intp, _lanes), emit) if base.dtype == types.float32 else None


@intrinsic
def prefetch(_: Any, base: Any, offset: Any) -> Any:
    """Ask for a cache line that will soon be read. Any address is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(builder.gep(arguments[0], [arguments[1]]), _BYTES)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))

    return types.void(base, types.intp), emit


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """Repeat a number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_ZEROS, arguments[0], _I32(0))
        return _shuffle(builder, first, _ZEROS, [0] * LANES)

    return _lanes(types.float32), emit


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def typer(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda _c, builder, _s, given: operation(builder, *given)

    return intrinsic(typer)


add = _lane_by_lane(ir.IRBuilder.fadd)
subtract = _lane_by_lane(ir.IRBuilder.fsub)
multiply = _lane_by_lane(ir.IRBuilder.fmul)
divide = _lane_by_lane(ir.IRBuilder.fdiv)
larger = _lane_by_lane(_larger)
beyond = _lane_by_lane(_beyond)  # the left where it is the larger, and else 0


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """Return left × right + addend, in one step where the processor has it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "llvm.fmuladd.v16f32", _VECTOR, *arguments)

    return _lanes(_lanes, _lanes, _lanes), emit


@intrinsic
def whole_part(_: Any, values: Any) -> Any:
    """Round down."""
    return _lanes(_lanes), lambda _c, b, _s, given: _call(b, "llvm.floor.v16f32", _VECTOR, *given)


@intrinsic
def above(_: Any, left: Any, right: Any) -> Any:
    """Return a number whose bit i is set if `left` is the larger in lane i."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_lanes, _lanes), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Return the place of the lowest bit that is set; there must be one."""
    return types.int64(types.int64), lambda _c, b, _s, given: b.cttz(given[0], ir.IntType(1)(1))


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    """Return the number of bits that are set."""
    return types.int64(types.int64), lambda _c, b, _s, given: b.ctpop(given[0])


@intrinsic
def first_lane(_: Any, values: Any) -> Any:
    """Return the number in lane 0."""
    return types.float32(_lanes), lambda _c, b, _s, given: b.extract_element(given[0], _I32(0))


@intrinsic
def lane_sum(_: Any, values: Any) -> Any:
    """Put the sum of all lanes in every lane, adding pairwise in a fixed order."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total = arguments[0]
        for bit in (8, 4, 2, 1):
            partners = [lane ^ bit for lane in range(LANES)]
            total = builder.fadd(total, _shuffle(builder, total, total, partners))
        return total

    return _lanes(_lanes), emit


@intrinsic
def transpose(_: Any, vectors: Any) -> Any:
    """Transpose, in place, sixteen vectors in a row."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows = _transposed(builder, arguments[0])
        for row, address in zip(rows, _sixteen(builder, arguments[0]), strict=True):
            builder.store(row, address, align=4)

    return types.void(types.CPointer(types.float32)), emit


@intrinsic
def choose_lanes(_: Any, vectors: Any, fractions: Any) -> Any:
    """For each of sixteen vectors in a row, find the lane where a fraction of its sum is passed.

    Returns the lanes and the sums. Transposed, the sixteen searches are one vector search.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        running = list(accumulate(_transposed(builder, arguments[0]), builder.fadd))
        threshold = builder.fmul(arguments[1], running[-1])
        lanes = _ZEROS
        for lane, sums in enumerate(running[:-1], 1):
            short = builder.fcmp_ordered("<=", sums, threshold)
            lanes = builder.select(short, ir.Constant(_VECTOR, [float(lane)] * LANES), lanes)
        return context.make_tuple(builder, signature.return_type, [lanes, running[-1]])

    return types.UniTuple(_lanes, 2)(types.CPointer(types.float32), _lanes), emit
