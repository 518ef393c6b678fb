import sys
from functools import cache

import pytest
import torch

from embedtool.graphs import layer as layer_module
from embedtool.graphs.layer import GatedLayer, aggregate


@pytest.mark.parametrize("gates", [True, False])
@pytest.mark.parametrize("activation", ["none", "relu", "tanh"])
def test_the_layer_equals_a_loop_over_edges(gates, activation):
    torch.manual_seed(0)
    layer = GatedLayer(5, 4, gates=gates, activation=activation)
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter)
    h, edges, types, weights = (
        torch.randn(7, 5),
        torch.randint(6, (2, 30)),
        torch.randint(3, (30,)),
        torch.rand(30),
    )
    expected = torch.zeros(7, 5)
    for j, i, label, weight in zip(*edges, types, weights, strict=True):
        gate = torch.sigmoid(layer.gate_weight[label] @ h[j] + layer.gate_bias[label]) if gates else 1
        expected[i] += weight * gate * (h[j] @ layer.weight[label] + layer.bias[label])
    function = {"none": torch.clone, "relu": torch.relu, "tanh": torch.tanh}[activation]
    torch.testing.assert_close(layer(h, edges, types, weights), function(expected))
    one_by_one = aggregate(weights[:, None] * layer.messages(h[edges[0]], types), edges[1], 7)
    torch.testing.assert_close(one_by_one, expected)


def test_with_window_edges_the_plain_layer_is_cbows_sum():
    h = torch.randn(9, 4)
    edges = torch.tensor([(j, i) for i in range(9) for j in range(9) if 0 < abs(i - j) <= 2]).T
    sums = torch.stack([h[max(i - 2, 0) : i + 3].sum(0) - h[i] for i in range(9)])
    torch.testing.assert_close(GatedLayer(4, 1, gates=False)(h, edges, torch.zeros_like(edges[0])), sums)


def test_torch_scatter_gives_the_same_sums(monkeypatch):
    scatter = pytest.importorskip("torch_scatter", reason="needs the scatter extra")
    messages, targets = torch.randn(50, 3), torch.randint(8, (50,))
    assert layer_module._torch_scatter_add() is scatter.scatter_add
    with_scatter = aggregate(messages, targets, 9)
    monkeypatch.setattr(layer_module, "_torch_scatter_add", lambda: None)
    torch.testing.assert_close(with_scatter, aggregate(messages, targets, 9))


def test_a_broken_torch_scatter_is_passed_over_with_a_warning(monkeypatch, tmp_path, caplog):
    (tmp_path / "torch_scatter.py").write_text("raise OSError('undefined symbol: _ZN5torch')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "torch_scatter", raising=False)
    monkeypatch.setattr(
        layer_module, "_torch_scatter_add", cache(layer_module._torch_scatter_add.__wrapped__)
    )
    for _ in range(2):
        assert aggregate(torch.ones(3, 1), torch.tensor([0, 2, 2]), 3).tolist() == [[1], [0], [2]]
    assert caplog.text.count("undefined symbol") == 1


@pytest.mark.parametrize("gates", [True, False])
@pytest.mark.parametrize("edges", [0, 3, 700])
def test_a_gpus_tiles_give_the_same_messages_and_gradients(gates, edges):
    torch.manual_seed(0)
    layer = GatedLayer(5, 6, gates=gates).double()
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter)
    x, scale = torch.randn(edges, 5).double().requires_grad_(), torch.rand(edges).double()
    types = torch.tensor([0, 2, 2, 5])[torch.randint(4, (edges,))].sort().values
    found = [way(x, types, scale) for way in (layer.messages, layer._in_tiles)]
    torch.testing.assert_close(*found)
    used = [x, *list(layer.parameters())[: 4 if gates else 2]]
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), used) for each in found))
