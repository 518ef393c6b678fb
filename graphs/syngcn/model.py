"""SynGCN in plain torch: for GPUs, several layers and Adam, and as the fused engine's reference."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from embedtool.graphs.layer import GatedLayer, aggregate
from embedtool.graphs.syngcn.batches import Batch
from embedtool.graphs.syngcn.weights import ADAGRAD_START, Shared, Weights
from embedtool.neural.devices import moved, staged, torch_device
from embedtool.neural.sparse_rows import Table
from embedtool.neural.state import TorchState
from embedtool.runs.checkpoint import State
from embedtool.settings.stages import SynGCNSettings


class SynGCN(nn.Module):
    """Gated layers over a forest, in which no node's output depends on its own input.

    Stacking ordinary layers would send a word to its neighbour and back. Here every edge j → i has
    its own copy of j: j's input, plus what reached j from all its neighbours except i. In a tree, a
    message that never turns round cannot return.
    """

    def __init__(self, dim: int, types: int, layers: int, gates: bool, activation: str) -> None:
        super().__init__()
        self.stack = [GatedLayer(dim, types, gates=gates, activation=activation) for _ in range(layers)]
        self.layers = nn.ModuleList(self.stack)
        for layer in self.stack[:-1]:
            nn.init.zeros_(layer.weight)  # so that a deep model starts out as the one-layer model
            nn.init.constant_(layer.bias, 0.01)  # ReLU has no slope at 0

    def forward(self, x: Tensor, edge_index: Tensor, edge_type: Tensor, nodes: int) -> Tensor:
        """The output of the first `nodes` nodes. Several layers need both directions of every arc."""
        sources, targets = edge_index
        own = state = x.index_select(0, sources)
        if len(self.stack) > 1:
            keys, order = (sources * len(x) + targets).sort()
            reverse = order[torch.searchsorted(keys, targets * len(x) + sources)]
            for layer in self.stack[:-1]:
                messages = layer.messages(state, edge_type)
                arrived = aggregate(messages, targets, len(x)).index_select(0, sources)
                state = own + layer.activation(arrived - messages.index_select(0, reverse))
            needed = targets < nodes
            state, edge_type, targets = state[needed], edge_type[needed], targets[needed]
        last = self.stack[-1]
        output: Tensor = last.activation(aggregate(last.messages(state, edge_type), targets, nodes))
        return output


def sampled_softmax(hidden: Tensor, rows: Tensor, words: Tensor, negatives: Tensor, group: int) -> Tensor:
    """The summed loss of `words` among `rows`. Each `group` of them shares a row of `negatives`."""
    padding = len(negatives) * group - len(hidden)
    grouped = functional.pad(hidden, (0, 0, 0, padding)).view(len(negatives), group, -1)
    scores = grouped @ functional.embedding(negatives, rows).transpose(1, 2)
    is_true_word = functional.pad(words, (0, padding)).view(-1, group, 1) == negatives[:, None]
    scores = scores.masked_fill(is_true_word, -torch.inf).flatten(0, 1)[: len(hidden)]
    true_scores = (hidden * rows.index_select(0, words)).sum(1, keepdim=True)
    return -torch.cat([true_scores, scores], 1).log_softmax(1)[:, 0].sum()


class TorchEngine:
    def __init__(self, start: Weights, types: int, settings: SynGCNSettings) -> None:
        self.settings, self.device = settings, torch_device(settings.device)
        self.model = SynGCN(
            start.inputs.shape[1], types, settings.layers, settings.gates, settings.activation
        )
        if start.layers:
            self.model.load_state_dict({name: torch.tensor(array) for name, array in start.layers.items()})
        elif settings.layer_init == "xavier":
            for layer in self.model.stack:
                layer.randomize()
        self.model.to(self.device)
        adagrad_start = ADAGRAD_START if settings.optimizer == "adagrad" else None
        self.inputs = Table(torch.tensor(start.inputs, device=self.device), adagrad_start)
        self.outputs = Table(torch.tensor(start.outputs, device=self.device), adagrad_start)
        self.optimizer = torch.optim.Adam(self.model.parameters(), fused=True)
        self.state: State = TorchState(self.optimizer, *self.inputs.tensors(), *self.outputs.tensors())

    def shared(self) -> list[Shared]:
        tables = [Shared(t.values, None if t.is_adam else t.squares) for t in (self.inputs, self.outputs)]
        return [*tables, *map(Shared, self.model.parameters())]

    def prepare(self, batch: Batch) -> Any:
        return staged(batch, self.device)

    def loss(self, batch: Any) -> Tensor:
        words, _, sources, targets, types, negatives, _ = moved(batch, self.device)
        # A node that is no edge's source gets a zero gradient, which Adagrad ignores.
        input_rows, slots = self.inputs.take(words)
        hidden = self.model(
            input_rows.index_select(0, slots), torch.stack([sources, targets]), types, batch.predicted
        )
        output_rows, slots = self.outputs.take(torch.cat([words[: batch.predicted], negatives.flatten()]))
        true_slots, negative_slots = slots[: batch.predicted], slots[batch.predicted :].view_as(negatives)
        return sampled_softmax(hidden, output_rows, true_slots, negative_slots, batch.group)

    def step(self, batch: Any, decay: float, freeze_inputs: bool) -> tuple[float, int]:
        self.optimizer.zero_grad()
        loss = self.loss(batch)
        loss.backward()
        self.optimizer.param_groups[0]["lr"] = decay * self.settings.layer_learning_rate
        self.optimizer.step()
        for table in [self.outputs] if freeze_inputs else [self.outputs, self.inputs]:
            table.update(decay * self.settings.learning_rate)
        return loss.item(), len(batch.types)

    def weights(self) -> Weights:
        layers = {name: value.cpu().numpy() for name, value in self.model.state_dict().items()}
        return Weights(self.inputs.values.cpu().numpy(), self.outputs.values.cpu().numpy(), layers)
