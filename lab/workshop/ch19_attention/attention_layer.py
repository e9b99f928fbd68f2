"""Attention with every stage kept, and an untrained layer that takes any sentence at any width."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lab.kit.training.primitives import softmax


@dataclass(frozen=True)
class Attention:
    """Row i is the position that reads; column j is the position that is read."""

    scores: Tensor
    mask: Tensor  # True where reading is allowed.
    weights: Tensor
    outputs: Tensor


def causal_mask(length: int) -> Tensor:
    return torch.ones(length, length, dtype=torch.bool).tril()


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Attention:
    """Scaled dot-product attention. Leading axes, such as one for heads, are carried along."""
    shape = (queries.shape[-2], keys.shape[-2])
    if mask.dtype != torch.bool or mask.shape != shape:
        raise ValueError(f"the mask must be a {shape[0]} by {shape[1]} table of True and False")
    if blind := (~mask.any(-1)).nonzero().flatten().tolist():
        raise ValueError(f"row {blind[0]} of the mask allows no position, so it has no weights")
    scores = queries @ keys.mT / queries.shape[-1] ** 0.5
    weights = softmax(scores.masked_fill(~mask, -torch.inf))
    return Attention(scores, mask, weights, weights @ values)


class UntrainedLayer:
    """Random word vectors, position vectors and heads, each drawn from a stream of its own.

    One shared stream would hand out numbers in the order of asking, and then changing one word
    could change the vectors of others.
    """

    def __init__(self, width: int = 16, heads: int = 2, seed: int = 0) -> None:
        if not 1 <= heads <= width:
            raise ValueError(f"a width of {width} cannot be shared among {heads} heads")
        self.width, self.seed = width, seed
        shape = (3, width, width // heads)
        drawn = [self._draw(f"head {head}", shape) for head in range(heads)]
        # Scaled so that queries, keys and values have about the spread of the inputs.
        self.projections = torch.stack(drawn, dim=1) / width**0.5

    def embed(self, sentence: str) -> Tensor:
        words, shape = sentence.split(), (self.width,)
        if not words:
            raise ValueError("the sentence has no words")
        meanings = torch.stack([self._draw(f"word {word}", shape) for word in words])
        places = torch.stack([self._draw(f"position {i}", shape) for i in range(len(words))])
        return (meanings + places) / 2**0.5

    def project(self, sentence: str) -> tuple[Tensor, Tensor, Tensor]:
        """Queries, keys and values, each with the axes head, position and coordinate."""
        queries, keys, values = self.embed(sentence) @ self.projections
        return queries, keys, values

    def __call__(self, sentence: str) -> Attention:
        return attend(*self.project(sentence), causal_mask(len(sentence.split())))

    def _draw(self, name: str, shape: tuple[int, ...]) -> Tensor:
        stream = np.random.RandomState([self.seed, *name.encode()])
        return torch.from_numpy(stream.standard_normal(shape))
