"""Explicit vector code for numba kernels, on LLVM's portable vector types.

A `Floats` value holds a fixed number of float32 lanes and supports + - * / and negation. LLVM maps
it to whatever registers the processor has. Positions count elements from the start of a contiguous
float32 array, and are not checked. `load` also takes an array of signed integers, which it converts.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined

WIDE = 16  # rows are padded to this many floats, which is one cache line
AHEAD = 6  # how many rows ahead to fetch

# Rows are walked in the widest steps that keep a kernel's twelve running vectors in registers.
# numba keys its cache on the same feature string.
LANES = 16 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 8

_ROWS_AT_ONCE = 512
_INT = ir.IntType(32)
_FLAGS = ("contract",)


class Floats(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.llvm = ir.VectorType(ir.FloatType(), lanes)
        super().__init__(f"float32x{lanes}")


@register_model(Floats)
class _FloatsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Floats) -> None:
        super().__init__(manager, kind, kind.llvm)


def aligned_rows(rows: int, dim: int, multiple: int = WIDE) -> Array:
    """A zero matrix that starts on a cache line, with rows of `dim` values padded to a `multiple`."""
    stride = -(-dim // multiple) * multiple
    memory = np.zeros(rows * stride + WIDE, np.float32)
    start = -memory.ctypes.data % (4 * WIDE) // 4
    return memory[start : start + rows * stride].reshape(rows, stride)


def without_padding(aligned: Array, rows: int, dim: int) -> Array:
    """The first rows of `aligned_rows`, moved together within its memory, of which the rest is given back.

    That spares a copy of the matrix, but neither `aligned` nor any view of it may be used again.
    """
    memory = aligned.base
    assert isinstance(memory, np.ndarray)
    for first in range(0, rows, _ROWS_AT_ONCE):
        block = aligned[first : min(first + _ROWS_AT_ONCE, rows), :dim].flatten()
        memory[first * dim : first * dim + len(block)] = block
    memory.resize(rows * dim, refcheck=False)
    return memory.reshape(rows, dim)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any) -> Any:
    """The address that an intrinsic's first two arguments, an array and a position, stand for."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    position = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [position]), pointee.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(lanes)), list(lanes)))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, wanted: Floats) -> Any:
    if isinstance(kind, Floats):
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(wanted.llvm, None), scalar, _INT(0))
    return _shuffle(builder, first, first, [0] * wanted.lanes)


def loader(lanes: int) -> Any:
    """A function that loads so many lanes."""
    kind = Floats(lanes)

    def load(typing: Any, array: Any, position: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            stored = ir.VectorType(context.get_data_type(array.dtype), kind.lanes)
            address = _address(context, builder, signature, arguments, stored)
            vector = builder.load(address, align=array.dtype.bitwidth // 8)
            return builder.sitofp(vector, kind.llvm) if isinstance(array.dtype, types.Integer) else vector

        return kind(array, position), generate

    return intrinsic(load)


load = loader(LANES)
load_wide = loader(WIDE)


def _store(typing: Any, array: Any, position: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, vector.llvm), align=4)

    return types.none(array, position, vector), generate


def _prefetcher(for_writing: bool) -> Any:
    def prefetch(typing: Any, array: Any, position: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            address = _address(context, builder, signature, arguments, ir.IntType(8))
            kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(function, [address, _INT(int(for_writing)), _INT(3), _INT(1)])  # keep it close; data

        return types.none(array, position), generate

    return intrinsic(prefetch)


def _zeros(typing: Any) -> Any:
    return Floats(LANES)(), lambda *_: ir.Constant(Floats(LANES).llvm, None)


def _sums(typing: Any, vectors: Any) -> Any:
    """Sixteen vectors to one, whose lane i is the sum of vector i."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = cgutils.unpack_tuple(builder, arguments[0])
        width, bit = vectors.dtype.lanes, 1
        while len(parts) > 1:  # near lanes are added first, since shuffles between far ones are slow
            pairs = list(zip(parts[::2], parts[1::2], strict=True))
            if bit == width:
                parts, width = [_shuffle(builder, *pair, range(2 * width)) for pair in pairs], 2 * width
            else:
                own = [lane + width * bool(lane & bit) for lane in range(width)]
                near = [lane ^ bit for lane in own]
                parts = [builder.fadd(_shuffle(builder, *p, own), _shuffle(builder, *p, near)) for p in pairs]
            bit *= 2
        return parts[0]

    return Floats(WIDE)(vectors), generate


def _lanes_above(typing: Any, first: Any, second: Any) -> Any:
    """A bit for each lane, which is set if the first is the larger."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", *arguments), ir.IntType(first.lanes))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(first, second), generate


