"""The rules of the user's own lexicons and ontologies."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from embedtool.graphs.lexicons.wordnet import LEMMA, SYNSET, WordNet
from embedtool.graphs.synonyms.words import Rule, Words
from embedtool.io.spelling import folded

GIVEN = "given"


def lexicon_rules(pairs: Iterable[tuple[str, str]], name: str) -> Iterator[Rule]:
    """Terms share a rule only if the lexicon pairs each of them with each other."""
    relatives = defaultdict[str, dict[str, None]](dict)
    for first, second in ((folded(one), folded(other)) for one, other in pairs):
        relatives[first][second] = relatives[second][first] = None
    done = set[tuple[str, str]]()
    for term, others in relatives.items():
        for other in (each for each in others if (term, each) not in done and each != term):
            group = [term, other]
            for each in others:
                group += [each] * (each not in group and all(each in relatives[member] for member in group))
            done.update((one, another) for one in group for another in group)
            yield Rule(tuple(group), GIVEN, name, 0)


def ontology_rules(ontology: WordNet, words: Words, name: str) -> Iterator[Rule]:
    """Of each concept whose words the corpus has, less any abbreviation that spells an everyday word."""
    concepts = defaultdict[int, list[str]](list)
    for lemma, concept in ontology.senses[[LEMMA, SYNSET]].T.tolist():
        term = ontology.lemmas[lemma]
        if not (term.isupper() and words.is_everyday(folded(term))):
            concepts[concept].append(folded(term).replace("_", " "))
    for terms in concepts.values():
        if len(set(terms)) > 1 and any(words.rows.keys() >= set(term.split()) for term in terms):
            yield Rule(tuple(dict.fromkeys(terms)), GIVEN, name, 0)
