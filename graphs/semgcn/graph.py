"""The directed graph of a vocabulary: a sparse matrix a relation.

Entry (i, j) of `hypernym` says that word j is a hypernym of word i, and carries j's message to i.
Its value is the chance that the two words are used in the senses that are so related.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import Array
from embedtool.compute.resources import MAX_CORE_TERMS
from embedtool.errors import EmbedtoolError
from embedtool.graphs.lexicons.abbreviations import are_mistaken
from embedtool.graphs.lexicons.concepts import unmarked
from embedtool.graphs.lexicons.wordnet import LEMMA, SYNSET, WordNet
from embedtool.io.spelling import folded
from embedtool.settings.stages import RELATIONS
from embedtool.vectors import Vectors

Sparse: TypeAlias = csr_array
_INVERSE = {"synonym": "synonym", "antonym": "antonym", "hypernym": "hyponym", "hyponym": "hypernym"}
_OUTRANKED = 0.02  # of its weight is left to a wordnet's edge at a word that an ontology relates


class EmptyGraphError(EmbedtoolError):
    """There is nothing to refine the vocabulary with."""


def sparse(values: Array | float, rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    """Repeated entries are summed."""
    return csr_array(
        (np.broadcast_to(np.asarray(values, np.float64), len(rows)), (rows, columns)), shape=shape
    )


def _adjacency(pairs: Array, size: int) -> Sparse:
    return sparse(1, pairs[0], pairs[1], (size, size))


def _known_pairs(rows: Array) -> Array:
    """(2, pairs), from rows that are paired as they follow each other."""
    pairs = rows.reshape(-1, 2)
    known: Array = pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])].T
    return known


def scale_rows(matrix: Sparse, factors: Array) -> Sparse:
    return csr_array(matrix.multiply(factors[:, None]))


def _cores(members: Sparse) -> Sparse:
    """Of (words, concepts), each concept's first words in the vocabulary, which are its most frequent."""
    by_concept = members.tocsc()
    entries = by_concept.tocoo()
    keep = np.arange(entries.nnz) - by_concept.indptr[entries.col] < MAX_CORE_TERMS
    return sparse(entries.data[keep], entries.row[keep], entries.col[keep], members.shape)


def _letters(terms: list[str]) -> list[str]:
    """Each in lower case, without what may join its words."""
    return [term.lower().replace("_", "").replace("-", "").replace(" ", "") for term in terms]


