"""How every numba kernel is compiled: without the GIL, once, into numba's cache."""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath except the assumption that values are finite, which would hide divergence.
_OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}
_stamps = {__name__: hashlib.sha256(Path(__file__).read_bytes()).hexdigest()}


def kernel(function: Function) -> Function:
    """Compile `function`. It checks no index, so its callers must."""
    # numba watches only the kernel's own file, but names its cache after the kernel.
    function.__qualname__ += f"_{_stamp(function.__module__)[:12]}"
    try:
        return cast(Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))
    except RuntimeError:  # numba found no folder that it may write to
        _warn_of_no_cache()
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger("embedtool").warning(
        "The install and the home folder are read-only, so each run compiles the kernels anew. "
        "To keep them, set NUMBA_CACHE_DIR to a folder that you may write to."
    )


def inlined(function: Function) -> Function:
    """Compile a helper into each kernel that calls it. It may not allocate arrays."""
    _stamp(function.__module__)
    return cast(Function, numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function))


def _stamp(name: str) -> str:
    """A digest of a module's source, and of the constants and the compiled code that it imports."""
    if name not in _stamps:
        module = sys.modules[name]
        found = hashlib.sha256(Path(str(module.__file__)).read_bytes())
        for value in vars(module).values():
            if isinstance(value, int | float | tuple | np.ndarray):
                found.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
            else:
                home = getattr(value, "__module__", None) or getattr(value, "__name__", "")
                found.update(_stamps.get(home, "").encode())
        _stamps[name] = found.hexdigest()
    return _stamps[name]
