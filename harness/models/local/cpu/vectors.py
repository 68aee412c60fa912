"""Vector registers as a Numba type, since its own vectoriser neither keeps sums in registers nor multiplies bfloat16.

A value is a fixed number of registers of float32. A lane may instead hold a pair of bfloat16 numbers, as a word.
Each function here can be called only from a kernel, and its counts and flags must be constants there.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import torch
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_jitable, register_model

from ..hardware import has_bfloat16_instructions

LANES = {"AVX512": 16, "AVX2": 8}.get(torch.backends.cpu.get_cpu_capability(), 4)
MULTIPLIES_PAIRS = LANES == 16 and has_bfloat16_instructions()
LINE = 16  # words in a line of the processor's cache
LOG2_E = 1.4426950408889634

Vectors = Any
_Function = TypeVar("_Function", bound=Callable[..., Any])
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FLOATS, _INTS, _HALVES = (ir.VectorType(lane, LANES) for lane in (_FLOAT, _INT, ir.IntType(16)))


class _Registers(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Registers({count})")


register_model(_Registers)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.ArrayType(_FLOATS, kind.count))
)


def inlined(function: _Function) -> _Function:
    """Makes a Python function callable from a kernel."""
    register_jitable(inline="always", error_model="numpy")(function)
    return function


def instruction(result: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Makes a function that emits LLVM callable from a kernel. `result` gives its type from those of its arguments.

    It gets the builder, then the arguments: registers as lists, and constants as Python's own values.
    """

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        _define(emit, emit, result, (types.VarArg(types.Any),))
        return emit

    return define


def _define(name: Any, emit: Callable[..., Any], result: Callable[..., Any], *overloads: tuple[Any, ...]) -> None:
    def generic(_: Any, kinds: Any, __: Any) -> Any:
        return (kind := result(*kinds)) and kind(*kinds)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def opened(kind: Any, value: Any) -> Any:
            if isinstance(kind, _Registers):
                return cgutils.unpack_tuple(builder, value, kind.count)
            if isinstance(kind, types.Float):
                return context.cast(builder, value, kind, types.float32)
            return kind.literal_value if isinstance(kind, types.Literal) else value

        made = emit(builder, *map(opened, signature.args, values))
        return cgutils.pack_array(builder, made) if isinstance(made, list) else made or context.get_dummy_value()

    typing = type("Typing", (AbstractTemplate,), {"key": name, "generic": generic, "prefer_literal": True})
    infer_global(name, types.Function(typing))
    for kinds in overloads:
        lower_builtin(name, *kinds)(lower)


def _like_registers(*kinds: Any) -> Any:
    return max((kind for kind in kinds if isinstance(kind, _Registers)), key=lambda kind: kind.count, default=None)


def _counted(*kinds: Any) -> Any:
    return _Registers(kinds[-1].literal_value) if isinstance(kinds[-1], types.Literal) else None


