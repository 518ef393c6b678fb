"""Searching a run's documents."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from zipfile import BadZipFile

from embedtool.compute.resources import check_memory
from embedtool.corpus.passages import passages_of
from embedtool.errors import EmbedtoolError, quoted
from embedtool.io.files import writing
from embedtool.io.layout import TEXTS
from embedtool.io.progress import log
from embedtool.pipeline.sources import RunLike, Source, for_texts, load, stage_in
from embedtool.retrieval.index import Index
from embedtool.runs.folder import Run
from embedtool.runs.recipe import recipe
from embedtool.settings.stages import DEFAULT_RUN, VectorFileSettings
from embedtool.vectors.archive import mapped_npz, write_npz

_INDEXING_BYTES = 12  # of memory, for each byte of the compressed documents


def search(
    queries: str | Iterable[str] = (),
    *,
    like: str | Iterable[str] = (),
    count: int = 10,
    vectors: Source | None = None,
    run: RunLike = DEFAULT_RUN,
) -> list[dict[str, Any]]:
    """For each query, and then for each id in `like`, its `query` and its `hits`, the best first.

    A hit has a document's `id`, a `score` of at most 1, and its best `passage`.
    """
    queries, like = ([each] if isinstance(each, str) else list(each) for each in (queries, like))
    if count < 1:
        raise EmbedtoolError(f"--count must be at least 1, not {count}.")
    index, like = open_index(Run(run), vectors), list(map(str, like))
    if unknown := sorted(set(like).difference(index.ids)):
        raise EmbedtoolError(
            f"No document has the id {quoted(unknown[0])}. Ids are as hits show them, such as "
            f"{quoted(index.ids[0])}."
        )
    found = [*index.search(queries, count), *(index.like(id, count) for id in like)]
    return [
        {"query": query, "hits": [hit._asdict() for hit in hits]}
        for query, hits in zip(queries + like, found, strict=True)
    ]


def open_index(run: Run, source: Source | None) -> Index:
    """It is made by the first search, and kept in the run until that changes."""
    if not (record := run.manifest.get("corpora", {}).get("documents")) or not (source or run.has_texts):
        raise EmbedtoolError(f"{run.path} has no text vectors. Run `embedtool texts`, or name another --run.")
    vectors = load(source := for_texts(source, run), run, VectorFileSettings())
    made_by = run.record(TEXTS)["file"] if stage_in(source) == TEXTS else vectors
    path = run.path / f"index-{recipe(record['file'], record['sources'], made_by)[:12]}.npz"
    with suppress(EmbedtoolError, BadZipFile, KeyError, ValueError):  # it is missing or damaged
        return Index(mapped_npz(path), vectors)
    documents = run.corpus("documents")
    assert documents
    remedy = "For so many passages, give the vectors of `embedtool embed` to a search engine."
    check_memory(_INDEXING_BYTES * len(documents.records.data), "Indexing the documents", remedy)
    log.info("Indexing the documents, which only the first search has to do.")
    index = Index.of(passages_of(documents), vectors)
    with suppress(EmbedtoolError), writing(path) as file:  # a run may be read-only
        write_npz(index.arrays(), file)
    return index
