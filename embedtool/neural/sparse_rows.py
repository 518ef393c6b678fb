"""Word vectors in torch that are trained a few rows at a time."""

import torch
from torch import Tensor


class Table:
    """A matrix of which each step updates only the rows that it used."""

    def __init__(self, values: Tensor, adagrad_start: float | None = None) -> None:
        """The optimiser is Adagrad with one accumulator a row if `adagrad_start` is given, or else Adam."""
        self.values, self.is_adam = values, adagrad_start is None
        self.steps = torch.tensor(0)
        if adagrad_start is None:
            self.means, self.squares = torch.zeros_like(values), torch.zeros_like(values)
        else:
            self.squares = torch.full_like(values[:, :1], adagrad_start)

    def tensors(self) -> list[Tensor]:
        """All that training changes."""
        return [self.values, self.squares, self.steps, *([self.means] if self.is_adam else [])]

    def take(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """The distinct rows, ready to collect a gradient, and each word's place among them."""
        self.rows, slots = words.unique(return_inverse=True)
        self.taken = self.values[self.rows].requires_grad_()
        return self.taken, slots

    def update(self, rate: float) -> None:
        gradient, rows = self.taken.grad, self.rows
        assert gradient is not None
        self.steps += 1
        if self.is_adam:
            self.means[rows] = mean = self.means[rows].lerp(gradient, 0.1)
            self.squares[rows] = square = self.squares[rows].lerp(gradient**2, 0.001)
            rate *= (1 - 0.999 ** int(self.steps)) ** 0.5 / (1 - 0.9 ** int(self.steps))
            change = mean / (square.sqrt() + 1e-8)
        else:
            self.squares[rows] = square = self.squares[rows] + (gradient**2).mean(1, keepdim=True)
            change = gradient / square.sqrt()
        self.values[rows] = self.taken.detach() - rate * change
