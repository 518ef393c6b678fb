"""What a folder of shards still needs: its earlier record if that is current, or else a new one."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from embedtool.corpus.reading.text import Text
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.choice import as_before, model_file, resolved, stored
from embedtool.graphs.parsing.folder import find_parses, read_record, shard_files, shard_path
from embedtool.graphs.parsing.pieces import read_shards
from embedtool.io.files import condensed, fingerprint
from embedtool.io.layout import PARSER_FILE
from embedtool.runs.recipe import recipe
from embedtool.settings.stages import ParseSettings
from embedtool.version import __version__


def plan(text: Text, folder: Path, asked: ParseSettings, as_conllu: bool) -> dict[str, Any]:
    """The record to go on from."""
    settings, earlier = resolved(asked), read_record(folder)
    if earlier and (record := still_current(earlier, text, asked)):
        return {**record, "done": _whole_shards(folder, earlier["done"], as_conllu)}
    _check_folder(folder, settings, earlier)
    if not (sizes := [shard.characters for shard in read_shards(text, settings.shard_size)]):
        raise EmbedtoolError(f"{text} is empty: there is no text to parse. Check the path.")
    totals = {"shards": len(sizes), "characters": sum(sizes), "parse_seconds": 0.0, "done": []}
    return _ingredients(settings, text) | totals


def still_current(earlier: dict[str, Any], text: Text, asked: ParseSettings) -> dict[str, Any] | None:
    """The record of earlier parses, with today's paths, if they are those that are asked for."""
    for settings in filter(None, (as_before(asked, earlier), resolved(asked))):
        if parse_recipe(record := earlier | _ingredients(settings, text)) == parse_recipe(earlier):
            return record if _is_read_alike(text, earlier) else None
    return None


def _ingredients(settings: ParseSettings, text: Text) -> dict[str, Any]:
    """`sources` has the digests of a treebank or a model. Parses stay current when those files are gone."""
    record, file = (
        {"version": __version__, "settings": asdict(settings), "inputs": condensed(text.sources)},
        model_file(settings),
    )
    paths = [file] if file else [Path(path) for path in settings.treebank]
    if paths and all(path.exists() for path in paths):
        record["sources"] = [fingerprint(path)["sha256"] for path in find_parses(paths)]
    return record | {"text_bytes": text.size}


def parse_recipe(record: dict[str, Any]) -> str:
    """An upgrade of embedtool outdates its own parser's trees, but not Stanza's or spaCy's."""
    settings, texts = stored(record["settings"]), [file["sha256"] for file in condensed(record["inputs"])]
    version = record.get("version") if settings.parser == "fast" else None
    # --lines counts by what it makes of the text.
    made = replace(settings, lines="auto"), record.get("sources"), texts, record.get("characters")
    return recipe(*made, version=version)


def _is_read_alike(text: Text, earlier: dict[str, Any]) -> bool:
    """The same files give another text with other --lines, after other text, or in another version."""
    if (earlier.get("version"), earlier.get("text_bytes")) == (__version__, text.size):
        return True
    sizes = [shard.characters for shard in read_shards(text, stored(earlier["settings"]).shard_size)]
    return (len(sizes), sum(sizes)) == (earlier["shards"], earlier["characters"])


def _whole_shards(folder: Path, done: list[dict[str, int]], as_conllu: bool) -> list[dict[str, int]]:
    for number, shard in enumerate(done):
        path = shard_path(folder, number, as_conllu)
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
