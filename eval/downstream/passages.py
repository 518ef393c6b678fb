"""The sentences of a context that share most with a question, and what marks their tokens."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from embedtool.annotations.document import Document
from embedtool.compute.arrays import Array
from embedtool.corpus.tokenizer import is_word
from embedtool.eval.downstream.squad import Question

FEATURES = 14
_STEM = 5  # letters
_READ, _TRAINED = 3, 2  # sentences
_LONGEST = 150  # tokens of a sentence, or of a question
_RUN = 4  # the most tokens in the baseline's answer


class Passage(NamedTuple):
    question: list[str]
    tokens: list[str]
    offsets: list[tuple[int, int]]  # in the context
    sentences: Array  # each token's
    features: Array
    answer: tuple[int, int] | None  # its first and last token


def _stem(token: str) -> str:
    return token.lower()[:_STEM]


class Passages:
    """A word weighs by how few of the training contexts have it."""

    def __init__(self, train: Sequence[Question]) -> None:
        self._cut = lru_cache(maxsize=None)(lambda text: Document.from_text("", text))
        contexts = {each.context for each in train}
        seen = Counter(stem for text in contexts for stem in set(map(_stem, self._cut(text).tokens)))
        self._weights = {stem: 1 - math.log(n + 1) / math.log(len(contexts) + 2) for stem, n in seen.items()}

    def of(self, asked: Question, is_training: bool = False) -> Passage:
        """For training, the answer's sentence is among them, and the passage is shorter."""
        document, question = self._cut(asked.context), Document.from_text("", asked.text).tokens[:_LONGEST]
        tokens, wanted = document.tokens, {_stem(word) for word in question if is_word(word)}
        stems = list(map(_stem, tokens))
        weights = np.array([self._weights.get(stem, 1.0) * (stem in wanted) for stem in stems])
        parts = [
            range(first, min(first + _LONGEST, part.stop))
            for part in document.sequences("sentence")
            for first in range(part.start, part.stop, _LONGEST)
        ]
        overlaps = np.array([sum({stems[at]: weights[at] for at in part}.values()) for part in parts])
        end = asked.start + len(asked.answers[0])
        inside = [
            at for at, span in enumerate(document.offsets) if span[1] > asked.start >= 0 and span[0] < end
        ]
        order = np.argsort(-overlaps, kind="stable").tolist()
        if is_training:
            needed = [number for number, part in enumerate(parts) if any(at in part for at in inside)]
            order = list(dict.fromkeys(needed + order))[: max(_TRAINED, len(needed))]
        chosen = sorted(order if is_training else order[:_READ])
        places = [at for number in chosen for at in parts[number]]
        sentences = np.repeat(chosen, [len(parts[number]) for number in chosen])
        kept, counts = [tokens[at] for at in places], Counter(stems)
        lowered, pairs = {word.lower() for word in question}, set(zip(*_neighbours(question), strict=True))
        in_pair = np.array([False, *(pair in pairs for pair in zip(*_neighbours(kept), strict=True)), False])
        columns = [
            [token in question for token in kept],
            [token.lower() in lowered for token in kept],
            weights[places],
            in_pair[1:] | in_pair[:-1],
            *(np.convolve(weights, np.ones(2 * reach + 1) / reach)[reach:][places] for reach in (3, 8)),
            overlaps[sentences] / max(overlaps.max(), 1e-6),
            overlaps[sentences] / 3,
            [1 / counts[stems[at]] for at in places],
            [self._weights.get(stems[at], 1.0) for at in places],
            [token[0].isupper() for token in kept],
            [token[0].isdigit() for token in kept],
            [token.isdigit() and len(token) == 4 for token in kept],
            np.diff(sentences, prepend=-1) > 0,
        ]
        answer = (places.index(inside[0]), places.index(inside[-1])) if is_training and inside else None
        offsets = [document.offsets[at] for at in places]
        return Passage(question, kept, offsets, sentences, np.array(columns, np.float32).T.copy(), answer)


def _neighbours(tokens: list[str]) -> tuple[list[str], list[str]]:
    stems = list(map(_stem, tokens))
    return stems[:-1], stems[1:]


def by_overlap(passage: Passage) -> tuple[int, int]:
    """The baseline: rare words that the question lacks, where its own words are thickest."""
    _, is_asked, _, _, _, near, overlap, _, _, rarity, *_ = passage.features.T
    is_free = (is_asked == 0) & (rarity > 0.3) & np.array(list(map(is_word, passage.tokens)))
    first = last = int(np.argmax(is_free * (1 + overlap + near * rarity)))
    while first and is_free[first - 1] and last - first + 1 < _RUN:
        first -= 1
    while last + 1 < len(is_free) and is_free[last + 1] and last - first + 1 < _RUN:
        last += 1
    return first, last
