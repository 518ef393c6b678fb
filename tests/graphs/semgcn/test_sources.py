"""Every mix of the graph's sources, on a vocabulary that switches none of the code off."""

from itertools import product

import numpy as np
import pytest
from helpers import random_vectors, write

from embedtool import EmbedtoolError, SemGCNSettings, Vectors, train_semgcn
from embedtool.compute.arrays import unit_rows
from embedtool.graphs.lexicons.concepts import Concepts, tabulate
from embedtool.graphs.lexicons.wordnet import WordNet
from embedtool.graphs.semgcn import batches
from embedtool.graphs.semgcn.support import FEWEST_WORDS
from embedtool.settings.stages import RELATIONS

RELATED = ["car", "automobile", "cars", "hot", "cold", "chien", "toutou", "flu", "grippe", "zork", "blick"]
WORDS = [*RELATED, "still", *(f"x{n}" for n in range(FEWEST_WORDS + 100))]
FORMS = {"default": {}, "retrofit": {"method": "retrofit"}, **SemGCNSettings._PRESETS}
MIXES = [
    mix
    for mix in product([None, "none"], [None, *RELATIONS], [None, "a.obo"], [None, "a.tab"])
    if mix != ("none", None, None, None)
]


@pytest.fixture(autouse=True)
def _sources(monkeypatch):
    """One step and a WordNet of five words keep some three hundred trainings quick."""
    labels = [("a", "car"), ("a", "automobile"), ("b", "hot"), ("c", "cold"), ("d", "x3")]
    small = tabulate(Concepts(labels, broader=[("a", "d")], opposed=[("b", "c")]))
    monkeypatch.setattr(WordNet, "bundled", lambda: small)
    monkeypatch.setattr(batches, "_FEWEST_STEPS", 1)
    write("a.csv", "zork,blick\nzork,still\nblick,x0\n")
    write("a.obo", '[Term]\nid: 1\nname: flu\nsynonym: "grippe" EXACT []\n')
    write("a.tab", "02084071-n\tlemma\tchien\n02084071-n\tlemma\ttoutou\n")
    write("held.tsv", "blick\tx0\t9\nhot\tcold\t1\nx1\tx2\t5\n")


def refine(counts=None, **settings):
    start = Vectors(WORDS, random_vectors(WORDS).matrix, counts)
    found = train_semgcn(start, SemGCNSettings(threads=1, **settings))
    assert found.words == WORDS
    assert np.isfinite(found.matrix).all()
    return start, found


@pytest.mark.parametrize(("wordnet", "relation", "ontology", "foreign"), MIXES)
def test_every_mix_of_sources_trains_in_every_form(wordnet, relation, ontology, foreign):
    sources = {
        "wordnet": wordnet,
        "lexicon": [f"{relation}=a.csv"] * bool(relation),
        "ontology": list(filter(None, [ontology, foreign])),
        "lang": "fr" if foreign and wordnet else "en",
    }
    has_synonyms = not wordnet or relation == "synonym" or ontology or foreign
    for (name, form), removes in product(FORMS.items(), [{}, {"freeze": "still", "hold_out": "held.tsv"}]):
        if name == "retrofit" and not has_synonyms:
            with pytest.raises(EmbedtoolError, match="nothing to refine"):
                refine(**sources, **form, **removes)
        else:
            start, found = refine(**sources, **form, **removes, epochs=1)
            assert not np.allclose(unit_rows(found.matrix), unit_rows(start.matrix))


@pytest.mark.parametrize("relation", RELATIONS)
@pytest.mark.parametrize("count", [0, 1, 10**6], ids=["unseen", "rare", "frequent"])
def test_a_graph_of_one_relation_trains_at_any_frequency(relation, count):
    counts = np.where(np.isin(WORDS, RELATED), count, 10**4)
    start, found = refine(counts, lang="en", relations=relation, lexicon=f"{relation}=a.csv", epochs=1)
    assert found.cosine("zork", "blick") != pytest.approx(start.cosine("zork", "blick"))


def test_two_pairs_are_enough_for_a_large_vocabulary(cli):
    start = random_vectors(WORDS)
    start.save("v.npz")
    cli("semgcn v.npz --lang fr --lexicon synonym=a.csv --epochs 40 -o out.npz")
    assert Vectors.load("out.npz").cosine("zork", "blick") > start.cosine("zork", "blick") + 0.05
