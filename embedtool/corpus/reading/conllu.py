"""A compiled reader for CoNLL-U and CoNLL-X. It keeps the form, head and label of each word."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.corpus.blocks import Block, Document
from embedtool.corpus.interner import Interner
from embedtool.errors import line_error
from embedtool.io.files import read_blocks
from embedtool.io.progress import log

_COLUMNS, _ID, _FORM, _NO_HEAD, _HEAD_RANGE, _CYCLE = range(1, 7)
_PROBLEMS = {
    _COLUMNS: "a row of CoNLL-U needs 10 columns separated by tabs",
    _ID: "the word IDs of a sentence must count 1, 2, 3 and so on",
    _FORM: "FORM is empty",
    _NO_HEAD: "HEAD is missing or is not a number, so the text is not parsed (`embedtool parse` does that)",
    _HEAD_RANGE: "HEAD names a word beyond the end of the sentence",
    _CYCLE: "the heads form a cycle, so the sentence is not a tree",
}
_FORM_START, _FORM_END, _LABEL_START, _LABEL_END, _NUMBER, _HEAD, _LINE = range(7)
_TAB, _LF, _SPACE, _HASH, _DASH, _DOT, _ZERO = b"\t\n #-.0"


class ConlluReader:
    """Reads any number of files, and counts the bad sentences that it has `skipped`."""

    def __init__(
        self,
        encoding: str,
        *,
        skip_bad: bool,
        need_heads: bool = True,
        remedy: str = "Correct it, or give --skip-bad-sentences.",
    ) -> None:
        self.skipped = 0
        self._encoding, self._skip_bad, self._need_heads, self._remedy = (
            encoding,
            skip_bad,
            need_heads,
            remedy,
        )

    def read_all(self, files: Mapping[int, Path]) -> Iterator[Block]:
        """Each file is a document. `files` has them by their numbers among a corpus's sources."""
        for source, path in files.items():
            for number, block in enumerate(self.read(path)):
                yield block if number else replace(block, documents=[Document(0, source, "")])

    def read(self, path: Path) -> Iterator[Block]:
        skipped, masked, first_problem = 0, 0, None
        for first_line, text in read_blocks(path, self._encoding, _before_last_sentence):
            data = np.frombuffer(text.replace("\n\ufeff", "\n").encode(), np.uint8)
            words, bad, line, problem = _scan(data, self._need_heads)
            if bad and not self._skip_bad:
                raise line_error(path, first_line + line, f"{_PROBLEMS[problem]}. {self._remedy}")
            if bad and not skipped:
                first_problem = line_error(path, first_line + line, _PROBLEMS[problem])
            whole = self._block(data, words.T.copy())
            block = _unmasked(whole)
            skipped, masked = skipped + bad, masked + len(whole.lengths) - len(block.lengths)
            yield block
        if skipped:
            log.warning(f"Skipped {skipped:,} bad sentences. The first: {first_problem}.")
        if masked:
            log.warning(
                f"{path}: passed over {masked:,} sentences that have `_` for their words, as a treebank "
                "released without its text does. Its makers say how to put them back."
            )
        self.skipped += skipped

    def _block(self, data: Array, columns: Array) -> Block:
        ids, forms = Interner().add(data, columns[_FORM_START], columns[_FORM_END])
        block = Block(forms, ids, np.diff(np.flatnonzero(columns[_NUMBER] == 1), append=len(ids)))
        if not self._need_heads:
            return block
        labels, names = Interner().add(data, columns[_LABEL_START], columns[_LABEL_END])
        heads = np.where(columns[_HEAD] > 0, columns[_HEAD] - columns[_NUMBER], 0)
        return replace(block, heads=heads, labels=labels, label_names=names)


def _unmasked(block: Block) -> Block:
    """The sentences of which at most half the forms are `_`."""
    if "_" not in block.forms:
        return block
    masks = np.add.reduceat(block.ids == block.forms.index("_"), block.firsts, dtype=np.int64)
    return block.select(2 * masks <= block.lengths)


def _before_last_sentence(text: str) -> int:
    return text.rfind("\n1\t") + 1


@inlined
def _integer(data: Array, start: int, end: int) -> tuple[int, int]:
    """The number that starts a field (-1 if none does), and where its digits end."""
    value, position = 0, start
    while position < min(end, start + 9) and _ZERO <= data[position] <= _ZERO + 9:
        value = 10 * value + (data[position] - _ZERO)
        position += 1
    return value if position > start else -1, position


@inlined
def _split_line(data: Array, start: int, tabs: Array) -> tuple[int, int]:
    """The start of the next line and the number of columns: 0 on a blank line, less any empty at the end."""
    position, seen, columns = start, 0, 0
    while data[position] != _LF:
        if data[position] == _TAB:
            tabs[min(seen, len(tabs) - 1)] = position
            seen += 1
        elif data[position] != _SPACE:
            columns = seen + 1
        position += 1
    return position + 1, columns


@inlined
def _read_word(data: Array, tabs: Array, word: Array, need_heads: bool) -> int:
    word[_FORM_START], word[_FORM_END] = tabs[0] + 1, tabs[1]
    word[_LABEL_START], word[_LABEL_END] = tabs[6] + 1, tabs[7]
    head, end = _integer(data, tabs[5] + 1, tabs[6])
    word[_HEAD] = head if need_heads else 0
    if word[_FORM_START] == word[_FORM_END]:
        return _FORM
    return _NO_HEAD if need_heads and (head < 0 or end != tabs[6]) else 0


@inlined
def _check_tree(words: Array, visited: Array) -> tuple[int, int]:
    """A problem, or 0, and its line."""
    for word in range(len(words)):
        visited[word] = -1
        if words[word, _HEAD] > len(words):
            return _HEAD_RANGE, words[word, _LINE]
    for word in range(len(words)):
        ancestor = word
        while ancestor >= 0 and visited[ancestor] < 0:
            visited[ancestor] = word
            ancestor = words[ancestor, _HEAD] - 1
        if ancestor >= 0 and visited[ancestor] == word:
            return _CYCLE, words[ancestor, _LINE]
    return 0, 0


@kernel
def _scan(data: Array, need_heads: bool) -> tuple[Array, int, int, int]:
    """The words of the good sentences, the number of bad ones, and the first bad line with its problem."""
    lines = np.count_nonzero(data == _LF)
    words, visited, tabs = np.empty((lines, 7), np.int64), np.empty(lines, np.int64), np.empty(10, np.int64)
    count = first = position = bad = problem = problem_line = first_problem = first_problem_line = 0
    for line in range(lines + 1):
        start, columns = position, 0
        if line < lines:
            position, columns = _split_line(data, start, tabs)
        if columns and data[start] == _HASH:
            continue
        number, end = _integer(data, start, position)
        is_word = number < 0 or (data[end] != _DASH and data[end] != _DOT)  # not a range or an empty node
        # A blank line does not end a bad sentence: a token that holds a line break looks like one.
        if line == lines or (is_word and number == 1) or not (columns or problem):
            if not problem:
                problem, problem_line = _check_tree(words[first:count], visited)
            if problem and not bad:
                first_problem, first_problem_line = problem, problem_line
            if problem:
                bad, count = bad + 1, first
            first, problem = count, 0
        if problem or not columns:
            continue
        problem_line = line
        if columns != 10:
            problem = _COLUMNS
        elif is_word and (number != count - first + 1 or end != tabs[0]):
            problem = _ID
        elif is_word:
            words[count, _NUMBER], words[count, _LINE] = number, line
            problem = _read_word(data, tabs, words[count], need_heads)
            count += 1
    return words[:count], bad, first_problem_line, first_problem
