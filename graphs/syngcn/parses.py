"""A parsed corpus as the arrays that SynGCN trains on."""

from dataclasses import dataclass, replace

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.resources import MAX_LABELS
from embedtool.corpus.core import Corpus
from embedtool.corpus.numbered import Numbered, rows_in
from embedtool.corpus.phrases.terms import joinable, spellings
from embedtool.corpus.spool import Spool, let_go
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.corpus.vocabulary import Vocabulary, choose_vocabulary, count_pages
from embedtool.errors import EmbedtoolError
from embedtool.settings.stages import SynGCNSettings
from embedtool.vectors import Vectors

_SPAN_TOKENS = 128  # the unit that is shuffled
_WRITE_TOKENS = 1 << 15  # Linux may keep a large write as one page, all of which a read makes resident


@dataclass(frozen=True, kw_only=True)
class Parses(Numbered):
    """`ids`, `heads` and `labels` have an entry a token."""

    heads: Array  # the distance from a token to its head; 0 for a root
    labels: Array
    label_names: list[str]
    label_counts: Array  # of arcs, so 0 for the root's label
    spans: Array  # (start, end) of short runs of whole sentences

    def _spans(self) -> Array:
        return self.spans

    def let_go(self) -> None:
        for column in (self.ids, self.heads, self.labels):
            let_go(column)


def case_rules(start: Vectors | None, settings: SynGCNSettings) -> Tokenizer:
    return replace((start and start.tokenizer) or Tokenizer(), keep_case=settings.keep_case)


def number_parses(corpus: Corpus, start: Vectors | None, settings: SynGCNSettings) -> Parses:
    """The start's keys that the parses have as several words are joined: phrases, and cut compounds."""
    known, rules = start.index if start else {}, case_rules(start, settings)
    pages = count_pages(corpus.blocks(), rules, known)
    vocabulary = choose_vocabulary(pages, known, settings.min_count, settings.max_vocab, "the parses")
    ids, heads, labels, starts = map(Spool, (np.int32, np.int32, np.int16, np.int64))
    names, arcs = dict[str, int](), np.zeros(MAX_LABELS, np.int64)
    for block, rows in rows_in(corpus, vocabulary.words, rules, known):
        if block.heads is None or block.labels is None:
            continue
        numbers = np.zeros(len(block.label_names), np.int16)
        for label in np.flatnonzero(np.bincount(block.labels)):
            numbers[label] = names.setdefault(block.label_names[label], len(names))
            if len(names) > MAX_LABELS:
                problem = f"has more than {MAX_LABELS:,} dependency labels"
                raise EmbedtoolError(f"{corpus.name} {problem}. Check that column 8 is DEPREL.")
        arcs += np.bincount(numbers[block.labels[block.heads != 0]], minlength=MAX_LABELS)
        firsts = ids.size + block.firsts
        starts.append(firsts[np.diff(firsts // _SPAN_TOKENS, prepend=-1) > 0])
        for spool, column in ((ids, rows), (heads, block.heads), (labels, numbers[block.labels])):
            for piece in np.array_split(column, len(column) // _WRITE_TOKENS + 1):
                spool.append(piece)
    if not arcs.any():
        problem = "no sentence of two words or more" if ids.size else "no parses: it is empty"
        raise EmbedtoolError(f"{corpus.name} holds {problem}. SynGCN needs parsed sentences in CoNLL-U.")
    _check_words(vocabulary, settings)
    bounds = np.append(starts.mapped(), ids.size)
    parses = Parses(
        vocabulary=vocabulary,
        ids=ids.mapped(),
        heads=heads.mapped(),
        labels=labels.mapped(),
        label_names=list(names),
        label_counts=arcs[: len(names)],
        spans=np.column_stack([bounds[:-1], bounds[1:]]),
    )
    cased = replace(rules, keep_case=True)
    keys = {run: key for key in joinable(known) for run in spellings(key, cased)}
    return parses.with_phrases(keys, 1) if keys else parses


def _check_words(vocabulary: Vocabulary, settings: SynGCNSettings) -> None:
    if not vocabulary.started:
        vocabulary.check_not_empty(settings.min_count, "the parses")
    elif not vocabulary.counts[: vocabulary.started].any():
        raise EmbedtoolError(
            "The parses and the start vectors have no word in common. Check their language and case, "
            "or give --init random."
        )
