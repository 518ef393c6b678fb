"""How a corpus differs from general English: its typical terms, and its frequencies as a whole."""

import math
from collections import defaultdict

from embedtool.corpus.languages import language_of
from embedtool.corpus.stems import Stems
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.graphs.lexicons.wordnet import WordNet
from embedtool.vectors import Vectors

_CANDIDATES, _SHORTEST, _COMPARED = 3000, 5, 5000
_PRIOR = 10  # added to WordNet's counts, which come from a small corpus


def typical_terms(vectors: Vectors, count: int) -> list[str]:
    """The most typical first, with one form of each. In other languages, the frequent content words."""
    tokenizer, wordnet = vectors.tokenizer, WordNet.bundled()
    function_words = language_of(tokenizer.lang if tokenizer else "en").function_words

    def typicality(row: int) -> tuple[bool, bool, float]:
        word = vectors.words[row].lower()
        frequency = 1 / (row + _CANDIDATES / 10) if vectors.counts is None else vectors.counts[row]
        general = sum(evidence for _, evidence in wordnet.readings(word))
        is_content = word[:1].isalpha() and word not in function_words
        return is_content, len(word) >= _SHORTEST, frequency / (general + _PRIOR)

    rows = sorted(range(min(len(vectors), _CANDIDATES)), key=typicality, reverse=True)
    stem, firsts = Stems(tokenizer or Tokenizer()).stem, dict[str, str]()
    for row in rows:
        firsts.setdefault(stem(vectors.words[row]), vectors.words[row])
    return list(firsts.values())[:count]


def likeness(vectors: Vectors, wordnet: WordNet) -> float:
    """From 0 to 1, how alike the frequencies of content words are in the corpus and in WordNet's counts.

    It is the Bhattacharyya coefficient, over the lemmas of the corpus's frequent words.
    """
    function_words, own = language_of("en").function_words, defaultdict[str, float](float)
    for row in vectors.by_frequency[:_COMPARED].tolist():
        word = vectors.words[row].lower()
        if word not in function_words and (readings := list(wordnet.readings(word))):
            own[max(readings, key=lambda reading: reading[1])[0]] += vectors.counts_or_ranks[row]
    general = [sum(evidence for each, evidence in wordnet.readings(lemma) if each == lemma) for lemma in own]
    products = sum(math.sqrt(one * other) for one, other in zip(own.values(), general, strict=True))
    return products / math.sqrt(sum(own.values()) * sum(general)) if own else 1
