"""The one lookup: from a term as a person types it to a vector."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from embedtool.compute.arrays import Array, row_norms, unit_rows
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import UnknownWordError, quoted
from embedtool.io.spelling import folded, key_in, key_of_phrase, plain

if TYPE_CHECKING:
    from embedtool.vectors.core import Vectors

_JOINT = re.compile(r"(?<=\w)[ _-]+(?=\w)|[ _]")
_LONGEST_KEY = 8  # words, inside a longer term
_SUGGESTED_AMONG = 100_000  # keys
_HALF_WEIGHT = 1e-3  # a word of this frequency counts half in a phrase (Arora et al. 2017)


class Found(NamedTuple):
    vector: Array
    keys: list[str]  # whose vectors it is made of
    spelt: list[str]  # the words that it has from n-grams

    @property
    def is_composed(self) -> bool:
        return len(self.keys) > 1 or bool(self.spelt)

    @property
    def source(self) -> str:
        """What it is made of, for a message."""
        return " and ".join([*map(quoted, self.keys), *(f"the n-grams of {quoted(w)}" for w in self.spelt)])


class Terms:
    def __init__(self, vectors: "Vectors", keep_case: bool = False) -> None:
        """With `keep_case`, a term matches only keys with the same capitals."""
        self._words, self._matrix, self._counts = vectors.words, vectors.matrix, vectors.counts
        self._index, self._subwords = vectors.index, vectors.subwords
        self._fold: Callable[[str], str] = plain if keep_case else folded
        made_by = vectors.tokenizer or Tokenizer(keep_case=True)
        self._keeps_capitals = keep_case or made_by.keep_case  # in a word that is spelt from n-grams
        self._whole, self._parts = (
            Tokenizer(lang=made_by.lang, compounds=compounds, keep_case=True)
            for compounds in (made_by.compounds, False)
        )

    def key(self, term: str) -> str | None:
        """The term itself, or else the first key that differs only in case, spelling or what joins words."""
        if term in self._index:
            return term
        text = " ".join(term.split())
        for spelling in dict.fromkeys((text, text.replace(" ", "_"))):
            key = key_in(self._index, spelling)
            if key and self._fold(key) == self._fold(spelling):
                return key
        return self._loose.get(self._loosely(text))

    def _loosely(self, text: str) -> str:
        text = self._fold(text)
        return text if text.isalnum() else _JOINT.sub("_", text)

    @cached_property
    def _loose(self) -> dict[str, str]:
        """Most words are their own loose form, which then takes no second string."""
        return {word if (key := self._loosely(word)) == word else key: word for word in reversed(self._words)}

    def find(self, term: str) -> Found | None:
        """A term with no key is the weighted mean of its pieces. Every piece must have a vector."""
        pieces = self._pieces(term)
        rows = [self._vector(piece) for piece in pieces]
        vectors = [row for row in rows if row is not None]
        if not pieces or len(vectors) < len(pieces):
            return None
        keys, spelt = ([p for p in pieces if (p in self._index) == has] for has in (True, False))
        if len(pieces) == 1:
            return Found(vectors[0], keys, spelt)
        matrix = np.array(vectors)
        direction = unit_rows(np.array(list(map(self._weight, pieces)), np.float32) @ unit_rows(matrix))
        return Found(direction * row_norms(matrix).mean(), keys, spelt)

    def require(self, term: str) -> Found:
        if (found := self.find(term)) is None:
            raise UnknownWordError(self.explain(term))
        return found

    def rows(self, terms: Iterable[str]) -> Array:
        """Of the keys that the terms have, in the keys' order."""
        return np.unique([self._index[key] for key in map(self.key, terms) if key is not None]).astype(
            np.int64
        )

    def explain(self, term: str, suggests: bool = True) -> str:
        """Why a term has no vector, with suggestions for each of its words that has none."""
        missing = [piece for piece in self._pieces(term) if self._vector(piece) is None]
        message = f"There is no vector for {quoted(term)}."
        for word in dict.fromkeys(missing[: _LONGEST_KEY * suggests]):
            close = difflib.get_close_matches(word.lower(), self._words[:_SUGGESTED_AMONG], n=3)
            message += f" {quoted(word)} is unknown." * (word.lower() != term.lower())
            message += f" Did you mean {' or '.join(map(quoted, close))}?" * bool(close)
        return message

    def _pieces(self, term: str) -> list[str]:
        if (key := self.key(term)) is not None:
            return [key]
        return list(self.cover(self._whole.words(term.replace("_", " "))))

    def cover(self, words: list[str]) -> Iterator[str]:
        """The longest keys from left to right. Without n-grams, a compound with no key is its parts."""
        start = 0
        while start < len(words):
            ends = range(min(start + _LONGEST_KEY, len(words)), start, -1)
            keys = ((self.key(key_of_phrase(words[start:end])), end) for end in ends)
            key, end = next(((key, end) for key, end in keys if key), (None, start + 1))
            word, start = words[start], end
            if key:
                yield key
            elif not self._subwords and len(parts := self._parts.words(word)) > 1:
                yield from self.cover(parts)
            else:
                yield word if self._keeps_capitals else folded(word)

    def _vector(self, piece: str) -> Array | None:
        if piece in self._index:
            return np.asarray(self._matrix[self._index[piece]])
        return self._subwords.vector(piece) if self._subwords else None

    def _weight(self, piece: str) -> float:
        frequency = self._frequencies[self._index[piece]] if piece in self._index else 0
        return float(_HALF_WEIGHT / (_HALF_WEIGHT + frequency))

    @cached_property
    def _frequencies(self) -> Array:
        counts = np.zeros(len(self._words)) if self._counts is None else self._counts
        return np.asarray(counts / max(counts.sum(), 1))
