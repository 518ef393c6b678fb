"""A folder of shards, and the hidden record that says what they are made from and how many are done."""

import json
from pathlib import Path
from typing import Any

from embedtool.corpus.reading.kinds import CONLLU_SUFFIXES
from embedtool.errors import EmbedtoolError, check_format
from embedtool.io.files import Paths, as_paths, find_files, format_suffix, write_text
from embedtool.io.layout import PARSE_RECORD, SHARD

FORMAT_VERSION = 1


def shard_path(folder: Path, number: int, as_conllu: bool) -> Path:
    """Or else it is a packed block of a corpus."""
    return folder / f"part-{number:06}.{'conllu' if as_conllu else 'block'}"


def shard_files(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if SHARD.fullmatch(path.name)]


def read_record(folder: Path) -> dict[str, Any] | None:
    path = folder / PARSE_RECORD
    if not path.is_file():
        return None
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        check_format(folder, record["format_version"], FORMAT_VERSION)
    except (ValueError, KeyError, TypeError) as error:
        raise EmbedtoolError(f"{path} is damaged. Delete {folder} and parse again.") from error
    return record


def write_record(folder: Path, record: dict[str, Any]) -> None:
    """On one line, since indenting is ten times slower and this follows each shard."""
    write_text(folder / PARSE_RECORD, json.dumps({"format_version": FORMAT_VERSION, **record}) + "\n")


def find_parses(paths: Paths) -> list[Path]:
    """The files named, and a folder's CoNLL-U: treebanks come with notes and raw text beside it."""
    files = []
    for path in as_paths(paths):
        if (record := read_record(path)) and len(record["done"]) < record["shards"]:
            raise EmbedtoolError(
                f"{path} is only partly parsed. Give the same `embedtool parse` command again."
            )
        found = find_files(path)
        files += [file for file in found if format_suffix(file) in CONLLU_SUFFIXES] or found
    return files or find_files([])
