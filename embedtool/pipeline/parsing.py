"""The parse step, and finding the parses of a run."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from embedtool.corpus.sources import is_conllu
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.choice import CHOICE, stored, with_full_paths
from embedtool.graphs.parsing.folder import find_parses, read_record
from embedtool.graphs.parsing.job import parse_corpus
from embedtool.io.files import PathLike, Paths, find_files, fingerprint
from embedtool.io.progress import log
from embedtool.pipeline.stages import RunLike, as_run, scratch_folder
from embedtool.runs.folder import Run, read_note, write_note
from embedtool.settings.stages import ParseSettings

_IN_RUN = "parses"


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
    return _parse(find_files(corpus), settings or ParseSettings(), output, folder, follows_corpus=False)


def _parse(
    files: list[Path], settings: ParseSettings, output: PathLike | None, run: Run | None, follows_corpus: bool
) -> Path:
    name = _IN_RUN if output is None else str(Path(output).resolve())
    folder = run.path / _IN_RUN if run and output is None else Path(output or ".")
    # A job that writes elsewhere leaves the run free for other commands meanwhile.
    with scratch_folder(run if output is None else None):
        record = parse_corpus(files, folder, settings)
        if run:
            write_note(run, "parses", {"folder": name, "follows_corpus": follows_corpus, **record})
    log.info(f"{folder} holds {record['sentences']:,} sentences, {record['tokens']:,} tokens.")
    return folder


def run_parses(run: Run | None, settings: ParseSettings | None) -> list[Path]:
    """The parses made by `parse`; or else the run's corpus, which is parsed first unless it is CoNLL-U."""
    if run is None:
        raise EmbedtoolError("SynGCN needs parses. Give files of CoNLL-U, or `run`.")
    noted = read_note(run, "parses")
    if noted and not noted["follows_corpus"] and (run.path / noted["folder"]).is_dir():
        if settings and not _agrees(settings, stored(noted["settings"])):
            log.warning(
                "The run has parses already, so the parser's options are unused. See `embedtool parse`."
            )
        return find_parses(run.path / noted["folder"])
    if "word2vec" not in run.stages():
        raise EmbedtoolError(
            f"{run.path} has no parses and no corpus. Give --parses PATH, or run `embedtool parse` first."
        )
    trained = run.record("word2vec")
    files = [Path(file["path"]) for file in trained["inputs"]]
    earlier = read_record(run.path / _IN_RUN)
    if gone := [path for path in files if not path.is_file()]:
        if earlier and _digests(earlier["inputs"]) == _digests(trained["inputs"]):
            return find_parses(run.path / _IN_RUN)
        raise EmbedtoolError(f"The run's corpus {gone[0]} is gone. Give --parses PATH, or restore it.")
    if all(is_conllu(path, trained["settings"]["encoding"]) for path in files):
        return files
    if _digests([fingerprint(path) for path in files]) != _digests(trained["inputs"]):
        log.warning("The run's corpus has changed since word2vec read it. Its present text is parsed.")
    settings = _inherit(
        settings or ParseSettings(), trained["settings"], earlier["settings"] if earlier else {}
    )
    return find_parses(_parse(files, settings, None, run, follows_corpus=True))


def _digests(inputs: list[dict[str, Any]]) -> list[str]:
    return [file["sha256"] for file in inputs]


def _parser_choice(settings: ParseSettings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in (*CHOICE, "lang", "shard_size")}


_DEFAULT_CHOICE = _parser_choice(ParseSettings())


def _agrees(settings: ParseSettings, used: ParseSettings) -> bool:
    """Whether each of the parser's options is left at its default, or is as it was used."""
    given, before = _parser_choice(with_full_paths(settings)), _parser_choice(used)
    return all(value in (_DEFAULT_CHOICE[name], before[name]) for name, value in given.items())


def _inherit(settings: ParseSettings, corpus: dict[str, Any], earlier: dict[str, Any]) -> ParseSettings:
    """Options left at their defaults read the text as word2vec did, and keep the parser last used."""
    defaults = {setting.name: setting.default for setting in fields(ParseSettings)}
    changes = {
        name: corpus[name]
        for name in ("lines", "text_field", "encoding", "tokenized")
        if getattr(settings, name) == defaults[name]
    }
    if earlier and _parser_choice(settings) == _DEFAULT_CHOICE:
        changes |= _parser_choice(stored(earlier))
    return replace(settings, **changes)
