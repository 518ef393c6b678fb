"""A linear classifier over hashed features, trained as an averaged perceptron with a margin.

A template such as `s0.word+b0.tag` joins columns of the tokens in named slots. Their values hash to a place
in one flat table, where a weight for each class follows. Places may overlap, which spreads the collisions
evenly over frequent and rare classes.
"""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.jit import inlined
from embedtool.compute.sampling import random_bits
from embedtool.compute.simd import LANES, WIDE, load, store, zeros
from embedtool.graphs.parsing.fast.tokens import COLUMNS

NOBODY = -1  # in a slot: the last row of the sentence's table, which is blank
_TEMPLATE_PARTS = 4


class Classifier(NamedTuple):
    weights: Array  # int16 while it learns, and then int8
    classes: int
    size: int  # of the table, without the room that the last place needs
    atoms: Array  # a slot and a column
    multipliers: Array  # one for each atom
    templates: Array  # atoms by number from 1, padded with 0


class Lesson(NamedTuple):
    """What turns a pass of predicting into one of learning."""

    late_sums: Array  # each weight's updates, times `done` at the time
    done: float  # the share of all training that came before
    margin: float
    dropped: int  # of 2^32: the chance that a feature is left out
    seed: int


class Scratch(NamedTuple):
    values: Array
    places: Array
    scores: Array


def table_room(classes: int) -> int:
    return -(-classes // WIDE) * WIDE


def make_classifier(features: str, slots: tuple[str, ...], classes: int, weights: Array) -> Classifier:
    templates = [template.split("+") for template in features.split()]
    names = sorted({name for template in templates for name in template})
    atoms = [(slots.index(slot), COLUMNS.index(column)) for slot, column in (n.split(".") for n in names)]
    multipliers = [int.from_bytes(blake2b(name.encode(), digest_size=8).digest()) | 1 for name in names]
    numbers = np.zeros((len(templates), _TEMPLATE_PARTS), np.uint32)
    for row, template in zip(numbers, templates, strict=True):
        row[: len(template)] = [names.index(name) + 1 for name in template]
    size = len(weights) - table_room(classes)
    if size < 1 or classes < 1 or weights.ndim != 1:
        raise ValueError("the table is too small")
    return Classifier(
        weights, classes, size, np.array(atoms, np.uint32), np.array(multipliers, np.uint64), numbers
    )


def scratch_for(classifier: Classifier) -> Scratch:
    return Scratch(
        np.zeros(len(classifier.atoms) + 1, np.uint64),
        np.zeros(len(classifier.templates), np.uint64),
        np.zeros(table_room(classifier.classes), np.float32),
    )


@inlined
def locate(classifier: Classifier, rows: Array, slots: Array, scratch: Scratch) -> None:
    """Find each template's place, by multiply-shift hashing."""
    atoms, templates, values = classifier.atoms, classifier.templates, scratch.values
    for atom in range(len(atoms)):
        value = rows[slots[atoms[atom, 0]], atoms[atom, 1]]
        values[atom + 1] = np.uint64(value + 1) * classifier.multipliers[atom]
    for n in range(len(templates)):
        key = values[templates[n, 0]] + values[templates[n, 1]]
        key += values[templates[n, 2]] + values[templates[n, 3]]
        scratch.places[n] = (key >> np.uint64(32)) * np.uint64(classifier.size) >> np.uint64(32)


@inlined
def add_up(classifier: Classifier, scratch: Scratch, features: int) -> None:
    """Score each class by the first `features` places. The sums are whole numbers, so no CPU differs."""
    for first in range(0, classifier.classes, LANES):
        total = zeros()
        for feature in range(features):
            total += load(classifier.weights, np.int64(scratch.places[feature]) + first)
        store(scratch.scores, first, total)


@inlined
def thin_out(scratch: Scratch, lesson: Lesson, step: int) -> int:
    """Drop features at random, so that the others learn to do without them. Returns how many are left."""
    kept = 0
    for feature in range(len(scratch.places)):
        scratch.places[kept] = scratch.places[feature]
        kept += random_bits(lesson.seed, step * len(scratch.places) + feature)[1] >= lesson.dropped
    return kept


@inlined
def best_class(scores: Array, classes: int, barred: int) -> int:
    best, top = 0, np.float32(-1e30)
    for candidate in range(classes):
        if scores[candidate] > top and candidate != barred:
            best, top = candidate, scores[candidate]
    return best


@inlined
def correct(
    classifier: Classifier, scratch: Scratch, features: int, lesson: Lesson, right: int, wrong: int
) -> None:
    """Move the weights towards `right` and away from `wrong`, unless it leads by the margin already."""
    if right == wrong or scratch.scores[right] - scratch.scores[wrong] > lesson.margin:
        return
    for feature in range(features):
        place = np.int64(scratch.places[feature])
        classifier.weights[place + right] += 1
        classifier.weights[place + wrong] -= 1
        lesson.late_sums[place + right] += lesson.done
        lesson.late_sums[place + wrong] -= lesson.done


@inlined
def predict(classifier: Classifier, rows: Array, slots: Array, scratch: Scratch) -> int:
    locate(classifier, rows, slots, scratch)
    add_up(classifier, scratch, len(scratch.places))
    return best_class(scratch.scores, classifier.classes, NOBODY)


@inlined
def learn(
    classifier: Classifier, rows: Array, slots: Array, scratch: Scratch, lesson: Lesson, step: int, right: int
) -> int:
    """Predict, and then learn that the answer is `right`."""
    locate(classifier, rows, slots, scratch)
    features = thin_out(scratch, lesson, step)
    add_up(classifier, scratch, features)
    rival = best_class(scratch.scores, classifier.classes, right)
    correct(classifier, scratch, features, lesson, right, rival)
    return right if scratch.scores[right] > scratch.scores[rival] else rival
