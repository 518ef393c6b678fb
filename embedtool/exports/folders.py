"""An export that is a folder. It replaces only files that an export wrote, and moves no others.

The files are written beside the folder and then moved in. A list in it has the checksum of each.
"""

import glob
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from embedtool.errors import EmbedtoolError
from embedtool.io.files import check_writable, fingerprint, name_files

_LIST = ".embedtool-export"


def check_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise EmbedtoolError(f"{path} is a file, and this format is a folder. Give the output another name.")
    check_writable(path.resolve().with_name(f".{secrets.token_hex(6)}"))
    if any(path.glob("[!.]*")) and not ((path / _LIST).exists() or (path / ".git").exists()):
        raise EmbedtoolError(
            f"{path} holds files that no export wrote. Name a new or an empty folder, or a git repository."
        )
    with _explained(path):
        _exported(path)


@contextmanager
def writing_folder(path: Path) -> Iterator[Path]:
    check_folder(path)
    with _explained(path), _staging(path.resolve()) as staging:
        new = staging / "new"
        new.mkdir()
        yield new
        path.resolve().mkdir(exist_ok=True)
        with _locked(path, waits=True):
            _move_in(new, path, staging)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EmbedtoolError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _locked(folder: Path, waits: bool) -> Iterator[None]:
    """The system drops the lock however the process ends."""
    import fcntl  # not at the top, so that Windows gets as far as `check_platform`

    handle = os.open(folder, os.O_RDONLY)
    try:
        if waits:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(handle, fcntl.LOCK_EX)
        else:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    """A folder that is locked while its export lives. Those of killed exports are deleted."""
    start = f".{target.name[:40]}."
    for left in target.parent.glob(f"{glob.escape(start)}{'[0-9a-f]' * 12}.partial"):
        with suppress(OSError), _locked(left, waits=False):
            if not (left / _LIST).exists():  # or else it is a whole folder, which may hold anything
                shutil.rmtree(left)
    staging = target.with_name(f"{start}{secrets.token_hex(6)}.partial")
    staging.mkdir()
    try:
        with _locked(staging, waits=True):
            yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _checksums(folder: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: fingerprint(folder / name)["sha256"] for name in sorted(names) if (folder / name).is_file()}


def _exported(folder: Path) -> dict[str, str]:
    """The checksums of the listed files that are still there. None may have changed."""
    try:
        listed = json.loads((folder / _LIST).read_bytes())
        pairs = {(entry, "") if isinstance(entry, str) else (entry[0], entry[1]) for entry in listed}
        inside = {name for name, _ in pairs if (folder / name).resolve().is_relative_to(folder.resolve())}
    except (FileNotFoundError, ValueError, TypeError, LookupError):
        return {}
    found = _checksums(folder, inside)
    _refuse([folder / name for name, checksum in found.items() if (name, checksum) not in pairs])
    return found


def _refuse(files: list[Path]) -> None:
    if files:
        raise EmbedtoolError(
            f"{name_files(files)} would be replaced, and may hold your work: no export recorded its "
            "checksum. Move or delete it, or name another folder."
        )


def _move_in(new: Path, folder: Path, staging: Path) -> None:
    """The configuration leaves first and comes last, so that nothing loads a half of the files."""
    old = _exported(folder)
    written = _checksums(new, (str(path.relative_to(new)) for path in new.rglob("*")))
    _refuse([folder / name for name in written if name not in old and os.path.lexists(folder / name)])
    # The list is true of both exports, so the next one can take over wherever this one stops.
    (new / _LIST).write_text(json.dumps(sorted(old.items() | written.items())), "utf-8")
    for name in (*written, _LIST):
        with (new / name).open("rb") as file:
            os.fsync(file.fileno())
    (new / _LIST).replace(folder / _LIST)
    moves = [(folder / name, staging / "old" / name) for name in old]
    moves += [(new / name, folder / name) for name in reversed(written)]
    with ExitStack() as undo:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
    for name in old.keys() - written.keys():
        with suppress(OSError):  # unless it is empty now
            (folder / name).parent.rmdir()
