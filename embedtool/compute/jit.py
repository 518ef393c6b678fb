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
_FASTMATH = {"reassoc", "contract", "arcp", "nsz"}
_OPTIONS = {"fastmath": _FASTMATH, "error_model": "numpy", "no_cfunc_wrapper": True}
_stamps = {__name__: hashlib.sha256(Path(__file__).read_bytes()).hexdigest()}


def kernel(function: Function) -> Function:
    """Compile `function`. It checks no index, so its callers must."""
    # numba watches only the kernel's own file, but names its cache after the kernel.
    function.__qualname__ += f"_{_stamp(function.__module__)[:12]}"
    try:
        return _compiled(function, nogil=True, cache=True)
    except RuntimeError:  # numba found no folder that it may write to
        _warn_of_no_cache()
        return _compiled(function, nogil=True)


def is_to_compile(function: Any) -> bool:
    """Whether that kernel has a cache, and is not in it yet."""
    folder, name = function.stats.cache_path, function.py_func.__qualname__
    return bool(folder) and not any(Path(folder).glob(f"*.{name}-*.nbi"))


def _compiled(function: Function, **options: bool) -> Function:
    """numba would compile it again for each constant that a kernel passes, such as a counter's first 0."""
    dispatcher = numba.njit(**options, **_OPTIONS)(function)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template(
        tuple(map(numba.types.unliteral, given)), named
    )
    return cast(Function, dispatcher)


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger("embedtool").warning(
        "The install and the home folder are read-only, so each run compiles the kernels anew. "
        "To keep them, set NUMBA_CACHE_DIR to a folder that you may write to."
    )


def inlined(function: Function) -> Function:
    """Compile a helper into each kernel that calls it. It may not allocate arrays, nor Python call it."""
    _stamp(function.__module__)
    return _compiled(function, forceinline=True, _nrt=False, no_cpython_wrapper=True)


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
