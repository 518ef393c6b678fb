"""What `--pretrained` names: vectors, or a Hugging Face encoder."""

import os
import re
from pathlib import Path
from typing import TypeAlias

from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike, find_files
from embedtool.io.layout import is_run
from embedtool.io.manifest import last_stage_file
from embedtool.settings.stages import BlendSettings, TextVectorSettings
from embedtool.vectors import Vectors

Named: TypeAlias = BlendSettings | TextVectorSettings

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_FILE_NAME = re.compile(r".*\.(vec|txt|bin|npz|tsv|kv|safetensors|gz|bz2|xz|zip)", re.IGNORECASE)


def is_encoder(source: Vectors | PathLike) -> bool:
    """A mistyped path is refused, and not asked for on the Hub."""
    if isinstance(source, Vectors) or Path(source).is_file() or is_run(Path(source)):
        return False
    name, path = os.fspath(source), Path(source)
    may_be_path = _FILE_NAME.fullmatch(name) or (len(path.parts) > 1 and path.parent.is_dir())
    if not path.is_dir() and (may_be_path or not isinstance(source, str) or not _HUB_NAME.fullmatch(name)):
        raise EmbedtoolError(
            f"{name}: no such file or folder. Give a file of vectors, or the folder or the name of a Hugging "
            "Face encoder, such as sentence-transformers/all-MiniLM-L6-v2."
        )
    return True


def files(settings: Named) -> list[Path]:
    if not (settings.pretrained and (path := Path(settings.pretrained)).exists()):
        return []
    return [last_stage_file(path)] if is_run(path) else find_files(path)


def revision(settings: Named) -> str | None:
    """The commit of a model on the Hub."""
    if not settings.pretrained or files(settings) or not is_encoder(settings.pretrained):
        return None
    from embedtool.neural.contextual import encoder_revision

    return encoder_revision(settings.pretrained)


def check(settings: Named, dim: int) -> None:
    if settings.pretrained and is_encoder(settings.pretrained):
        from embedtool.neural.contextual import load_encoder

        load_encoder(settings.pretrained, "--pretrained")
