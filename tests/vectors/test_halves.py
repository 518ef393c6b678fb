from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import ROOT

from embedtool import Run, Vectors
from embedtool.vectors.halves import is_rounded, rounded


def test_every_float16_is_rounded_to_a_number_that_stands_for_it():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)].reshape(-1, 8)
    numbers = rounded(halves.astype(np.float32))
    assert is_rounded(numbers)
    assert np.array_equal(numbers.astype(np.float16), halves)
    Vectors(map(str, range(len(numbers))), numbers).save("all.vec")
    assert np.array_equal(Vectors.load("all.vec").matrix, numbers)


def test_a_stored_stage_has_the_numbers_that_it_had():
    stage, text = (Vectors.load(ROOT / f"tests/stored_halves/3.{suffix}") for suffix in ("npz", "vec"))
    assert np.array_equal(stage.matrix, text.matrix)


def test_numbers_that_float16_cannot_hold_stay():
    matrix = np.array([[1e5, 0.123456]], np.float32)
    assert rounded(matrix) is matrix
    assert not is_rounded(matrix)


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.npz"])
def test_a_trained_stage_is_small_and_its_exports_are_exact(cli, text, name):
    cli(f"word2vec toy.txt -C 64 -o {name}")
    stage, stored = (
        Run().vectors("word2vec"),
        np.load(Path("embedtool-run", Run().record("word2vec")["file"])),
    )
    assert stored["vectors"].dtype == np.float16
    assert np.array_equal(Vectors.load(name).matrix, stage.matrix)
    if name == "v.vec":
        assert Path(name).stat().st_size < 9 * stage.matrix.size
        assert np.array_equal(KeyedVectors.load_word2vec_format(name).vectors, stage.matrix)
