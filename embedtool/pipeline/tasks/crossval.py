"""Cross-validation of the pair ranker."""

import random
import re
import statistics
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike, Paths, find_files, write_json
from embedtool.io.progress import log
from embedtool.neural.devices import torch_scope
from embedtool.pairs.data import PairData, read_pair_data, read_sentiment_words
from embedtool.pairs.training import fit_ranker, scores_on
from embedtool.pipeline.sources import RunLike, Source, source_files
from embedtool.pipeline.tasks.harness import remembered, results_folder
from embedtool.pipeline.tasks.models import idle_with, input_vectors
from embedtool.pipeline.training import train_word2vec
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.recipe import digest
from embedtool.settings.options import warn_unused
from embedtool.settings.tasks import EXTRACTION, RANDOM, PairSettings
from embedtool.vectors import Vectors

_FOLD_FILE = re.compile(r"fold(\d+)_(train|test)\b")
_SMALL_CORPUS: dict[str, Any] = {"min_count": 2, "epochs": 20, "sample": 1e-3}


def _folds(data: Paths, count: int, settings: PairSettings) -> dict[int, tuple[PairData, PairData]]:
    """The training and test part of each fold: as foldN_train and foldN_test give them, or else drawn."""
    named = {(int(m[1]), m[2]): path for path in find_files(data) if (m := _FOLD_FILE.match(path.name))}
    for (number, part), path in named.items():
        if (number, other := "train" if part == "test" else "test") not in named:
            raise EmbedtoolError(f"{path} has no fold{number}_{other} file beside it. Give both.")
    if named:
        return {
            number: (read_pair_data(named[number, "train"], settings), read_pair_data(path, settings))
            for (number, part), path in sorted(named.items())
            if part == "test"
        }
    whole = read_pair_data(data, settings)
    if not 2 <= count <= len(whole):
        raise EmbedtoolError(
            f"--folds must be from 2 to the number of documents, {len(whole):,}, not {count}."
        )
    order = random.Random(0).sample(range(len(whole)), len(whole))
    tests = [sorted(order[first::count]) for first in range(count)]
    return {
        number: (whole.subset(sorted(set(order) - set(test))), whole.subset(test))
        for number, test in enumerate(tests, 1)
    }


def _own_vectors(train: PairData, settings: PairSettings) -> Vectors:
    shared: dict[str, Any] = {name: getattr(settings, name) for name in ("dim", "seed", "threads")}
    return train_word2vec(train.texts(), keep_case=False, **shared, **_SMALL_CORPUS)


def _run_fold(
    train: PairData, test: PairData, vectors: Vectors | str | None, settings: PairSettings
) -> dict[str, Any]:
    started = time.perf_counter()
    test.check_task(train.task, train.name)
    ranker = fit_ranker(train, None, vectors or _own_vectors(train, settings), settings, Checkpoint())
    with torch_scope(settings.seed, settings.threads):
        scores = scores_on(ranker, test)
    seen = set(map(tuple, train.texts()))
    repeated = sum(tuple(tokens) in seen for tokens in test.texts())
    return {
        **ranker.record,
        "test": scores,
        "also_in_training": repeated,
        "seconds": time.perf_counter() - started,
    }


def _means(tests: Sequence[dict[str, Any]]) -> dict[str, dict[str, float]]:
    columns: dict[str, list[Any]] = {
        name: [test[name] for test in tests] for name in ("pair", "emotion", "cause") if name in tests[0]
    }
    for name in ("one_pair", "several_pairs"):
        columns[name] = [test[name]["pair"] for test in tests if name in test and test[name]["documents"]]
    return {
        name: {key: statistics.fmean(each[key] for each in column) for key in ("precision", "recall", "f1")}
        for name, column in columns.items()
        if column
    }


def crossval_pairs(
    data: Paths,
    settings: PairSettings | None = None,
    *,
    output: PathLike,
    vectors: Source | None = None,
    folds: int = 10,
    only: Sequence[int] = (),
    run: RunLike | None = None,
) -> dict[str, Any]:
    """Train and test on each fold, or on those in `only`. A tenth of its training part chooses the epoch.

    Without `vectors`, word2vec is trained on each fold's training text. The folder `output` gets
    summary.json, which is also returned. A second call trains only what is missing.
    """
    settings, folder = settings or PairSettings(), Path(output)
    parts = _folds(data, folds, settings)
    if missing := sorted(set(only) - set(parts)):
        raise EmbedtoolError(f"There is no fold {missing[0]}. --only takes {', '.join(map(str, parts))}.")
    table = None if vectors is None else input_vectors(vectors, run, settings)
    is_essays = any(train.essays for train, _ in parts.values())
    warn_unused(settings, when=[*idle_with([table or RANDOM]), (is_essays, "on links", EXTRACTION)])
    inputs = digest([find_files(data), table, read_sentiment_words(settings.lexicon, settings.encoding)])
    results = []
    with results_folder(
        folder, ".crossval.lock", ["summary.json"], data, source_files(vectors), settings.lexicon, run=run
    ):
        for number in dict.fromkeys(only or parts):
            work = partial(_run_fold, *parts[number], table, settings)
            result = remembered(folder, f"Fold {number}", work, settings, inputs, number, len(parts))
            if repeated := result["also_in_training"]:
                log.warning(f"Fold {number}: the text of {repeated:,} test documents is also in training.")
            results.append({"fold": number, **result})
        scores = [result["test"]["pair"]["f1"] for result in results]
        summary = {
            "mean": _means([result["test"] for result in results]),
            "pair_f1_sd": statistics.stdev(scores) if scores[1:] else None,
            "folds": results,
        }
        write_json(folder / "summary.json", summary)
    return summary
