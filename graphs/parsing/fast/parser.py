"""From pieces of text to trees and their CoNLL-U, with no Python object for a token."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.corpus.blocks import Block
from embedtool.corpus.interner import Interner
from embedtool.corpus.phrases.trees import merge_words
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.graphs.parsing.fast.model import Model
from embedtool.graphs.parsing.fast.tokens import TokenReader
from embedtool.graphs.parsing.parser import Parsed, Teacher

_NO_TAGS = np.frombuffer(b"\t_\t_\t_\t_\t", np.uint8)
_LAST_COLUMNS = "\t_\t_\n"
_TAB, _LF, _ZERO = b"\t\n0"


class FastParser:
    """Threads may share one, unless a `segmenter` finds its words."""

    def __init__(
        self, model: Model, tokenized: bool, segmenter: Teacher | None = None, compounds: bool = True
    ) -> None:
        self.language, self._model, self._segmenter = model.language, model, segmenter
        self.on_gpu = segmenter is not None and segmenter.on_gpu
        tokenized = tokenized or segmenter is not None
        self._reader = TokenReader(Tokenizer(lang=model.language, compounds=compounds, tokenized=tokenized))
        endings = [f"\t{label}{_LAST_COLUMNS}".encode() for label in ("root", *model.labels)]
        self._endings = np.frombuffer(b"".join(endings), np.uint8)
        self._offsets = np.cumsum([0, *map(len, endings)])

    def trees(self, pieces: list[str], as_conllu: bool = False) -> Parsed:
        lines = self._segmenter.segment(pieces) if self._segmenter else pieces
        encoded = [f"{line}\n".encode() if line else b"" for line in lines]
        data = np.frombuffer(b"".join(encoded), np.uint8)
        tokens = self._reader.read(data)
        sentences = self._model.split(tokens)
        heads, labels = self._model.parse(tokens.rows, sentences)
        tops, heads = merge_words(heads, tokens.is_first)
        firsts = np.flatnonzero(tokens.is_first)
        starts, lengths = tokens.starts[firsts], np.add.reduceat(tokens.lengths, firsts)
        sentences = np.searchsorted(firsts, sentences)
        labels, (ids, forms) = labels[tops], Interner().add(data, starts, starts + lengths)
        block = Block(
            forms, ids, np.diff(sentences).ravel(), heads, labels + 1, ["root", *self._model.labels]
        )
        piece_starts = np.searchsorted(starts[sentences[:, 0]], np.cumsum([0, *map(len, encoded)]))
        if not as_conllu:
            return Parsed(block, piece_starts, 0, b"")
        text = _write(data, starts, lengths, sentences, heads, labels, self._endings, self._offsets)
        return Parsed(block, piece_starts, 0, text.tobytes())


@inlined
def _copy(text: Array, at: int, source: Array, start: int, end: int) -> int:
    for offset in range(end - start):
        text[np.uint64(at + offset)] = source[np.uint64(start + offset)]
    return at + end - start


@inlined
def _number(text: Array, at: int, value: int) -> int:
    end, power = at + 1, 10
    while power <= value:
        end, power = end + 1, power * 10
    for position in range(end - 1, at - 1, -1):
        text[position], value = _ZERO + value % 10, value // 10
    return end


@kernel
def _write(
    data: Array,
    starts: Array,
    lengths: Array,
    sentences: Array,
    heads: Array,
    labels: Array,
    endings: Array,
    offsets: Array,
) -> Array:
    """A label's ending is the rest of its line. The root's comes first."""
    room = 2 * 10 + 2 + len(_NO_TAGS) + np.diff(offsets).max()  # two numbers, a tab and a blank line
    text, at = np.empty(len(data) + room * len(starts), np.uint8), 0
    for sentence in range(len(sentences)):
        first = sentences[sentence, 0]
        for token in range(first, sentences[sentence, 1]):
            at = _number(text, at, token - first + 1)
            text[at] = _TAB
            at = _copy(text, at + 1, data, starts[token], starts[token] + lengths[token])
            at = _copy(text, at, _NO_TAGS, 0, len(_NO_TAGS))
            at = _number(text, at, token + heads[token] - first + 1 if heads[token] else 0)
            at = _copy(text, at, endings, offsets[labels[token] + 1], offsets[labels[token] + 2])
        text[at] = _LF
        at += 1
    return text[:at]
