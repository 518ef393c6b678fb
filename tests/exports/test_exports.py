"""Each export is loaded by the tool that it is for."""

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import random_vectors

from embedtool import Vectors


@pytest.mark.parametrize("name", ["v2.npz", "v.vec", "v.kv"])
def test_smaller_files(cli, name):
    words = [f"w{n}" for n in range(200)]
    whole = Vectors(words, random_vectors(words, 64).matrix, np.arange(200))
    whole.save("v.npz")
    sizes = [
        cli(f"export v.npz -o {name} --max-vocab 50 --json {flag}").json["bytes"]
        for flag in ("", "--float16")
    ]
    found = Vectors.from_gensim(KeyedVectors.load(name)) if name == "v.kv" else Vectors.load(name)
    assert sizes[1] < 0.75 * sizes[0]
    assert found.words == words[150:]
    assert np.array_equal(found.matrix.astype(np.float16), whole.matrix[150:].astype(np.float16))
    assert "no float16" in cli("export v.npz -o v.bin --float16", status=1).err
