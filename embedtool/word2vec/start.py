"""Starting word2vec from existing vectors."""

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.io.progress import log
from embedtool.vectors import Vectors
from embedtool.vectors.subwords import fit_subwords


def copy_start(
    start: Vectors | None, words: list[str], inputs: Array, outputs: Array | None, spells: bool = False
) -> None:
    """Overwrite the rows of the words that `start` has. A stage of a run brings its output rows too.

    With `spells`, the others start from what the start's n-grams make of them.
    """
    if start is None:
        return
    index = start.index
    rows = [row for row, word in enumerate(words) if word in index]
    sources = [index[words[row]] for row in rows]
    inputs[rows] = start.matrix[sources]
    if outputs is not None and "output" in start.state:
        outputs[rows] = start.state["output"][sources]
    if spells and len(rows) < len(words):
        subwords = start.subwords or fit_subwords(start.words, start.matrix, start.counts)
        for row, word in enumerate(words):
            if word not in index and (vector := subwords.vector(word)) is not None:
                inputs[row] = vector
    log.info(f"{len(rows):,} of {len(words):,} words start from the vectors that they had.")


def with_start_words(new: Vectors, old: Vectors) -> Vectors:
    """The start's words in their order, and then the new ones. Those that the corpus lacks are unchanged."""
    places = {word: row for row, word in enumerate(dict.fromkeys([*old.words, *new.words]))}
    rows = [places[word] for word in new.words]

    def merged(before: Array | None, after: Array) -> Array:
        values = np.zeros((len(places), *after.shape[1:]), after.dtype)
        values[: len(old)] = 0 if before is None else before
        values[rows] = after
        return values

    counts = merged(None, np.asarray(new.counts))
    counts[: len(old)] += 0 if old.counts is None else old.counts
    state = {name: merged(old.state.get(name), values) for name, values in new.state.items()}
    return Vectors(places, merged(old.matrix, new.matrix), counts if counts.all() else None, state=state)
