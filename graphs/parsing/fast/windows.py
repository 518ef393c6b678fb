"""The decisions that need only a window of tokens: where sentences end, and each token's likely role."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.graphs.parsing.fast.perceptron import NOBODY, Classifier, Lesson, Scratch, learn, predict
from embedtool.graphs.parsing.fast.tokens import COLUMNS, TAG

SLOTS = ("p3", "p2", "p1", "t", "n1", "n2", "n3")  # a token, and those before and after it
_REACH = len(SLOTS) // 2


@kernel
def blank_table(spans: Array) -> Array:
    """Room for the longest of `spans`, and for the blank row that NOBODY names."""
    longest = 0
    for span in range(len(spans)):
        longest = max(longest, spans[span, 1] - spans[span, 0])
    return np.zeros((longest + 1, len(COLUMNS)), np.int32)


@inlined
def fill_table(table: Array, rows: Array, first: int, end: int) -> None:
    for token in range(end - first):
        for column in range(len(COLUMNS)):
            table[token, column] = rows[first + token, column] if column <= TAG else 0


@kernel
def classify(
    classifier: Classifier,
    scratch: Scratch,
    rows: Array,
    spans: Array,
    asked: Array,
    column: int,
    backwards: bool,
    answers: Array,
    lesson: Lesson | None,
) -> None:
    """Classify the `asked` tokens of each span in turn. Later windows see each class, plus 1, in `column`.

    The classes go to `answers`. With a `lesson`, that holds the right ones instead.
    """
    table, slots = blank_table(spans), np.empty(len(SLOTS), np.int64)
    for span in range(len(spans)):
        first, length = spans[span, 0], spans[span, 1] - spans[span, 0]
        fill_table(table, rows, first, first + length)
        for step in range(length):
            token = length - 1 - step if backwards else step
            if not asked[first + token]:
                continue
            for slot in range(len(SLOTS)):
                other = token + slot - _REACH
                slots[slot] = other if 0 <= other < length else NOBODY
            if lesson is None:
                answers[first + token] = found = predict(classifier, table, slots, scratch)
            else:
                found = learn(
                    classifier, table, slots, scratch, lesson, first + token, answers[first + token]
                )
            table[token, column] = found + 1