def _lowest_bit(typing: Any, bits: Any) -> Any:
    return bits(bits), lambda _, builder, __, arguments: builder.cttz(arguments[0], ir.IntType(1)(1))


def _reduction(combine: Callable[..., Any]) -> Any:
    def reduce(typing: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            value = arguments[0]
            while (half := value.type.count // 2) > 0:
                halves = (_shuffle(builder, value, value, range(at, at + half)) for at in (0, half))
                value = combine(builder, *halves)
            return builder.extract_element(value, _INT(0))

        return types.float32(vector), generate

    return intrinsic(reduce)


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", second, first), second, first)


def _lanewise(emit: Callable[..., Any]) -> Any:
    """A function of two operands, one of which may be a scalar."""

    def function(typing: Any, first: Any, second: Any) -> Any:
        kind = first if isinstance(first, Floats) else second

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = zip(arguments, signature.args, strict=True)
            return emit(builder, *(_as_vector(context, builder, *operand, kind) for operand in operands))

        return kind(first, second), generate

    return intrinsic(function)


def _define_operator(python_operator: Any, instruction: str) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FLAGS))

    def choose(first: Any, second: Any) -> Any:
        if isinstance(first, Floats) or isinstance(second, Floats):
            return lambda first, second: apply(first, second)
        return None

    choose.__annotations__.clear()  # numba compares this signature with the lambda's
    overload(python_operator, jit_options={"forceinline": True})(choose)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _scale_bits(builder: Any, value: Any, shifted: Any) -> Any:
    """value · 2^n, where the low bits of `shifted` hold the integer n."""
    integers = ir.VectorType(_INT, value.type.count)
    exponent = builder.shl(builder.bitcast(shifted, integers), ir.Constant(integers, [23] * integers.count))
    one = ir.Constant(integers, [127 << 23] * integers.count)
    return builder.fmul(value, builder.bitcast(builder.add(exponent, one), value.type))


store = intrinsic(_store)
prefetch, preload = _prefetcher(for_writing=True), _prefetcher(for_writing=False)
zeros = intrinsic(_zeros)
sums, lanes_above, lowest_bit = map(intrinsic, (_sums, _lanes_above, _lowest_bit))
total = _reduction(lambda builder, a, b: builder.fadd(a, b))
largest = _reduction(_larger)
# Both give NaN when their first operand is NaN.
maximum = _lanewise(_larger)
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))
_one_if_positive = _lanewise(
    lambda builder, a, b: builder.select(
        builder.fcmp_ordered(">", a, ir.Constant(a.type, None)), ir.Constant(a.type, [1.0] * a.type.count), b
    )
)
_times_power_of_two = _lanewise(_scale_bits)

_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest integer in a float's low bits
_LN_2 = math.log(2)


@inlined
def fetch(matrix: Array, rows: Array, place: int) -> None:
    """Ask for the row at that place of `rows`, or for their last, since it will soon be needed."""
    start = np.int64(rows[min(place, len(rows) - 1)]) * matrix.shape[1]
    for column in range(0, matrix.shape[1], WIDE):
        prefetch(matrix, start + column)


@inlined
def sign_of(x: Any) -> Any:
    """1 for a positive lane, and else -1."""
    return _one_if_positive(x, -1.0)


@inlined
def exp_nonpositive(x: Any) -> Any:
    """e^x for x ≤ 0, to a relative 1e-5. It stays above e^-30, so that no product is subnormal."""
    x = maximum(x, -30.0)
    shifted = x * (1 / _LN_2) + _ROUNDER
    r = x - (shifted - _ROUNDER) * _LN_2
    return _times_power_of_two(
        1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120))))), shifted
    )


@inlined
def sigmoid_and_softplus(x: Any) -> tuple[Any, Any]:
    """1 / (1 + e^-x) and log(1 + e^x)."""
    small = exp_nonpositive(minimum(x, 0 - x))
    inverse = 1 / ((1 + small) * (2 + small))
    s = small * (1 + small) * inverse  # log(1 + small) = 2 atanh(s)
    square = s * s
    logarithm = s * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))
    return _one_if_positive(x, small) * (2 + small) * inverse, maximum(x, 0.0) + logarithm
