"""WordNet as a compact table of senses, from which the pairs of any vocabulary follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import compress
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.corpus.blocks import enumerated

BUNDLED = Path(__file__).parents[1] / "data" / "wordnet.npz"
PARTS_OF_SPEECH = "nvar"
LEMMA, SYNSET, PART, RANK, COUNT = range(5)

# The regular endings that WordNet's own morphy undoes, and those that make adverbs of adjectives:
# (ending, the lemma's ending, part of speech).
_ENDINGS = [
    *((ending, base, "n") for ending, base in [("s", ""), ("ves", "f"), ("men", "man"), ("ies", "y")]),
    *((f"{base}es", base, "n") for base in ("s", "x", "z", "ch", "sh")),
    *(("ies", "y", "v"), ("s", "", "v")),
    *((ending, base, "v") for ending in ("es", "ed", "ing") for base in ("", "e")),
    *((ending, base, "a") for ending in ("er", "est") for base in ("", "e")),
    *(("ly", "", "a"), ("ally", "", "a"), ("ily", "y", "a"), ("ly", "le", "a")),
]
_BY_LAST_LETTER = {last: [rule for rule in _ENDINGS if rule[0][-1] == last] for last in ascii_lowercase}
_SHORTEST_STEM = 3


def synset_code(offset: int, part: str) -> int:
    return 4 * offset + PARTS_OF_SPEECH.index(part.replace("s", "a"))


_PHYSICAL_OBJECT = synset_code(2684, "n")  # in WordNet 3.0 and 3.1


def columns(rows: Sequence[Sequence[int]], width: int) -> Array:
    return np.ascontiguousarray(np.array(rows, np.int32).reshape(-1, width).T)


@dataclass(frozen=True)
class WordNet:
    lemmas: list[str]
    senses: Array  # a row for each of LEMMA, SYNSET, PART, RANK (from 0) and COUNT (in tagged text)
    hypernyms: Array  # (2, pairs): a synset and its hypernym, or an adjective's and the head of its cluster
    antonyms: Array  # (2, pairs): senses
    exceptions: list[str]  # irregular forms, as "form part lemma"
    codes: Array = field(default_factory=lambda: np.empty(0, np.int32))  # each synset's `synset_code`

    @classmethod
    @cache
    def bundled(cls) -> "WordNet":
        with np.load(BUNDLED) as table:
            lemmas, exceptions = (
                table[name].tobytes().decode().split("\n") for name in ("lemmas", "exceptions")
            )
            return cls(
                lemmas, table["senses"], table["hypernyms"], table["antonyms"], exceptions, table["codes"]
            )

    def save(self, path: Path) -> None:
        lemmas, exceptions = (
            np.frombuffer("\n".join(x).encode(), np.uint8) for x in (self.lemmas, self.exceptions)
        )
        np.savez_compressed(
            path,
            lemmas=lemmas,
            senses=self.senses,
            hypernyms=self.hypernyms,
            antonyms=self.antonyms,
            exceptions=exceptions,
            codes=self.codes,
        )

    @cached_property
    def evidence(self) -> Array:
        """How common each sense is. Most were never counted, but WordNet lists the commoner first."""
        evidence: Array = self.senses[COUNT] + 1 / (1 + self.senses[RANK])
        return evidence

    @cached_property
    def is_counterpart(self) -> Array:
        """For each pair of antonyms. Two people, animals or things, such as a brother and a sister, are."""
        is_physical = np.isin(
            np.arange(self.senses[SYNSET].max(initial=0) + 1), np.flatnonzero(self.codes == _PHYSICAL_OBJECT)
        )
        while (is_new := is_physical[self.hypernyms[1]] & ~is_physical[self.hypernyms[0]]).any():
            is_physical[self.hypernyms[0, is_new]] = True
        found: Array = is_physical[self.senses[SYNSET][self.antonyms]].all(axis=0)
        return found

    @cached_property
    def is_name(self) -> Array:
        """For each lemma. Capitals show nothing if most lemmas have them, as in German."""
        is_title = np.array([lemma.istitle() for lemma in self.lemmas], bool)
        is_name: Array = is_title & (2 * is_title.sum() < len(is_title))
        return is_name

    @cached_property
    def common_words(self) -> set[str]:
        """The lemmas that are neither names nor abbreviations."""
        return {lemma for lemma in self.lemmas if lemma.islower()}

    @cached_property
    def _lemma_evidence(self) -> dict[str, dict[str, float]]:
        """By part of speech, and by lemma in lower case."""
        numbers, lemmas = enumerated(map(str.lower, self.lemmas))
        totals = {}
        for number, part in enumerate(PARTS_OF_SPEECH):
            is_own = self.senses[PART] == number
            sums = np.bincount(numbers[self.senses[LEMMA, is_own]], self.evidence[is_own])
            totals[part] = dict(zip(compress(lemmas, sums.tolist()), sums[sums > 0].tolist(), strict=True))
        return totals

    @cached_property
    def _irregular(self) -> dict[str, list[tuple[str, str]]]:
        forms: dict[str, list[tuple[str, str]]] = {}
        for form, part, lemma in map(str.split, self.exceptions):
            forms.setdefault(form, []).append((lemma, part))
        return forms

    def readings(self, word: str) -> Iterator[tuple[str, float]]:
        """The lemmas that a lower-case `word` may be a form of, itself too, and the evidence for each."""
        irregular = self._irregular.get(word, [])
        regular = [
            (stem, part)
            for ending, base, part in _BY_LAST_LETTER.get(word[-1:], ())
            if word.endswith(ending)
            and len(stem := word.removesuffix(ending) + base) >= _SHORTEST_STEM
            and all(part != other for _, other in irregular)
        ]
        known = self._lemma_evidence
        own = [(word, part) for part, lemmas in known.items() if word in lemmas]
        for lemma, part in dict.fromkeys(own + irregular + regular):
            if lemma in known[part]:
                yield lemma, known[part][lemma]
