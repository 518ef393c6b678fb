"""What the report shows beyond the scores: neighbours, the worst pairs, and a map of terms."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from embedtool.compute.arrays import Array, rotation_onto
from embedtool.compute.search import nearest_rows
from embedtool.eval.benchmark import Benchmark, Lookup
from embedtool.eval.categorization import ward_clusters
from embedtool.eval.report.tsne import squared_distances, tsne
from embedtool.eval.similarity import pair_cosines
from embedtool.eval.statistics import centred_ranks
from embedtool.io.terminal import printable

_NEIGHBOURS = 8
_LOOKED_UP, _COMPARED = 12_000, 2_000  # words, in the last set and in the others
_WORST = 8
_MAP_CLUSTERS, _PERPLEXITY = 14, 20


class Neighbour(NamedTuple):
    word: str
    cosine: float
    is_new: bool  # not among the neighbours in the set before


class Miss(NamedTuple):
    words: tuple[str, ...]
    rating: float
    cosine: float
    is_too_close: bool


class Map(NamedTuple):
    points: dict[str, Array]
    words: list[str]
    classes: list[str]


def neighbours(lookups: Mapping[str, Lookup], words: Sequence[str]) -> dict[str, list[list[Neighbour]]]:
    """For each word, a list for each set of vectors."""
    found: dict[str, list[list[Neighbour]]] = {}
    for word in dict.fromkeys(words):
        before, found[word] = None, []
        for lookup in lookups.values():
            nearest = dict(lookup.vectors.nearest(word, _NEIGHBOURS) if lookup.row(word) >= 0 else [])
            found[word].append(
                [Neighbour(w, c, before is not None and w not in before) for w, c in nearest.items()]
            )
            before = nearest
    return found


def lookup_table(lookups: Mapping[str, Lookup]) -> dict[str, Any]:
    """The neighbours of each set's most frequent words, for the page's script.

    A set has four bytes for each of those words and then each of its neighbours: 256 times the word's place
    in `words`, plus 100 for a cosine of 0 and 200 for one of 1.
    """
    places, sets = defaultdict[str, int](count().__next__), []
    for name, lookup in lookups.items():
        vectors = lookup.vectors
        asked = vectors.by_frequency[: _LOOKED_UP if name == list(lookups)[-1] else _COMPARED]
        rows, cosines = nearest_rows(vectors.matrix, vectors.matrix[asked], _NEIGHBOURS + 1)
        others = np.argsort(rows == asked[:, None], axis=1, kind="stable")[:, :-1]
        rows = np.column_stack([asked, np.take_along_axis(rows, others, 1)])
        cosines = np.pad(np.take_along_axis(cosines, others, 1), ((0, 0), (1, 0)))
        used, inverse = np.unique(rows, return_inverse=True)
        numbers = np.array([places[printable(vectors.words[row])] for row in used.tolist()])[inverse]
        packed = (256 * numbers + np.rint(100 + 100 * cosines)).astype("<u4")
        sets.append({"name": printable(name), "width": rows.shape[1], "data": b64encode(packed).decode()})
    return {"words": list(places), "sets": sets}


def worst_pairs(benchmark: Benchmark, lookup: Lookup) -> list[Miss]:
    """The pairs whose rank by cosine is furthest from their rank by rating."""
    cosines, known = pair_cosines(benchmark, lookup)
    items = np.flatnonzero(known)
    once = np.ones(len(items))
    gaps = centred_ranks(cosines[items], once) - centred_ranks(np.array(benchmark.ratings)[items], once)
    return [
        Miss(
            benchmark.items[items[place]],
            benchmark.ratings[items[place]],
            cosines[items[place]],
            gaps[place] > 0,
        )
        for place in np.argsort(-np.abs(gaps), kind="stable")[:_WORST]
        if gaps[place]
    ]


def term_map(terms: Sequence[str], lookups: Mapping[str, Lookup]) -> Map | None:
    """t-SNE of the terms that every set has. Each panel is turned to match the one before.

    The classes are the last set's clusters, each named by its first term.
    """
    words = [term for term in terms if all(lookup.row(term) >= 0 for lookup in lookups.values())]
    if len(words) < 3:
        return None
    units = {name: each.units(np.array(list(map(each.row, words)))) for name, each in lookups.items()}
    points: dict[str, Array] = {}
    for name, rows in units.items():
        places = tsne(rows, min(_PERPLEXITY, len(words) / 3))
        points[name] = places @ rotation_onto(places, list(points.values())[-1]) if points else places
    clusters = ward_clusters(np.sqrt(squared_distances(rows)), _MAP_CLUSTERS).tolist()
    return Map(points, words, [words[clusters.index(cluster)] for cluster in clusters])
