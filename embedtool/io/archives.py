"""Unpacking zip and tar archives, within a limit on how far they expand."""

import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias

from embedtool.compute.resources import MAX_EXPANSION, MAX_MEMBERS, SMALL_ARCHIVE
from embedtool.errors import EmbedtoolError, reason

SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz")
_Member: TypeAlias = tuple[str, Callable[[], IO[bytes] | None]]
# zipfile raises RuntimeError for a password, and for a compression that it lacks.
_ERRORS = (zipfile.BadZipFile, tarfile.TarError, EOFError, OSError, RuntimeError, lzma.LZMAError, zlib.error)


def _check(path: Path, size: int, members: int) -> None:
    if members > MAX_MEMBERS:
        problem = f"holds over {MAX_MEMBERS:,} files"
    elif size > max(MAX_EXPANSION * path.stat().st_size, SMALL_ARCHIVE):
        problem = f"expands to over {MAX_EXPANSION} times its size"
    else:
        return
    raise EmbedtoolError(f"{path} {problem}, which is the limit. If you trust it, unpack it yourself.")


def check_zip(path: Path, file: IO[bytes]) -> None:
    """Refuse it if it is a zip that expands too far. No member is read beyond the size that it declares."""
    try:
        members = zipfile.ZipFile(file).infolist()
    except zipfile.BadZipFile:
        return
    _check(path, sum(each.file_size for each in members), len(members))


def _members(path: Path) -> Iterator[_Member]:
    if path.suffix.lower() == ".zip":
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            check_zip(path, file)
            for entry in archive.infolist():
                if not entry.is_dir():
                    yield entry.filename.replace("\\", "/"), partial(archive.open, entry)
        return
    with tarfile.open(path) as tar:
        size = 0
        for count, member in enumerate(tar, 1):
            _check(path, size := size + member.size, count)
            if member.isfile():
                yield member.name, partial(tar.extractfile, member)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A temporary folder with its regular files, less the hidden ones. Errors name them by the archive."""
    with tempfile.TemporaryDirectory(prefix="embedtool-") as folder:
        try:
            for name, opened in _members(path):
                parts = PurePosixPath(name.lstrip("/")).parts
                # `..` counts as hidden, so nothing is written outside the folder.
                if parts and not any(part.startswith(".") for part in parts) and (member := opened()):
                    (target := Path(folder, *parts)).parent.mkdir(parents=True, exist_ok=True)
                    with member, target.open("wb") as copy:
                        shutil.copyfileobj(member, copy)
        except _ERRORS as error:
            problem = f"cannot be unpacked ({reason(error)})"
            raise EmbedtoolError(f"{path} {problem}. Get it again, or unpack it yourself.") from error
        try:
            yield Path(folder)
        except EmbedtoolError as error:
            raise EmbedtoolError(str(error).replace(folder, str(path))) from error
