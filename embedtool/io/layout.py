"""The names of what embedtool stores, so that it is neither read as input nor replaced by an output."""

import re
from pathlib import Path

CONTROLS = {"syngcn-control": "syngcn", "semgcn-control": "semgcn"}  # made on demand, and never stored
STAGES = (
    "word2vec",
    "syngcn",
    "blend",
    "semgcn",
)  # of word vectors, each of which goes on from the one before
TEXTS = "texts"  # the stage that stands beside them
ALL_STAGES = (*STAGES, TEXTS)
MANIFEST, RUN_LOCK, PARSES = "manifest.json", ".run.lock", "parses"
UNPUBLISHED, PARSING, OUTPUTS = ".unpublished.json", ".parsing", ".outputs.json"
PARSE_RECORD, PARSER_FILE = ".parse.json", "fast-parser.npz"
VECTORS, SCORES, REPORT, DEMO_TEXT = "vectors.vec", "scores.json", "report.html", "wikipedia-sample.txt"
SHARD = re.compile(r"part-[0-9]{6,}\.(conllu|block)")
RESULT = re.compile(
    rf"({'|'.join(ALL_STAGES)}|corpus|sources|index)-[0-9a-f]{{12}}\.(npz|safetensors|blocks|json)"
)

_OPENING = re.compile(rb'\{\n  "results": |<!doctype html>.{,600}<title>embedtool ', re.DOTALL)


def is_run(folder: Path) -> bool:
    """A copy of a run may have lost its hidden files."""
    has_manifest = (folder / MANIFEST).exists()
    return (folder / RUN_LOCK).exists() or (
        has_manifest and any(RESULT.fullmatch(each.name) for each in folder.iterdir())
    )


def is_of_a_run(name: str) -> bool:
    checkpoints = (f"{stage}.checkpoint" for stage in ALL_STAGES)
    return name in (MANIFEST, RUN_LOCK, UNPUBLISHED, OUTPUTS, PARSER_FILE, *checkpoints) or bool(
        RESULT.fullmatch(name)
    )


def is_of_parses(path: Path) -> bool:
    is_named = path.name in (PARSE_RECORD, PARSER_FILE) or SHARD.fullmatch(path.name)
    return bool(is_named) and (path.parent / PARSE_RECORD).exists()


def is_page_or_scores(path: Path) -> bool:
    """Whether it is an HTML page or the JSON of scores that embedtool wrote."""
    if path.suffix.lower() not in (".html", ".htm", ".json"):
        return False
    with path.open("rb") as file:
        return bool(_OPENING.match(file.read(700)))
