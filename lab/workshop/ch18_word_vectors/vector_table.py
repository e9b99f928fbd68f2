"""One vector a token: looking them up, comparing them, and averaging them over a text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class VectorTable:
    """Row i is the vector of word i."""

    def __init__(self, words: Sequence[str], rows: ArrayLike) -> None:
        self.words, self.rows = list(words), np.asarray(rows, dtype=np.float32)
        self.index = {word: row for row, word in enumerate(self.words)}
        if self.rows.ndim != 2 or not len(self.rows) == len(self.index) == len(self.words):
            raise ValueError(
                f"each word needs one row of its own, but {len(self.words)} words, "
                f"{len(self.index)} of them different, came with shape {self.rows.shape}"
            )
        self.width = self.rows.shape[1]

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.index

    def __getitem__(self, word: str) -> np.ndarray:
        return self.rows[self.index[word]]

    def unit(self, word: str) -> np.ndarray:
        return self[word] / np.linalg.norm(self[word])

    def save(self, path: Path) -> None:
        """`VectorTable(**np.load(path))` reads it back."""
        np.savez(path, words=self.words, rows=self.rows)


def cosines(
    vectors: VectorTable, plus: Sequence[str], minus: Sequence[str] = ()
) -> dict[str, float]:
    """Each token's cosine with a sum of unit vectors, highest first, without the query's own."""
    terms = [vectors.unit(word) for word in plus] + [-vectors.unit(word) for word in minus]
    query = np.sum(terms, axis=0)
    if not np.any(query):
        raise ValueError(f"{list(plus)} minus {list(minus)} is zero, which has no direction")
    found = vectors.rows @ query / (np.linalg.norm(vectors.rows, axis=1) * np.linalg.norm(query))
    ranked = ((vectors.words[row], float(found[row])) for row in np.argsort(-found, kind="stable"))
    return {word: cosine for word, cosine in ranked if word not in (*plus, *minus)}


def neighbours(
    vectors: VectorTable, plus: Sequence[str], minus: Sequence[str] = (), count: int = 5
) -> list[dict[str, Any]]:
    nearest = list(cosines(vectors, plus, minus).items())[:count]
    return [{"word": word, "cosine": cosine} for word, cosine in nearest]


def pool(vectors: VectorTable, texts: Sequence[Sequence[str]]) -> np.ndarray:
    """Each text's mean vector. Tokens with no vector are skipped; with none left, it is zero."""
    pooled = np.zeros((len(texts), vectors.width), dtype=np.float32)
    for row, tokens in enumerate(texts):
        if known := [vectors.index[token] for token in tokens if token in vectors.index]:
            pooled[row] = vectors.rows[known].mean(axis=0)
    return pooled


def without_each(tokens: Sequence[str]) -> list[list[str]]:
    """The text once for each of its tokens, with that one removed."""
    return [[*tokens[:i], *tokens[i + 1 :]] for i in range(len(tokens))]
