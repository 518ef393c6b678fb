"""How a text uses its words: its phrases, what it lists together, and what it writes in capitals."""

from collections import Counter
from collections.abc import Container, Sequence

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.corpus.blocks import enumerated
from embedtool.corpus.core import Corpus
from embedtool.corpus.languages import language_of
from embedtool.corpus.stems import Stems
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.io.spelling import folded

_LONGEST, LEAST_USES = 4, 4  # words of a phrase, and its occurrences
_EDGES = "\"'“”‘’`*()[]{}<>.,;:!?"


def in_capitals(corpus: Corpus) -> Counter[str]:
    """How often each word is written with two capitals or more."""
    found = Counter[str]()
    for chunk, count in corpus.counts().items():
        if not chunk[1:].islower() and sum(map(str.isupper, word := chunk.strip(_EDGES))) > 1:
            found[folded(word)] += count
    return found


class Usage:
    def __init__(self, passages: Sequence[str], lang: str) -> None:
        texts, forms = Stems(Tokenizer(lang=lang, compounds=False), signs=True).numbered(passages)
        numbers, self._words = enumerated(map(folded, forms))
        self._ids, self._numbers = numbers[texts.ids], {word: n for n, word in enumerate(self._words)}
        self._language = language_of(lang)
        self._counts = np.bincount(self._ids, minlength=len(self._words))

    def _is_among(self, words: Container[str]) -> Array:
        return np.array([word in words for word in self._words], bool)[self._ids]

    def phrases(self) -> Counter[tuple[str, ...]]:
        """The runs of content words that recur. A hyphen does not end one."""
        stopped = self._language.function_words
        ids = self._ids[~self._is_among({"-"})]
        is_content = np.array([word.isalpha() and word not in stopped for word in self._words], bool)[ids]
        starts, found = np.flatnonzero(is_content[:-_LONGEST]), Counter[tuple[str, ...]]()
        runs = ids[starts].astype(np.int64)
        for size in range(2, _LONGEST + 1):
            is_longer = is_content[starts + size - 1]
            starts, runs = starts[is_longer], runs[is_longer]
            _, firsts, runs, counts = np.unique(
                runs * len(self._words) + ids[starts + size - 1], True, True, True
            )
            for first, count in zip(
                starts[firsts[counts >= LEAST_USES]], counts[counts >= LEAST_USES].tolist(), strict=True
            ):
                found[tuple(self._words[each] for each in ids[first : first + size].tolist())] = count
            starts, runs = starts[counts[runs] >= LEAST_USES], runs[counts[runs] >= LEAST_USES]
        return found

    def coordinated(self) -> Counter[tuple[str, str]]:
        """The words on both sides of `and`, `or` or `versus`, in alphabetical order. Most are siblings."""
        at = np.flatnonzero(self._is_among(self._language.conjunctions.split())[1:-1]) + 1
        pairs = zip(self._ids[at - 1].tolist(), self._ids[at + 1].tolist(), strict=True)
        return Counter(
            (min(pair), max(pair)) for a, b in pairs for pair in [(self._words[a], self._words[b])]
        )

    def count(self, word: str) -> int:
        return int(self._counts[self._numbers[word]]) if word in self._numbers else 0