def _by_lane(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Applies `emit` to each register. A float stands for itself in every lane, and a lone register for all."""

    def each(builder: Any, *operands: Any) -> list[Any]:
        lists = [one if isinstance(one, list) else [_broadcast(builder, one)] for one in operands]
        count = max(map(len, lists))
        return [emit(builder, *(one[index % len(one)] for one in lists)) for index in range(count)]

    return each


def _broadcast(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_FLOATS(None), number, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)


def _address(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.gep(pointer, [ir.IntType(64)(index) if isinstance(index, int) else index])


def _registers_at(builder: Any, pointer: Any, index: Any, count: int) -> list[Any]:
    kind = _FLOATS if pointer.type.pointee == _FLOAT else _HALVES
    first = builder.bitcast(_address(builder, pointer, index), kind.as_pointer())
    return [_address(builder, first, register) for register in range(count)]


for _operator, _name in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _emit = _by_lane(lambda builder, one, other, name=_name: getattr(builder, name)(one, other, flags=["contract"]))
    _define(getattr(operator, _operator), _emit, _like_registers, (_Registers, types.Any), (types.Float, _Registers))


@instruction(lambda count: types.CPointer(types.float32))
def stack(builder: Any, count: int) -> Any:
    """Room for `count` floats, which lasts as long as the kernel's call."""
    with builder.goto_entry_block():
        room = builder.alloca(_FLOAT, count)
    room.align = 64
    return room


@instruction(lambda pointer, index: pointer)
def at(builder: Any, pointer: Any, index: Any) -> Any:
    return _address(builder, pointer, index)


@instruction(lambda pointer: types.CPointer(types.float32))
def words(builder: Any, pointer: Any) -> Any:
    """The same memory, four bytes at a time."""
    return builder.bitcast(pointer, _FLOAT.as_pointer())


@instruction(lambda pointer, index: types.void)
def prefetch(builder: Any, pointer: Any, index: Any) -> None:
    """Into the second-level cache. The address need not be valid."""
    address = builder.bitcast(_address(builder, pointer, index), cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(2), _INT(1))


@instruction(_counted)
def zeros(builder: Any, count: int) -> Vectors:
    return [_FLOATS(None)] * count


@instruction(_counted)
def load(builder: Any, pointer: Any, index: Any, count: int) -> Vectors:
    """`count` registers, from float32 or bfloat16."""
    loaded = [builder.load(address, align=2) for address in _registers_at(builder, pointer, index, count)]
    return [one if one.type == _FLOATS else _lower(builder, builder.zext(one, _INTS)) for one in loaded]


@instruction(lambda values: types.float32)
def lane_sum(builder: Any, values: Vectors) -> Any:
    """Of the lanes of one register."""
    lanes = (builder.extract_element(values[0], _INT(lane)) for lane in range(LANES))
    return functools.reduce(builder.fadd, lanes)


@instruction(lambda pointer, index, values: types.void)
def store(builder: Any, pointer: Any, index: Any, values: Vectors) -> None:
    """As float32 or bfloat16."""
    for address, value in zip(_registers_at(builder, pointer, index, len(values)), values, strict=True):
        narrow = address.type.pointee == _HALVES
        builder.store(builder.trunc(_rounded(builder, value), _HALVES) if narrow else value, address, align=2)


def _rounded(builder: Any, value: Any) -> Any:
    """The bits of the nearest bfloat16, and of the even one at a tie."""
    bits = builder.bitcast(value, _INTS)
    odd = builder.and_(builder.lshr(bits, _INTS(16)), _INTS(1))
    return builder.lshr(builder.add(builder.add(bits, _INTS(0x7FFF)), odd), _INTS(16))


def _lower(builder: Any, pairs: Any) -> Any:
    return builder.bitcast(builder.shl(builder.bitcast(pairs, _INTS), _INTS(16)), _FLOATS)


def _upper(builder: Any, pairs: Any) -> Any:
    return builder.bitcast(builder.and_(builder.bitcast(pairs, _INTS), _INTS(-0x10000)), _FLOATS)


def _paired(builder: Any, first: Any, second: Any) -> Any:
    low, high = (builder.add(builder.bitcast(each, _INTS), _INTS(0x8000)) for each in (first, second))
    return builder.bitcast(builder.or_(builder.lshr(low, _INTS(16)), builder.and_(high, _INTS(-0x10000))), _FLOATS)


def _where_less(builder: Any, one: Any, other: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", one, other), then, otherwise)


def _as_exponent(builder: Any, value: Any) -> Any:
    """2 to the power of the integer in the low bits."""
    return builder.bitcast(builder.shl(builder.add(builder.bitcast(value, _INTS), _INTS(127)), _INTS(23)), _FLOATS)


lower, upper, paired, where_less, _two_to_low_bits = (
    instruction(_like_registers)(_by_lane(emit)) for emit in (_lower, _upper, _paired, _where_less, _as_exponent)
)


@instruction(lambda sums, values, numbers, stride, in_pairs: sums)
def add_outer(builder: Any, sums: Vectors, values: Vectors, numbers: Any, stride: Any, in_pairs: bool) -> Vectors:
    """Adds `values * numbers[row * stride]` to each row of `sums`. `in_pairs` multiplies both halves of words."""

    def add_product(total: Any, one: Any, other: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, one, other, total)

    def add_pairs(total: Any, one: Any, other: Any) -> Any:
        if MULTIPLIES_PAIRS:
            pairs = (builder.bitcast(each, ir.VectorType(_BFloat(), 2 * LANES)) for each in (one, other))
            return _call(builder, "llvm.x86.avx512bf16.dpbf16ps.512", _FLOATS, total, *pairs)
        total = add_product(total, _lower(builder, one), _lower(builder, other))
        return add_product(total, _upper(builder, one), _upper(builder, other))

    totals, added = iter(sums), []
    for _ in range(len(sums) // len(values)):
        number, numbers = _broadcast(builder, builder.load(numbers)), _address(builder, numbers, stride)
        added += [(add_pairs if in_pairs else add_product)(next(totals), value, number) for value in values]
    return added


class _BFloat(ir.Type):  # type: ignore[misc]
    def _to_string(self) -> str:
        return "bfloat"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _BFloat)

    __hash__ = None  # type: ignore[assignment]


@inlined
def power_of_two(power: Vectors) -> Vectors:
    """To float32's precision, for powers up to 126; exactly 0 below -126.5."""
    rounder = 12582912.0  # 1.5 * 2**23: adding it leaves the nearest integer in the low bits
    power = where_less(power, -127.0, -127.0, power)
    rounded = power + rounder
    rest = power - (rounded - rounder)
    series = ((1.5403530e-4 * rest + 1.3333558e-3) * rest + 9.6181291e-3) * rest + 5.5504109e-2
    return (((series * rest + 2.4022651e-1) * rest + 6.9314718e-1) * rest + 1.0) * _two_to_low_bits(rounded)


@inlined
def sigmoid(value: Vectors) -> Vectors:
    power = value * -LOG2_E
    return 1.0 / (1.0 + power_of_two(where_less(126.0, power, 126.0, power)))
