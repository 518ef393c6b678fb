"""Our own single file: an `.npz` whose arrays are aligned, so that a large one can stay on disk."""

import io
import struct
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError
from embedtool.io.files import reading, without_compression
from embedtool.vectors.notes import NAMES, Notes
from embedtool.vectors.rows import Entries

MAPPED_FROM = 1 << 25  # bytes. A smaller file is read whole, and checked
_COMMENT = b"embedtool"  # says that the vectors were checked. NumPy drops it when it saves the arrays again
_ALIGNMENT, _PADDING = 64, 0xD935  # the extra field of Android's zipalign
_HEADER, _ZIP64 = 30, 20  # bytes of a member's header, and of its field of sizes
_WORDS_AT_ONCE = 10_000


def is_large_map(matrix: Array) -> bool:
    return isinstance(matrix.base, np.memmap) and matrix.nbytes >= MAPPED_FROM


def mapped(path: Path, dtype: Any, shape: tuple[int, ...], offset: int) -> Array:
    """A change to it stays in this process."""
    return np.asarray(np.memmap(path, dtype, "c", offset, shape)) if all(shape) else np.empty(shape, dtype)


def write_npz(vectors: Entries, file: IO[bytes]) -> None:
    arrays = {"words": np.array(vectors.words), "vectors": vectors.matrix, **vectors.notes.arrays()}
    arrays |= {} if vectors.counts is None else {"counts": vectors.counts}
    target = (
        file if isinstance(getattr(file, "raw", None), io.FileIO) else io.BytesIO()
    )  # a compressed file cannot seek
    with zipfile.ZipFile(target, "w") as archive:
        archive.comment = _COMMENT
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            size = -(target.tell() + _HEADER + len(member.filename) + _ZIP64 + 4) % _ALIGNMENT
            member.extra = struct.pack("<HH", _PADDING, size) + bytes(size)
            with archive.open(member, "w", force_zip64=True) as part:
                np.save(part, array, allow_pickle=False)
    if isinstance(target, io.BytesIO):
        file.write(target.getbuffer())


def read_npz(path: Path) -> Entries:
    try:
        with reading(path) as file, np.load(file, allow_pickle=False) as archive:
            is_large = path == without_compression(path) and path.stat().st_size >= MAPPED_FROM
            if is_large and archive.zip.comment == _COMMENT:
                return _map(path, file, archive.zip)
            words = archive["words"]
            if words.dtype.kind != "U" or words.ndim != 1:
                raise ValueError("`words` is not a list of strings")
            counts = archive["counts"].astype(np.int64) if "counts" in archive else None
            matrix = archive["vectors"].astype(np.float32, copy=False)
            notes = {name: archive[name] for name in archive if name.startswith(NAMES)}
            return Entries(words.tolist(), matrix, counts, Notes.taken_from(notes, matrix.shape[-1]))
    except Exception as error:  # zipfile and NumPy raise a dozen kinds on a damaged archive
        raise EmbedtoolError(
            f"{path} is not an .npz file with the arrays `words` and `vectors` ({error}). "
            "If it is a zip archive, unpack it first."
        ) from error


def read_rows(path: Path) -> Array:
    """The one vector, or the rows, of an `.npy` file."""
    try:
        with reading(path) as file:
            rows: Array = np.atleast_2d(npy.read_array(file, allow_pickle=False).astype(np.float32))
    except ValueError as error:
        raise EmbedtoolError(f"{path} is not a NumPy array of numbers ({error}). Check the path.") from error
    return rows


def _map(path: Path, file: IO[bytes], archive: zipfile.ZipFile) -> Entries:
    arrays, words = {}, []
    for member in archive.infolist():
        file.seek(member.header_offset + _HEADER - 4)
        file.seek(sum(struct.unpack("<HH", file.read(4))), io.SEEK_CUR)
        npy.read_magic(file)
        shape, _, dtype = npy.read_array_header_1_0(file)
        if dtype.hasobject:
            raise ValueError("it holds a pickle")
        if member.filename != "words.npy":
            arrays[member.filename.removesuffix(".npy")] = mapped(path, dtype, shape, file.tell())
            continue
        for first in range(0, shape[0], _WORDS_AT_ONCE):  # each is as wide as the longest
            size = min(_WORDS_AT_ONCE, shape[0] - first) * dtype.itemsize
            words += np.frombuffer(file.read(size), dtype).tolist()
    matrix = arrays["vectors"]
    return Entries(words, matrix, arrays.get("counts"), Notes.taken_from(arrays, matrix.shape[-1]))
