"""Finding a stage's input, and storing its output."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeAlias

from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike, fingerprint
from embedtool.io.layout import CONTROLS, STAGES
from embedtool.io.progress import log
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.folder import Run, Trained, load_stage, locked, save_stage
from embedtool.settings.stages import CommonSettings, VectorFileSettings
from embedtool.settings.tasks import NO_VECTORS, RANDOM
from embedtool.vectors import Vectors
from embedtool.vectors.notes import Notes

Source: TypeAlias = Vectors | PathLike  # a string that names a stage means that stage of the run
Sources: TypeAlias = Source | Sequence[Source] | Mapping[str, Source]
RunLike: TypeAlias = Run | PathLike


def as_run(run: RunLike | None) -> Run | None:
    return run if run is None or isinstance(run, Run) else Run(run)


def check_device(name: str) -> None:
    """Refuse a missing device before any work. The CPU needs no check, and so no torch."""
    if name != "cpu":
        from embedtool.neural.devices import torch_device

        torch_device(name)


def load(source: Source | Trained | None, run: Run | None, settings: VectorFileSettings) -> Trained:
    """Without a `source`, the run's last stage."""
    source = current_stages(run)[-1] if source is None else source
    if isinstance(source, Vectors | Trained):
        return source if isinstance(source, Trained) else Trained(source)
    source = _as_meant(source, run)
    if isinstance(source, str) and source in (*STAGES, *CONTROLS):
        if run is None:
            raise EmbedtoolError(f"{source!r} names a stage, so give `run`. For a file, write './{source}'.")
        return load_stage(run, source) if source in STAGES else _control(run, CONTROLS[source], settings)
    if not Path(source).exists():
        raise EmbedtoolError(
            f"{os.fspath(source)}: no such file. Give a file of vectors, or a stage: {', '.join(STAGES)}."
        )
    return Trained(
        Vectors.load(source, encoding=settings.encoding, ignore_header_count=settings.ignore_header_count)
    )


def _as_meant(source: PathLike, run: Run | None) -> PathLike:
    """A release took `blend` for a file, and it still is one where no such stage is stored."""
    is_file = source == "blend" and Path(source).is_file()
    return Path(source) if is_file and not (run and source in run.stages(include_stale=True)) else source


def _control(run: Run, stage: str, reading: VectorFileSettings) -> Trained:
    """If the run lacks the stage, that of one with default settings."""
    from embedtool.graphs.controls import control_of

    record = run.record(stage) if stage in run.stages() else {"settings": {}}
    source = _start_of(run, stage, record["start"]) if "start" in record else current_stages(run, stage)[-1]
    start = load(source, run, reading)
    return refined_from(start, Trained(control_of(stage, start, record["settings"]), {"train_seconds": 0.0}))


def _start_of(run: Run, stage: str, origin: dict[str, str] | None) -> Source:
    match origin:
        case {"stage": name, "file": file} if run.record(name)["file"] == file:
            return name
        case {"path": path, "sha256": known} if (
            Path(path).is_file() and fingerprint(Path(path))["sha256"] == known
        ):
            return Path(path)
    cause = "its start is no longer at hand, or has changed" if origin else "it began from random vectors"
    raise EmbedtoolError(f"The {stage} stage has no control: {cause}. Train it from a stage or a file.")


def source_files(sources: Sources | None) -> list[Source]:
    """Those of `sources` that may be files, for `check_outputs`."""
    names = (*STAGES, *CONTROLS, RANDOM, NO_VECTORS)
    named = named_sources(sources, None).values() if sources else ()
    return [source for source in named if source == "blend" or source not in names]


def origin(source: Source | Trained | None, run: Run | None) -> dict[str, Any] | None:
    """What identifies start vectors in the manifest."""
    if source is None or run is None:
        return None
    if isinstance(source, Vectors | Trained):
        return {"in_memory": repr(source.vectors if isinstance(source, Trained) else source)}
    source = _as_meant(source, run)
    if isinstance(source, str) and source in CONTROLS:
        return {"control": source}
    if isinstance(source, str) and source in STAGES:
        return {"stage": source, "file": run.record(source)["file"]}
    return fingerprint(Path(source))


def current_stages(run: Run | None, before: str | None = None) -> list[str]:
    """The run's stages that are not stale, up to `before`. There must be one."""
    wanted = STAGES[: STAGES.index(before)] if before else STAGES
    stages = [stage for stage in run.stages() if stage in wanted] if run else []
    if not stages:
        usual = [stage for stage in wanted if stage != "blend"]
        where = f"{run.path} has no {' or '.join(usual)} stage" if run else "No vectors and no run were given"
        raise EmbedtoolError(f"{where}. Run `embedtool word2vec CORPUS` first, or name a file of vectors.")
    return stages


@contextmanager
def scratch_folder(run: Run | None) -> Iterator[Path | None]:
    """Lock the run and give its folder for large temporary files, since /tmp often lives in memory."""
    if run is None:
        yield None
        return
    with locked(run):
        yield run.path


def with_notes(trained: Trained, tokenizer: Tokenizer | None, subwords: object) -> Trained:
    """With `subwords`, n-grams are fitted to the vectors, so that unseen words land in the same space."""
    vectors, started, table = trained.vectors, time.perf_counter(), None
    if subwords:
        from embedtool.vectors.subwords import fit_subwords

        table = fit_subwords(vectors.words, vectors.matrix, vectors.counts)
    vectors._notes = Notes(tokenizer, table)
    trained.record["train_seconds"] += time.perf_counter() - started
    return trained


def refined_from(start: Trained | None, trained: Trained) -> Trained:
    """Give a later stage the tokeniser of its start, and n-grams if that has them."""
    notes = start.vectors._notes if start else Notes()
    return with_notes(trained, notes.tokenizer, notes.subwords)


def train_stage(
    run: Run | None,
    stage: str,
    train: Callable[[Checkpoint], Trained],
    settings: CommonSettings,
    begins_with: object,
    **facts: Any,
) -> Vectors:
    """Train and store. A checkpoint must match `begins_with`, the settings and the input files."""
    if run is None:
        return train(Checkpoint()).vectors
    files = [each["sha256"] for each in facts["inputs"]]
    checkpoint = Checkpoint(run.path / f"{stage}.checkpoint", settings, files, begins_with)
    trained = train(checkpoint)
    sizes = {"vocabulary": len(trained.vectors), "dim": trained.vectors.dim}
    record = {**sizes, **trained.record, **facts, "seed": settings.seed, "settings": asdict(settings)}
    record["train_seconds"] += checkpoint.earlier_seconds
    save_stage(run, stage, replace(trained, record=record))
    checkpoint.discard()
    return trained.vectors


def named_sources(sources: Sources | None, run: Run | None) -> Mapping[str, Source]:
    """Several sets of vectors under the names that output shows. The default is the run's stages."""
    if sources is None:
        sources = current_stages(run)
        for stale in sorted(set(run.stages(include_stale=True) if run else ()) - set(sources)):
            log.warning(f"The {stale} stage is stale and is left out. Run `embedtool {stale}` again.")
    if isinstance(sources, Vectors | str | os.PathLike):
        sources = [sources]
    if not isinstance(sources, Mapping):
        sources = {
            f"vectors {number}" if isinstance(source, Vectors) else os.fspath(source): source
            for number, source in enumerate(sources, 1)
        }
    if not sources:
        raise EmbedtoolError("No vectors were given. Name at least one stage or file.")
    return sources


def load_named(sources: Sources | None, run: Run | None, settings: VectorFileSettings) -> dict[str, Trained]:
    return {name: load(source, run, settings) for name, source in named_sources(sources, run).items()}
