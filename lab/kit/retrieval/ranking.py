"""From scores to a ranking, and how good the ranking is. Ranks count from 1."""

import math
from collections.abc import Collection, Hashable, Sequence

import numpy as np


def best_first(scores: np.ndarray) -> np.ndarray:
    """Positions along the last axis, highest score first. A tie goes to the earlier position."""
    return np.argsort(-scores, axis=-1, kind="stable")


def first_hit(ranking: Sequence[Hashable], right: Collection[Hashable]) -> int | None:
    """The rank of the first right answer, or None if the ranking holds none."""
    return next((rank for rank, found in enumerate(ranking, start=1) if found in right), None)


def reciprocal_rank(rank: int | None, depth: int = 10) -> float:
    """One over the rank, and zero for an answer that is not among the first `depth`."""
    return 1 / rank if rank is not None and rank <= depth else 0.0


def ndcg(ranking: Sequence[Hashable], right: Collection[Hashable], depth: int = 10) -> float:
    """Normalised discounted cumulative gain, where each answer is either right or wrong."""
    if not right:
        raise ValueError("nDCG needs at least one right answer")
    discounts = [1 / math.log2(rank + 1) for rank in range(1, depth + 1)]
    earned = sum(worth for worth, found in zip(discounts, ranking, strict=False) if found in right)
    return earned / sum(discounts[: len(right)])
