"""Letting the forms of one word, such as `walk` and `walked`, share their evidence."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from embedtool.compute.arrays import Array, pair_cosines, unit_rows
from embedtool.graphs.lexicons.stems import guess_lemmas

_ENDINGS = 1, 3  # longer ones cost analogies of inflection
_COSINES = 0.35, 0.6  # of strangers such as `plan` and `plant`, and of what are surely two forms


def share_forms(words: Sequence[str], units: Array, judges: Array, counts: Array, weight: float) -> Array:
    """Add to each unit vector its other forms: at `weight` if equally frequent, and at most twice that.

    The cosines of the `judges` say how far two words are forms of one. Topic tells `aids` from `aid` better
    than syntax does.
    """
    spelt = {row: word for row, word in enumerate(words) if word.isalpha()}
    alike = [(a, b) for a, lemmas in guess_lemmas(spelt, spelt, _ENDINGS) for b in lemmas if a != b]
    pairs = np.array(alike, np.int64).reshape(-1, 2)
    own, other = np.divmod(np.unique(np.concatenate([pairs, pairs[:, ::-1]]) @ [len(words), 1]), len(words))
    kinship = np.interp(pair_cosines(judges, own, other), _COSINES, (0, 1))
    shares = 2 * weight * kinship * counts[other] / (counts[own] + counts[other])
    mixing = csr_array((shares.astype(np.float32), (own, other)), shape=(len(words), len(words)))
    return unit_rows(units + mixing @ units)
