"""Greedy arc-hybrid parsing (Kuhlmann et al. 2011), learnt with a dynamic oracle (Goldberg and Nivre 2013).

SHIFT moves the first token of the buffer onto the stack. LEFT and RIGHT pop the stack, and give that token
a head: the first of the buffer, or the next on the stack. The one token that is left is the root, so every
sequence of moves gives a tree.
"""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined, kernel
from embedtool.graphs.parsing.fast.perceptron import (
    NOBODY,
    Classifier,
    Lesson,
    Scratch,
    add_up,
    correct,
    learn,
    locate,
    predict,
    thin_out,
)
from embedtool.graphs.parsing.fast.tokens import GAP, LABEL, LEFTS, RIGHTS
from embedtool.graphs.parsing.fast.windows import blank_table, fill_table

MOVES = SHIFT, LEFT, RIGHT = 0, 1, 2
# s is the stack, b the buffer, and h s0's head. l and r are the outermost dependents, and l2 and r2 the next.
SLOTS = ("s0", "s1", "s2", "b0", "b1", "b2", "s0l", "s0l2", "s0r", "s0r2", "s1l", "s1r", "b0l", "b0l2", "h")
_S0, _S1, _S2, _B0, _B1, _B2, _S0L, _S0L2, _S0R, _S0R2, _S1L, _S1R, _B0L, _B0L2, _H = range(len(SLOTS))
_LEFT, _LEFT2, _RIGHT, _RIGHT2 = range(4)
_BARRED = 1 << 30  # the cost of a move that is not allowed


@inlined
def _gap(distance: int) -> int:
    return distance if distance < 5 else 5 if distance < 8 else 6 if distance < 14 else 7


@inlined
def _look(
    slots: Array, table: Array, outer: Array, stack: Array, depth: int, front: int, length: int
) -> None:
    for n in range(3):
        slots[_S0 + n] = stack[depth - 1 - n] if n < depth else NOBODY
        slots[_B0 + n] = front + n if front + n < length else NOBODY
    s0, s1, b0 = slots[_S0], slots[_S1], slots[_B0]
    for side in range(4):
        slots[_S0L + side] = outer[s0, side]
    slots[_S1L], slots[_S1R] = outer[s1, _LEFT], outer[s1, _RIGHT]
    slots[_B0L], slots[_B0L2] = outer[b0, _LEFT], outer[b0, _LEFT2]
    table[s0, GAP] = _gap(front - s0)
    if depth > 1:
        table[s1, GAP] = _gap(s0 - s1)


@inlined
def _count_losses(costs: Array, gold: Array, stack: Array, depth: int, front: int) -> None:
    """How many arcs of the gold tree each move puts out of reach. `gold` has the distance to each head."""
    s0, s1 = stack[depth - 1], stack[depth - 2] if depth > 1 else NOBODY
    head, orphans = s0 + gold[s0], 0
    for token in range(front, len(gold)):
        orphans += token + gold[token] == s0
    is_root = head == s0 and depth == 1
    costs[LEFT] += orphans + (head > front or head == s1 or is_root)
    costs[RIGHT] += orphans + (head >= front)
    if front < len(gold):
        costs[SHIFT] += gold[front] == 0
        for level in range(depth):
            token = stack[level]
            costs[SHIFT] += token + gold[token] == front
            costs[SHIFT] += front + gold[front] == token and token != s0


@inlined
def _best_move(scores: Array, costs: Array, least: int, most: int) -> int:
    """The best of the moves whose cost is in that range, or NOBODY."""
    best = NOBODY
    for move in range(len(MOVES)):
        if least <= costs[move] <= most and (best == NOBODY or scores[move] > scores[best]):
            best = move
    return best


@inlined
def _attach(table: Array, outer: Array, token: int, head: int, label: int) -> None:
    side = _LEFT if token < head else _RIGHT
    outer[head, side + 1], outer[head, side] = outer[head, side], token
    table[head, LEFTS if token < head else RIGHTS] += 1
    table[token, LABEL] = label + 1


@kernel
def parse_sentences(
    mover: Classifier,
    labeller: Classifier,
    scratches: tuple[Scratch, Scratch],
    rows: Array,
    spans: Array,
    heads: Array,
    labels: Array,
    lessons: tuple[Lesson, Lesson] | None,
) -> None:
    """Write each token's distance to its head and its label, or 0 and NOBODY for a root.

    With `lessons`, one for each classifier, those arrays hold the right trees instead.
    """
    table, (moving, labelling) = blank_table(spans), scratches
    outer, stack = np.full((len(table), 4), NOBODY, np.int64), np.empty(len(table), np.int64)
    slots, costs = np.full(len(SLOTS), NOBODY, np.int64), np.empty(len(MOVES), np.int64)
    for span in range(len(spans)):
        first, length = spans[span, 0], spans[span, 1] - spans[span, 0]
        fill_table(table, rows, first, first + length)
        outer[:length] = NOBODY
        stack[0], depth, front = 0, 1, 1
        while front < length or depth > 1:
            move = SHIFT
            if depth:
                _look(slots, table, outer, stack, depth, front, length)
                move = RIGHT
            if depth and front < length:
                costs[SHIFT], costs[LEFT], costs[RIGHT] = 0, 0, 0 if depth > 1 else _BARRED
                locate(mover, table, slots, moving)
                if lessons is None:
                    add_up(mover, moving, len(moving.places))
                else:
                    features = thin_out(moving, lessons[0], 2 * (first + front) - depth)
                    add_up(mover, moving, features)
                    _count_losses(costs, heads[first : first + length], stack, depth, front)
                    least = min(costs[SHIFT], costs[LEFT], costs[RIGHT])
                    wrong = _best_move(moving.scores, costs, least + 1, _BARRED - 1)
                    if wrong != NOBODY:
                        right = _best_move(moving.scores, costs, least, least)
                        correct(mover, moving, features, lessons[0], right, wrong)
                move = _best_move(moving.scores, costs, 0, _BARRED - 1)
            if move == SHIFT:
                stack[depth], depth, front = front, depth + 1, front + 1
                continue
            depth -= 1
            token, head = stack[depth], front if move == LEFT else stack[depth - 1]
            slots[_H], table[token, GAP] = head, _gap(abs(head - token)) + 8 * move
            if lessons is not None and heads[first + token] == head - token:
                at = first + token
                label = learn(labeller, table, slots, labelling, lessons[1], at, labels[at])
            else:
                label = predict(labeller, table, slots, labelling)
            _attach(table, outer, token, head, label)
            if lessons is None:
                heads[first + token], labels[first + token] = head - token, label
        if lessons is None:
            heads[first + stack[0]], labels[first + stack[0]] = 0, NOBODY
