"""The neighbours of terms in several sets of vectors."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.errors import UnknownWordError, quoted
from embedtool.io.progress import log
from embedtool.pipeline.sources import RunLike, Sources, as_run, load_named
from embedtool.settings.stages import VectorFileSettings
from embedtool.vectors.queries import Among

Neighbours = dict[str, dict[str, list[tuple[str, float]]]]  # by term and by set of vectors
Words = str | Iterable[str] | Mapping[str, Array]


def similar(
    words: Words,
    vectors: Sources | None = None,
    *,
    count: int = 10,
    run: RunLike | None = None,
    encoding: str = "utf-8",
    ignore_header_count: bool = False,
    positive: str | Iterable[str] = (),
    negative: str | Iterable[str] = (),
    among: Among = None,
) -> Neighbours:
    """Each term's neighbours and their cosines in each set of vectors, by default the run's stages.

    A term has no neighbours in a set that can neither find nor compose it. A mapping names raw vectors.
    """
    settings = VectorFileSettings(encoding=encoding, ignore_header_count=ignore_header_count)
    return neighbours_of(words, vectors, count, run, settings, positive, negative, among)[0]


def _listed(terms: str | Iterable[str]) -> list[str]:
    return [terms] if isinstance(terms, str) else list(terms)


def neighbours_of(
    words: Words,
    vectors: Sources | None,
    count: int,
    run: RunLike | None,
    settings: VectorFileSettings,
    positive: str | Iterable[str] = (),
    negative: str | Iterable[str] = (),
    among: Among = None,
) -> tuple[Neighbours, dict[str, dict[str, dict[str, list[str]]]]]:
    """Also, by term and by set, the `keys` and the `spelt` words that each composed vector is made of."""
    sets = load_named(vectors, as_run(run), settings)
    raw = words if isinstance(words, Mapping) else {}
    queries: dict[str, Any] = dict(raw) or {term: term for term in _listed(words)}
    positive, negative = _listed(positive), _listed(negative)
    among = _listed(among) if isinstance(among, Iterable) else among
    having = {name: list(sets) if np.any(row) else [] for name, row in raw.items()}
    unknown = {name: f"{name} is all zeros, so it has no neighbours." for name in raw if not having[name]}
    composed = {}
    for term in dict.fromkeys([*positive, *negative, *(term for term in queries if term not in raw)]):
        found = {name: made for name, each in sets.items() if (made := each.terms.find(term))}
        having[term] = list(found)
        if made_of := {name: each for name, each in found.items() if each.is_composed}:
            composed[term] = {
                name: {"keys": each.keys, "spelt": each.spelt} for name, each in made_of.items()
            }
            source = next(iter(made_of.values())).source
            log.info(f"{quoted(term)} has no vector of its own, and is composed of {source}.")
        if not found:
            unknown[term] = next(iter(sets.values())).terms.explain(term, suggests=len(unknown) < 10)
    if unknown and (unknown.keys() >= queries.keys() or unknown.keys() & {*positive, *negative}):
        raise UnknownWordError(" ".join(list(unknown.values())[:10]))
    for message in unknown.values():
        log.warning(message)
    neighbours: Neighbours = {term: {name: [] for name in sets} for term in queries}
    for name, each in sets.items():
        if all(name in having[term] for term in (*positive, *negative)):
            asked = {term: [query, *positive] for term, query in queries.items() if name in having[term]}
            answers = each.nearest_each(asked.values(), count, negative=negative, among=among)
            for term, answer in zip(asked, answers, strict=True):
                neighbours[term][name] = answer
    return neighbours, composed
