"""Local files: finding, reading (compressed or not) and writing atomically."""

import hashlib
import io
import json
import lzma
import os
import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, TypeAlias

from embedtool.compute.resources import MAX_UNBROKEN
from embedtool.errors import EmbedtoolError, line_error
from embedtool.io import layout

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]

COMPRESSED = (".gz", ".bz2", ".xz")
ENCODING_REMEDY = "If it is text, give its encoding with --encoding (such as cp1252 or utf-16)."
BLOCK_CHARACTERS = 1 << 21
_OPENING_CHARACTERS = 50_000
_MOST_LISTED = 1000  # files in a record
_together = ContextVar[tuple[ExitStack, dict[Path, Path]]]("together")


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def format_suffix(path: Path) -> str:
    """The suffix that names a file's format: `.txt` for `a.TXT.gz`."""
    return without_compression(path).suffix.lower()


def find_files(paths: Paths) -> list[Path]:
    """The files named, and those below the folders named, less hidden files and what runs store."""
    files = []
    for path in as_paths(paths):
        if not path.exists():
            raise EmbedtoolError(f"{path}: no such file or folder. Check the path.")
        if not (path.is_file() or path.is_dir()):
            raise EmbedtoolError(f"{path} is a pipe or a device. Save its content to a file first.")
        found = list(walk(path)) if path.is_dir() else [path]
        if not found:
            raise EmbedtoolError(f"{path}: the folder holds no files. Check the path.")
        files += found
    if not files:
        raise EmbedtoolError("No input was given. Name at least one file or folder.")
    return files


def walk(folder: Path, is_named: bool = True) -> Iterator[Path]:
    """A run may share its folder with the user's files. Its parses count only if the run itself is named."""
    is_run = layout.is_run(folder)
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name == layout.PARSER_FILE:
            continue
        if entry.is_file():
            is_stored = layout.is_of_a_run(entry.name) or entry.name in (layout.VECTORS, layout.DEMO_TEXT)
            if not (is_run and (is_stored or layout.is_page_or_scores(entry))):
                yield entry
        elif entry.is_dir() and (is_named or not (is_run and (entry / layout.PARSE_RECORD).exists())):
            yield from walk(entry, is_named=False)


def name_files(files: list[Path]) -> str:
    return f"{files[0]} (and {len(files) - 1:,} more files)" if len(files) > 1 else str(files[0])


def fingerprint(path: Path) -> dict[str, Any]:
    digest = hashlib.sha256()
    with _reading_errors(path), path.open("rb", buffering=0) as file:
        while block := file.read(1 << 16):  # `file_digest` clears a large buffer for each file
            digest.update(block)
        return {"path": os.path.realpath(path), "bytes": file.tell(), "sha256": digest.hexdigest()}


