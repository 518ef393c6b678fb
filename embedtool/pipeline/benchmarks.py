"""Finding the inputs of the speed benchmarks."""

from typing import Any

from embedtool.files import Paths, find_files
from embedtool.pipeline.stages import RunLike, Source, as_run, current_stages, load
from embedtool.settings import EvalSettings, ParseSettings, SynGCNSettings, Word2VecSettings


def word2vec(corpus: Paths, settings: Word2VecSettings, scoring: EvalSettings, runs: int) -> dict[str, Any]:
    from embedtool.eval.bench.word2vec import bench_word2vec

    return bench_word2vec(find_files(corpus), settings, runs, scoring)


def syngcn(parses: Paths | None, settings: SynGCNSettings, run: RunLike, runs: int) -> dict[str, Any]:
    from embedtool.eval.bench.syngcn import bench_syngcn
    from embedtool.graphs.parsing.folder import find_parses
    from embedtool.pipeline.parsing import run_parses

    return bench_syngcn(find_parses(parses) if parses else run_parses(as_run(run), None), settings, runs)


def analogies(vectors: Source | None, settings: EvalSettings, run: RunLike, runs: int) -> dict[str, Any]:
    from embedtool.eval.bench.analogies import bench_analogies

    folder = as_run(run)
    source = current_stages(folder)[-1] if vectors is None else vectors
    return bench_analogies(load(source, folder, settings).vectors, settings, runs)


def parsing(corpus: Paths, settings: ParseSettings, runs: int) -> dict[str, Any]:
    from embedtool.eval.bench.parsing import bench_parsing

    return bench_parsing(find_files(corpus), settings, runs)
