"""From text to the run's corpora, with or without the parser."""

from contextlib import nullcontext, suppress
from dataclasses import asdict
from itertools import chain, groupby
from pathlib import Path

from embedtool.corpus.blocks import Block, paged
from embedtool.corpus.core import Corpus
from embedtool.corpus.growth import unseen
from embedtool.corpus.reading.conllu import ConlluReader
from embedtool.corpus.reading.memory import Texts
from embedtool.corpus.reading.survey import idle_on
from embedtool.corpus.reading.text import Text
from embedtool.corpus.tokenizer import PARTS
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.choice import CHOICE, checked_language, resolved, stored, unlike
from embedtool.graphs.parsing.folder import find_parses, read_record, shard_path
from embedtool.graphs.parsing.job import parse_text
from embedtool.graphs.parsing.plan import parse_recipe, still_current
from embedtool.io.files import PathLike, Paths, condensed, fingerprint, name_files
from embedtool.io.layout import PARSER_FILE, PARSES, PARSING
from embedtool.io.manifest import Record
from embedtool.io.progress import log
from embedtool.pipeline.sources import RunLike
from embedtool.runs.corpora import corpus_facts, sources_of
from embedtool.runs.draft import Draft, drafted
from embedtool.settings.options import changed, unasked, warn_unused, with_defaults
from embedtool.settings.stages import ParseSettings, SynGCNSettings

PARSER_SETTINGS = [*CHOICE, "shard_size", "ray", "lang", "lines", "text_field", "tokenized", "compounds"]
PARSER_SETTINGS += ["id_field", "include", "exclude"]
_PARSED_ALREADY = "on the parses that the run has already. `embedtool parse` makes new ones"


def parse(
    corpus: Texts,
    settings: ParseSettings | None = None,
    *,
    output: PathLike | None = None,
    run: RunLike | None = None,
) -> Path:
    """Parse text into a folder of CoNLL-U: `output`, or else one in `run`. They become the run's parses."""
    if output is None and run is None:
        raise EmbedtoolError("There is nowhere to write the parses. Give `output` or `run`.")
    settings, folder = settings or ParseSettings(), Path(output or Path(run or ".", PARSES))
    text = Text(corpus, settings)
    if text.conllu:
        path = next(iter(text.conllu.values()))
        raise EmbedtoolError(f"{path} is CoNLL-U, not raw text. Give it to `embedtool syngcn --parses`.")
    # A job that writes elsewhere leaves the run free for other commands meanwhile.
    with drafted(None if output else run) as held:
        if held:
            held.migrate()
        settings = checked_language(text, settings)
        warn_unused(resolved(settings), when=idle_on(text.files, settings))
        record = parse_text(text, folder, settings, as_conllu=True)
        with nullcontext(held) if held else drafted(run) as draft:
            if draft:
                draft.migrate()
                name = str(folder.resolve()) if output else PARSES
                draft.manifest["parses"] = {"folder": name, "overrides": True, **record}
    log.info(f"{folder} holds {record['sentences']:,} sentences, {record['tokens']:,} tokens.")
    return folder


def imported(parses: Paths, settings: SynGCNSettings) -> Corpus:
    files, reader = find_parses(parses), ConlluReader(settings.encoding, skip_bad=settings.skip_bad_sentences)
    log.info(f"Reading {name_files(files)} as CoNLL-U.")
    corpus = Corpus.of(
        paged(reader.read_all(dict(enumerate(files)))), list(map(fingerprint, files)), name_files(files)
    )
    corpus.skipped = reader.skipped
    return corpus


def parsed(draft: Draft, text: Text, settings: ParseSettings, skip_bad: bool) -> tuple[Corpus, Record]:
    """The trees of the text, and the facts to keep with them. Its files of CoNLL-U are their own parses."""
    reader, sources = ConlluReader(text.settings.encoding, skip_bad=skip_bad), text.sources
    if text.is_conllu:
        log.info(f"Reading {text.description}, so nothing is parsed.")
        corpus = Corpus.of(paged(reader.read_all(text.conllu)), sources, str(text))
        corpus.skipped, draft.steps["parse"] = reader.skipped, "skipped"
        return corpus, {}
    draft.steps["parse"] = "up to date"
    if kept := _kept(draft, text, settings):
        log.info(f"The parses are up to date. They are by --parser {kept[1]['parse']['settings']['parser']}.")
        return kept
    note = draft.manifest.get("parses")
    if (
        note
        and (record := still_current(note, text, settings))
        and (shards := _shards(draft.path, note, record))
    ):
        log.info(f"The parses in {(folder := draft.path / note['folder'])} are up to date.")
        blocks = ConlluReader("utf-8", skip_bad=skip_bad).read_all(dict(enumerate(shards, len(sources))))
        sources = [*sources, *(fingerprint(path) | {"derived": True} for path in shards)]
    else:
        record = parse_text(text, folder := draft.path / PARSING, settings, as_conllu=False)
        paths = (shard_path(folder, number, as_conllu=False) for number in range(record["shards"]))
        blocks, draft.steps["parse"] = (Block.unpacked(path.read_bytes()) for path in paths), "done"
    corpus = Corpus.of(paged(chain(blocks, reader.read_all(text.conllu))), sources, str(text))
    draft.parser_file = folder / PARSER_FILE if "learnt" in record else draft.parser_file
    return corpus, {"parse": record | {"corpus": corpus.digest}}


