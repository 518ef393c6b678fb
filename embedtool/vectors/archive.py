"""Our own file of vectors, for stages and exports: an `.npz` so aligned that a large one can stay on disk."""

import io
import struct
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import IO

import numpy as np
import safetensors.numpy
from numpy.lib import format as npy

from embedtool.compute.arrays import Array, as_json
from embedtool.corpus.tokenizer import PARTS
from embedtool.errors import EmbedtoolError, reason
from embedtool.io.files import reading, without_compression
from embedtool.io.manifest import read_manifest
from embedtool.vectors.core import SPELLING, Vectors

MAPPED_FROM = 1 << 25  # bytes. A smaller file is read whole, and checked
_COMMENT = b"embedtool"  # says that the vectors were checked. NumPy drops it when it saves the arrays again
_ALIGNMENT, _PADDING = 64, 0xD935  # the extra field of Android's zipalign
_HEADER, _ZIP64 = 30, 20  # bytes of a member's header, and of its field of sizes


def write_npz(arrays: Mapping[str, Array], file: IO[bytes]) -> None:
    can_seek = isinstance(getattr(file, "raw", None), io.FileIO)  # a compressed file cannot
    target = file if can_seek else io.BytesIO()
    with zipfile.ZipFile(target, "w") as archive:
        archive.comment = _COMMENT
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            size = -(target.tell() + _HEADER + len(member.filename) + _ZIP64 + 4) % _ALIGNMENT
            member.extra = struct.pack("<HH", _PADDING, size) + bytes(size)
            with archive.open(member, "w", force_zip64=True) as part:
                np.save(part, np.ascontiguousarray(array), allow_pickle=False)
    if isinstance(target, io.BytesIO):
        file.write(target.getbuffer())


def read_npz(path: Path) -> Vectors:
    try:
        with reading(path) as file, np.load(file, allow_pickle=False) as archive:
            is_ours = archive.zip.comment == _COMMENT
            if is_ours and path == without_compression(path) and path.stat().st_size >= MAPPED_FROM:
                return Vectors.from_arrays(_mapped(path, file, archive.zip), is_checked=True)
            wanted = ("words", "vectors", "counts", *SPELLING)
            return Vectors.from_arrays({k: archive[k] for k in archive if is_ours or k.startswith(wanted)})
    except Exception as error:  # zipfile and NumPy raise a dozen kinds on a damaged archive
        raise EmbedtoolError(
            f"{path} is not an .npz file with the arrays `words` and `vectors` ({reason(error)}). "
            "If it is a zip archive, unpack it first."
        ) from error


def mapped_npz(path: Path) -> dict[str, Array]:
    """The arrays that `write_npz` wrote."""
    with reading(path) as file, zipfile.ZipFile(file) as archive:
        return _mapped(path, file, archive)


def _mapped(path: Path, file: IO[bytes], archive: zipfile.ZipFile) -> dict[str, Array]:
    """A change to them stays in this process."""
    arrays = {}
    for member in archive.infolist():
        file.seek(member.header_offset + _HEADER - 4)
        file.seek(sum(struct.unpack("<HH", file.read(4))), io.SEEK_CUR)
        npy.read_magic(file)
        shape, _, dtype = npy.read_array_header_1_0(file)
        if dtype.hasobject:
            raise ValueError("it holds a pickle")
        array = np.memmap(path, dtype, "c", file.tell(), shape) if all(shape) else np.empty(shape, dtype)
        arrays[member.filename.removesuffix(".npy")] = np.asarray(array)
    return arrays


def read_safetensors(path: Path) -> Vectors:
    """A stage of format 1 or 2, which left some of what it knows to the manifest."""
    records = read_manifest(path.parent)["stages"].values()
    try:
        arrays = safetensors.numpy.load_file(path)
        for record in (each for each in records if each["file"] == path.name):
            if "format_version" not in record:  # format 1 had but one tokeniser
                arrays["tokenizer"] = as_json(asdict(PARTS))
            if "edge_types" in record:
                arrays["edge_types"] = as_json(record["edge_types"])
        return Vectors.from_arrays(arrays)
    except (KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise EmbedtoolError(
            f"{path} is damaged, or is not a stage of a run. Give a file of vectors."
        ) from error


def read_rows(path: Path) -> Array:
    """The one vector, or the rows, of an `.npy` file."""
    try:
        with reading(path) as file:
            rows: Array = np.atleast_2d(npy.read_array(file, allow_pickle=False).astype(np.float32))
    except ValueError as error:
        raise EmbedtoolError(f"{path} is not a NumPy array of numbers ({error}). Check the path.") from error
    return rows
