"""Documents in passages, which are what text vectors are trained on and what a search scores."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.compute.simd import preload
from embedtool.compute.workers import threaded_map
from embedtool.corpus.blocks import END, Block, document_id
from embedtool.corpus.chunks import extended
from embedtool.corpus.core import Corpus

PASSAGE = 1500  # characters. A passage has from half as many to half as many again, so most abstracts are one
_MOST_SAMPLED = 80_000  # passages
_COPIED, _AHEAD, _LF = 8, 16, 10
_SENTENCE_END = regex.compile(r"(?r)\p{Sentence_Terminal}\S{,2} ")


class Owner(NamedTuple):
    """A document. Its file tells it from another of the same id."""

    id: str
    path: str | None


def passages_of(corpus: Corpus) -> Iterator[tuple[Owner, str]]:
    for owner, parts in groupby(_parts(corpus), lambda part: part[0]):
        yield from ((owner, passage) for passage in cut(text for _, text in parts))


def sample_of(corpus: Corpus, most: int, seed: int) -> list[str]:
    """Passages from all over it, in order, of at `most` so many characters together.

    Each has a random number, and those below a falling bar stay.
    """
    random, kept, size, bar = np.random.default_rng([seed, 2]), list[tuple[float, str]](), 0, 1.0
    for _, passage in passages_of(corpus):
        if (number := random.random()) < bar:
            kept.append((number, passage))
            size += len(passage)
        if size > most or len(kept) > _MOST_SAMPLED:
            bar *= 0.9
            kept = [each for each in kept if each[0] < bar]
            size = sum(len(text) for _, text in kept)
    return [passage for _, passage in kept]


def stretches_of(corpus: Corpus) -> Iterator[str]:
    """All its text, in whole sentences or paragraphs with LF after each."""
    return (text.decode() for _, text, _ in _spelt_out(corpus))


def _spelt_out(corpus: Corpus) -> Iterator[tuple[Block, bytes, list[int]]]:
    """Each block, its text, and the bounds of its sentences there. Another thread spells the next."""

    def tables() -> Iterator[tuple[Block, Array, Array]]:
        letters, offsets = np.zeros(0, np.uint8), np.zeros(1, np.int32)
        for block in corpus.blocks():
            if not block.base:  # the other thread may still read the last page's
                letters, offsets = letters.copy(), offsets.copy()
            size, (added, lengths) = int(offsets[block.base]), _spelt(block.forms)
            offsets = extended(offsets, block.base + 1, size + np.cumsum(lengths, dtype=np.int32))
            letters = extended(letters, size, np.pad(added, (0, _COPIED)))
            yield block, offsets, letters

    def spelt(job: tuple[Block, Array, Array]) -> tuple[Block, bytes, list[int]]:
        text, bounds = _spell(job[0].ids.astype(np.int32), job[0].lengths, *job[1:])
        return job[0], text.tobytes(), bounds.tolist()

    return threaded_map(spelt, tables(), 1)


def _parts(corpus: Corpus) -> Iterator[tuple[Owner, str]]:
    """The text that each block has of each document."""
    owner = Owner("", None)
    names = [file.get("id") or Path(file["path"] or "").name for file in corpus.sources]
    for block, text, bounds in _spelt_out(corpus):
        start = 0
        for document in (*block.documents, None):
            end = bounds[document.start if document else -1]
            if end > start:
                yield owner, text[start:end].decode()
            if document:
                id, start = document_id(names[document.source], document.name), end
                owner = Owner(id, corpus.sources[document.source]["path"])


def _spelt(forms: list[str]) -> tuple[Array, Array]:
    """Their UTF-8 with a space after each, and their lengths. A SIGN, which is empty, gets no space."""
    letters = np.frombuffer(END.join([*forms, ""]).encode(), np.uint8)
    ends = np.flatnonzero(letters == ord(END))
    lengths, letters = np.diff(ends, prepend=-1), letters.copy()
    letters[ends] = ord(" ")
    return np.delete(letters, ends[lengths == 1]), lengths * (lengths > 1)


@kernel
def _spell(ids: Array, lengths: Array, offsets: Array, letters: Array) -> tuple[Array, Array]:
    """The sentences' bytes, and their bounds. Copying on past a form's end spares a guess at its length."""
    starts, ends, size = np.zeros(len(ids) + _AHEAD, np.int32), np.empty(len(ids), np.int32), 0
    for token in range(len(ids)):
        starts[token], ends[token] = offsets[ids[token]], offsets[ids[token] + 1]
        size += ends[token] - starts[token]
    text, bounds, token, size = np.empty(size + _COPIED, np.uint8), np.zeros(len(lengths) + 1, np.int64), 0, 0
    for sentence in range(len(lengths)):
        for _ in range(lengths[sentence]):
            preload(letters, starts[token + _AHEAD])
            for first in range(0, ends[token] - starts[token], _COPIED):
                for at in range(first, first + _COPIED):
                    text[np.uint64(size + at)] = letters[np.uint64(starts[token] + at)]
            size, token = size + ends[token] - starts[token], token + 1
        bounds[sentence + 1] = size
        if size:
            text[size - 1] = _LF
    return text[:size], bounds


def cut(parts: Iterable[str]) -> Iterator[str]:
    """One text's passages. Each ends with a paragraph if it can, or else with a sentence or a word."""
    rest = ""
    for part in parts:
        rest, start = rest + part, 0
        while len(rest) - start > 1.5 * PASSAGE:
            first, last = start + PASSAGE // 2, start + PASSAGE
            if not (end := rest.rfind("\n", first, last) + 1):
                match = _SENTENCE_END.search(rest, first, last)
                end = match.end() if match else rest.rfind(" ", first, last) + 1 or last
            yield from filter(None, [rest[start:end].strip()])
            start = end
        rest = rest[start:]
    yield from filter(None, [rest.strip()])
