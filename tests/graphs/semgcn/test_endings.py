import numpy as np
import pytest
from helpers import write

from embedtool import SemGCNSettings, Vectors, train_semgcn
from embedtool.compute.arrays import unit_rows
from embedtool.graphs.semgcn import trainer

LEMMAS = [f"{first}{second}lom" for first in "bcdfg" for second in "aeiou"]


@pytest.fixture
def task():
    """The first form has a sense of its own, and the second is frozen."""
    random = np.random.default_rng(1)
    rows = {f"other{number}": random.normal(size=64) for number in range(200)}
    ending = random.normal(size=64)
    for lemma in LEMMAS:
        rows[lemma] = random.normal(size=64)
        rows[f"{lemma}ek"] = rows[lemma] + 0.2 * ending + 0.3 * random.normal(size=64)
    rows[f"{LEMMAS[0]}ek"] += 1.45 * random.normal(size=64)
    start = Vectors(list(rows), np.array(list(rows.values())))
    lexicon = write("pairs.tsv", "".join(f"{lemma}\tother{n}\n" for n, lemma in enumerate(LEMMAS)))
    settings = SemGCNSettings(
        wordnet="none", lexicon=f"synonym={lexicon}", freeze=f"{LEMMAS[1]}ek", threads=1
    )
    return start, settings


@pytest.fixture
def refined(task, monkeypatch):
    """With and without the turn."""
    turned = train_semgcn(*task)
    monkeypatch.setattr(trainer, "aligned", lambda units, *_: units)
    return turned, train_semgcn(*task)


def offsets(vectors):
    return np.array([unit_rows(vectors[f"{lemma}ek"]) - unit_rows(vectors[lemma]) for lemma in LEMMAS])


def test_an_ending_gets_one_direction_and_each_form_keeps_its_distance(refined):
    after, before = map(offsets, refined)
    agreement = [np.linalg.norm(unit_rows(each).mean(axis=0)) for each in (after, before)]
    assert agreement[0] > agreement[1] + 0.05
    np.testing.assert_allclose(np.linalg.norm(after, axis=1), np.linalg.norm(before, axis=1), rtol=1e-4)


def test_the_control_has_the_turn_too(task, cli):
    start, settings = task
    start.save("start.npz")
    train_semgcn("start.npz", settings, run="run")
    cli("export semgcn-control --run run -o control.npz")
    control = Vectors.load("control.npz")
    moved = {word for word in start if np.abs(control[word] - start[word]).max() > 1e-4}
    assert moved == {f"{lemma}ek" for lemma in LEMMAS[2:]}


def test_only_forms_that_share_their_lemmas_sense_are_turned(refined):
    turned, plain = refined
    moved = {word for word in plain if np.abs(turned[word] - plain[word]).max() > 1e-4}
    assert moved == {f"{lemma}ek" for lemma in LEMMAS[2:]}
