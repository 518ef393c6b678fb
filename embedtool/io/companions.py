"""A hidden file of arrays that spares the reading of a text file, for as long as neither has changed."""

import zlib
from pathlib import Path

from safetensors.numpy import load, save

from embedtool.compute.arrays import Array
from embedtool.io.files import reading

_CHECKSUM = 4  # bytes


def companion_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.arrays")


def companion(text: bytes, arrays: dict[str, Array]) -> bytes:
    """The content of the companion of a file that holds `text`."""
    stored = save(arrays)
    return _checksum(text, stored) + stored


def read_companion(path: Path) -> dict[str, Array] | None:
    if not companion_path(path).is_file():
        return None
    with reading(path) as text, reading(companion_path(path)) as file:
        checksum, stored = file.read(_CHECKSUM), file.read()
        return load(stored) if checksum == _checksum(text.read(), stored) else None


def _checksum(text: bytes, stored: bytes) -> bytes:
    return zlib.crc32(stored, zlib.crc32(text)).to_bytes(_CHECKSUM)
