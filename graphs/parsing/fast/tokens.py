"""Text as a table with a row a token. A compound has a row for each part, as it has in treebanks."""

import threading
from array import array
from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

import numpy as np
import regex

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.corpus.blocks import BREAK
from embedtool.corpus.chunks import Chunks
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.io.spelling import plain

# What features can ask of a token. Saved models know the columns by these names.
COLUMNS = ("word", "suffix", "ending", "prefix", "shape", "hint", "tag", "label", "lefts", "rights", "gap")
WORD, SUFFIX, ENDING, PREFIX, SHAPE, HINT, TAG, LABEL, LEFTS, RIGHTS, GAP = range(len(COLUMNS))
GLUED, SPACE, PARAGRAPH = range(3)  # what follows a token

_LENGTH, _SIGNS = HINT, TAG  # kept in those columns of a form, since no tagger has run yet
_MAX_FORMS = 1_000_000
_DIGIT = regex.compile(r"\d")
_REPEATS = regex.compile(r"(.)\1+")
_ALIKE = str.maketrans("“”„‘–", '"""\'-')
_BLANK, _LF = b" \n"


class Tokens(NamedTuple):
    rows: Array  # the columns up to TAG
    starts: Array  # in the text's UTF-8
    lengths: Array
    is_word: Array  # or else a sign
    ends_in_sign: Array
    follows: Array  # GLUED, SPACE or PARAGRAPH
    is_first: Array  # or else it goes on with a compound


class _Kinds(dict[int, str]):
    """For `str.translate`: X for a capital, x for another letter, d for a digit. A sign stands for itself."""

    def __missing__(self, code: int) -> str:
        sign = chr(code)
        kind = "X" if sign.isupper() else "x" if sign.isalpha() else "d" if sign.isnumeric() else sign
        return self.setdefault(code, kind)


_KINDS = _Kinds()


def _describe(form: str) -> list[int]:
    """The form's row. Numbers of one pattern are one word, since they play one part."""
    text = form if form.isascii() else plain(form).translate(_ALIKE)
    word = text.lower()
    if text.isascii() and text.isalpha() and text[1:].islower():  # most forms, without the patterns
        shape = "x" if text[0].islower() else "Xx"
    else:
        word, shape = _DIGIT.sub("0", word), _REPEATS.sub(r"\1", text.translate(_KINDS))[:6]
    hashes = [crc32(part.encode()) >> 1 for part in (word, word[-3:], word[-2:], word[:3], shape)]
    return [*hashes, len(form.encode()), text[0].isalnum() + 2 * (not text[-1].isalnum())]


class TokenReader:
    """Describes each distinct form once. Threads may share a reader."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._whole, self._parts = tokenizer, replace(tokenizer, compounds=False)
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._numbers: dict[str, int] = {}
        self._forms = array("i")
        self._chunks = Chunks(self._encode_each)

    def _encode_each(self, chunks: list[str]) -> Array:
        return np.array([number for chunk in chunks for number in (*self._encode(chunk), BREAK)], np.int32)

    def _encode(self, chunk: str) -> list[int]:
        """For each part, twice its form's number, and one more if it is the first of its token."""
        if self._whole.tokenized:
            return [2 * self._number(form) + 1 for form in chunk.split()]
        parts = self._parts.offsets(chunk)
        firsts = dict(self._whole.offsets(chunk) if len(parts) > 1 else parts)
        return [2 * self._number(chunk[start:end]) + (start in firsts) for start, end in parts]

    def _number(self, form: str) -> int:
        if form not in self._numbers:
            self._numbers[form] = len(self._numbers)
            self._forms.extend(_describe(form))
        return self._numbers[form]

    def read(self, data: Array) -> Tokens:
        """`data` is UTF-8 in which one space or LF is all that can stand between tokens. It ends in LF."""
        with self._lock:
            if len(self._numbers) > _MAX_FORMS:
                self._forget()
            numbers = self._chunks.encode(data)
            numbers = numbers[numbers >= 0]
            rows = np.asarray(self._forms).reshape(-1, TAG + 1).take(numbers >> 1, axis=0)
        lengths, (ends_in_sign, is_word) = rows[:, _LENGTH].copy(), np.divmod(rows[:, _SIGNS], 2)
        rows[:, HINT:] = 0
        starts, follows = _place(data, lengths)
        return Tokens(rows, starts, lengths, is_word > 0, ends_in_sign > 0, follows, numbers & 1 > 0)


@kernel
def _place(data: Array, lengths: Array) -> tuple[Array, Array]:
    starts, follows = np.empty(len(lengths), np.int64), np.empty(len(lengths), np.int8)
    position = 0
    for token in range(len(lengths)):
        starts[token] = position
        position += lengths[token]
        after = data[position]
        follows[token] = SPACE if after == _BLANK else PARAGRAPH if after == _LF else GLUED
        position += follows[token] != GLUED
    return starts, follows
