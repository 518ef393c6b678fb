"""The check that comes before any work: no output replaces an input, another output or stored work."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from pathlib import Path

from embedtool.errors import EmbedtoolError
from embedtool.io import layout
from embedtool.io.files import PathLike, check_writable, remove_partials, walk
from embedtool.io.manifest import recorded_inputs


def check_outputs(
    outputs: Iterable[PathLike | None],
    *inputs: object,
    run: PathLike | None = None,
    redone: Container[str] = (),
) -> None:
    """`inputs` are files and folders, also in lists. Anything else, such as `Vectors`, is ignored.

    All that the `run` was made from is an input too, but for an earlier output of a stage that is `redone`.
    """
    paths, seen = [Path(output) for output in outputs if output is not None], set[Path]()
    for path in paths:
        check_writable(path)
        target = path.resolve()
        in_run = layout.is_run(target.parent) or (run and target.parent == Path(run).resolve())
        if (in_run and layout.is_of_a_run(target.name)) or layout.is_of_parses(target):
            raise EmbedtoolError(f"{path} is part of what a run stores. Give the output another name.")
        if target in seen:
            raise EmbedtoolError(f"Two outputs would both be written to {path}. Give one another name.")
        seen.add(target)
    existing = {_identity(path): path for path in paths if path.exists()}
    for file in _files([inputs, run and existing and recorded_inputs(Path(run), redone)]) if existing else ():
        if path_of_input := existing.get(_identity(file)):
            raise EmbedtoolError(
                f"{path_of_input} is an input, and the output would replace it. Give the output another name."
            )
    for folder in {target.parent for target in seen}:
        remove_partials(folder)


def check_unnamed(path: Path, is_ours: Callable[[Path], object], option: str = "-o") -> None:
    """A file that nobody named may replace only what embedtool wrote itself."""
    if path.is_file() and path.stat().st_size and not is_ours(path):
        raise EmbedtoolError(
            f"{path} would be replaced, and is not as embedtool wrote it. Move it, or change {option}."
        )


def _identity(path: Path) -> tuple[int, int]:
    """The same through any link, and in any case where the file system ignores that."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _files(value: object) -> Iterator[Path]:
    if isinstance(value, str | os.PathLike):
        path = Path(value)
        if os.path.isdir(path) and layout.is_run(path):  # noqa: PTH112
            yield from map(Path, filter(os.path.isfile, recorded_inputs(path)))
        yield from walk(path) if os.path.isdir(path) else [path] * os.path.exists(path)  # noqa: PTH110, PTH112
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _files(item)
