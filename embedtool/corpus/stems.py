"""Texts as stems, by which a word matches its other forms and the parts of identifiers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from typing import NamedTuple, Self

import numpy as np
import regex
import Stemmer

from embedtool.compute.arrays import Array
from embedtool.corpus.blocks import BREAK, END
from embedtool.corpus.chunks import Chunks, as_text, expand
from embedtool.corpus.languages import language_code
from embedtool.corpus.tokenizer import Tokenizer, is_word
from embedtool.io.spelling import folded

_PART = regex.compile(r"\p{Lu}{2,}s?(?!\p{Ll})|\p{Lu}?\p{Ll}[\p{Ll}\p{M}]*|\p{Lu}|[\p{L}\p{M}]+|\d+")
_LONGEST = 100  # characters. A longer token is no word, but such as an encoded image
_AT_ONCE = 1000  # texts


class Sequences(NamedTuple):
    """Many lists of numbers in one array."""

    ids: Array
    bounds: Array

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> Self:
        return cls(np.fromiter(chain.from_iterable(lists), np.int32), np.cumsum([0, *map(len, lists)]))

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    def expanded(self, table: "Sequences") -> "Sequences":
        """With each number replaced by its list in `table`."""
        ends = np.append(0, np.cumsum(table.lengths.astype(np.int32)[self.ids]))
        return Sequences(expand(self.ids, table.bounds.astype(np.int32), table.ids), ends[self.bounds])


class Stems:
    """Snowball's, for the languages that it knows. Lists of tokens are their own stems."""

    def __init__(self, rules: Tokenizer, signs: bool = False) -> None:
        """With `signs`, they count as words."""
        self.is_verbatim, cased = rules.is_verbatim, replace(rules, keep_case=True)
        self.words = cased.tokens if signs else cased.words  # with their capitals, which show the parts
        try:
            self._stem = Stemmer.Stemmer(language_code(rules.lang), 0).stemWord
        except KeyError:
            self._stem = str

    def key(self, word: str) -> str:
        return word if self.is_verbatim else folded(word)

    def stem(self, key: str) -> str:
        return key if self.is_verbatim else self._stem(key) or key

    def keys(self, word: str) -> list[str]:
        """The word's own, and then those of its parts: `readfile`, `read` and `file` for `readFile`."""
        if len(word) > _LONGEST or not (self.is_verbatim or is_word(word)):
            return []
        if self.is_verbatim or (word.isalpha() and (len(word) == 1 or word[1:].islower())):
            return [self.key(word)]
        parts = _PART.findall(word) if any(map(str.isalpha, word)) else []
        return [folded(word), *map(folded, parts if parts != [word] else [])]

    def numbered(self, texts: Iterable[str]) -> tuple[Sequences, list[str]]:
        """The words of each text as numbers, and the words in the order of their numbers."""
        numbers, stream = defaultdict(count().__next__, {END: BREAK}), iter(texts)
        chunks = Chunks(lambda new: np.fromiter(map(numbers.__getitem__, self.words(as_text(new))), np.int32))
        parts = [np.zeros(0, np.int32)]
        while some := list(islice(stream, _AT_ONCE)):
            text = "".join(each.replace("\n", " ").replace(END, " ") + "\n" for each in some)
            parts.append(chunks.encode(np.frombuffer(text.encode(errors="replace"), np.uint8)))
        ends = np.flatnonzero((ids := np.concatenate(parts)) == BREAK)
        return Sequences(ids[ids != BREAK], np.append(0, ends - np.arange(len(ends)))), list(numbers)[1:]
