"""What every ontology comes down to, and its table of senses."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import regex

from embedtool.graphs.lexicons.wordnet import SYNSET, WordNet, columns, synset_code

_PRINCETON = re.compile(r"(?:^|-)(\d{8})-([nvasr])$")
_UNWRITTEN = regex.compile(
    r"""[\p{Hebrew}&&\p{Mn}] | ^!(?=\p{Hebrew})   # points, and the Hebrew wordnet's flag on a lemma
    | [\u064b-\u0652\u0670\u0640]                 # Arabic vowel marks, and the stroke that stretches a word
    | (?<=\p{Cyrillic})\u0301                     # stress
    | (?<=\p{Han})\+(?=\p{Han})                   # the joint before a Chinese suffix
    """,
    regex.VERBOSE | regex.VERSION1,
)
_PARTICLE = re.compile(r"\+[的地]$")  # which most segmenters of Chinese make a word of its own


@dataclass(frozen=True)
class Concepts:
    """Pairs name concepts by their identifiers."""

    labels: list[tuple[str, str]]  # a concept and one of its terms
    broader: list[tuple[str, str]] = field(default_factory=list)
    opposed: list[tuple[str, str]] = field(default_factory=list)
    forms: list[tuple[str, str]] = field(default_factory=list)  # an inflected form and its term


def with_princeton_relations(concepts: Concepts) -> Concepts:
    """Relate as WordNet 3.0 does the concepts that are named after its synsets, such as 02084071-n."""
    wordnet, names = WordNet.bundled(), {}
    synsets = {code: number for number, code in enumerate(wordnet.codes.tolist())}
    for concept, _ in concepts.labels:
        if found := _PRINCETON.search(concept):
            names[synsets.get(synset_code(int(found[1]), found[2]))] = concept

    def named(pairs: Iterable[list[int]]) -> list[tuple[str, str]]:
        return [(names[a], names[b]) for a, b in pairs if a in names and b in names]

    opposed = named(wordnet.senses[SYNSET][wordnet.antonyms].T.tolist())
    return replace(concepts, broader=named(wordnet.hypernyms.T.tolist()), opposed=concepts.opposed + opposed)


def unmarked(term: str) -> str:
    """Without the marks that dictionaries write, and running text leaves out."""
    return term if term.isascii() else str(_UNWRITTEN.sub("", unicodedata.normalize("NFC", term)))


def tabulate(concepts: Concepts) -> WordNet:
    """All senses of a term count alike, since only the corpus can tell which are common."""
    lemmas: dict[str, int] = {}
    numbers: dict[str, int] = {}
    firsts: dict[str, int] = {}
    senses: list[list[int]] = []
    for concept, term in dict.fromkeys(
        (concept, unmarked(" ".join(term.split())))
        for concept, label in concepts.labels
        for term in (label, _PARTICLE.sub("", label))
    ):
        if term:
            firsts.setdefault(concept, len(senses))
            senses.append(
                [lemmas.setdefault(term, len(lemmas)), numbers.setdefault(concept, len(numbers)), 0, 0, 0]
            )
    broader = {(numbers[a], numbers[b]) for a, b in concepts.broader if a in numbers and b in numbers}
    opposed = {(firsts[a], firsts[b]) for a, b in concepts.opposed if a in firsts and b in firsts}
    forms = [
        f"{form} n {term}".lower()
        for form, term in (map(unmarked, pair) for pair in concepts.forms)
        if len(f"{form} {term}".split()) == 2
    ]
    return WordNet(
        list(lemmas), columns(senses, 5), columns(sorted(broader), 2), columns(sorted(opposed), 2), forms
    )