class WordGraph:
    def __init__(self, vectors: Vectors, lang: str | None = "en", keys: int | None = None) -> None:
        """Any rows after the first `keys` are composed terms, which draw others to them but do not move."""
        self.keys = len(vectors) if keys is None else keys
        self.vectors, self.lang, self.shape = vectors, lang, (len(vectors), len(vectors))
        self.relations = {name: csr_array(self.shape) for name in RELATIONS}
        self.wordnets: list[WordNet] = []
        # The pairs, in both directions, that a lexicon states, and those of a domain's ontology.
        self.stated, self.curated = csr_array(self.shape), csr_array(self.shape)
        self.frozen, self.has_counterpart = np.zeros((2, len(vectors)), bool)
        self._folds: dict[str, int] = {}
        firsts = (self._folds.setdefault(unmarked(folded(w)), row) for row, w in enumerate(vectors.words))
        self._first_variant = np.fromiter(firsts, np.int64, len(vectors))
        self._letters = set(_letters(list(self._folds)))

    def row(self, term: str) -> int:
        """Of the key that it stands for, or -1."""
        key = self.vectors.terms.key(term)
        return self._folds.get(unmarked(folded(term)), -1) if key is None else self.vectors.index[key]

    def _rows(self, terms: list[str], concepts: Array | None = None) -> Array:
        """Given each term's concept, an abbreviation does not get the row of an everyday word."""
        distinct = list(dict.fromkeys(terms))  # most of a wordnet's have no key, which their letters show
        alike = zip(distinct, _letters(distinct), strict=True)
        known = {
            term: self.row(term)
            for term, each in alike
            if each in self._letters or not (term.isascii() and term.isprintable())
        }
        rows = np.fromiter(map(known.get, terms, repeat(-1)), np.int64)
        if concepts is not None:
            rows[are_mistaken(terms, rows, concepts, self.vectors, self.lang)] = -1
        return rows

    def add_wordnet(
        self, wordnet: WordNet, relations: Sequence[str], is_curated: bool = False
    ) -> tuple[int, int]:
        """Returns how many of its terms have a vector, and the edges between them.

        A curated one is a domain's own, and outranks the wordnets that are added after it.
        """
        self.wordnets += [wordnet] * (not is_curated)
        lemmas, synsets = wordnet.senses[[LEMMA, SYNSET]]
        words = self._rows(
            [wordnet.lemmas[each] for each in lemmas.tolist()], synsets if is_curated else None
        )
        senses, total = np.flatnonzero(words >= 0), 0
        evidence, count = wordnet.evidence[senses], int(synsets.max(initial=0)) + 1
        chances = evidence / np.bincount(words[senses], evidence)[words[senses]]
        if not is_curated:
            chances *= ~wordnet.is_name[lemmas[senses]]
        to_synset = sparse(chances, words[senses], synsets[senses], (self.shape[0], count))
        cores = _cores(to_synset)
        synonyms, hypernyms = to_synset @ cores.T, cores @ _adjacency(wordnet.hypernyms, count) @ cores.T
        antonyms, counterparts = (
            cores @ _adjacency(synsets[wordnet.antonyms[:, is_kind]], count).minimum(1) @ cores.T
            for is_kind in (~wordnet.is_counterpart, wordnet.is_counterpart)
        )
        antonyms -= antonyms.multiply(counterparts > 0)
        self.has_counterpart |= counterparts.sum(axis=1) > 0
        # `brother` and `sister` are as close as each is to `sibling`.
        hypernyms = hypernyms.maximum(counterparts.maximum(counterparts.T))
        found = {
            "synonym": synonyms.maximum(synonyms.T),
            "antonym": antonyms.maximum(antonyms.T),
            "hypernym": hypernyms,
            "hyponym": hypernyms.T,
        }
        found["antonym"] -= found["antonym"].multiply(self.stated + self.curated > 0)
        is_claimed = self.curated.sum(axis=1) > 0
        for name in relations:
            edges = found[name].tocoo()
            keep = (edges.row != edges.col) & (edges.data > 0)
            first, second = edges.row[keep], edges.col[keep]
            shares = np.where(is_claimed[first] | is_claimed[second], _OUTRANKED, 1)
            weights = sparse(1 if is_curated else shares * edges.data[keep], first, second, self.shape)
            self._add(name, weights)
            if is_curated:
                self.curated = self.curated.maximum(weights.maximum(weights.T))
            total += weights.nnz
        return len(np.unique(lemmas[senses])), total

    def add_pairs(self, relation: str, pairs: list[tuple[str, str]], relations: Sequence[str]) -> int:
        """Add certain edges, and their inverses. Returns how many of the pairs the vocabulary has."""
        terms = [term for pair in pairs for term in pair]
        rows = _known_pairs(self._rows(terms, np.arange(len(terms)) // 2))
        edges = _adjacency(rows, self.shape[0]).minimum(1)
        self._add(relation, edges)
        if _INVERSE[relation] in (relation, *relations):
            self._add(_INVERSE[relation], edges.T)
        self.stated = self.stated.maximum(edges.maximum(edges.T))
        return int(rows.shape[1])

    def _add(self, relation: str, edges: Sparse) -> None:
        self.relations[relation] = csr_array(self.relations[relation].maximum(edges))

    def hold_out(self, pairs: Iterable[tuple[str, str]]) -> int:
        """Remove the pairs from every relation, in both directions and any case. Returns the edges lost."""
        first, second = self._first_variant[
            _known_pairs(self._rows([term for pair in pairs for term in pair]))
        ]
        size, before = self.shape[0], sum(self.sizes().values())
        banned = np.concatenate([first * size + second, second * size + first])
        self._keep(lambda one, other: ~np.isin(one * size + other, banned))
        return before - sum(self.sizes().values())

    def freeze(self, terms: Iterable[str]) -> list[str]:
        """Take the terms, in any case, out of the graph. Returns those that have no key."""
        rows = {term: self.row(term) for term in terms}
        firsts = self._first_variant[[row for row in rows.values() if row >= 0]]
        self.frozen = np.isin(self._first_variant, firsts)
        self._keep(lambda first, second: ~(self.frozen[first] | self.frozen[second]))
        return [term for term, row in rows.items() if row < 0]

    def _keep(self, is_kept: Callable[[Array, Array], Array]) -> None:
        for name, matrix in self.relations.items():
            edges = matrix.tocoo()
            keep = is_kept(self._first_variant[edges.row], self._first_variant[edges.col])
            self.relations[name] = sparse(edges.data[keep], edges.row[keep], edges.col[keep], self.shape)

    def sizes(self) -> dict[str, int]:
        return {name: int(matrix.nnz) for name, matrix in self.relations.items()}

    def pairs(self) -> Array:
        """(2, pairs): the rows that any relation joins, each pair once."""
        joined = sum(self.relations.values(), csr_array(self.shape))
        edges = (joined + joined.T).tocoo()
        pairs: Array = np.stack([edges.row, edges.col]).astype(np.int32)[:, edges.row < edges.col]
        return pairs
