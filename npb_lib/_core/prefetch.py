"""A hint to the processor, for loops that jump about in large arrays. Importing it starts numba."""

from typing import Any

import numba
import numba.extending
import numpy as np
from llvmlite import ir

_INLINE: Any = {"forceinline": True, "_nrt": False}


def prefetch(array: np.ndarray, index: int) -> None:
    """Tell the processor that ``array[index]`` will be read soon. This changes only the speed."""


@numba.extending.intrinsic
def _prefetch_instruction(typing: Any, address: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        pointer, flag = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
        instruction = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(instruction, [pointer, flag(0), flag(3), flag(1)])  # read, keep, data

    return numba.void(numba.uintp), emit


@numba.extending.overload(prefetch, jit_options=_INLINE)
def _compiled_prefetch(array: Any, index: Any) -> Any:
    size = np.uintp(array.dtype.bitwidth // 8)

    def compiled(array: Any, index: Any) -> None:
        _prefetch_instruction(array.ctypes.data + np.uintp(index) * size)  # type: ignore[call-arg]

    return compiled
