"""Rows that are fitted to an encoder's vectors of the user's own passages."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from embedtool.compute.arrays import Array, unit_rows
from embedtool.runs.checkpoint import Checkpoint
from embedtool.texts.batches import BATCH
from embedtool.texts.trainer import Trainer

_CHARACTERS, _WORDS = 3_000_000, 20_000  # the most that is encoded: of passages, and of words alone
_EPOCHS, _RATE = 20, 1.0


def taught_rows(trainer: Trainer, passages: Sequence[str], name: str, checkpoint: Checkpoint) -> Array:
    """Each starts as its word's vector, and their weighted sum is turned towards each passage's."""
    from embedtool.neural.sentences import encode_texts

    vocabulary, random = trainer.vocabulary, trainer.random
    drawn = random.permutation(trainer.passages)
    drawn = drawn[np.cumsum([len(passages[each]) for each in drawn]) <= _CHARACTERS]
    stems = np.argsort(-vocabulary.counts, kind="stable")[:_WORDS]
    words = [vocabulary.keys[key] for key in vocabulary.commonest_keys()[stems].tolist()]
    encoded = encode_texts(name, [*words, *(passages[each] for each in drawn)], trainer.settings, checkpoint)
    return fitted_rows(trainer, stems, drawn, encoded)


def fitted_rows(trainer: Trainer, stems: Array, drawn: Array, encoded: Array) -> Array:
    alone, targets = (unit_rows(part - part.mean(axis=0)) for part in np.split(encoded, [len(stems)]))
    table, size = np.zeros((len(trainer.weights), encoded.shape[1]), np.float32), min(BATCH, len(drawn))
    table[stems] = alone
    learner = trainer.learner(table, np.full(len(table), _RATE))
    draws = (trainer.random.choice(len(drawn), size, replace=False) for _ in count())
    batches = ((trainer.texts[drawn[some]], targets[some]) for some in draws)
    trainer.run(_EPOCHS * max(len(drawn) / size, 4), learner.imitate, batches)
    table *= trainer.weights[:, None]
    return table
