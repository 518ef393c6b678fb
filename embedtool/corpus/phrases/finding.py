"""Finding phrases from counts, by normalised pointwise mutual information (Bouma 2009).

A candidate starts and ends with a content word, and has only those and linking words between. Its score is
that of its weakest joint: the lowest NPMI of the two candidates or words that it can be cut into.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.corpus.blocks import BREAK
from embedtool.corpus.languages import language_of
from embedtool.corpus.tokenizer import is_word

_OTHER, _LINK, _NUMBER, _CONTENT = range(4)  # a small number may end a phrase, as in `type 2`
_MOST_WORDS = 4
_FEWEST = 10  # occurrences
_LEAST_NPMI = 0.35
_FRAGMENT = 0.8  # a candidate with this share of its occurrences inside one longer one is only its fragment
_SAMPLE_TOKENS, _STRETCH = 1 << 25, 1 << 10
_GUESSED_WORDS, _GUESSED_LETTERS = 100, 4


def find_phrases(
    ids: Array, words: list[str], counts: Array, lang: str, min_count: int
) -> list[tuple[int, ...]]:
    """Each phrase as rows of `words`, which come most frequent first. A long corpus is judged by a sample."""
    sample, kinds = _sample(ids), _kinds(words, lang)
    counts = counts if sample is ids else np.bincount(sample[sample >= 0], minlength=len(words))
    found: dict[tuple[int, ...], int] = {}
    for length in range(2, _MOST_WORDS + 2):  # the longest only expose fragments
        found |= _frequent(sample, kinds, length, max(_FEWEST, min_count) * _FRAGMENT)
    total, kind_of, singles = int(counts.sum()), kinds.tolist(), counts.tolist()

    def count(part: tuple[int, ...]) -> int:
        return int(singles[part[0]] if len(part) == 1 else found.get(part, 0))

    phrases, fragments = [], set()
    for phrase, times in found.items():
        halves = list(_halves(phrase, kind_of))
        chance = max(count(left) * count(right) for left, right in halves) / total**2
        if times / total > chance * (times / total) ** -_LEAST_NPMI:
            fragments |= {part for pair in halves for part in pair if times >= _FRAGMENT * count(part)}
            phrases += [phrase] * (len(phrase) <= _MOST_WORDS and times >= max(_FEWEST, min_count))
    return [phrase for phrase in phrases if phrase not in fragments]


def _sample(ids: Array) -> Array:
    if len(ids) <= _SAMPLE_TOKENS:
        return ids
    starts = np.linspace(0, len(ids) - _STRETCH, _SAMPLE_TOKENS // _STRETCH).astype(np.int64)
    sample: Array = np.lib.stride_tricks.sliding_window_view(ids, _STRETCH)[starts]
    sample[:, -1] = BREAK
    return sample.ravel()


def _kinds(words: list[str], lang: str) -> Array:
    """In an unlisted language, the short among the most frequent words are taken for function words."""
    language = language_of(lang)
    guessed = [word for word in words[:_GUESSED_WORDS] if len(word) <= _GUESSED_LETTERS and is_word(word)]
    listed = dict.fromkeys(language.others.split(), _OTHER)
    listed |= dict.fromkeys(language.links.split() or guessed, _LINK)

    def kind(word: str) -> int:
        if word.isdecimal():
            return _NUMBER if len(word) <= 2 else _OTHER
        return listed.get(word.lower(), _CONTENT if any(map(str.isalpha, word)) else _OTHER)

    return np.array(list(map(kind, words)), np.int8)


def _halves(phrase: tuple[int, ...], kinds: list[int]) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """What stands before and after each joint, less its linking words."""
    places = [place for place, word in enumerate(phrase) if kinds[word] != _LINK]
    for before, after in pairwise(places):
        yield phrase[: before + 1], phrase[after:]


def _frequent(ids: Array, kinds: Array, length: int, fewest: float) -> dict[tuple[int, ...], int]:
    hashes, starts = _candidates(ids, kinds, length)
    _, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
    kept = counts >= fewest
    phrases = ids[starts[firsts[kept], None] + np.arange(length)]
    return dict(zip(map(tuple, phrases.tolist()), counts[kept].tolist(), strict=True))


@kernel
def _candidates(ids: Array, kinds: Array, length: int) -> tuple[Array, Array]:
    """A 64-bit hash of each candidate of this length, and where it starts."""
    hashes, starts = np.empty(len(ids), np.uint64), np.empty(len(ids), np.int32)
    count = run = 0
    for end in range(len(ids)):
        run = run + 1 if ids[end] >= 0 and kinds[ids[end]] != _OTHER else 0
        start = end + 1 - length
        if run >= length and kinds[ids[start]] == _CONTENT and kinds[ids[end]] != _LINK:
            value = np.uint64(0)
            for position in range(start, end + 1):
                value = (value ^ np.uint64(ids[position] + 1)) * np.uint64(0x9E3779B97F4A7C15)
                value ^= value >> np.uint64(29)
            hashes[count], starts[count] = value, start
            count += 1
    return hashes[:count], starts[:count]
