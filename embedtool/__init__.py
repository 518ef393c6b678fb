"""Word and text vectors from your own text. The names in `__all__` are the whole public API.

Each is imported on first use, so that `import embedtool` and `--help` load no numerical library.
"""

import os as _os

import lazy_loader

from embedtool.compute.resources import check_platform as _check_platform
from embedtool.version import __version__ as __version__

# The threads of torch and of NumPy's BLAS wait by spinning, on cores that other work needs.
_os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
_os.environ.setdefault("GOMP_SPINCOUNT", "3000")
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__ and name != "EmbedtoolError":
        _check_platform()
    return _load(name)
