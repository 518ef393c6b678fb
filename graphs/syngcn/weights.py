"""What the two SynGCN engines have in common."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from embedtool.compute.arrays import Array
from embedtool.graphs.syngcn.batches import Batch
from embedtool.runs.checkpoint import State

ADAGRAD_START = 1e-2  # keeps the first steps of a rare word from undoing its start vector


@dataclass(frozen=True)
class Weights:
    inputs: Array
    outputs: Array
    layers: dict[str, Array] = field(default_factory=dict)  # by parameter name; empty means W = I


class Shared(NamedTuple):
    """Arrays or tensors that training changes in place, and that ranks must keep equal."""

    values: Any  # a row for each word or edge type
    squares: Any = None  # Adagrad's accumulator of each row


class Engine(Protocol):
    state: State

    def prepare(self, batch: Batch) -> Any:
        """What `step` takes. Another thread may make it ahead."""

    def step(self, batch: Any, decay: float, freeze_inputs: bool) -> tuple[float, int]:
        """Train at `decay` times the first rates. Returns the summed loss and the messages computed."""

    def weights(self) -> Weights: ...

    def shared(self) -> list[Shared]:
        """The input matrix, the output matrix, and then the layers' parameters."""
