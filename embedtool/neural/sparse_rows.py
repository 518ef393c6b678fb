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
        self.taken = self.values.index_select(0, self.rows).requires_grad_()
        return self.taken, slots

    def update(self, rate: float) -> None:
        """Of the rows last taken."""
        self.apply(self.rows, self.taken, rate)

    def apply(self, rows: Tensor, taken: Tensor, rate: float) -> None:
        """`taken` has the values of those rows, and their gradient unless the loss did not use them."""
        if (gradient := taken.grad) is None:
            return
        self.steps += 1
        square = self.squares.index_select(0, rows)
        if self.is_adam:
            mean = self.means.index_select(0, rows).lerp_(gradient, 0.1)
            self.means.index_copy_(0, rows, mean)
            self.squares.index_copy_(0, rows, square.mul_(0.999).addcmul_(gradient, gradient, value=0.001))
            rate *= (1 - 0.999 ** int(self.steps)) ** 0.5 / (1 - 0.9 ** int(self.steps))
            change = mean.div_(square.sqrt_().add_(1e-8))
        else:
            self.squares.index_copy_(0, rows, square.add_((gradient**2).mean(1, keepdim=True)))
            change = gradient / square.sqrt()
        self.values.index_copy_(0, rows, change.mul_(-rate).add_(taken.detach()))
