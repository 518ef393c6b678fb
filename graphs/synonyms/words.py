"""What is known of a vocabulary's words: how near they are in the corpus, and what a dictionary says."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array, centred_units, unit_rows
from embedtool.corpus.languages import language_of, same_language
from embedtool.corpus.stems import Stems
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.graphs.lexicons.wordnet import LEMMA, PART, PARTS_OF_SPEECH, RANK, SYNSET, WordNet
from embedtool.io.spelling import folded
from embedtool.vectors import Vectors

NOUN = PARTS_OF_SPEECH.index("n")


class Rule(NamedTuple):
    """Its terms are in lower case, with spaces between their words."""

    terms: tuple[str, ...]
    kind: str
    evidence: str
    strength: float  # among the rules of its kind
    is_one_way: bool = False  # only the others may be expanded, to the first


class Words:
    """A word is a key in lower case. The first of the keys that differ in case stands for all."""

    def __init__(self, vectors: Vectors, lang: str | None) -> None:
        self.rows: dict[str, int] = {}
        for row in vectors.by_frequency.tolist():
            self.rows.setdefault(folded(vectors.words[row]), row)
        self.vectors, self.lang, self.function_words = vectors, lang, language_of(lang or "").function_words
        self.wordnet = WordNet.bundled() if lang and same_language(lang, "en") else None
        self.stem = Stems(Tokenizer(lang=lang or "")).stem

    @cached_property
    def units(self) -> Array:
        return centred_units(self.vectors.matrix)

    def count(self, word: str) -> float:
        return float(self.vectors.counts_or_ranks[self.rows[word]]) if word in self.rows else 0

    def unit(self, term: str) -> Array | None:
        """Of its key, or else of its content words that have one."""
        if (key := term.replace(" ", "_")) in self.rows:
            return self.units[self.rows[key]]  # type: ignore[no-any-return]
        words = (part for word in term.split() for part in ([word] if word in self.rows else word.split("-")))
        rows = [self.rows[word] for word in words if word in self.rows and word not in self.function_words]
        return unit_rows(self.units[rows].sum(axis=0)) if rows else None

    def cosine(self, first: str, second: str) -> float | None:
        one, other = self.unit(first), self.unit(second)
        return None if one is None or other is None else float(one @ other)

    def lemmas(self, word: str) -> list[str]:
        """The dictionary's words, other than names and abbreviations, that it may be a form of."""
        if not self.wordnet:
            return []
        return [lemma for lemma, _ in self.wordnet.readings(word) if lemma in self.wordnet.common_words]

    def is_everyday(self, word: str) -> bool:
        return word in self.function_words or bool(self.lemmas(word))

    @cached_property
    def senses(self) -> Callable[[str], dict[int, tuple[int, int]]]:
        """A common word's synsets, with the part of speech and the rank of each."""
        if not (wordnet := self.wordnet):
            return lambda _: {}
        table = wordnet.senses[[LEMMA, SYNSET, PART, RANK]].T[
            np.argsort(wordnet.senses[LEMMA], kind="stable")
        ]
        numbers = {lemma: number for number, lemma in enumerate(wordnet.lemmas)}
        bounds = np.searchsorted(table[:, 0], np.arange(len(wordnet.lemmas) + 1))

        @cache
        def senses_of(lemma: str) -> dict[int, tuple[int, int]]:
            rows = (
                table[bounds[numbers[lemma]] : bounds[numbers[lemma] + 1]].tolist()
                if lemma in numbers
                else ()
            )
            return {synset: (part, rank) for _, synset, part, rank in rows}

        return senses_of

    def share_a_sense(self, first: str, second: str) -> bool:
        own = {synset for lemma in self.lemmas(first) for synset in self.senses(lemma)}
        return any(synset in own for lemma in self.lemmas(second) for synset in self.senses(lemma))

    def gist(self, words: Sequence[str]) -> str:
        """The same for a term's inflections, and whether its words are joined or not."""
        return "".join(self.stem(word) for word in words if word not in self.function_words)
