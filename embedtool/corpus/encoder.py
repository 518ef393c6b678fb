"""Encoding a corpus once into a memory-mapped array of word ids."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.corpus.chunks import Chunks
from embedtool.corpus.spool import Spool
from embedtool.corpus.tally import BREAK, DROPPED, Tally
from embedtool.corpus.vocabulary import choose_vocabulary
from embedtool.errors import EmbedtoolError


@dataclass(frozen=True)
class EncodedCorpus:
    words: list[str]  # the most frequent first
    counts: Array
    ids: Array  # int32: a row of `words`, or BREAK; ends with BREAK
    tokens: int  # as read, before the vocabulary was cut
    sentences: int
    types: int


class Encoder:
    def __init__(self, split: Callable[[str], list[str]], scratch: Path | None = None) -> None:
        self._scratch, self.tally = scratch, Tally(scratch)
        number = self.tally.number
        self._chunks = Chunks(lambda chunk: map(number, split(chunk)))

    def add_text(self, text: str) -> None:
        self.tally.append(self._chunks.encode(np.frombuffer(text.encode(), np.uint8)))
        if self.tally.is_full:
            self.tally.turn_page()
            self._chunks.forget()

    def finish(
        self, min_count: int, max_vocab: int | None, name: str, known: Mapping[str, int] | None = None
    ) -> EncodedCorpus:
        """Cut the vocabulary and renumber by frequency. `name` stands for the corpus in errors.

        Those of the `known` words that occur are kept, and `max_vocab` then limits only the others.
        """
        self._chunks.forget()
        room = max_vocab and max_vocab + len(known or ())
        chosen = choose_vocabulary(self.tally.pages(), known or {}, min_count, room, name)
        if known and chosen.tokens:
            if not chosen.counts[: chosen.started].any():
                raise EmbedtoolError("--init has no word of the corpus. Check its language and its case.")
            order = np.argsort(-chosen.counts, kind="stable")[: np.count_nonzero(chosen.counts)]
            chosen = replace(chosen, words=[chosen.words[row] for row in order], counts=chosen.counts[order])
        else:
            chosen.check_not_empty(min_count, name)
        final, sentences, previous = Spool(np.int32, self._scratch), 0, BREAK
        for ids in self.tally.renumbered(chosen.rows()):
            sentences += int(((ids == BREAK) & (np.append(previous, ids[:-1]) != BREAK)).sum())
            previous = ids[-1]
            final.append(ids[ids != DROPPED])
        final.append(np.array([BREAK]))
        return EncodedCorpus(
            chosen.words, chosen.counts, final.mapped(), chosen.tokens, sentences, chosen.types
        )
