"""A multilayer perceptron that sorts fixed vectors into classes, and its training loop."""

from copy import deepcopy
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

Examples = tuple[torch.Tensor, torch.Tensor]
"""Inputs, one a row, and their labels."""


def build_mlp(width: int, hidden: int, depth: int, classes: int) -> nn.Sequential:
    """`depth` hidden layers with ReLU, then one logit a class."""
    if depth < 1:
        raise ValueError(f"an MLP has at least one hidden layer, not {depth}")
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise([width, *[hidden] * depth]):
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(hidden, classes))


def train_epoch(model: nn.Module, optimizer: Any, examples: Examples, batch: int) -> float:
    """One pass in a random order. Returns the mean loss of an example."""
    inputs, labels = examples
    total = 0.0
    for rows in torch.randperm(len(labels)).split(batch):
        loss = functional.cross_entropy(model(inputs[rows]), labels[rows])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.item() * len(rows)  # The last batch is short, and must count for less.
    return total / len(labels)


def fit(
    model: nn.Module, training: Examples, validation: Examples, epochs: int, batch: int, rate: float
) -> list[dict[str, float]]:
    """Train with Adam, and leave the model as it was at its lowest validation loss."""
    optimizer = torch.optim.Adam(model.parameters(), lr=rate)
    history, weights = [], []
    for _ in range(epochs):
        training_loss = train_epoch(model, optimizer, training, batch)
        with torch.no_grad():
            loss = functional.cross_entropy(model(validation[0]), validation[1]).item()
        history.append({"training": training_loss, "validation": loss})
        weights.append(deepcopy(model.state_dict()))
    model.load_state_dict(weights[np.argmin([epoch["validation"] for epoch in history])])
    return history


@torch.no_grad()
def probabilities(model: nn.Module, inputs: Any) -> np.ndarray:
    device = next(model.parameters()).device
    return model(torch.as_tensor(inputs, device=device)).softmax(dim=-1).cpu().numpy()
