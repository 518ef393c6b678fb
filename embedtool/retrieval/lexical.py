"""BM25 over stems, without function words."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import count, pairwise
from typing import Self

import bm25s
import numpy as np

from embedtool.compute.arrays import Array, as_json
from embedtool.corpus.languages import language_of
from embedtool.corpus.stems import Sequences, Stems
from embedtool.corpus.tokenizer import Tokenizer

_SCORES = ("data", "indices", "indptr")


class Lexical:
    def __init__(self, rules: Tokenizer) -> None:
        self._stems, self._bm25, self._numbers = Stems(rules), bm25s.BM25(), dict[str, int]()
        self._stopped = set() if rules.is_verbatim else language_of(rules.lang).function_words

    def _terms(self, word: str) -> list[str]:
        """`US` and `IT` are no function words."""
        keys, is_abbreviation = self._stems.keys(word), len(word) > 1 and word.isupper()
        return [self._stems.stem(key) for key in keys if is_abbreviation or key not in self._stopped]

    def index(self, texts: Iterable[str]) -> Self:
        numbers, (sequences, words) = defaultdict[str, int](count().__next__), self._stems.numbered(texts)
        ids, bounds = sequences.expanded(Sequences.of([[numbers[t] for t in self._terms(w)] for w in words]))
        shared = np.arange(len(numbers)).astype(object)  # so that an occurrence takes only a pointer
        lists = [shared[ids[start:end]].tolist() for start, end in pairwise(bounds.tolist())]
        self._numbers = dict(numbers)
        if numbers:
            self._bm25.index((lists, self._numbers), create_empty_token=False, show_progress=False)
        else:
            self._bm25.scores = dict.fromkeys(_SCORES, ids) | {"num_docs": len(lists)}
        return self

    def arrays(self) -> dict[str, Array]:
        return {name: self._bm25.scores[name] for name in _SCORES} | {"stems": as_json(list(self._numbers))}

    def restore(self, arrays: Mapping[str, Array], size: int) -> Self:
        self._numbers = {stem: number for number, stem in enumerate(json.loads(arrays["stems"].tobytes()))}
        self._bm25.scores = {name: arrays[name] for name in _SCORES} | {"num_docs": size}
        self._bm25.nonoccurrence_array = None
        return self

    def terms(self, text: str) -> list[int]:
        """The numbers of those that some passage has."""
        found = (self._numbers.get(term) for word in self._stems.words(text) for term in self._terms(word))
        return [number for number in found if number is not None]

    def share_of(self, text: str, is_counted: Callable[[str], bool]) -> float:
        """Of its words, by their IDF. One that no passage has counts for nothing."""
        starts, size, sums = self._bm25.scores["indptr"], self._bm25.scores["num_docs"], [0.0, 1e-9]
        for word in self._stems.words(text):
            numbers = (self._numbers[term] for term in self._terms(word) if term in self._numbers)
            rarest = min((starts[number + 1] - starts[number] for number in numbers), default=size)
            sums[is_counted(word)] += math.log(size / rarest)
        return sums[True] / sum(sums)

    def scores(self, terms: list[int]) -> Array:
        return (
            self._bm25.get_scores_from_ids(terms) if terms else np.zeros(self._bm25.scores["num_docs"], "f4")
        )
