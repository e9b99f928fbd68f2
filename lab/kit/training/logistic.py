"""Logistic regression on sparse counts, trained by mini-batch gradient descent in float64."""

from dataclasses import dataclass, field

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from lab.kit.training.bag_of_words import Bags
from lab.kit.training.primitives import sigmoid, sigmoid_loss

RANDOM_START_SD = 0.01


@dataclass
class Classifier:
    weights: Tensor
    bias: float = 0.0

    def logits(self, counts: csr_array) -> Tensor:
        return torch.from_numpy(counts @ self.weights.numpy() + self.bias)

    def gradients(self, bags: Bags) -> tuple[Tensor, float]:
        """The slopes of the mean loss, for the weights and for the bias."""
        errors = (sigmoid(self.logits(bags.counts)).numpy() - bags.labels) / len(bags.labels)
        return torch.from_numpy(errors @ bags.counts), float(errors.sum())

    def marks(self, bags: Bags) -> np.ndarray:
        """Right or wrong, sentence by sentence. A logit of exactly 0 counts as negative."""
        return (self.logits(bags.counts).numpy() > 0) == bags.labels

    def score(self, bags: Bags) -> dict[str, float]:
        losses = sigmoid_loss(self.logits(bags.counts), torch.from_numpy(bags.labels))
        return {"loss": losses.mean().item(), "accuracy": float(self.marks(bags).mean())}


@dataclass
class Run:
    """`epochs[0]` and `history[0]` are the start; then one entry an epoch, and one a batch."""

    model: Classifier
    epochs: list[dict] = field(default_factory=list)
    history: list[Tensor] = field(default_factory=list)


def initial_weights(start: str | Tensor, size: int, seed: int = 0) -> Tensor:
    """Zeros, small random numbers, or a checked copy of the weights supplied."""
    if isinstance(start, Tensor):
        if start.shape != (size,):
            raise ValueError(f"the start needs shape ({size},), not {tuple(start.shape)}")
        if not start.isfinite().all():
            raise ValueError("every starting weight must be a finite number")
        return start.detach().to("cpu", torch.float64, copy=True)
    if not isinstance(start, str) or start not in ("zero", "random"):
        raise ValueError(f'the start is "zero", "random" or a tensor, not {start!r}')
    if start == "zero":
        return torch.zeros(size, dtype=torch.float64)
    # A stream of its own, so that changing the start does not change the order of the batches.
    return torch.from_numpy(np.random.RandomState([seed, 1]).normal(0, RANDOM_START_SD, size))


def shrink(weights: Tensor, amount: float) -> Tensor:
    """Move each weight towards zero by `amount`, and stop there."""
    return weights - weights.clamp(-amount, amount)


def train(
    training: Bags,
    validation: Bags,
    *,
    rate: float,
    batch: int,
    epochs: int,
    seed: int = 0,
    start: str | Tensor = "zero",
    l1: float = 0.0,
    proximal: bool = False,
    keep_history: bool = True,
) -> Run:
    """Fit on `training` alone; `validation` is only scored. The bias is never penalised."""
    if not (0 < rate < np.inf and 0 <= l1 < np.inf and batch >= 1 and epochs >= 1):
        raise ValueError(
            f"need rate > 0, l1 >= 0, batch >= 1 and epochs >= 1, not {rate, l1, batch, epochs}"
        )
    size, features = training.counts.shape
    model = Classifier(initial_weights(start, features, seed))
    run, shuffler = Run(model), np.random.RandomState(seed)

    def remember_weights() -> None:
        if keep_history:
            run.history.append(model.weights.clone())  # The next step changes them in place.

    def score_epoch() -> None:
        scores = {"train": model.score(training), "validation": model.score(validation)}
        run.epochs.append(scores | {"penalty": l1 * model.weights.abs().sum().item()})

    remember_weights()
    score_epoch()
    for _ in range(epochs):
        order = shuffler.permutation(size)
        counts, labels = training.counts[order], training.labels[order]
        for first in range(0, size, batch):
            rows = slice(first, first + batch)
            slopes, bias_slope = model.gradients(Bags(counts[rows], labels[rows]))
            if l1 and not proximal:
                slopes += l1 * model.weights.sign()
            model.weights -= rate * slopes
            model.bias -= rate * bias_slope
            if l1 and proximal:
                model.weights = shrink(model.weights, rate * l1)
            remember_weights()
        score_epoch()
    return run
