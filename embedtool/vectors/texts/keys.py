"""Which rows the words of a text stand for. `known.py` and the model2vec export follow the same rules."""

from dataclasses import replace
from functools import cached_property

from embedtool.corpus.blocks import DROPPED
from embedtool.corpus.phrases.terms import spellings
from embedtool.corpus.tokenizer import Tokenizer, is_word
from embedtool.io.spelling import folded

LONGEST_FORM = 100  # characters of a word that text vectors take apart


class Keys:
    def __init__(
        self, index: dict[str, int], made_by: Tokenizer | None, endings: list[str] | None = None
    ) -> None:
        """`rows` has the keys as `rules` spell them, and `phrases` the row for each run of rows.

        Only text vectors have `endings`. To them `_` is a space, so that any identifier is its words.
        """
        self.endings = sorted(endings or (), key=len, reverse=True)
        self.splits_identifiers = endings is not None and not (made_by and made_by.is_verbatim)
        rules = replace(made_by or Tokenizer(), keep_case=True)
        joined = [key for key in index if "_" in key[1:-1]] if made_by and endings is None else []
        runs = {run: key for key in joined for run in spellings(key, rules) if index.keys() >= set(run)}
        self.phrases = {tuple(index[word] for word in run): index[key] for run, key in runs.items()}
        keep_case = (not made_by or made_by.keep_case) and any(key != key.lower() for key in index)
        self.rules = replace(rules, keep_case=keep_case)
        self._parts = replace(self.rules, compounds=False, tokenized=False)
        self.edges = "" if rules.tokenized else '"()[]{}.,;:!?%$'  # of a chunk, which end a phrase
        self.rows: dict[str, int] = {}
        for key, row in index.items():
            if (text := self.rules.spelt(key)).strip(self.edges):
                self.rows.setdefault(text, index.get(text, row))

    @cached_property
    def caseless(self) -> dict[str, int]:
        """For a word whose capitals are no key's: the key in lower case, or else the first."""
        if not self.rules.keep_case:
            return self.rows
        return {(lower := folded(key)): self.rows.get(lower, row) for key, row in reversed(self.rows.items())}

    def tokens(self, text: str) -> list[str]:
        """A key between spaces stays whole, even if the tokeniser would cut it."""
        found: list[str] = []
        for chunk in self.rules.spelt(text.replace("\ufeff", "")).split():
            if (core := chunk.strip(self.edges)) in self.rows:
                found += filter(None, chunk.partition(core))
            else:
                found += self.rules.tokens(chunk)
        return found

    def knows(self, text: str) -> bool:
        """Whether any word of it has a row."""
        tokens = self.tokens(text.replace("_", " ") if self.splits_identifiers else text)
        return any(row != DROPPED for token in tokens for row in self.rows_of(token))

    def rows_of(self, token: str) -> list[int]:
        """A compound with no key is its parts."""
        if (row := self._row(token)) != DROPPED or not is_word(token):
            return [row]
        return list(map(self._inflected if self.endings else self._row, self._parts.words(token)))

    def _inflected(self, word: str) -> int:
        """The longest key that it starts with, if only endings follow. This is WordPiece's rule."""
        sizes = range(len(word) if len(word) <= LONGEST_FORM else 0, 0, -1)
        at = size = next((size for size in sizes if word[:size] in self.rows), 0)
        while size and (ending := next((each for each in self.endings if word.startswith(each, at)), "")):
            at += len(ending)
        return self.rows[word[:size]] if at == len(word) else DROPPED

    def _row(self, word: str) -> int:
        return self.rows[word] if word in self.rows else self.caseless.get(folded(word), DROPPED)