def _kept(draft: Draft, text: Text, settings: ParseSettings) -> tuple[Corpus, Record] | None:
    for role, facts in draft.manifest.get("corpora", {}).items():
        is_unchanged = facts.get("parse", {}).get("corpus") == facts["digest"]
        if is_unchanged and (record := still_current(facts["parse"], text, settings)):
            with suppress(EmbedtoolError):  # a damaged one is made again
                if old := draft.corpus(role):
                    sources = text.sources + old.sources[len(text.sources) :]
                    return Corpus.of_records(old.records, old.sentences, sources, str(text)), {
                        "parse": record
                    }
    return None


def _shards(run: Path, note: Record, wanted: Record) -> list[Path]:
    """Those of `embedtool parse`, unless they are gone, or another job has begun to replace them."""
    record = read_record(run / note["folder"])
    is_whole = (
        record and len(record["done"]) == record["shards"] and parse_recipe(record) == parse_recipe(wanted)
    )
    paths = [shard_path(run / note["folder"], number, as_conllu=True) for number in range(note["shards"])]
    return paths if is_whole and all(path.is_file() for path in paths) else []


def run_trees(draft: Draft, parsing: ParseSettings, settings: SynGCNSettings) -> tuple[Corpus, Record]:
    """The parses made by `parse`, or else the trees of the run's text, which is parsed if it has none."""
    draft.migrate()
    note, facts = draft.manifest.get("parses", {}), corpus_facts(draft.manifest, "trees")
    if note.get("overrides") and (draft.path / note["folder"]).is_dir():
        _warn_parsed(parsing, note)
        return imported(draft.path / note["folder"], changed(settings, {"encoding": "utf-8"})), {
            "parse": note
        }
    if facts.get("is_of_text") and (trees := draft.corpus("trees")):
        _warn_parsed(parsing, facts.get("parse"))
        return trees, facts
    if "word2vec" not in draft.stages():
        raise EmbedtoolError(
            f"{draft.path} has no parses and no corpus. Give --parses PATH, or run `embedtool parse` first."
        )
    sources = [each for each in sources_of(draft.path, draft.manifest, "text") if not each.get("derived")]
    if gone := [
        each["path"] or "in memory" for each in sources if not (each["path"] and Path(each["path"]).exists())
    ]:
        had = {each["sha256"] for each in sources_of(draft.path, draft.manifest, "trees")}
        if had >= {each["sha256"] for each in sources} and (trees := draft.corpus("trees")):
            return trees, facts
        raise EmbedtoolError(
            f"The run's corpus {gone[0]} is gone. Restore it, give --parses PATH, or run "
            "`embedtool parse` first."
        )
    return _parsed_again(draft, sources, _inherited(parsing, draft.record("word2vec"), facts), settings)


def _parsed_again(
    draft: Draft, sources: list[Record], parsing: ParseSettings, settings: SynGCNSettings
) -> tuple[Corpus, Record]:
    """The text of each update is read as it was then, and adds only what the earlier text lacks."""
    whole, facts = None, Record()
    for (_, reading), group in groupby(sources, lambda each: (each.get("update"), each.get("reading", {}))):
        known, own = list(group), with_defaults(parsing, **reading)
        text = Text([Path(each["path"]) for each in known], own).after(whole.sources if whole else [])
        if [each["sha256"] for each in condensed(text.sources)] != [
            each["sha256"] for each in condensed(known)
        ]:
            log.warning("The run's corpus has changed since word2vec read it. Its present text is parsed.")
        if text.is_conllu:
            warn_unused(own, when=[(True, "on a corpus that is CoNLL-U already", PARSER_SETTINGS)])
        own = own if text.is_conllu else checked_language(text, own)
        part, more = parsed(draft, text, own, settings.skip_bad_sentences)
        whole, facts = whole + unseen(part, whole) if whole else part, facts or more
    assert whole
    return whole, facts


def _warn_parsed(parsing: ParseSettings, record: Record | None) -> None:
    names = sorted(unlike(parsing, record) & set(PARSER_SETTINGS)) if record else PARSER_SETTINGS
    warn_unused(unasked(parsing, but=names), when=[(True, _PARSED_ALREADY, names)])


def _inherited(settings: ParseSettings, word2vec: Record, trees: Record) -> ParseSettings:
    """Unless they are told otherwise, they read the text as word2vec did, and keep the parser last used."""
    made, earlier = asdict(PARTS) | word2vec["settings"], trees.get("parse")
    defaults = {
        name: made[name] for name in ("lines", "text_field", "encoding", "tokenized", "lang", "compounds")
    }
    if earlier and unlike(settings, earlier).isdisjoint([*CHOICE, "lang"]):
        defaults |= {
            name: getattr(stored(earlier["settings"]), name) for name in (*CHOICE, "lang", "shard_size")
        }
    return with_defaults(settings, **defaults)
