"""Four rules for turning a gradient into a direction, and a loop that follows one downhill."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

Rule = Callable[[Tensor], Tensor]
Surface = Callable[[Tensor], Tensor]
EPSILON = 1e-8  # Keeps a gradient of zero from being divided by zero.
DIVERGED_ABOVE = 1e6


class GradientDescent:
    def __call__(self, gradient: Tensor) -> Tensor:
        return gradient


@dataclass
class Momentum:
    keep: float = 0.9
    velocity: Tensor | float = 0.0

    def __call__(self, gradient: Tensor) -> Tensor:
        self.velocity = self.keep * self.velocity + gradient
        return self.velocity


@dataclass
class AdaGrad:
    squares: Tensor | float = 0.0

    def __call__(self, gradient: Tensor) -> Tensor:
        self.squares = self.squares + gradient**2
        return gradient / (self.squares**0.5 + EPSILON)


@dataclass
class Adam:
    keep_mean: float = 0.9
    keep_square: float = 0.999
    mean: Tensor | float = 0.0
    square: Tensor | float = 0.0
    steps: int = 0

    def __call__(self, gradient: Tensor) -> Tensor:
        self.steps += 1
        self.mean = self.keep_mean * self.mean + (1 - self.keep_mean) * gradient
        self.square = self.keep_square * self.square + (1 - self.keep_square) * gradient**2
        # Both averages start at zero, which would make them too small for the first steps.
        mean = self.mean / (1 - self.keep_mean**self.steps)
        square = self.square / (1 - self.keep_square**self.steps)
        return mean / (square**0.5 + EPSILON)


RULES: dict[str, Callable[[], Rule]] = {
    "GD": GradientDescent,
    "Momentum": Momentum,
    "AdaGrad": AdaGrad,
    "Adam": Adam,
}


@dataclass(frozen=True)
class Descent:
    """`losses[i]` is the loss at `points[i]`. A descent that diverges stops early."""

    points: list[list[float]]
    losses: list[float]
    diverged: bool


def descend(
    surface: Surface, start: Sequence[float], rule: Rule, rate: float, steps: int
) -> Descent:
    """A rule remembers earlier gradients, so give each descent a new one."""
    point = torch.tensor(start, dtype=torch.float64)
    points: list[list[float]] = []
    losses: list[float] = []
    for _ in range(steps + 1):
        loss = surface(point.requires_grad_())
        if not loss.abs() < DIVERGED_ABOVE:
            return Descent(points, losses, diverged=True)
        points.append(point.tolist())
        losses.append(loss.item())
        (gradient,) = torch.autograd.grad(loss, point)
        point = point.detach() - rate * rule(gradient)
    return Descent(points, losses, diverged=False)
