"""The gated, label-specific graph layer of Vashishth et al. (2019)."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec

import torch
from torch import Tensor, nn

from embedtool.io.progress import log

_TILE = 128  # edges of one label


class GatedLayer(nn.Module):
    """h_i' = f(Σ over edges j → i with label l of sigmoid(u_l · h_j + c_l) · (h_j W_l + b_l)).

    `h` is (nodes, dim), `edge_index` is (2, edges) with the sources first, and `edge_type` is (edges,).
    The layer adds no self-loop. It starts with W = I and every gate at one half.
    """

    def __init__(self, dim: int, labels: int, *, gates: bool = True, activation: str = "none") -> None:
        super().__init__()
        self.gates = gates
        self.activation = {"none": nn.Identity, "relu": nn.ReLU, "tanh": nn.Tanh}[activation]()
        self.weight = nn.Parameter(torch.eye(dim).repeat(labels, 1, 1))
        self.bias = nn.Parameter(torch.zeros(labels, dim))
        self.gate_weight = nn.Parameter(torch.zeros(labels, dim))
        self.gate_bias = nn.Parameter(torch.zeros(labels))

    def randomize(self) -> None:
        """Xavier initialisation of each label's weights."""
        for weight, gate_weight in zip(self.weight.data, self.gate_weight.data, strict=True):
            nn.init.xavier_uniform_(weight)
            nn.init.xavier_uniform_(gate_weight[None])

    def messages(self, sources: Tensor, edge_type: Tensor, scale: Tensor | None = None) -> Tensor:
        """What each edge carries, given its source's features. Edges sorted by label are faster."""
        if not bool((edge_type[1:] >= edge_type[:-1]).all()):
            order = edge_type.argsort()
            scale = None if scale is None else scale[order]
            return self.messages(sources[order], edge_type[order], scale)[order.argsort()]
        if sources.is_cpu:
            sizes = torch.bincount(edge_type, minlength=len(self.weight)).tolist()
            scales = [None] * len(sizes) if scale is None else scale[:, None].split(sizes)
            labels = zip(sources.split(sizes), scales, *self._parts, strict=True)
            return torch.cat([self._of_label(*label) for label in labels])
        return self._in_tiles(sources, edge_type, scale)

    @property
    def _parts(self) -> tuple[Tensor, ...]:
        return self.weight, self.bias, self.gate_weight, self.gate_bias

    def _of_label(
        self, x: Tensor, share: Tensor | None, weight: Tensor, bias: Tensor, u: Tensor, c: Tensor
    ) -> Tensor:
        if self.gates:
            gate = torch.sigmoid(x @ u + c)[:, None]
            share = gate if share is None else gate * share
        message = torch.addmm(bias, x, weight)
        return message if share is None else share * message

    def _in_tiles(self, sources: Tensor, edge_type: Tensor, scale: Tensor | None) -> Tensor:
        """A GPU would spend its time on starting each label's products, so they become one batch."""
        sizes = torch.bincount(edge_type, minlength=len(self.weight))
        padding = -sizes % _TILE
        slots = torch.arange(len(sources), device=sizes.device) + (padding.cumsum(0) - padding)[edge_type]
        labels = torch.repeat_interleave((sizes + padding) // _TILE)
        x = sources.new_zeros(len(labels) * _TILE, sources.shape[1]).index_copy(0, slots, sources)
        x = x.view(len(labels), _TILE, sources.shape[1])
        weight, bias, u, c = (part.index_select(0, labels) for part in self._parts)
        found = torch.baddbmm(bias[:, None], x, weight)
        if self.gates:
            found = found * torch.baddbmm(c[:, None, None], x, u[:, :, None]).sigmoid()
        found = found.flatten(0, 1).index_select(0, slots)
        return found if scale is None else scale[:, None] * found

    def forward(
        self,
        h: Tensor,
        edge_index: Tensor,
        edge_type: Tensor,
        edge_weight: Tensor | None = None,
        nodes: int | None = None,
    ) -> Tensor:
        """`nodes` is the number of output rows, when the edges' targets are numbered apart from `h`."""
        messages = self.messages(h.index_select(0, edge_index[0]), edge_type, edge_weight)
        output: Tensor = self.activation(
            aggregate(messages, edge_index[1], len(h) if nodes is None else nodes)
        )
        return output


def aggregate(messages: Tensor, targets: Tensor, nodes: int) -> Tensor:
    """The sum of the messages that reach each node."""
    if scatter_add := _torch_scatter_add():
        return scatter_add(messages, targets, dim=0, dim_size=nodes)
    total = messages.new_zeros(nodes, messages.shape[1])
    return total.scatter_add_(0, targets[:, None].expand_as(messages), messages)


@cache
def _torch_scatter_add() -> Callable[..., Tensor] | None:
    if not find_spec("torch_scatter"):
        return None
    try:
        from torch_scatter import scatter_add
    except Exception as error:  # a build for another torch or CUDA fails in several ways
        log.warning(f"torch-scatter cannot be imported ({error}), so torch's scatter is used. Rebuild it.")
        return None
    function: Callable[..., Tensor] = scatter_add
    return function
