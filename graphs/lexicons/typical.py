"""The terms that mark a corpus: frequent in it, and not in general English."""

from embedtool.corpus.languages import language_of
from embedtool.corpus.stems import Stems
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.graphs.lexicons.wordnet import WordNet
from embedtool.vectors import Vectors

_CANDIDATES, _SHORTEST = 3000, 5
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
