"""Text vectors against model2vec or an encoder, and search against bm25s."""

import copy
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from embedtool.bench.timing import Figures, alternate, timed_call
from embedtool.corpus.languages import language_code
from embedtool.corpus.reading.finding import find_corpus
from embedtool.corpus.reading.sources import opened, texts_in
from embedtool.errors import EmbedtoolError
from embedtool.io.files import Paths
from embedtool.pipeline.exporting import export
from embedtool.pipeline.sources import RunLike, Source, as_run, for_texts, load
from embedtool.pipeline.texts.searching import open_index
from embedtool.runs.folder import Run
from embedtool.settings.stages import TextSettings, VectorFileSettings
from embedtool.vectors import Vectors


def _texts(paths: Paths, settings: TextSettings) -> list[str]:
    files = opened(find_corpus(paths, settings).files, settings)
    return [text for file in files for _, text in texts_in(file, settings, by_line=True)]


def _peer(found: Vectors, model: str | None, encoder: str | None) -> Callable[[list[str]], object]:
    try:
        if encoder:
            from sentence_transformers import SentenceTransformer

            return partial(SentenceTransformer(encoder, device="cpu").encode, show_progress_bar=False)
        from model2vec import StaticModel
    except ImportError as error:
        raise EmbedtoolError(f"The peer is missing. Install it with: pip install {error.name}") from error
    with tempfile.TemporaryDirectory() as folder:
        model = model or str(export(found, output=Path(folder, "m"), format="model2vec"))
        return partial(StaticModel.from_pretrained(model).encode, max_length=None)


def bench_embed(
    texts: Paths,
    vectors: Source | None,
    model: str | None,
    encoder: str | None,
    settings: TextSettings,
    run: RunLike,
    runs: int,
) -> dict[str, Any]:
    """By default, model2vec runs our own export. Each of our runs meets the texts' words afresh."""
    lines, name = _texts(texts, settings), "encoder" if encoder else "model2vec"
    found = load(for_texts(vectors, as_run(run)), as_run(run), VectorFileSettings(encoding=settings.encoding))
    peer = _peer(found, model, encoder)

    def ours(run: int) -> Figures:
        fresh = copy.copy(found)
        fitting = timed_call(lambda: fresh.embed(found.words[:1]))[1]
        first, again = (timed_call(lambda: fresh.embed(lines))[1] for _ in range(2))
        return {"seconds": first, "seconds_again": again, "fitting_seconds": fitting}

    def theirs(run: int) -> Figures:
        return {"seconds": timed_call(lambda: peer(lines))[1]}

    found.embed(found.words[:1])
    peer(found.words[:1])
    result = alternate({"embedtool": ours, name: theirs}, runs)
    seconds = result[name]["seconds"]
    return {
        **result,
        "texts": len(lines),
        "speedup": seconds / result["embedtool"]["seconds"],
        "speedup_again": seconds / result["embedtool"]["seconds_again"],
    }


def bench_search(queries: Paths, settings: TextSettings, run: RunLike, runs: int) -> dict[str, Any]:
    """Both sides have indexed the run's passages, and give ten hits for each query from its raw text."""
    import bm25s
    import Stemmer

    asked, index = _texts(queries, settings), open_index(Run(run), None)
    lang = language_code(Run(run).record("texts")["settings"]["lang"])
    rules = {"stemmer": Stemmer.Stemmer("en"), "stopwords": "en"} if lang == "en" else {"stopwords": []}
    tokenised, peer = partial(bm25s.tokenize, show_progress=False, **rules), bm25s.BM25()
    peer.index(tokenised(list(map(index.passage, range(len(index))))), show_progress=False)
    sides: dict[str, Callable[[], object]] = {
        "embedtool": lambda: list(index.search(asked, 10)),
        "bm25s": lambda: peer.retrieve(tokenised(asked), k=min(10, len(index)), show_progress=False),
    }

    def measure(work: Callable[[], object], run: int) -> Figures:
        return {"ms_a_query": 1000 * timed_call(work)[1] / len(asked)}

    for work in sides.values():
        work()
    result = alternate({name: partial(measure, work) for name, work in sides.items()}, runs)
    ratio = result["embedtool"]["ms_a_query"] / result["bm25s"]["ms_a_query"]
    return {**result, "queries": len(asked), "passages": len(index), "time_as_share_of_bm25s": ratio}
