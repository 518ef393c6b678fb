"""How a text uses its words: its phrases, what it lists together, and what it writes in capitals."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.corpus.blocks import enumerated
from embedtool.corpus.core import Corpus
from embedtool.corpus.languages import language_of
from embedtool.corpus.stems import Stems
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.corpus.vocabulary import form_counts
from embedtool.io.spelling import folded

_LONGEST, LEAST_USES = 4, 4  # words of a phrase, and its occurrences
_EDGES = "\"'“”‘’`*()[]{}<>.,;:!?"


def in_capitals(corpus: Corpus) -> Counter[str]:
    """How often each word is written with two capitals or more."""
    found = Counter[str]()
    for forms, counts in form_counts(corpus.blocks()):
        for form, count in zip(forms, counts.tolist(), strict=True):
            if not form[1:].islower() and sum(map(str.isupper, form)) > 1:
                found[folded(form.strip(_EDGES))] += count
    return found


class Usage:
    def __init__(self, passages: Sequence[str], lang: str) -> None:
        self._stems, self._language = (
            Stems(Tokenizer(lang=lang, compounds=False), signs=True),
            language_of(lang),
        )
        texts, forms = self._stems.numbered(passages)
        numbers, self._words = enumerated(map(folded, forms))
        self._numbers, ids = {word: number for number, word in enumerate(self._words)}, numbers[texts.ids]
        is_kept = ids != self._numbers.get("-", -1)  # so that a hyphen ends no phrase
        self._ids, self._ends = ids[is_kept], np.append(0, np.cumsum(is_kept))[texts.bounds[1:]]
        self._places = np.argsort(self._ids, kind="stable")
        self._firsts = np.append(0, np.cumsum(np.bincount(self._ids, minlength=len(self._words))))

    def _is_among(self, words: Container[str]) -> Array:
        return np.asarray(np.array([word in words for word in self._words], bool)[self._ids])

    def phrases(self) -> Counter[tuple[str, ...]]:
        """The runs of content words that recur."""
        stopped, ids = self._language.function_words, self._ids
        is_content = np.array([word.isalpha() and word not in stopped for word in self._words], bool)[ids]
        starts, found = np.flatnonzero(is_content[:-_LONGEST]), Counter[tuple[str, ...]]()
        runs = ids[starts].astype(np.int64)
        for size in range(2, _LONGEST + 1):
            is_longer = is_content[starts + size - 1]
            starts, runs = starts[is_longer], runs[is_longer]
            _, firsts, runs, counts = np.unique(
                runs * len(self._words) + ids[starts + size - 1], True, True, True
            )
            for first, uses in zip(
                starts[firsts[counts >= LEAST_USES]], counts[counts >= LEAST_USES].tolist(), strict=True
            ):
                found[tuple(self._words[each] for each in ids[first : first + size].tolist())] = uses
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
        return len(self._places_of(word))

    def _places_of(self, word: str) -> Array:
        number = self._numbers.get(word)
        start, end = (0, 0) if number is None else self._firsts[number : number + 2].tolist()
        return self._places[start:end]

    def passages_with(self, terms: Iterable[str]) -> set[int]:
        found = set[int]()
        for words in ([word for word in self._stems.words(term) if word != "-"] for term in terms):
            rarest = min(range(len(words)), key=lambda at: self.count(words[at]))
            starts = self._places_of(words[rarest]) - rarest
            for at, word in enumerate(words):
                starts = starts[self._ids.take(starts + at, mode="clip") == self._numbers.get(word, -1)]
            found.update(np.searchsorted(self._ends, starts, "right").tolist())
        return found
