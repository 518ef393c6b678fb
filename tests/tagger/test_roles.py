import random

import pytest
import torch
from essays import write_columns

import embedtool
from embedtool.annotations.labels import Span
from embedtool.tagger.roles import Roles, roles_of


def spans(*targets):
    return [Span(start, start + 1, "C" if to is None else "P", target=to) for start, to in enumerate(targets)]


def test_a_role_is_a_spans_place_in_its_argument():
    found = roles_of(spans(None, None, 1, 2, 6, 6, None))
    assert found == ["=[]C", "=[.C", ">..P", ">.]P", "<[.P", "<..P", "=.]C"]


def test_links_that_dangle_or_go_round_still_give_roles():
    assert roles_of(spans(-1, 2, 1, 3)) == ["=[]P", "<[]P", ">[]P", "=[]P"]


def test_an_argument_gets_one_claim_even_if_no_span_looks_like_it():
    roles = Roles(["=[.C", ">..P", ">.]P"], 2, 2, 0)
    roles.count([[0, 1, 2], [0, 2], []] * 20)
    scores = torch.tensor([[0.0, 1, 1]] * 3)
    assert roles.likeliest_types(scores) == ["C", "P", "P"]


def linked_essay(rng):
    """Nothing but its place tells a claim from a premise: it comes first, or else after `So`."""
    pairs = []
    for _ in range(rng.randint(1, 3)):
        size, is_last = rng.randint(2, 4), rng.random() < 0.5
        head = size - 1 if is_last else 0
        pairs += [("Next" if is_last else "First", "O")]
        for place in range(size):
            kind = "Claim:For" if place == head else f"Premise:{head - place}:Support"
            pairs += [("So", "O")] * (place == head and is_last)
            pairs += [(rng.choice("abc"), f"B-{kind}"), (rng.choice("abc"), f"I-{kind}"), (".", "O")]
    return [*pairs, ("Bye", "O"), (".", "O")]


def trained(**settings):
    rng = random.Random(0)
    train, dev = (write_columns(f"{n}.dat", [linked_essay(rng) for _ in range(n)]) for n in (60, 20))
    settings = {"hidden": 16, "epochs": 1, "unit": "essay", "dim": 8, "threads": 1, **settings}
    return embedtool.train_tagger(train, embedtool.TaggerSettings(**settings), dev=dev, vectors="random")


def test_linked_spans_are_typed_by_their_roles_and_the_model_reloads():
    tagger = trained(epochs=10, learning_rate=0.02, dropout=0.1)
    assert tagger.record["dev"]["component_f1"]["exact"]["f1"] > 0.9
    tagger.save("model")
    tagger, tokens = embedtool.Tagger.load("model"), ["Next", "a", "b", ".", "So", "c", "a", ".", "Bye", "."]
    assert [tag for tag in tagger.tag(tokens) if tag[0] == "B"] == ["B-Premise", "B-Claim"]
    assert tagger.tag(["Bye", "."]) == ["O", "O"]
    tagger._network.roles.types.reverse()
    assert [tag for tag in tagger.tag(tokens) if tag[0] == "B"] == ["B-Claim", "B-Premise"]


@pytest.mark.parametrize("settings", [{"crf": False}, {"unit": "sentence"}])
def test_roles_need_the_crf_and_more_than_a_sentence(settings):
    assert trained(**settings)._network.roles is None


@pytest.mark.parametrize(
    "settings", [{"sentences": False}, {"attention": "word", "attention_position": "after"}]
)
def test_padding_changes_no_loss_of_roles(settings):
    tagger = trained(adversarial=0, **settings)
    network = tagger._network
    examples = [tagger._example(list(text)) for text in ("ab.cab.ba.", "ca.", "..")]
    tags = [torch.full((len(each.tokens),), tagger.tags.index("O")) for each in examples]
    gold = [torch.tensor([[0, 2, 0], [3, 6, 1]]), torch.tensor([[0, 3, 2]]), torch.zeros(0, 3).long()]

    def loss(*parts):
        return next(network.losses(network.collate(*parts))).item()

    apart = sum(loss([a], [b], [c]) for a, b, c in zip(examples, tags, gold, strict=True))
    assert loss(examples, tags, gold) == pytest.approx(apart, rel=1e-4)
    assert loss(examples, tags) < apart
