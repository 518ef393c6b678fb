"""An export that is a folder. It appears whole, and replaces only an earlier one that nobody added to."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from embedtool.errors import EmbedtoolError
from embedtool.io.files import check_writable

_LIST = ".embedtool-export"


def _names(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("[!.]*") if not path.is_dir())


def check_folder(path: Path) -> None:
    if path.is_file():
        raise EmbedtoolError(f"{path} is a file, and this format is a folder. Give the output another name.")
    check_writable(path.resolve().with_name(f".{secrets.token_hex(6)}"))
    if path.is_dir() and any(path.iterdir()):
        listed = path / _LIST
        if not listed.is_file() or listed.read_text("utf-8") != json.dumps(_names(path)):
            raise EmbedtoolError(f"{path} holds files that no export wrote. Name a new or an empty folder.")


@contextmanager
def writing_folder(path: Path) -> Iterator[Path]:
    check_folder(path)
    target = path.resolve()
    new, old = (target.with_name(f".{target.name[:40]}.{secrets.token_hex(6)}.partial") for _ in range(2))
    try:
        new.mkdir()
        yield new
        (new / _LIST).write_text(json.dumps(_names(new)), "utf-8")
        if target.exists():
            target.rename(old)
        new.rename(target)
    except OSError as error:
        raise EmbedtoolError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        for folder in (new, old):
            shutil.rmtree(folder, ignore_errors=True)
