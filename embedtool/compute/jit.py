"""How every numba kernel is compiled: without the GIL, once, into numba's cache."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath except the assumption that values are finite, which would hide divergence.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile `function`. It checks no index, so its callers must."""
    compiled = numba.njit(nogil=True, cache=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a helper into each kernel that calls it. It may not allocate arrays."""
    options = {"fastmath": _FAST_MATH, "error_model": "numpy", "forceinline": True, "_nrt": False}
    return cast(Function, numba.njit(**options)(function))
