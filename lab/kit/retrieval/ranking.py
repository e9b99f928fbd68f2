"""From scores to a ranking, and how good the ranking is. Ranks count from 1."""

import math
from collections.abc import Collection, Hashable, Iterable, Sequence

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


def ndcg(ranks: Collection[int], depth: int = 10) -> float:
    """Normalised discounted cumulative gain, from the rank of every right answer."""
    if not ranks:
        raise ValueError("nDCG needs at least one right answer")

    def gain(places: Iterable[int]) -> float:
        return sum(1 / math.log2(rank + 1) for rank in places if rank <= depth)

    return gain(ranks) / gain(range(1, len(ranks) + 1))
