"""Finding the inputs of the speed benchmarks."""

from pathlib import Path
from typing import Any

from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.folder import find_parses
from embedtool.io.files import Paths, find_files
from embedtool.pipeline.parsing import run_parses
from embedtool.pipeline.stages import RunLike, Source, as_run, current_stages, load
from embedtool.settings.options import flag
from embedtool.settings.stages import EvalSettings, ParseSettings, SynGCNSettings, Word2VecSettings


def word2vec(corpus: Paths, settings: Word2VecSettings, scoring: EvalSettings, runs: int) -> dict[str, Any]:
    from embedtool.bench.word2vec import bench_word2vec

    return bench_word2vec(find_files(corpus), settings, runs, scoring)


def syngcn(parses: Paths | None, settings: SynGCNSettings, run: RunLike, runs: int) -> dict[str, Any]:
    from embedtool.bench.syngcn import bench_syngcn

    return bench_syngcn(_parses(parses, run), settings, runs)


def _parses(paths: Paths | None, run: RunLike) -> list[Path]:
    return find_parses(paths) if paths else run_parses(as_run(run), ParseSettings())


def scale(stage: str, paths: Paths, changes: dict[str, Any], times: int, runs: int) -> dict[str, Any]:
    """`changes` are to the stage's default settings."""
    from embedtool.bench.scaling import bench_scale

    files = find_parses(paths) if stage == "syngcn" else find_files(paths)
    min_count = Word2VecSettings(**changes).min_count
    return bench_scale(stage, files, _flags(changes), min_count, times, runs)


def ranks(
    parses: Paths | None,
    changes: dict[str, Any],
    count: int,
    suites: list[str],
    scoring: EvalSettings,
    run: RunLike,
    runs: int,
) -> dict[str, Any]:
    """Training starts from the run's word2vec if it has one."""
    from embedtool.bench.scaling import bench_ranks
    from embedtool.eval.store import Store, describe_missing

    benchmarks, missing = Store(scoring.data_dir).load_all(suites, None, scoring.encoding)
    if missing:
        raise EmbedtoolError(describe_missing(missing))
    folder = as_run(run)
    start = load("word2vec", folder, scoring) if folder and "word2vec" in folder.stages() else None
    return bench_ranks(_parses(parses, run), start, _flags(changes), count, benchmarks, scoring, runs)


def _flags(changes: dict[str, Any]) -> list[str]:
    return [f"{flag(name)}={value}" for name, value in changes.items()]


def analogies(vectors: Source | None, settings: EvalSettings, run: RunLike, runs: int) -> dict[str, Any]:
    from embedtool.bench.analogies import bench_analogies

    folder = as_run(run)
    source = current_stages(folder)[-1] if vectors is None else vectors
    return bench_analogies(load(source, folder, settings).vectors, settings, runs)


def parsing(corpus: Paths, settings: ParseSettings, runs: int) -> dict[str, Any]:
    from embedtool.bench.parsing import bench_parsing

    return bench_parsing(find_files(corpus), settings, runs)
