"""The news classifier: tokens, the mean of their vectors, and an MLP on top."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from lab.kit.datasets.ag_news import TOPICS, Article
from lab.kit.devices import choose_device
from lab.workshop.ch18_word_vectors.mlp import build_mlp, fit, probabilities
from lab.workshop.ch18_word_vectors.subwords import tokenize
from lab.workshop.ch18_word_vectors.vector_table import VectorTable, pool, without_each


class Split(NamedTuple):
    texts: list[list[str]]
    labels: np.ndarray


def prepare(tokenizer: Any, articles: list[Article]) -> Split:
    texts, labels = zip(*articles, strict=True)
    return Split(tokenize(tokenizer, texts), np.array(labels))


@dataclass
class Classifier:
    vectors: VectorTable
    mlp: torch.nn.Module
    history: list[dict[str, float]]

    def probabilities(self, texts: list[list[str]]) -> np.ndarray:
        return probabilities(self.mlp, pool(self.vectors, texts))

    def predict(self, split: Split) -> np.ndarray:
        return self.probabilities(split.texts).argmax(axis=1)

    def marks(self, split: Split) -> np.ndarray:
        return self.predict(split) == split.labels

    def verdict(self, tokens: list[str]) -> dict[str, Any]:
        [chances] = self.probabilities([tokens])
        return {"topic": TOPICS[chances.argmax()], "probability": chances.max()}

    def explain(self, tokens: list[str]) -> dict[str, Any]:
        """How far the chosen topic's probability falls when each token is removed."""
        whole, *shortened = self.probabilities([tokens, *without_each(tokens)])
        top = whole.argmax()
        falls = [
            {"token": token, "fall": whole[top] - rest[top]}
            for token, rest in zip(tokens, shortened, strict=True)
        ]
        falls.sort(key=lambda row: -row["fall"])
        return {"predicted": TOPICS[top], "probability": whole[top], "falls": falls}


def train_classifier(
    vectors: VectorTable, depth: int, training: Split, validation: Split, hidden: int, **recipe: Any
) -> Classifier:
    """The vectors stay as they are. `recipe` is the MLP's `epochs`, `batch` and `rate`."""
    device = choose_device()
    first, second = (
        (torch.tensor(pool(vectors, texts), device=device), torch.tensor(labels, device=device))
        for texts, labels in (training, validation)
    )
    mlp = build_mlp(vectors.width, hidden, depth, len(TOPICS)).to(device)
    return Classifier(vectors, mlp, fit(mlp, first, second, **recipe))
