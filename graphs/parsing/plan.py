"""What a folder of shards still needs: its earlier record if that is current, or else a new one."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.choice import CHOICE, as_before, model_file, resolved, stored
from embedtool.graphs.parsing.folder import find_parses, read_record, shard_files, shard_path
from embedtool.graphs.parsing.pieces import read_shards
from embedtool.io.files import PARSER_FILE, fingerprint, name_files
from embedtool.settings.stages import ParseSettings


def plan(files: list[Path], folder: Path, asked: ParseSettings) -> dict[str, Any]:
    """The record to go on from. Reading all the text now also finds bad input before any is parsed."""
    settings, earlier = resolved(asked), read_record(folder)
    inputs = [fingerprint(path) for path in files]
    if earlier:
        for candidate in filter(None, (as_before(asked, earlier), settings)):
            record = {"settings": asdict(candidate), "inputs": inputs, **_sources(candidate)}
            if _recipe(earlier) == _recipe(record := {**earlier, **record}):
                return {**record, "done": _whole_shards(folder, earlier["done"])}
    _check_folder(folder, settings, earlier)
    sizes = [shard.characters for shard in read_shards(files, settings)]
    if not sizes:
        raise EmbedtoolError(f"{name_files(files)} is empty: there is no text to parse. Check the path.")
    return {
        "settings": asdict(settings),
        "inputs": inputs,
        **_sources(settings),
        "shards": len(sizes),
        "characters": sum(sizes),
        "parse_seconds": 0.0,
        "done": [],
    }


def _sources(settings: ParseSettings) -> dict[str, list[str]]:
    """The digests of a treebank or a model. Parses stay current when those files are gone."""
    file = model_file(settings)
    paths = [file] if file else [Path(path) for path in settings.treebank]
    if not paths or not all(path.exists() for path in paths):
        return {}
    return {"sources": [fingerprint(path)["sha256"] for path in find_parses(paths)]}


def _recipe(record: dict[str, Any]) -> list[Any]:
    """All that the shards depend on."""
    settings = stored(record["settings"])
    names = [*CHOICE, "lang", "shard_size", "lines", "text_field", "encoding"]
    names += ["tokenized"] * (settings.parser == "fast") + ["seed"] * bool(
        settings.teacher or settings.treebank
    )
    digests = [file["sha256"] for file in record["inputs"]]
    return [[getattr(settings, name) for name in names], record.get("sources"), digests]


def _whole_shards(folder: Path, done: list[dict[str, int]]) -> list[dict[str, int]]:
    for number, shard in enumerate(done):
        path = shard_path(folder, number)
        if not path.is_file() or path.stat().st_size != shard["bytes"]:
            return done[:number]
    return done


def _check_folder(folder: Path, settings: ParseSettings, earlier: dict[str, Any] | None) -> None:
    treebank = find_parses(settings.treebank) if settings.treebank else []
    if inside := [path for path in treebank if path.resolve().parent == folder.resolve()]:
        raise EmbedtoolError(f"{inside[0]} is in the folder of the new parses. Name another folder with -o.")
    if not earlier and shard_files(folder):
        raise EmbedtoolError(
            f"{folder} holds shards that embedtool did not write. Name another folder with -o."
        )
    may_learn = settings.teacher or settings.treebank or settings.parser == "auto"
    if may_learn and not earlier and (folder / PARSER_FILE).exists():
        raise EmbedtoolError(
            f"A new model would replace {folder / PARSER_FILE}. Name another folder with -o."
        )
