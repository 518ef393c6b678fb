"""The words that get a row, and the stems whose rows they are the sums of."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import Array
from embedtool.corpus.blocks import enumerated
from embedtool.corpus.stems import Sequences, Stems
from embedtool.corpus.tokenizer import Tokenizer

_MOST_WORDS = 80_000  # spellings. BM25 finds the rarer ones
_ENDINGS, _LEAST_ENDED = 24, 5  # how many are kept, and the words that each must end


class Vocabulary:
    """`texts` has each text as numbers of `stems`, and `parts` each of the `keys`, with its own stem first.

    Each part of a word is a key too. So is a stem that recurs, since an unseen form starts with it.
    """

    def __init__(self, texts: Iterable[str], rules: Tokenizer, earlier: Sequence[str] = ()) -> None:
        """The `earlier` keys stay, in their order."""
        stems = Stems(rules)
        sequences, words = stems.numbered(
            each if stems.is_verbatim else each.replace("_", " ") for each in texts
        )
        counts, made_of = np.bincount(sequences.ids, minlength=len(words)), dict[str, list[str]]()
        for number in np.argsort(-counts, kind="stable")[:_MOST_WORDS].tolist():
            if keys := stems.keys(words[number]):
                made_of.setdefault(keys[0], keys)  # its commonest capitals say what its parts are
        made_of = {key: made_of.get(key) or stems.keys(key) or [key] for key in earlier} | made_of
        for part in dict.fromkeys(chain.from_iterable(made_of.values())):
            made_of.setdefault(part, [part])
        own, self.stems = enumerated(map(stems.stem, made_of))
        numbers = dict(zip(made_of, own.tolist(), strict=True))
        parts = {key: [numbers[part] for part in keys] for key, keys in made_of.items()}

        def stems_of(word: str) -> list[int]:
            return parts.get(stems.key(word)) or [numbers[key] for key in stems.keys(word) if key in numbers]

        self.texts = sequences.expanded(Sequences.of(list(map(stems_of, words))))
        self.counts = np.bincount(self.texts.ids, minlength=len(self.stems))
        ends = Counter(
            key.removeprefix(self.stems[n]) for key, n in numbers.items() if key.startswith(self.stems[n])
        )
        self.endings = [end for end, n in ends.most_common(_ENDINGS) if end.isalpha() and n >= _LEAST_ENDED]
        for number in np.flatnonzero(self.counts > 1).tolist():
            if self.stems[number].isalpha():
                parts.setdefault(self.stems[number], [number])
        self.keys, self.parts = list(parts), Sequences.of(list(parts.values()))

    @property
    def own_stems(self) -> Array:
        return np.asarray(self.parts.ids[self.parts.bounds[:-1]])

    def commonest_keys(self) -> Array:
        """Of each stem."""
        return np.unique(self.own_stems, return_index=True)[1]

    def bags(self, sequences: Sequences) -> csr_array:
        """How often each has each stem."""
        entries = (
            np.ones(len(sequences.ids), np.float32),
            sequences.ids.copy(),
            sequences.bounds.astype(np.int32),
        )
        bags = csr_array(entries, shape=(len(sequences.bounds) - 1, len(self.stems)))
        bags.sum_duplicates()
        return bags
