"""Reading what a run folder says of itself."""

import json
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from embedtool.errors import EmbedtoolError, check_format
from embedtool.io.layout import MANIFEST, OUTPUTS, STAGES

FORMAT_VERSION = 3
Record: TypeAlias = dict[str, Any]
_NAMING_INPUTS = ("path", "treebank", "model", "terms")


def read_manifest(folder: Path) -> Record:
    path = folder / MANIFEST
    if not path.exists():
        return {"format_version": FORMAT_VERSION, "stages": {}}
    try:
        manifest: Record = json.loads(path.read_bytes())
        check_format(folder, manifest["format_version"], FORMAT_VERSION)
        if not all({"file", "stale"} <= record.keys() for record in manifest["stages"].values()):
            raise KeyError("stages")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise EmbedtoolError(
            f"{path} is damaged, or is not embedtool's. Restore it, or name another --run."
        ) from error
    return manifest


def stages_in(manifest: Record, include_stale: bool = False) -> list[str]:
    records = manifest["stages"]
    return [name for name in STAGES if name in records and (include_stale or not records[name]["stale"])]


def last_stage_file(folder: Path) -> Path:
    """The vectors that a run hands over."""
    manifest = read_manifest(folder)
    if not (stages := stages_in(manifest)):
        raise EmbedtoolError(f"{folder} is a folder with no stage. Give a run folder, or a file of vectors.")
    return folder / Path(manifest["stages"][stages[-1]]["file"]).name


def read_list(path: Path) -> Record:
    """One of the small JSON files beside the manifest, which a run can do without."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def recorded_inputs(folder: Path, redone: Container[str] = ()) -> list[str]:
    """Every file that the run says it was made from, but those that a stage to be `redone` wrote itself."""
    manifest = read_manifest(folder)
    corpora = manifest.get("corpora", {}).values()
    found = set(_paths([manifest, *(read_list(folder / each["sources"]) for each in corpora)], corpora))
    return sorted(
        found - {path for path, each in read_list(folder / OUTPUTS).items() if each["stage"] in redone}
    )


def _paths(value: object, is_listed: object, key: str = "") -> Iterator[str]:
    """An entry of very many files stands for their folder, unless a corpus lists each of them."""
    if isinstance(value, dict) and not (is_listed and "path" in value and "files" in value):
        yield from (path for name, item in value.items() for path in _paths(item, is_listed, name))
    elif isinstance(value, list):
        yield from (path for item in value for path in _paths(item, is_listed, key))
    elif isinstance(value, str) and key in _NAMING_INPUTS:
        yield value
