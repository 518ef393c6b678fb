"""What a folder of shards still needs: its earlier record if that is current, or else a new one."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.choice import as_before, model_file, resolved, stored
from embedtool.graphs.parsing.folder import find_parses, read_record, shard_files, shard_path
from embedtool.graphs.parsing.pieces import read_shards
from embedtool.graphs.parsing.seen import hashes_of
from embedtool.io.files import condensed, fingerprint, fingerprints, name_files
from embedtool.io.layout import PARSER_FILE
from embedtool.runs.recipe import recipe
from embedtool.settings.stages import ParseSettings
from embedtool.version import __version__


def plan(files: list[Path], folder: Path, asked: ParseSettings) -> tuple[dict[str, Any], bytes]:
    """The record to go on from, and for a new one the hashes of its paragraphs.

    Reading all the text now also finds bad input before any is parsed.
    """
    settings, earlier = resolved(asked), read_record(folder)
    inputs = fingerprints(files)
    if earlier:
        for candidate in filter(None, (as_before(asked, earlier), settings)):
            record = earlier | _ingredients(candidate, inputs)
            if _recipe(record) == _recipe(earlier) and _can_go_on(files, earlier):
                return {**record, "done": _whole_shards(folder, earlier["done"])}, b""
    _check_folder(folder, settings, earlier)
    sizes, hashes = [], bytearray()
    for shard in read_shards(files, settings):
        sizes.append(shard.characters)
        hashes += hashes_of(shard.pieces)
    if not sizes:
        raise EmbedtoolError(f"{name_files(files)} is empty: there is no text to parse. Check the path.")
    return {
        **_ingredients(settings, inputs),
        "shards": len(sizes),
        "characters": sum(sizes),
        "parse_seconds": 0.0,
        "done": [],
    }, bytes(hashes)


def _ingredients(settings: ParseSettings, inputs: list[dict[str, Any]]) -> dict[str, Any]:
    """`sources` has the digests of a treebank or a model. Parses stay current when those files are gone."""
    record, file = (
        {"version": __version__, "settings": asdict(settings), "inputs": inputs},
        model_file(settings),
    )
    paths = [file] if file else [Path(path) for path in settings.treebank]
    if paths and all(path.exists() for path in paths):
        record["sources"] = [fingerprint(path)["sha256"] for path in find_parses(paths)]
    return record


def _recipe(record: dict[str, Any]) -> str:
    """An upgrade of embedtool outdates its own parser's trees, but not Stanza's or spaCy's."""
    settings, texts = stored(record["settings"]), [file["sha256"] for file in condensed(record["inputs"])]
    version = record.get("version") if settings.parser == "fast" else None
    return recipe(settings, record.get("sources"), texts, version=version)


def _can_go_on(files: list[Path], earlier: dict[str, Any]) -> bool:
    """Another version may read the text otherwise, so that an unfinished job's shards would not meet."""
    if earlier.get("version") == __version__ or len(earlier["done"]) == earlier["shards"]:
        return True
    sizes = [shard.characters for shard in read_shards(files, stored(earlier["settings"]))]
    return (len(sizes), sum(sizes)) == (earlier["shards"], earlier["characters"])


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
