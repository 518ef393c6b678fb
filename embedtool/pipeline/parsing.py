"""The parse step, and finding the parses of a run."""

from pathlib import Path
from typing import Any

from embedtool.corpus.sources import is_conllu
from embedtool.corpus.survey import idle_on
from embedtool.corpus.tokenizer import PARTS
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.choice import CHOICE, resolved, stored, with_full_paths
from embedtool.graphs.parsing.folder import find_parses, read_record
from embedtool.graphs.parsing.job import parse_corpus
from embedtool.io.files import PathLike, Paths, condensed, fingerprints
from embedtool.io.layout import PARSES
from embedtool.io.progress import log
from embedtool.pipeline.stages import RunLike, as_run, scratch_folder
from embedtool.runs.folder import Run, read_note, write_note
from embedtool.runs.inputs import find_corpus
from embedtool.settings.options import given, unasked, warn_unused, with_defaults
from embedtool.settings.stages import ParseSettings

_PARSED_ALREADY = "on the parses that the run has already. `embedtool parse` makes new ones"
PARSER_SETTINGS = [*CHOICE, "shard_size", "ray", "lang", "lines", "text_field", "tokenized", "compounds"]


def parse(
    corpus: Paths,
    settings: ParseSettings | None = None,
    *,
    output: PathLike | None = None,
    run: RunLike | None = None,
) -> Path:
    """Parse text into a folder of CoNLL-U: `output`, or else one in `run`. They become the run's parses."""
    folder = as_run(run)
    if output is None and folder is None:
        raise EmbedtoolError("There is nowhere to write the parses. Give `output` or `run`.")
    return _parse(find_corpus(corpus), settings or ParseSettings(), output, folder, follows_corpus=False)


def _parse(
    files: list[Path], settings: ParseSettings, output: PathLike | None, run: Run | None, follows_corpus: bool
) -> Path:
    warn_unused(resolved(settings), when=idle_on(files, settings))
    name = PARSES if output is None else str(Path(output).resolve())
    folder = run.path / PARSES if run and output is None else Path(output or ".")
    # A job that writes elsewhere leaves the run free for other commands meanwhile.
    with scratch_folder(run if output is None else None):
        record = parse_corpus(files, folder, settings)
        if run:
            write_note(run, "parses", {"folder": name, "follows_corpus": follows_corpus, **record})
    log.info(f"{folder} holds {record['sentences']:,} sentences, {record['tokens']:,} tokens.")
    return folder


def run_parses(run: Run | None, settings: ParseSettings) -> list[Path]:
    """The parses made by `parse`; or else the run's corpus, which is parsed first unless it is CoNLL-U."""
    if run is None:
        raise EmbedtoolError("SynGCN needs parses. Give files of CoNLL-U, or `run`.")
    noted = read_note(run, "parses")
    if noted and (_updates(run) or not noted["follows_corpus"]) and (run.path / noted["folder"]).is_dir():
        unlike = sorted(_unlike(settings, noted) & set(PARSER_SETTINGS))
        warn_unused(unasked(settings, but=unlike), when=[(True, _PARSED_ALREADY, unlike)])
        return find_parses(
            [run.path / each["folder"] for each in (noted, *_updates(run)) if "folder" in each]
        )
    if "word2vec" not in run.stages():
        raise EmbedtoolError(
            f"{run.path} has no parses and no corpus. Give --parses PATH, or run `embedtool parse` first."
        )
    trained = run.record("word2vec")
    files, earlier = [Path(file["path"]) for file in trained["inputs"]], read_record(run.path / PARSES)
    is_condensed = "files" in trained["inputs"][0]
    if is_condensed and files[0].is_dir():
        files = find_corpus(files)
    is_whole = all(path.is_file() for path in files)
    is_same = is_whole and _digests(fingerprints(files)) == _digests(trained["inputs"])
    if not is_whole or (is_condensed and not is_same):
        if earlier and _digests(earlier["inputs"]) == _digests(trained["inputs"]):
            return find_parses(run.path / PARSES)
        gone = next((path for path in files if not path.is_file()), trained["inputs"][0]["path"])
        raise EmbedtoolError(
            f"The run's corpus {gone} is gone, or is not as word2vec read it. Restore it, give --parses "
            "PATH, or run `embedtool parse` first."
        )
    settings = _inherit(settings, trained["settings"], earlier)
    if all(is_conllu(path, settings) for path in files):
        warn_unused(settings, when=[(True, "on a corpus that is CoNLL-U already", PARSER_SETTINGS)])
        return files
    if not is_same:
        log.warning("The run's corpus has changed since word2vec read it. Its present text is parsed.")
    return find_parses(_parse(files, settings, None, run, follows_corpus=True))


def _updates(run: Run) -> list[dict[str, Any]]:
    return list(run.record("word2vec").get("updates", ())) if "word2vec" in run.stages() else []


def files_at_hand(inputs: list[dict[str, Any]], run: Run) -> list[Path]:
    """Those of a record's input files that are still there, or else the parses that moved with the run."""
    if found := [path for each in inputs if (path := Path(each["path"])).exists()]:
        return find_corpus(found)
    return find_parses(run.path / PARSES) if read_record(run.path / PARSES) else []


def run_corpus(run: PathLike) -> list[str]:
    """The paths that the run's word2vec and parses were made from."""
    folder = Run(run)
    records = [
        read_note(folder, "parses"),
        *(folder.record(name) for name in folder.stages() if name == "word2vec"),
    ]
    return [file["path"] for record in records for file in record.get("inputs", ())]


def parser_files(settings: ParseSettings) -> list[str | None]:
    return [*settings.treebank, settings.model]


def _digests(inputs: list[dict[str, Any]]) -> list[str]:
    return [file["sha256"] for file in condensed(inputs)]


def _unlike(settings: ParseSettings, record: dict[str, Any]) -> set[str]:
    """The given settings that differ from those of earlier parses."""
    before = stored(record["settings"])
    return {
        name for name, value in given(with_full_paths(settings)).items() if value != getattr(before, name)
    }


def _inherit(
    settings: ParseSettings, corpus: dict[str, Any], earlier: dict[str, Any] | None
) -> ParseSettings:
    """Unless they are told otherwise, they read the text as word2vec did, and keep the parser last used."""
    defaults = {name: corpus[name] for name in ("lines", "text_field", "encoding", "tokenized")}
    defaults |= {name: corpus.get(name, getattr(PARTS, name)) for name in ("lang", "compounds")}
    if earlier and _unlike(settings, earlier).isdisjoint([*CHOICE, "lang"]):
        defaults |= {
            name: getattr(stored(earlier["settings"]), name) for name in (*CHOICE, "lang", "shard_size")
        }
    return with_defaults(settings, **defaults)
