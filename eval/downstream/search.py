"""Retrieval, on a collection in BEIR's layout."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from embedtool.corpus.passages import Owner, cut
from embedtool.corpus.reading.records import cleaned_text
from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.eval.downstream.outcomes import Task, ratio
from embedtool.eval.downstream.texts import or_random
from embedtool.io.progress import log
from embedtool.io.rows import as_text, read_objects, read_rows
from embedtool.io.tables import number
from embedtool.retrieval.index import METHODS, Index
from embedtool.settings.tasks import DownstreamSettings
from embedtool.vectors import Vectors

_TOP, _DEPTH = 10, 100
_FILES = ("corpus.jsonl", "queries.jsonl", "qrels/test.tsv")


class Collection(NamedTuple):
    documents: dict[str, str]
    queries: dict[str, str]  # those that have a relevant document
    relevant: dict[str, dict[str, float]]  # each query's documents, with their grades


def read_collection(folder: Path, encoding: str) -> Collection:
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise EmbedtoolError(f"{folder} has no {missing[0]}. Give a folder with {', '.join(_FILES)}.")
    documents, queries = (dict(_texts(folder / name, encoding)) for name in _FILES[:2])
    relevant, path = dict[str, dict[str, float]](), folder / _FILES[2]
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in read_rows(path, encoding, 3)]
    for place, (line, cells) in enumerate(row for row in rows if any(row[1])):
        if len(cells) != 3 or ((grade := number(cells[2])) is None and place):
            raise line_error(path, line, "a row needs a query's id, a document's id and a grade. Correct it.")
        if grade is not None and cells[0] not in queries:
            raise line_error(path, line, f"{_FILES[1]} has no query {quoted(cells[0])}. Correct either.")
        if grade and grade > 0:
            relevant.setdefault(cells[0], {})[cells[1]] = grade
    absent = {id for grades in relevant.values() for id in grades if id not in documents}
    if all(absent >= grades.keys() for grades in relevant.values()):
        raise EmbedtoolError(f"{path} calls no document of {_FILES[0]} relevant. Check their ids.")
    if absent:
        log.warning(f"{len(absent):,} relevant documents are not in {_FILES[0]}, and count as not found.")
    return Collection(documents, {id: queries[id] for id in relevant}, relevant)


def _texts(path: Path, encoding: str) -> Iterator[tuple[str, str]]:
    seen = set[str]()
    for line, record in read_objects(path, encoding):
        if not (id := as_text(record.get("_id", record.get("id"))).strip()) or "text" not in record:
            raise line_error(path, line, "the record needs the fields `_id` and `text`. Add them.")
        if id in seen:
            raise line_error(path, line, f"an earlier record has the id {quoted(id)} too. Change either.")
        seen.add(id)
        yield id, cleaned_text(f"{as_text(record.get('title'))}\n{as_text(record['text'])}").strip()


def measures(ranked: list[str], grades: dict[str, float]) -> list[float]:
    """nDCG, the reciprocal rank and recall, as trec_eval has them."""
    gains, discounts = np.array([grades.get(id, 0) for id in ranked]), 1 / np.log2(np.arange(2, _TOP + 2))
    found, ideal = gains[:_TOP], np.sort(list(grades.values()))[::-1][:_TOP]
    ndcg = found @ discounts[: len(found)] / (ideal @ discounts[: len(ideal)])
    first = 1 / (1 + np.argmax(found > 0)) if found.any() else 0
    return [float(ndcg), float(first), int(np.count_nonzero(gains[:_DEPTH])) / len(grades)]


def search_task(collection: Collection) -> Task:
    """A query that is itself a document, by its id and its text, does not find itself."""
    documents, queries, relevant = collection
    last: dict[str, Any] = {}  # the methods share one pass

    def units(method: str, source: Vectors | str, settings: DownstreamSettings) -> dict[str, Any]:
        if last.get("source") is not source:
            passages = (
                (Owner(id, None), passage) for id, text in documents.items() for passage in cut([text])
            )
            index = Index.of(passages, or_random(source, documents.values(), settings))
            last.update({name: [] for name in METHODS}, source=source)
            for (id, text), scores in zip(queries.items(), index.scores(list(queries.values())), strict=True):
                for name, combined in METHODS.items():
                    ranked = [hit.id for hit in index.hits(combined(scores), _DEPTH + 1)]
                    ranked = [each for each in ranked if each != id or documents[id] != text]
                    last[name].append(measures(ranked, relevant[id]))
        return {"units": last[method]}

    def bm25(source: Vectors | str, settings: DownstreamSettings) -> list[list[float]]:
        return list(units("BM25", source, settings)["units"])

    named = {f"nDCG@{_TOP}": ratio(0), f"MRR@{_TOP}": ratio(1), f"recall@{_DEPTH}": ratio(2)}
    variants = {" + BM25": partial(units, "fused")}
    return Task(named, "queries", partial(units, "vectors"), collection, {"BM25": bm25}, variants)
