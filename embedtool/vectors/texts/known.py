"""Text as rows of a fixed vocabulary.

Compiled code settles each chunk between spaces that is a key, or is made of plain words and numbers, once its
brackets and stops are taken off. Only the others need the tokeniser. A key is known by a hash of 64 bits.
"""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.compute.simd import preload
from embedtool.corpus.blocks import BREAK, DROPPED
from embedtool.corpus.interner import as_words, hash_of, slot_of
from embedtool.corpus.languages import language_of
from embedtool.vectors.texts.keys import LONGEST_FORM, Keys

_OPEN = -3  # a chunk that was not settled
_EDGE, _SPACE, _PLAIN = 1, 2, 3
_HYPHEN, _APOSTROPHE, _S, _STOP, _COMMA, _ZERO, _NINE = b"-'s.,09"
_CUT = "cannot"  # the one plain word that is two tokens
_AHEAD = 16  # chunks


class Known:
    def __init__(self, keys: Keys, drops: bool) -> None:
        """It `drops` plain words with no key."""
        rules, language = keys.rules, language_of(keys.rules.lang)
        splits = drops and rules.compounds and not (rules.tokenized or language.elided or language.detached)
        table = _table_of([*keys.rows, _CUT], [*keys.rows.values(), _OPEN])
        endings = _table_of(keys.endings, [1] * len(keys.endings))
        kinds = np.zeros(256, np.uint8)
        kinds[list(keys.edges.encode())] = _EDGE
        kinds[list(b"\0 \t\n\v\f\r")] = _SPACE
        kinds[[byte for byte in range(128) if chr(byte).isalnum()]] = _PLAIN * drops
        self._rules = table, endings, kinds, 0 if rules.keep_case else 32, splits

    def scan(self, data: Array) -> tuple[Array, Array]:
        """The ids of UTF-8 texts that each end in NUL, and the chunks that are left open, one a line."""
        return _scan(data, *self._rules)


def _table_of(keys: list[str], rows: list[int]) -> Array:
    words = [key.encode(errors="replace") for key in keys]
    table, bounds = np.zeros((2 << len(words).bit_length(), 2), np.int64), np.cumsum([0, *map(len, words)])
    _fill(table, as_words(np.frombuffer(b"".join(words), np.uint8)), bounds, np.array(rows, np.int64))
    return table


@kernel
def _fill(table: Array, words: Array, bounds: Array, rows: Array) -> None:
    for key in range(len(rows)):
        value = hash_of(words, bounds[key], bounds[key + 1])
        slot = slot_of(table, value, value)
        if not table[slot, 0]:
            table[slot, 0], table[slot, 1] = value, rows[key]


@inlined
def _row(table: Array, value: int, otherwise: int) -> int:
    slot = slot_of(table, value, value)
    return int(table[slot, 1] if table[slot, 0] else otherwise)


@inlined
def _form(words: Array, table: Array, endings: Array, start: int, end: int) -> int:
    """The row of a plain word, by the rule of `Keys._inflected` if there are `endings`."""
    row, at = _row(table, hash_of(words, start, end), DROPPED), end
    while row == DROPPED and at > start + 1 and len(endings) > 2 and end - start <= LONGEST_FORM:
        at -= 1
        row = _row(table, hash_of(words, start, at), DROPPED)
    last = end
    while row >= 0 and at < last:
        if _row(endings, hash_of(words, at, last), 0):
            at, last = last, end
        else:
            last -= 1
    return row if at == end or row == _OPEN else DROPPED


@inlined
def _in_number(text: Array, at: int) -> bool:
    return bool(_ZERO <= text[at - 1] <= _NINE and _ZERO <= text[at + 1] <= _NINE)


@inlined
def _add_parts(
    text: Array,
    words: Array,
    table: Array,
    endings: Array,
    kinds: Array,
    splits: bool,
    start: int,
    end: int,
    ids: Array,
) -> int:
    """Write the ids of a chunk with no key, such as 2,000-yard's. Their number, or 0 if it is left open."""
    is_possessive = end - start > 2 and text[end - 2] == _APOSTROPHE and text[end - 1] == _S
    last, first, count = end - 2 * (is_possessive and splits), start, 0
    whole = _row(table, hash_of(words, start, last), DROPPED)
    for at in range(start, last + 1):
        if at == last or (text[at] == _HYPHEN and splits and not _in_number(text, at)):
            ids[count] = _form(words, table, endings, first, at)
            if first == at or ids[count] == _OPEN:
                return 0
            first, count = at + 1, count + 1
        elif kinds[text[at]] != _PLAIN and not (
            (text[at] == _STOP or text[at] == _COMMA) and splits and _in_number(text, at)
        ):
            return 0
    if whole != DROPPED:
        ids[0], count = whole, 1
    if last < end:
        ids[count], count = _row(table, hash_of(words, last, end), _OPEN), count + 1
    return 0 if ids[count - 1] == _OPEN else count


@kernel
def _scan(
    data: Array, table: Array, endings: Array, kinds: Array, lowering: int, splits: bool
) -> tuple[Array, Array]:
    lower, spaces, chunks = np.zeros(len(data) // 8 * 8 + 24, np.uint8), np.empty(len(data) + 1, np.int32), 0
    for at in range(len(data)):
        lower[at] = data[at] + (lowering if 65 <= data[at] <= 90 else 0)
    spaces[0] = -1
    for at in range(len(data)):
        spaces[np.uint64(chunks + 1)], chunks = at, chunks + (kinds[data[at]] == _SPACE)
    words, cores = lower.view(np.uint64), np.empty((chunks + _AHEAD, 3), np.int64)
    for chunk in range(chunks):
        start, end = spaces[chunk] + 1, spaces[chunk + 1] + 0
        while kinds[data[np.uint64(start)]] == _EDGE:
            start += 1
        while end > start and kinds[data[np.uint64(end - 1)]] == _EDGE:
            end -= 1
        cores[chunk, 0], cores[chunk, 1], cores[chunk, 2] = start, end, hash_of(words, start, end)
    ids, rest = np.empty(4 * chunks + len(data), np.int32), np.empty(len(data), np.uint8)
    count = size = 0
    for chunk in range(chunks):
        preload(table, 2 * (cores[chunk + _AHEAD, 2] & (len(table) - 1)))
        first, last, start, end = spaces[chunk] + 1, spaces[chunk + 1], cores[chunk, 0], cores[chunk, 1]
        ids[count], count = DROPPED, count + (start > first)
        ids[count], found = _row(table, cores[chunk, 2], _OPEN), int(end > start)
        if found and ids[count] == _OPEN:
            found = _add_parts(lower, words, table, endings, kinds, splits, start, end, ids[count:])
            if not found:
                # The sign that follows may belong to it, as in U.S. or l'.
                end += end < last and (data[end] == _STOP or kinds[data[end - 1]] != _PLAIN)
                for at in range(start, end):
                    rest[size], size = data[at], size + 1
                rest[size], size, ids[count], found = 10, size + 1, _OPEN, 1
        count += found
        ids[count], count = DROPPED, count + (end < last)
        ids[count], count = BREAK, count + (data[last] == 0)
    return ids[:count], rest[:size]


@kernel
def completed(ids: Array, others: Array) -> Array:
    """`others` has the ids of the open chunks, each followed by BREAK."""
    whole, count, at = np.empty(len(ids) + len(others), np.int32), 0, 0
    for row in ids:
        if row != _OPEN:
            whole[count], count = row, count + 1
            continue
        while others[at] != BREAK:
            whole[count], count, at = others[at], count + 1, at + 1
        at += 1
    return whole[:count]