def condensed(prints: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Fingerprints for a record. Very many become one, which has their folder and their number as `files`."""
    if len(prints) <= _MOST_LISTED:
        return [
            {key: each[key] for key in ("path", "files", "bytes", "sha256") if key in each} for each in prints
        ]
    folder, size = (
        os.path.commonpath([each["path"] or "/" for each in prints]),
        sum(each["bytes"] for each in prints),
    )
    digest = hashlib.sha256("".join(each["sha256"] for each in prints).encode()).hexdigest()
    return [{"path": folder, "files": len(prints), "bytes": size, "sha256": digest}]


def fingerprints(files: list[Path]) -> list[dict[str, Any]]:
    return condensed([fingerprint(path) for path in files])


def _codec(file: IO[bytes], path: Path, mode: str) -> IO[bytes]:
    suffix = path.suffix.lower()
    if suffix not in COMPRESSED:
        return file
    from smart_open.compression import compression_wrapper

    # gzip's default level takes several times longer on vectors and saves about 5%.
    options = {"compresslevel": 3} if (suffix, mode) == (".gz", "wb") else None
    return compression_wrapper(file, mode, compression=suffix, compression_kwargs=options)


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    """The bytes of a file, decompressed if its name says so."""
    with _reading_errors(path), path.open("rb") as raw, _codec(raw, path, "rb") as file:
        yield file


@contextmanager
def _reading_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise EmbedtoolError(f"{path}: {error.strerror.lower()}. Check the path.") from error
        raise EmbedtoolError(
            f"{path}: cannot be decompressed ({error}). It is cut short, damaged or wrongly named: "
            "get it again, or correct its suffix."
        ) from error


def after_last_line(text: str) -> int:
    return text.rfind("\n") + 1


def read_blocks(
    path: Path, encoding: str = "utf-8", cut: Callable[[str], int] = after_last_line, size: int = 0
) -> Iterator[tuple[int, str]]:
    """(first line number, text) in large blocks that end where `cut` says. Every line ends in LF."""
    line, pending, first = 1, "", True
    with reading(path) as file:
        try:
            # Undecodable bytes become lone surrogates, so that the error can name their line.
            stream = io.TextIOWrapper(file, encoding, errors="surrogateescape")
            while chunk := stream.read(size or BLOCK_CHARACTERS):
                _check_decoded(chunk, path, line + pending.count("\n"), encoding)
                pending += chunk.removeprefix("\ufeff") if first else chunk
                first = False
                if end := cut(pending):
                    yield line, pending[:end]
                    line += pending.count("\n", 0, end)
                    pending = pending[end:]
                if len(pending) > MAX_UNBROKEN:
                    problem = f"over {MAX_UNBROKEN:,} characters follow without a break."
                    raise line_error(path, line, f"{problem} Check the kind of file, or split the line.")
        except LookupError as error:
            raise EmbedtoolError(f"--encoding {encoding!r} is unknown. Try utf-8 or cp1252.") from error
        except UnicodeError as error:
            raise _encoding_error(path, line, encoding) from error
    if pending:
        yield line, pending if pending.endswith("\n") else pending + "\n"


def _check_decoded(text: str, path: Path, line: int, encoding: str) -> None:
    try:
        text.encode()
        position = text.find("\0")
    except UnicodeEncodeError as error:
        position = error.start
    if position >= 0:
        raise _encoding_error(path, line + text.count("\n", 0, position), encoding)


def _encoding_error(path: Path, line: int, encoding: str) -> EmbedtoolError:
    return line_error(path, line, f"this is not {encoding} text. {ENCODING_REMEDY}")


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """(line number, line without its end)."""
    for first, block in read_blocks(path, encoding):
        yield from enumerate(block[:-1].split("\n"), first)


def opening(path: Path, encoding: str) -> str:
    return next(read_blocks(path, encoding, len, _OPENING_CHARACTERS), (1, ""))[1]


def read_whole(path: Path, encoding: str = "utf-8") -> str:
    return "".join(block for _, block in read_blocks(path, encoding))


def read_within(path: Path, encoding: str, remedy: str) -> str:
    """A file that has to be held at once."""
    text = ""
    for _, block in read_blocks(path, encoding, len):
        if len(text := text + block) > MAX_UNBROKEN:
            raise EmbedtoolError(f"{path} has over {MAX_UNBROKEN:,} characters. {remedy}")
    return text


def check_writable(path: Path) -> None:
    """Refuse a bad output path before the work that would fill it."""
    if path.is_dir():
        raise EmbedtoolError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():
        raise EmbedtoolError(f"{path} is a pipe or a device. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise EmbedtoolError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if not os.access(path.parent, os.W_OK):
        raise EmbedtoolError(f"Cannot write {path}: its folder is read-only. Choose another.")


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears under its name only once it is whole, compressed if its name says so."""
    check_writable(path)
    with ExitStack() as own:
        files, waiting = _together.get((own, {}))
        waiting[path.resolve()] = temporary = files.enter_context(_replacing(path))
        with _writing_errors(path):
            with temporary.open("wb") as raw, _codec(raw, path, "wb") as file:
                yield file
            with temporary.open("rb") as written:
                os.fsync(written.fileno())


@contextmanager
def together() -> Iterator[None]:
    """No file that is written meanwhile appears unless all are whole. The last one appears first."""
    with ExitStack() as files:
        files.callback(_together.reset, _together.set((files, {})))
        yield


def as_written(path: Path) -> Path:
    """Where the newest content of `path` is, which within `together` is still its temporary file."""
    return _together.get((None, {}))[1].get(path.resolve(), path)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A temporary file that then becomes `path`. Its lock shows that its writer is alive."""
    import fcntl  # not at the top, so that Windows gets as far as `check_platform`

    target = path.resolve()
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(6)}.partial")
    with _writing_errors(path):
        held = temporary.open("wb")
    try:
        with held:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(held, fcntl.LOCK_EX)
            yield temporary
            with _writing_errors(path):
                temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _writing_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EmbedtoolError(
            f"Cannot write {path}: {error.strerror or error}. Any earlier file of that name is unchanged."
        ) from error


def remove_partials(folder: Path) -> None:
    """Delete the temporary files that killed writers left there."""
    import fcntl

    for partial in folder.glob(f".*.{'[0-9a-f]' * 12}.partial"):
        with suppress(OSError), partial.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            partial.unlink()


@contextmanager
def locking(path: Path, option: str) -> Iterator[None]:
    """Keep other writers out of `path`'s folder. The system drops the lock however the process ends."""
    from filelock import FileLock, Timeout

    if path.parent.is_file():
        raise EmbedtoolError(f"{path.parent} is a file. {option} needs a folder.")
    try:
        held = FileLock(path, blocking=False, preserve_lock_file=True).acquire()
    except Timeout as error:
        problem = f"Another command is writing to {path.parent}"
        raise EmbedtoolError(f"{problem}. Wait for it, or name another {option}.") from error
    except OSError as error:
        problem = f"Cannot write in {path.parent}: {str(error.strerror).lower()}"
        raise EmbedtoolError(f"{problem}. Name another {option}, or a copy that you may change.") from error
    with held:
        yield


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")


def write_text(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode())
