"""What the parsers have in common."""

from abc import ABC, abstractmethod
from dataclasses import replace
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.corpus.blocks import Block, enumerated


class Word(NamedTuple):
    """The columns of CoNLL-U from FORM to DEPREL. An empty or missing value is written as `_`."""

    form: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None
    head: int
    label: str
    text: str = ""  # what it stands for in the text, with the space or the paragraph's LF that follows


def token_texts(token: str, forms: list[str], after: str) -> list[str]:
    """A token's text, shared among its words. The first has all unless they spell it, as do and n't do."""
    if "".join(forms) == token:
        return [*forms[:-1], forms[-1] + after]
    return [token + after, *[""] * (len(forms) - 1)]


class Parsed(NamedTuple):
    block: Block
    piece_starts: Array  # the first sentence of each piece
    splits: int  # cuts that were made inside overlong sentences
    conllu: bytes  # if that was asked for


class Parser(Protocol):
    language: str
    on_gpu: bool

    def trees(self, pieces: list[str], as_conllu: bool = False) -> Parsed: ...


class Teacher(ABC):
    """A parser that the fast one can learn from."""

    language: str
    on_gpu: bool

    @abstractmethod
    def parse(self, pieces: list[str]) -> tuple[list[list[list[Word]]], int]:
        """The sentences of each piece, and the number of cuts that were made inside overlong ones."""

    @abstractmethod
    def segment(self, pieces: list[str]) -> list[str]:
        """Each piece with a space between any two words. No sentence spans an LF in it."""

    def lesson(self, pieces: list[str]) -> list[list[Word]]:
        """The sentences, with parts of speech if the model has them."""
        return list(chain.from_iterable(self.parse(pieces)[0]))

    def trees(self, pieces: list[str], as_conllu: bool = False) -> Parsed:
        parsed, splits = self.parse(pieces)
        sentences = list(chain.from_iterable(parsed))
        labels, names = enumerated(word.label for words in sentences for word in words)
        heads = [word.head and word.head - at for words in sentences for at, word in enumerate(words, 1)]
        block = Block.of([[word.form for word in words] for words in sentences])
        block = replace(block, heads=np.array(heads, np.int32), labels=labels, label_names=names)
        conllu = to_conllu(sentences).encode() if as_conllu else b""
        return Parsed(block, np.cumsum([0, *map(len, parsed)]), splits, conllu)


def to_conllu(sentences: list[list[Word]]) -> str:
    lines = []
    for sentence in sentences:
        for number, (form, lemma, upos, xpos, feats, head, label, _) in enumerate(sentence, 1):
            tags = f"{lemma or '_'}\t{upos or '_'}\t{xpos or '_'}\t{feats or '_'}"
            lines.append(f"{number}\t{form}\t{tags}\t{head}\t{label}\t_\t_\n")
        lines.append("\n")
    return "".join(lines)
