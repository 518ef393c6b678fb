"""The one type that joins the stages."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from embedtool.compute.arrays import Array, as_json, unit_rows
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError, UnknownWordError, quoted
from embedtool.io.files import PathLike
from embedtool.vectors.halves import is_rounded, rounded
from embedtool.vectors.queries import Among, Query, neighbours
from embedtool.vectors.terms import Terms

if TYPE_CHECKING:
    from embedtool.vectors.subwords import Subwords
    from embedtool.vectors.texts.embedder import Embedder

SPELLING = ("tokenizer", "subwords.")  # that the names of these two's arrays start with


class Vectors:
    """Distinct words, a float32 matrix with a row a word, and what else is known of them.

    `counts` are a corpus's, `tokenizer` made the keys, and `subwords` spell words that have none. `state` has
    the further arrays of the stage that trained them, such as its output matrix, for the next to go on from.
    """

    def __init__(
        self,
        words: Iterable[str],
        matrix: ArrayLike,
        counts: ArrayLike | None = None,
        *,
        tokenizer: Tokenizer | None = None,
        subwords: "Subwords | None" = None,
        state: Mapping[str, Array] | None = None,
        is_checked: bool = False,
    ) -> None:
        self.words: list[str] = list(words)
        self.matrix: Array = np.ascontiguousarray(matrix, dtype=np.float32)
        self.counts: Array | None = None if counts is None else np.asarray(counts, dtype=np.int64)
        self.tokenizer, self.subwords, self.state = tokenizer, subwords, dict(state or {})
        if not is_checked:  # or else a mapped matrix would be read whole
            self._check()

    def arrays(self) -> dict[str, Array]:
        """All that it holds, as stages and exports store it."""
        is_short = not self.is_for_texts and is_rounded(self.matrix)
        arrays = {
            "words": as_json(self.words),
            "vectors": self.matrix.astype(np.float16) if is_short or self.is_for_texts else self.matrix,
            **({"decimals": as_json("shortest")} if is_short else {}),
            **self.spelling_arrays(),
            **self.state,
        }
        return arrays | ({} if self.counts is None else {"counts": self.counts})

    def spelling_arrays(self) -> dict[str, Array]:
        """Its tokeniser and its subwords."""
        parts = vars(self.subwords) if self.subwords else {}
        arrays = {"tokenizer": as_json(asdict(self.tokenizer))} if self.tokenizer else {}
        return arrays | {f"subwords.{name}": np.asarray(value) for name, value in parts.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], is_checked: bool = False) -> "Vectors":
        """Damage raises KeyError, TypeError or ValueError."""
        state, tokenizer, subwords = dict(arrays), None, None
        words, matrix, counts = _words(state.pop("words")), state.pop("vectors"), state.pop("counts", None)
        if state.pop("decimals", None) is not None:
            matrix = rounded(matrix)
        if "tokenizer" in state:
            tokenizer = Tokenizer(**json.loads(state.pop("tokenizer").tobytes()))
        if "subwords.table" in state:
            from embedtool.vectors.subwords import Subwords  # numba is slow to import

            table, known, lengths = (state.pop(f"subwords.{name}") for name in ("table", "known", "lengths"))
            shortest, longest = map(int, lengths)
            if table.shape[1:] != matrix.shape[1:] or not len(table):
                raise ValueError("the n-grams do not fit the vectors")
            subwords = Subwords(table, known, (shortest, longest))
        parts: dict[str, Any] = {"tokenizer": tokenizer, "subwords": subwords, "state": state}
        return cls(words, matrix, counts, is_checked=is_checked, **parts)

    def select(self, rows: Mapping[str, int]) -> "Vectors":
        """These rows under these keys, without the `state` of training."""
        kept = list(rows.values())
        counts = None if self.counts is None else self.counts[kept]
        parts: dict[str, Any] = {"tokenizer": self.tokenizer, "subwords": self.subwords}
        state = {"endings": self.state["endings"]} if self.is_for_texts else {}
        return Vectors(rows, self.matrix[kept], counts, state=state, **parts)

    def spelt_by(self, tokenizer: Tokenizer | None, has_subwords: object) -> "Vectors":
        """With n-grams that are fitted to these very rows, so that unseen words land in their space."""
        from embedtool.vectors.subwords import fit_subwords

        subwords = fit_subwords(self.words, self.matrix, self.counts) if has_subwords else None
        parts: dict[str, Any] = {"tokenizer": tokenizer, "subwords": subwords, "state": self.state}
        return Vectors(self.words, self.matrix, self.counts, is_checked=True, **parts)

    @property
    def is_for_texts(self) -> bool:
        """Whether its rows were trained to be summed. Its `endings` then make further forms of its words."""
        return "endings" in self.state

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def terms(self) -> Terms:
        return Terms(self)

    @cached_property
    def counts_or_ranks(self) -> Array:
        """Files list the frequent words first, so without counts Zipf's law stands in."""
        is_counted = self.counts is not None and self.counts.any()
        return np.asarray(self.counts if is_counted else 1 / np.arange(1, len(self.words) + 1))

    @cached_property
    def by_frequency(self) -> Array:
        return np.argsort(-self.counts_or_ranks, kind="stable")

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
        return {
            name: vars(self)[name] for name in ("words", "matrix", "counts", "tokenizer", "subwords", "state")
        }

    def __setstate__(self, values: dict[str, Any]) -> None:
        notes = vars(values.pop("_notes")) if "_notes" in values else {}  # as they were pickled with format 2
        vars(self).update({"state": {}} | values | notes)

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.dim} dimensions>"

    def vector(self, term: str) -> Array:
        """The vector of a term as a person types it. One with no key is composed of its words or n-grams."""
        return self.terms.require(term).vector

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
        return neighbours(self, [queries] if isinstance(queries, str) else queries, count, negative, among)

    def analogy(self, a: str, b: str, c: str, count: int = 1) -> list[tuple[str, float]]:
        """The best answers to "a is to b as c is to what?", by 3CosAdd."""
        return self.nearest([b, c], count, negative=a)

    @cached_property
    def embedder(self) -> "Embedder":
        from embedtool.vectors.texts.embedder import Embedder  # numba is slow to import

        return Embedder(self)

    def embed(self, texts: str | Iterable[str]) -> Array:
        """A row of length 1 for each text, or of zeros for one that has no known word."""
        batches = self.embedder.batches([texts] if isinstance(texts, str) else texts)
        return np.concatenate([np.empty((0, self.dim), np.float32), *batches])

    @classmethod
    def load(cls, path: PathLike, *, encoding: str = "utf-8", ignore_header_count: bool = False) -> "Vectors":
        """Read a run folder's last stage, or a file in any format, which is recognised by its content."""
        from embedtool.vectors.reader import read_vectors

        return read_vectors(Path(path), encoding, ignore_header_count)

    def save(self, path: PathLike, format: str | None = None, *, skip_unwritable: bool = False) -> None:
        """Write a file. Without `format`, the suffix of `path` decides.

        A key that the format cannot hold is an error, unless `skip_unwritable` leaves it out.
        """
        from embedtool.vectors.writer import write_vectors

        write_vectors(self, Path(path), format, skip_unwritable)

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
        from gensim.models import KeyedVectors

        keyed_vectors = KeyedVectors(self.dim)
        keyed_vectors.add_vectors(self.words, self.matrix)
        if self.counts is not None:
            keyed_vectors.expandos["count"] = self.counts.copy()
        return keyed_vectors


def _words(array: Array) -> list[str]:
    """A stage has them as JSON, since in NumPy's own strings each is as wide as the longest."""
    words = json.loads(array.tobytes()) if array.dtype == np.uint8 else array.tolist()
    if array.ndim != 1 or not all(isinstance(word, str) for word in words):
        raise ValueError("`words` is not a list of strings")
    return list(words)
