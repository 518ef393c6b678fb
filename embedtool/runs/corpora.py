"""A run's corpora as files. Formats 1 and 2 stored none, so theirs are read from what their stages name."""

from contextlib import suppress
from pathlib import Path

from embedtool.corpus.blocks import paged
from embedtool.corpus.core import Corpus
from embedtool.corpus.reading.conllu import ConlluReader
from embedtool.corpus.reading.text import Text
from embedtool.corpus.spool import Records, mapped_file
from embedtool.errors import EmbedtoolError
from embedtool.io.files import find_files, fingerprint, fingerprints, write_json, writing
from embedtool.io.layout import PARSES
from embedtool.io.manifest import Record, read_list
from embedtool.runs.recipe import digest
from embedtool.settings.stages import Word2VecSettings

_STAGE_OF = {"text": "word2vec", "trees": "syngcn"}


def corpus_record(corpus: Corpus) -> Record:
    """Its files are named after their content."""
    names = {
        "file": f"corpus-{corpus.digest[:12]}.blocks",
        "sources": f"sources-{digest(corpus.sources)[:12]}.json",
    }
    return names | {"digest": corpus.digest, "sentences": corpus.sentences}


def save_corpus(folder: Path, corpus: Corpus) -> None:
    record = corpus_record(corpus)
    write_json(folder / record["sources"], {"sources": corpus.sources})
    with writing(folder / record["file"]) as file:
        file.writelines(corpus.records.stretches())


def open_corpus(folder: Path, manifest: Record, role: str) -> Corpus | None:
    if not (record := manifest.get("corpora", {}).get(role)):
        return _migrated(folder, manifest, role) if role in _STAGE_OF else None
    with suppress(OSError), (folder / record["file"]).open("rb") as file:
        sources = sources_of(folder, manifest, role)
        corpus = Corpus.of_records(Records(mapped_file(file)), record["sentences"], sources, "the run's text")
        if corpus_record(corpus).items() <= record.items():
            return corpus
    raise EmbedtoolError(
        f"{folder / record['file']} or {record['sources']} is missing or damaged. Restore them, or build the "
        "run again from all its text."
    )


def corpus_facts(manifest: Record, role: str) -> Record:
    """What the manifest says of a corpus, or what it would if it were of today's format."""
    if record := manifest.get("corpora", {}).get(role):
        return dict(record)
    words, trees = (manifest["stages"].get(name, {}) for name in _STAGE_OF.values())
    note, is_shared = manifest.get("parses", {}), words.get("inputs") == trees.get("inputs")
    if role == "text":
        return {"is_shared": is_shared} | ({"parse": note} if note and is_shared else {})
    is_own = is_shared or note.get("follows_corpus") or "updates" in words
    return {"is_of_text": bool(is_own and trees and not trees["stale"])} | ({"parse": note} if note else {})


def sources_of(folder: Path, manifest: Record, role: str) -> list[Record]:
    """The fingerprints of its inputs. Those marked `derived` are parses of the others."""
    if record := manifest.get("corpora", {}).get(role):
        return list(read_list(folder / record["sources"]).get("sources", ()))
    stage, note = manifest["stages"].get(_STAGE_OF.get(role), {}), manifest.get("parses", {})
    read = [each | {"derived": _is_shard(each)} for each in stage.get("inputs", ())]
    added = [
        each
        for update in stage.get("updates", ())
        for each in update["inputs"]
        if each not in stage["inputs"]
    ]
    if not (note and read and read[0]["derived"]):
        return [read[0] | {"derived": False}, *read[1:], *added] if read else []
    return [*read, *note["inputs"], *added]


def _is_shard(source: Record) -> bool:
    path = Path(source["path"])
    return (path if "files" in source else path.parent).name.startswith((PARSES, ".update"))


def _migrated(folder: Path, manifest: Record, role: str) -> Corpus | None:
    """Of those inputs that are still as the stage read them. Parses may have moved with the run."""
    if not (stage := manifest["stages"].get(_STAGE_OF[role])) or stage.get("format_version", 1) >= 3:
        return None
    files = []
    for each in stage["inputs"]:
        path = Path(each["path"])
        places = [path, folder.joinpath(*path.parts[-1 if "files" in each else -2 :])]
        found = (find_files(place) for place in places if place.exists())
        files += next((some for some in found if fingerprints(some)[0]["sha256"] == each["sha256"]), [])
    sources, made = sources_of(folder, manifest, role), stage["settings"]
    if not files:
        return Corpus.of((), sources, "the run's text")
    if role == "text" and not corpus_facts(manifest, role)["is_shared"]:
        text = Text(files, Word2VecSettings(**{"lang": "en", "compounds": False} | made))
        blocks = text.blocks()
    else:
        blocks = paged(ConlluReader(made["encoding"], skip_bad=True).read_all(dict(enumerate(files))))
    read = [each | {"derived": True} for each in map(fingerprint, files)]
    return Corpus.of(blocks, [*read, *sources], "the run's text")
