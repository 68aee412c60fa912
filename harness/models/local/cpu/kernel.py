"""Compiles a function as a kernel, and runs it on torch's own threads. A second pool would fight them for cores."""

import array
import ctypes
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numba
import torch
from llvmlite import ir
from numba import types

from ....digests import digest
from .vectors import LANES, MULTIPLIES_PAIRS, at, instruction

Numbers = Annotated[Any, "in the model's dtype"]
Floats = Annotated[Any, "float32, or words"]
Ints = Annotated[Any, "int32"]
Kernel = Callable[..., None]
"""Takes the number of items, then the function's further arguments, with addresses for pointers."""

_ELEMENTS = {torch.float32: types.float32, torch.bfloat16: types.uint16}
_MOST_ARGUMENTS = 16
_LONG = ir.IntType(64)
_PARALLEL = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)
# Numba notices a change only in a kernel's own file.
_BUILD = (Path(__file__).with_name("vectors.py").read_text(encoding="utf-8"), LANES, MULTIPLIES_PAIRS)


def has_kernels(dtype: torch.dtype) -> bool:
    return _PARALLEL is not None and dtype in _ELEMENTS


def kernel(dtype: torch.dtype) -> Callable[[Callable[..., None]], Kernel]:
    """The function's first argument counts the items, which the threads take in turn. Its closure is constant."""

    def define(function: Callable[..., None]) -> Kernel:
        pointers = {Numbers: _ELEMENTS[dtype], Floats: types.float32, Ints: types.int32}
        wanted = inspect.get_annotations(function)
        kinds = [types.CPointer(pointers[kind]) if kind in pointers else types.int64 for kind in wanted.values()][:-1]
        assert len(kinds) <= _MOST_ARGUMENTS
        compiled, padding = _compile(function, kinds), (0,) * (_MOST_ARGUMENTS - len(kinds))
        parallel, worker = _threads()

        def run(items: int, *arguments: int) -> None:
            task = array.array("q", (compiled.address, items, 0, *arguments, *padding))
            parallel(worker.address, task.buffer_info()[0], torch.get_num_threads() if items > 1 else 1, 0)

        return run

    return define


def _compile(function: Callable[..., None], kinds: list[Any]) -> Any:
    """Each variant gets files of its own, so that processes which compile at once cannot mix theirs up."""
    constants = [cell.cell_contents for cell in function.__closure__ or ()]
    function.__qualname__ += f"_{digest([_BUILD, str(kinds), constants])[:12]}"
    return numba.cfunc(types.void(*kinds), cache=True, error_model="numpy", _nrt=False)(function)


@cache
def _threads() -> tuple[Any, Any]:
    assert _PARALLEL is not None
    _PARALLEL.argtypes, _PARALLEL.restype = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint], None
    return _PARALLEL, _compile(_work, [types.CPointer(types.int64)])


def _work(task: Any) -> None:
    """A task is the function, the number of items, the next item, and the arguments."""
    item = _take(at(task, 2))
    while item < task[1]:
        _invoke(task[0], item, at(task, 3))
        item = _take(at(task, 2))


@instruction(lambda counter: types.int64)
def _take(builder: Any, counter: Any) -> Any:
    return builder.atomic_rmw("add", counter, _LONG(1), "monotonic")


@instruction(lambda function, item, arguments: types.void)
def _invoke(builder: Any, function: Any, item: Any, arguments: Any) -> None:
    """By the C convention, a function ignores the arguments beyond its own."""
    others = [builder.load(builder.gep(arguments, [_LONG(index)])) for index in range(_MOST_ARGUMENTS - 1)]
    kind = ir.FunctionType(ir.VoidType(), [_LONG] * _MOST_ARGUMENTS)
    builder.call(builder.inttoptr(function, kind.as_pointer()), [item, *others])
