"""Text as a table with a row a token. A compound has a row for each part, as it has in treebanks."""

import re
import threading
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress, count, islice
from typing import NamedTuple
from zlib import crc32

import numpy as np
import regex

from embedtool.compute.arrays import Array
from embedtool.compute.jit import kernel
from embedtool.corpus.blocks import BREAK, END
from embedtool.corpus.chunks import Chunks
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.io.spelling import HYPHENS, plain

# What features can ask of a token. Saved models know the columns by these names.
COLUMNS = ("word", "suffix", "ending", "prefix", "shape", "hint", "tag", "label", "lefts", "rights", "gap")
WORD, SUFFIX, ENDING, PREFIX, SHAPE, HINT, TAG, LABEL, LEFTS, RIGHTS, GAP = range(len(COLUMNS))
GLUED, SPACE, PARAGRAPH = range(3)  # what follows a token

_LENGTH, _SIGNS = HINT, TAG  # kept in those columns of a form, since no tagger has run yet
_MAX_FORMS = 1_000_000
_DIGIT = regex.compile(r"\d")
_REPEATS = regex.compile(r"(.)\1+")
_LINKS = re.compile(f"[-{HYPHENS}/+#]")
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


def _as_lines(chunks: Iterable[str]) -> str:
    """With END after each. Some signs would take a space after them into their cluster, but none a LF."""
    return f"\n{END}\n".join([*chunks, ""])


def _starts(tokens: list[str]) -> Array:
    lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
    return np.asarray(np.cumsum(lengths) - lengths)


class TokenReader:
    """Describes each distinct form once. Threads may share a reader."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._whole, self._parts = tokenizer, replace(tokenizer, compounds=False)
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._numbers = defaultdict(count().__next__, {END: BREAK})
        self._forms = array("i")
        self._chunks = Chunks(self._encode_each)

    def _encode_each(self, chunks: list[str]) -> Array:
        """For each part, twice its form's number, and one more if it is the first of its token."""
        known, text = len(self._numbers), _as_lines(chunks)
        parts = text.split() if self._whole.tokenized else self._parts.as_written(text)
        numbers = np.fromiter(map(self._numbers.__getitem__, parts), np.int32, len(parts))
        for form in list(islice(reversed(self._numbers), len(self._numbers) - known))[::-1]:
            self._forms.extend(_describe(form))
        found = np.where(numbers < 0, BREAK, 2 * numbers + 1).astype(np.int32)
        if self._whole.compounds and not self._whole.tokenized:
            # Only the chunks with such a sign may have a compound.
            is_linked = np.array([_LINKS.search(chunk) is not None for chunk in chunks])
            places = np.flatnonzero(np.repeat(is_linked, np.diff(np.flatnonzero(numbers < 0), prepend=-1)))
            tokens = self._whole.as_written(_as_lines(compress(chunks, is_linked)))
            found[places] -= ~np.isin(_starts([parts[each] for each in places.tolist()]), _starts(tokens))
        return found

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
