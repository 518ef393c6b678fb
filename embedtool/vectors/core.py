"""The one type that joins the stages."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from embedtool.compute.arrays import Array, unit_rows
from embedtool.errors import EmbedtoolError, UnknownWordError, quoted
from embedtool.io.files import PathLike
from embedtool.vectors.archive import is_large_map
from embedtool.vectors.notes import Notes
from embedtool.vectors.queries import Among, Query, neighbours
from embedtool.vectors.reader import read_vectors
from embedtool.vectors.rows import Entries
from embedtool.vectors.terms import Terms
from embedtool.vectors.writer import to_keyed_vectors, write_vectors

if TYPE_CHECKING:
    from embedtool.vectors.texts.embedder import Embedder


class Vectors:
    """Distinct words, a float32 matrix with a row a word, and corpus counts where they are known."""

    def __init__(self, words: Iterable[str], matrix: ArrayLike, counts: ArrayLike | None = None) -> None:
        self.words: list[str] = list(words)
        self.matrix: Array = np.ascontiguousarray(matrix, dtype=np.float32)
        self.counts: Array | None = None if counts is None else np.asarray(counts, dtype=np.int64)
        self._notes = Notes()
        self._check()

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @classmethod
    def _of(cls, entries: Entries) -> "Vectors":
        if is_large_map(entries.matrix) and entries.matrix.dtype == np.float32:
            vectors = cls.__new__(cls)  # it was checked when we wrote it, and need not be read now
            vectors.words, vectors.matrix, vectors.counts, _ = entries
        else:
            vectors = cls(entries.words, entries.matrix, entries.counts)
        vectors._notes = entries.notes
        return vectors

    @property
    def _entries(self) -> Entries:
        return Entries(self.words, self.matrix, self.counts, self._notes)

    @cached_property
    def _terms(self) -> Terms:
        return Terms(self._entries, self.index)

    @property
    def _counts_or_ranks(self) -> Array:
        return self._entries.counts_or_ranks

    def _check(self) -> None:
        if self.matrix.ndim != 2 or len(self.matrix) != len(self) or not self.matrix.size:
            raise EmbedtoolError(
                f"Vectors need a row of numbers for each of one or more words, but there are {len(self)} "
                f"words and the matrix has shape {self.matrix.shape}."
            )
        if self.counts is not None and self.counts.shape != (len(self),):
            raise EmbedtoolError(f"There are {len(self)} words but {self.counts.size} counts.")
        if len(self.index) != len(self):
            [(word, times)] = Counter(self.words).most_common(1)
            raise EmbedtoolError(f"Words must be distinct, but {quoted(word)} occurs {times} times.")
        finite = np.isfinite(self.matrix.sum(axis=1, dtype=np.float64))
        if not finite.all():
            raise EmbedtoolError(f"The vector of {quoted(self.words[finite.argmin()])} is not finite.")

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.index

    def __getitem__(self, word: str) -> Array:
        if word not in self.index:
            raise UnknownWordError(f"There is no vector for {quoted(word)}.")
        vector: Array = self.matrix[self.index[word]]
        return vector

    def __getstate__(self) -> dict[str, Any]:
        """Without what is only cached."""
        return {name: vars(self)[name] for name in ("words", "matrix", "counts", "_notes")}

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.dim} dimensions>"

    def vector(self, term: str) -> Array:
        """The vector of a term as a person types it. One with no key is composed of its words or n-grams."""
        return self._terms.require(term).vector

    def cosine(self, first: str, second: str) -> float:
        return float(unit_rows(self.vector(first)) @ unit_rows(self.vector(second)))

    def nearest(
        self, word: Query, count: int = 10, *, negative: Query = (), among: Among = None
    ) -> list[tuple[str, float]]:
        """The keys with the highest cosine, other than those that the query is made of, and those cosines.

        A query is a term, a raw vector, or several, whose unit vectors are summed. `negative` is subtracted.
        The answers come from `among`: so many of the most frequent keys, or those of some terms.
        """
        return self.nearest_each([word], count, negative=negative, among=among)[0]

    def nearest_each(
        self, queries: Iterable[Query], count: int = 10, *, negative: Query = (), among: Among = None
    ) -> list[list[tuple[str, float]]]:
        """`nearest` for each query, in one pass over the vectors."""
        return neighbours(
            self._terms, [queries] if isinstance(queries, str) else queries, count, negative, among
        )

    def analogy(self, a: str, b: str, c: str, count: int = 1) -> list[tuple[str, float]]:
        """The best answers to "a is to b as c is to what?", by 3CosAdd."""
        return self.nearest([b, c], count, negative=a)

    @cached_property
    def _embedder(self) -> "Embedder":
        from embedtool.vectors.texts.embedder import Embedder  # numba is slow to import

        return Embedder(self._terms, self.index)

    def embed(self, texts: str | Iterable[str]) -> Array:
        """A row of length 1 for each text, or of zeros for one that has no known word."""
        batches = self._embedder.batches([texts] if isinstance(texts, str) else texts)
        return np.concatenate([np.empty((0, self.dim), np.float32), *batches])

    @classmethod
    def load(cls, path: PathLike, *, encoding: str = "utf-8", ignore_header_count: bool = False) -> "Vectors":
        """Read a file in any supported format, which is recognised by its content."""
        entries = read_vectors(Path(path), encoding, ignore_header_count)
        try:
            return cls._of(entries)
        except EmbedtoolError as error:
            raise EmbedtoolError(f"{path}: {error}") from error

    def save(self, path: PathLike, format: str | None = None, *, skip_unwritable: bool = False) -> None:
        """Write a file. Without `format`, the suffix of `path` decides.

        A key that the format cannot hold is an error, unless `skip_unwritable` leaves it out.
        """
        write_vectors(self._entries, Path(path), format, skip_unwritable)

    @classmethod
    def from_gensim(cls, keyed_vectors: Any) -> "Vectors":
        """A copy of a gensim `KeyedVectors`, with its counts if they are a corpus's."""
        size, known = len(keyed_vectors.index_to_key), keyed_vectors.expandos
        counts = np.array(known.get("count", np.zeros(size))[:size])
        # For a file with no counts, gensim numbers the words down to 1. Only training leaves `sample_int`.
        is_invented = "sample_int" not in known and (np.diff(counts) == -1).all()
        words, matrix = map(str, keyed_vectors.index_to_key), np.array(keyed_vectors.vectors[:size])
        return cls(words, matrix, None if is_invented or (counts < 1).any() else counts)

    def to_gensim(self) -> Any:
        """A copy as a gensim `KeyedVectors`."""
        return to_keyed_vectors(self._entries)
