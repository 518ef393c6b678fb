import itertools

import pytest
import torch

from embedtool.tagger.crf import best_paths, bio_constraints, crf_loss, marginals

TAGS = ["B-X", "I-X", "I-Y", "O"]
LENGTHS = [4, 1, 3]


def path_scores(emissions, transitions):
    edge, scores = len(TAGS), {}
    for path in itertools.product(range(edge), repeat=len(emissions)):
        moves = sum(transitions[pair] for pair in itertools.pairwise([edge, *path, edge]))
        scores[path] = moves + sum(emissions[time, tag] for time, tag in enumerate(path))
    return scores


@pytest.fixture(params=[False, True], ids=["free", "constrained"])
def problem(request):
    generator = torch.Generator().manual_seed(0)
    emissions = 3 * torch.randn(3, 4, 4, generator=generator, dtype=torch.float64)
    transitions = torch.randn(5, 5, generator=generator, dtype=torch.float64)
    return emissions.requires_grad_(), (transitions + request.param * bio_constraints(TAGS)).requires_grad_()


def test_loss_and_gradients_equal_enumeration(problem):
    emissions, transitions = problem
    gold = torch.tensor([[0, 1, 3, 0], [3, 2, 2, 2], [3, 0, 1, 2]])
    expected = 0
    for row, length in enumerate(LENGTHS):
        scores = path_scores(emissions[row, :length], transitions)
        expected += (
            torch.stack(list(scores.values())).logsumexp(0) - scores[tuple(gold[row, :length].tolist())]
        )
    found = crf_loss(emissions, transitions, gold, torch.arange(4) < torch.tensor(LENGTHS)[:, None])
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(torch.autograd.grad(found, problem), torch.autograd.grad(expected, problem))


def test_marginals_equal_enumeration(problem):
    emissions, transitions = (each.detach() for each in problem)
    scores, expected = path_scores(emissions[0], transitions), torch.zeros_like(emissions[0])
    for path, chance in zip(scores, torch.stack(list(scores.values())).softmax(0), strict=True):
        expected[range(4), path] += chance
    torch.testing.assert_close(marginals(emissions[0], transitions), expected)


def test_decoding_finds_the_best_path(problem):
    emissions, transitions = problem
    for row, path in enumerate(best_paths(emissions, transitions, LENGTHS)):
        scores = path_scores(emissions[row, : LENGTHS[row]], transitions)
        assert tuple(path) == max(scores, key=scores.get)


def test_an_inside_tag_never_opens_a_span():
    emissions = torch.tensor([[[1.0, 5, 9, 0], [0, 1, 9, 0]]])
    assert best_paths(emissions, bio_constraints(TAGS), [2])[0].tolist() == [0, 1]


def test_a_long_sequence_does_not_overflow():
    emissions, gold = (
        torch.full((1, 5000, 4), 80.0, dtype=torch.float64),
        torch.zeros(1, 5000, dtype=torch.long),
    )
    loss = crf_loss(emissions, torch.zeros(5, 5), gold, gold == 0)
    assert loss.item() == pytest.approx(5000 * torch.tensor(4.0).log().item())
