"""Whether two words are known to be opposites, in any of their forms."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from embedtool.graphs.lexicons.wordnet import LEMMA, SYNSET, WordNet

_NEGATED = re.compile(r"(?:non|un|anti)[-_]?")


class Opposites:
    """`pairs` are the user's own. In a wordnet, the synonyms of two antonyms are opposed too."""

    def __init__(self, wordnet: WordNet | None, pairs: Iterable[tuple[str, str]]) -> None:
        self._opposed: dict[str, set[str]] = defaultdict(set)
        members, pairs = defaultdict(list), list(pairs)
        if wordnet:
            for lemma, synset in wordnet.senses[[LEMMA, SYNSET]].T.tolist():
                members[synset].append(wordnet.lemmas[lemma])
            synsets = wordnet.senses[SYNSET][wordnet.antonyms].T.tolist()
            pairs += [(a, b) for first, second in synsets for a in members[first] for b in members[second]]
        for first, second in pairs:
            self._opposed[first.lower()].add(second.lower())
            self._opposed[second.lower()].add(first.lower())
        self._lemmas = cache(lambda word: {word, *dict(wordnet.readings(word) if wordnet else ())})
        self._is_english = wordnet is not None

    def __call__(self, first: str, second: str) -> bool:
        short, long = sorted((first.lower(), second.lower()), key=len)
        prefix = self._is_english and _NEGATED.match(long)
        if prefix and self._lemmas(long[prefix.end() :]) & self._lemmas(short):
            return True
        return any(self._opposed[lemma] & self._lemmas(long) for lemma in self._lemmas(short))
