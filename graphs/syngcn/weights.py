"""What the two SynGCN engines have in common."""

from dataclasses import dataclass, field
from typing import Protocol

from embedtool.arrays import Array
from embedtool.checkpoint import State
from embedtool.graphs.syngcn.batches import Batch

ADAGRAD_START = 1e-2  # keeps the first steps of a rare word from undoing its start vector


@dataclass(frozen=True)
class Weights:
    inputs: Array
    outputs: Array
    layers: dict[str, Array] = field(default_factory=dict)  # by parameter name; empty means W = I


class Engine(Protocol):
    state: State

    def step(self, batch: Batch, decay: float, freeze_inputs: bool) -> tuple[float, int]:
        """Train at `decay` times the first rates. Returns the summed loss and the messages computed."""

    def weights(self) -> Weights: ...
