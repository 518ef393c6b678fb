"""Encoding a corpus once into a memory-mapped array of word ids."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.corpus.chunks import Chunks, as_text
from embedtool.corpus.phrases.joining import Phrases, count_phrases, join_spans, make_phrases
from embedtool.corpus.spool import Spool
from embedtool.corpus.tally import BREAK, DROPPED, END, SIGN, Tally
from embedtool.corpus.tokenizer import Tokenizer, is_word
from embedtool.corpus.vocabulary import choose_vocabulary
from embedtool.errors import EmbedtoolError


@dataclass(frozen=True)
class EncodedCorpus:
    words: list[str]  # the most frequent first, and then any phrases
    counts: Array
    ids: Array  # int32: a row of `words`, BREAK, or where there are `phrases` DROPPED; ends with BREAK
    tokens: int  # as read, before the vocabulary was cut
    sentences: int
    types: int
    phrases: Phrases | None = None  # their rows are among `words`, but `ids` has them word by word
    phrase_seconds: float = 0.0

    def joined(self, spans: Array, seed: int) -> tuple[Array, Array]:
        """The ids to train on for these (start, end) rows, and where each span is among them."""
        return join_spans(self.phrases, self.ids, spans, seed) if self.phrases else (self.ids, spans)

    def with_phrases(self, keys: Mapping[tuple[int, ...], str], min_count: int) -> "EncodedCorpus":
        """Add the phrases that occur often enough. `keys` names each run of rows, perhaps as another."""
        rows = {word: row for row, word in enumerate(self.words)}
        size, whole = len(rows), np.array([[0, len(self.ids)]])
        numbers = {run: rows.setdefault(key, len(rows)) for run, key in keys.items()}
        counts = count_phrases(make_phrases(numbers, size), self.ids, whole, len(rows))
        counts[:size] += self.counts
        is_kept = (counts >= min_count) | (np.arange(len(rows)) < size)
        places = (np.cumsum(is_kept) - 1).tolist()
        phrases = make_phrases({run: places[row] for run, row in numbers.items() if is_kept[row]}, size)
        return replace(self, words=list(compress(rows, is_kept)), counts=counts[is_kept], phrases=phrases)


def _numbers(tally: Tally, tokenizer: Tokenizer, has_signs: bool, chunks: list[str]) -> Array:
    text = as_text(chunks)
    if has_signs:
        return tally.numbers(
            [each if each == END or is_word(each) else SIGN for each in tokenizer.tokens(text)]
        )
    return tally.numbers(tokenizer.words(text))


class Encoder:
    def __init__(self, tokenizer: Tokenizer, scratch: Path | None = None, gaps: bool = False) -> None:
        """With `gaps`, signs and rare words leave DROPPED in their place, so that no phrase spans them."""
        self._scratch, self._gaps, self.tally = scratch, gaps, Tally(scratch)
        self._chunks = Chunks(partial(_numbers, self.tally, tokenizer, gaps and not tokenizer.tokenized))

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
            final.append(ids if self._gaps else ids[ids != DROPPED])
        final.append(np.array([BREAK]))
        return EncodedCorpus(
            chosen.words, chosen.counts, final.mapped(), chosen.tokens, sentences, chosen.types
        )
