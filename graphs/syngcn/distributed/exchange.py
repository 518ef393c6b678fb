"""Keeping the ranks' copies of the weights equal, by exchanging the changes to the rows that they touched."""

import numpy as np
import torch
from torch import Tensor

from embedtool.compute.arrays import Array
from embedtool.graphs.syngcn.batches import Batch
from embedtool.graphs.syngcn.distributed.ranks import Ranks
from embedtool.graphs.syngcn.weights import Engine, Shared

_CHUNK_NUMBERS = 1 << 17  # arithmetic goes in pieces that stay in the core's cache
# A word that occurs less often than this in a round is exchanged only in one round of so many.
_RARE, _RARE_ROUNDS = 30, 10


class SharedRows:
    """One rank's copy of a matrix, and of the version that all ranks last agreed on.

    Summing the ranks' changes d is right for a rare word, but overshoots for a frequent one, which each rank
    has already moved the same way. So a row's sum is scaled by Σ|d|² / |Σd|², if that is below 1. Changes at
    right angles are then added, and equal ones averaged.
    """

    def __init__(self, shared: Shared, team: Ranks) -> None:
        self._team, self.touched = team, np.zeros(len(shared.values), bool)
        self._values = torch.as_tensor(shared.values).detach().view(len(shared.values), -1)
        squares = self._values.new_zeros(len(self._values)) if shared.squares is None else shared.squares
        self._squares = torch.as_tensor(squares).view(-1)
        self._agreed, self._agreed_squares = self._values.clone(), self._squares.clone()
        self._sent, self._received = torch.empty_like(self._values), torch.empty_like(self._values)
        on_cpu = self._values.device.type == "cpu"
        self._chunk = max(_CHUNK_NUMBERS // self._values.shape[1], 1) if on_cpu else len(self._values)

    def exchange(self, is_due: Array, sizes: list[int]) -> None:
        """Merge the rows that are due, of which each rank has touched `sizes`."""
        values = self._values
        own_rows = torch.as_tensor(np.flatnonzero(self.touched & is_due)).to(values.device)
        self.touched &= ~is_due
        own = [
            own_rows,
            self._take_changes(own_rows),
            self._squares[own_rows] - self._agreed_squares[own_rows],
        ]
        # Every rank adds the same numbers in the same order, so that the copies stay equal to the bit.
        energy, seen = torch.zeros_like(self._squares), torch.zeros_like(self._squares, dtype=torch.bool)
        for speaker, size in enumerate(sizes):
            empty = [own_rows.new_empty(size), self._received[:size], values.new_empty(size)]
            rows, changes, squares = message = own if speaker == self._team.rank else empty
            for tensor in message if size else ():
                self._team.broadcast(tensor, speaker)
            values.index_fill_(0, rows[~seen[rows]], 0).index_add_(0, rows, changes)
            energy[rows] += torch.linalg.vector_norm(changes, dim=1) ** 2
            self._agreed_squares[rows] += squares
            seen[rows] = True
        self._squares[seen] = self._agreed_squares[seen]
        self._apply(seen.nonzero()[:, 0], energy)

    def _take_changes(self, rows: Tensor) -> Tensor:
        changes = self._sent[: len(rows)]
        for some, into in zip(rows.split(self._chunk), changes.split(self._chunk), strict=True):
            torch.sub(self._values.index_select(0, some), self._agreed.index_select(0, some), out=into)
        return changes

    def _apply(self, rows: Tensor, energy: Tensor) -> None:
        """At this point the values of `rows` are the sums of their changes."""
        for some in rows.split(self._chunk):
            total = self._values.index_select(0, some)
            scale = (energy[some] / (torch.linalg.vector_norm(total, dim=1) ** 2 + 1e-30)).clamp_(max=1)
            merged = self._agreed.index_select(0, some).addcmul_(total, scale[:, None])
            self._agreed.index_copy_(0, some, merged)
            self._values.index_copy_(0, some, merged)


class Exchange:
    """Make it while the ranks' weights are equal. `counts` are the words' occurrences in a round."""

    def __init__(self, engine: Engine, team: Ranks, counts: Array) -> None:
        self._team, self._is_frequent = team, counts >= _RARE
        self._inputs, self._outputs, *self._layers = (SharedRows(each, team) for each in engine.shared())

    def note(self, batch: Batch) -> None:
        self._inputs.touched[batch.words] = True
        self._outputs.touched[batch.words[: batch.predicted]] = True
        self._outputs.touched[batch.negatives] = True

    def settle(self, figures: Array, rounds_left: int) -> Array:
        """Merge the ranks' changes, and return the sum of their `figures`. The last round merges all."""
        words = self._is_frequent | (rounds_left % _RARE_ROUNDS == 0)
        tables = {self._inputs: words, self._outputs: words}
        for layer in self._layers:
            layer.touched[:] = True
            tables[layer] = layer.touched.copy()
        sizes = [float(table.touched[is_due].sum()) for table, is_due in tables.items()]
        reports = self._team.gather([*sizes, *figures])
        for column, (table, is_due) in enumerate(tables.items()):
            table.exchange(is_due, reports[:, column].astype(int).tolist())
        return np.asarray(reports[:, len(tables) :].sum(axis=0))
