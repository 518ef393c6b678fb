"""The settings of the training loop. This module is light, so that `--help` can import it."""

from dataclasses import dataclass

from embedtool.options import option
from embedtool.settings import VectorFileSettings


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(VectorFileSettings):
    epochs: int = option(100, "most passes over the training data", low=1, high=100_000)
    patience: int = option(10, "stop after this many epochs without a better dev score", low=1)
    learning_rate: float = option(0.003, "rate of Adam", low=1e-9, high=10)
    device: str = option("cpu", "torch device, such as cpu or cuda")
