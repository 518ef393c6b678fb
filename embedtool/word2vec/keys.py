"""The words and phrases of a corpus that word2vec trains, and the corpus as their rows."""

import time
from collections.abc import Sequence
from functools import cached_property

from embedtool.corpus.core import Corpus
from embedtool.corpus.numbered import Numbered, as_sequence
from embedtool.corpus.phrases.finding import find_phrases
from embedtool.corpus.phrases.terms import spellings
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.corpus.vocabulary import Vocabulary, choose_vocabulary, count_pages
from embedtool.io.progress import duration, log
from embedtool.io.spelling import key_of_phrase
from embedtool.settings.stages import Word2VecSettings
from embedtool.vectors import Vectors


class Keys:
    """The words of `start` are trained whatever their count. `phrases` has the key of each run of words."""

    def __init__(
        self, corpus: Corpus, start: Vectors | None, terms: Sequence[str], settings: Word2VecSettings
    ) -> None:
        self.tokenizer, self.known = Tokenizer.of(settings), start.index if start else {}
        room = settings.max_vocab and settings.max_vocab + len(self.known)
        pages = count_pages(corpus.blocks(), self.tokenizer, self.known)
        chosen = choose_vocabulary(pages, self.known, settings.min_count, room, corpus.name)
        if not (start and chosen.tokens):
            chosen.check_not_empty(settings.min_count, corpus.name)
        wanted = {key_of_phrase(self.tokenizer.words(term)): term for term in terms}
        listed = {key: key for key in _phrases_of(start, chosen)} | wanted
        self.phrases = {run: key for key, term in listed.items() for run in spellings(term, self.tokenizer)}
        self._joins = bool(settings.phrases or self.phrases)
        self._corpus, self.vocabulary, self.phrase_seconds = corpus, chosen.occurring(), 0.0
        if self._joins:
            words, started = self.numbered, time.perf_counter()
            if settings.phrases:
                self.phrases = self._found(settings) | self.phrases
            self.numbered = words.with_phrases(self.phrases, settings.min_count)
            self.vocabulary, self.phrase_seconds = self.numbered.vocabulary, time.perf_counter() - started
        if wanted:
            kept = len(wanted.keys() & set(self.vocabulary.words))
            (log.info if kept else log.warning)(
                f"{kept:,} of the {len(wanted):,} terms of several parts occur often enough for a vector of "
                f"their own (--min-count {settings.min_count})."
            )

    @cached_property
    def numbered(self) -> Numbered:
        return as_sequence(self._corpus, self.vocabulary, self.tokenizer, self.known, self._joins)

    def _found(self, settings: Word2VecSettings) -> dict[tuple[str, ...], str]:
        started = time.perf_counter()
        words, counts = self.vocabulary.words, self.vocabulary.counts
        found = find_phrases(self.numbered.ids, words, counts, settings.lang, settings.min_count)
        log.info(f"Found {len(found):,} phrases in {duration(time.perf_counter() - started)}.")
        return {run: key_of_phrase(run) for rows in found for run in [tuple(words[row] for row in rows)]}

    def number(self, part: Corpus) -> Numbered:
        """A part of the corpus, as the rows of those of the keys that it has."""
        rows = self.vocabulary.rows()
        pages = count_pages(part.blocks(), self.tokenizer, self.known)
        chosen = choose_vocabulary(pages, rows, 1, len(rows), part.name).occurring()
        text = as_sequence(part, chosen, self.tokenizer, self.known, self._joins)
        phrases = {run: key for run, key in self.phrases.items() if key in rows}
        return text.with_phrases(phrases, 1) if self._joins else text


def _phrases_of(start: Vectors | None, chosen: Vocabulary) -> list[str]:
    """A key with `_` is a phrase, unless the text has it as a token as often as it was counted."""
    if not (start and start.tokenizer):
        return []
    rows = (row for row, word in enumerate(start.words) if "_" in word[1:-1])
    return [
        start.words[row] for row in rows if start.counts is None or chosen.counts[row] < start.counts[row]
    ]
