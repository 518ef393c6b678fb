import pytest
from helpers import random_vectors

from embedtool.corpus.tokenizer import Tokenizer


@pytest.fixture
def saved():
    """Makes `v.npz` of some keys, as a run with these rules would have them."""

    def save(keys, seed=0, **rules):
        vectors = random_vectors(keys.split(), seed=seed)
        vectors.tokenizer = Tokenizer(**rules)
        vectors.save("v.npz")
        return vectors

    return save
