"""Documents in passages, which are what text vectors are trained on and what a search scores."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from embedtool.compute.arrays import Array
from embedtool.corpus.blocks import END, document_id
from embedtool.corpus.chunks import expand, extended
from embedtool.corpus.core import Corpus

PASSAGE = 1500  # characters. A passage has from half as many to half as many again, so most abstracts are one
_MOST_SAMPLED = 80_000  # passages
_BREAKS = [regex.compile(f"(?r){each}") for each in ("\n", r"\p{Sentence_Terminal}\S{,2} ", " ")]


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


def _parts(corpus: Corpus) -> Iterator[tuple[Owner, str]]:
    """The text that each block has of each document, with LF after each sentence or paragraph."""
    owner, letters, offsets = Owner("", None), np.zeros(0, np.uint8), np.zeros(1, np.int32)
    names = [file.get("id") or Path(file["path"] or "").name for file in corpus.sources]
    for block in corpus.blocks():
        size, (added, lengths) = int(offsets[block.base]), _spelt(block.forms)
        offsets = extended(offsets, block.base + 1, size + np.cumsum(lengths, dtype=np.int32))
        letters, ids = extended(letters, size, added), block.ids.astype(np.int32)
        text = expand(ids, offsets, letters)
        sizes = offsets[ids + 1] - offsets[ids]
        ends = np.append(0, np.cumsum(sizes))[np.append(0, np.cumsum(block.lengths))]
        text[ends[ends > 0] - 1] = ord("\n")
        bounds, start = ends.tolist(), 0
        for document in (*block.documents, None):
            end = bounds[document.start if document else -1]
            if end > start:
                yield owner, str(text[start:end].data, "utf-8")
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


def cut(parts: Iterable[str]) -> Iterator[str]:
    """One text's passages. Each ends with a paragraph if it can, or else with a sentence or a word."""
    rest = ""
    for part in parts:
        rest, start = rest + part, 0
        while len(rest) - start > 1.5 * PASSAGE:
            found = (each.search(rest, start + PASSAGE // 2, start + PASSAGE) for each in _BREAKS)
            end = next((match.end() for match in found if match), start + PASSAGE)
            yield from filter(None, [rest[start:end].strip()])
            start = end
        rest = rest[start:]
    yield from filter(None, [rest.strip()])
