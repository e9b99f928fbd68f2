"""One distribution over tokens: how spread out it is, how to trim it, and how to draw from it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lab.kit.generation.softmax import Floats


def likeliest_first(probabilities: ArrayLike) -> NDArray[np.intp]:
    """Token ids from most to least likely. Of two equals, the lower id comes first."""
    return np.argsort(-np.asarray(probabilities), kind="stable")


def entropy(probabilities: ArrayLike) -> float:
    """The average surprise, in bits. A token that never comes up adds nothing."""
    p = np.asarray(probabilities, dtype=np.float64)
    p = p[p > 0]
    return float(np.sum(p * -np.log2(p)))


def tokens_holding(probabilities: ArrayLike, mass: float) -> int:
    """The fewest tokens whose probabilities add up to at least `mass`."""
    if not 0 < mass <= 1:
        raise ValueError(f"mass must be above 0 and at most 1, not {mass}")
    running = np.cumsum(np.sort(np.asarray(probabilities, dtype=np.float64))[::-1])
    # Rounding can leave the grand total just short of 1, so take the share of that total.
    return int(np.searchsorted(running, mass * running[-1])) + 1


def keep_top_k(probabilities: ArrayLike, k: int) -> Floats:
    """Keep the k likeliest tokens, and scale them up so that they add up to 1 again."""
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}")
    kept = np.array(probabilities, dtype=np.float64)
    kept[likeliest_first(kept)[k:]] = 0
    return kept / kept.sum()


def keep_top_p(probabilities: ArrayLike, mass: float) -> Floats:
    """Keep the fewest tokens that hold `mass`, and scale them up."""
    return keep_top_k(probabilities, tokens_holding(probabilities, mass))


def draw(probabilities: ArrayLike, generator: np.random.Generator) -> int:
    """Lay the probabilities end to end, drop a pin at random, and return the id that it hits."""
    ends = np.cumsum(np.asarray(probabilities, dtype=np.float64))
    pin = generator.random() * ends[-1]
    return int(np.searchsorted(ends, pin, side="right"))
