"""Sentences as arrays: what every reader and parser makes, and what a corpus is a sequence of."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice
from typing import NamedTuple, Self

import numpy as np
import safetensors.numpy
import zstandard

from embedtool.compute.arrays import Array

BREAK = -1  # in an array of ids, the end of a sentence or paragraph
DROPPED = -2  # a word that is not in the vocabulary, or a sign
SIGN, END = "", "\0"  # among words, these stand for punctuation that was left out, and for BREAK
OWN_ID = "="
PAGE_WORDS = 1_000_000
_PAGE_CHARACTERS = 50_000_000
_COLUMNS = ("ids", "lengths", "heads", "labels")


class Document(NamedTuple):
    start: int  # its first sentence in a block, or its first line in a passage of text
    source: int  # which of the inputs it is from
    name: str  # what its id adds to its file's, such as `:12`, or else OWN_ID and an id of its own


def document_id(file_id: str, name: str) -> str:
    return name[1:] if name.startswith(OWN_ID) else file_id + name


@dataclass(frozen=True)
class Block:
    """Forms are numbered in pages. A block lists only those that it adds to its page, from `base` on."""

    forms: list[str]
    ids: Array
    lengths: Array  # of the sentences
    heads: Array | None = None  # the distance from a token to its head; 0 for a root
    labels: Array | None = None
    label_names: list[str] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)  # those that start in it
    base: int = 0

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Self:
        ids, forms = enumerated(chain.from_iterable(sentences))
        return cls(forms, ids, np.array(list(map(len, sentences)), np.int64))

    @property
    def firsts(self) -> Array:
        """Where each sentence starts."""
        return np.asarray(np.cumsum(self.lengths) - self.lengths)

    def sentences(self) -> Iterator[list[str]]:
        """Of a block that lists all its forms."""
        forms = map(self.forms.__getitem__, self.ids.tolist())
        return (list(islice(forms, length)) for length in self.lengths.tolist())

    def select(self, is_kept: Array) -> Self:
        """Those of its sentences."""
        tokens = np.repeat(is_kept, self.lengths) if self.lengths[~is_kept].any() else slice(None)
        before = np.append(0, np.cumsum(is_kept))
        return replace(
            self,
            ids=self.ids[tokens],
            lengths=self.lengths[is_kept],
            heads=None if self.heads is None else self.heads[tokens],
            labels=None if self.labels is None else self.labels[tokens],
            documents=[each._replace(start=int(before[each.start])) for each in self.documents],
        )

    def packed(self) -> bytes:
        """Each byte of a column's numbers is a row of its own, which compresses to under 3 bytes a token."""
        notes = json.dumps([self.label_names, self.documents, self.base])
        texts = {"forms": "\0".join([*self.forms, ""]), "notes": notes}
        arrays = {
            name: np.frombuffer(text.encode(errors="replace"), np.uint8) for name, text in texts.items()
        }
        for name in _COLUMNS:
            if (column := getattr(self, name)) is not None:
                width = np.min_scalar_type(-1 - int(np.abs(column).max(initial=0))).itemsize
                arrays[name] = column.astype(f"<i{width}").view(np.uint8).reshape(-1, width).T.copy()
        return zstandard.compress(safetensors.numpy.save(arrays), 1)

    @classmethod
    def unpacked(cls, data: bytes) -> Self:
        arrays = safetensors.numpy.load(zstandard.decompress(data))
        label_names, documents, base = json.loads(arrays.pop("notes").tobytes())
        forms = arrays.pop("forms").tobytes().decode().split("\0")[:-1]
        columns = {name: _joined(rows) for name, rows in arrays.items()}
        columns["lengths"] = columns["lengths"].astype(np.int64)
        starts = [Document(*each) for each in documents]
        return cls(forms, label_names=label_names, documents=starts, base=base, **columns)


def _joined(rows: Array) -> Array:
    """The numbers whose bytes those are, the lowest first."""
    numbers: Array = rows[-1].view(np.int8).astype(f"i{len(rows)}")
    for row in rows[-2::-1]:
        numbers <<= 8
        numbers |= row
    return numbers


def enumerated(strings: Iterable[str]) -> tuple[Array, list[str]]:
    """A number for each string, and the distinct strings in the order of their numbers."""
    numbers = defaultdict[str, int](count().__next__)
    return np.fromiter(map(numbers.__getitem__, strings), np.int32), list(numbers)


def is_full(forms: int, characters: int) -> bool:
    """Whether a page with so many is."""
    return forms >= PAGE_WORDS or characters >= _PAGE_CHARACTERS


class Pages:
    """Numbers forms in bounded memory, however long the tail of rare ones: a full page starts afresh."""

    def __init__(self) -> None:
        self._turn()

    def _turn(self) -> None:
        self._numbers = defaultdict(count().__next__, {END: BREAK})
        self.size = self._characters = 0

    def numbers(self, forms: list[str]) -> Array:
        return np.fromiter(map(self._numbers.__getitem__, forms), np.int32, len(forms))

    def added(self) -> tuple[list[str], int]:
        """The forms that are new since the last call, and the id of the first. A full page is then turned."""
        base, self.size = self.size, len(self._numbers) - 1
        forms = list(islice(reversed(self._numbers), self.size - base))[::-1]
        self._characters += sum(map(len, forms))
        if is_full(self.size, self._characters):
            self._turn()
        return forms, base


def paged(blocks: Iterable[Block]) -> Iterator[Block]:
    """Blocks that each list all their forms, with those that they share listed once."""
    pages = Pages()
    for block in blocks:
        ids = pages.numbers(block.forms).take(block.ids)
        forms, base = pages.added()
        yield replace(block, forms=forms, ids=ids, base=base)
