"""Length, distance, angle, pooling and projection, written out as the chapters teach them."""

import numpy as np
from numpy.typing import ArrayLike


def dot(u: ArrayLike, v: ArrayLike) -> float:
    first, second = _same_width(u, v)
    return float((first * second).sum())


def length(v: ArrayLike) -> float:
    return float(np.sqrt(dot(v, v)))


def distance(u: ArrayLike, v: ArrayLike) -> float:
    first, second = _same_width(u, v)
    return length(first - second)


def unit(v: ArrayLike) -> np.ndarray:
    """The vector of length one that points the same way."""
    if length(v) == 0:
        raise ValueError("a vector of length zero has no direction")
    return np.asarray(v, dtype=float) / length(v)


def cosine(u: ArrayLike, v: ArrayLike) -> float:
    # Rounding can carry a vector's cosine with itself just past 1, where no angle has it.
    return float(np.clip(dot(unit(u), unit(v)), -1, 1))


def angle(u: ArrayLike, v: ArrayLike) -> float:
    """In degrees."""
    return float(np.degrees(np.arccos(cosine(u, v))))


def mean_pool(rows: ArrayLike, mask: ArrayLike) -> np.ndarray:
    """The mean of the rows whose mask is 1. Rows whose mask is 0 are padding."""
    real = np.asarray(rows, dtype=float)[np.asarray(mask) == 1]
    if not len(real):
        raise ValueError("there is nothing to pool: every row is padding")
    return real.sum(axis=0) / len(real)


def principal_components(vectors: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each vector's place along the directions of most spread, and each direction's share of it."""
    points = np.asarray(vectors, dtype=float)
    centred = points - points.mean(axis=0)
    left, spreads, _ = np.linalg.svd(centred, full_matrices=False)
    places = left * spreads
    # A direction and its reverse are equally good, and libraries differ on which they return.
    furthest = places[np.abs(places).argmax(axis=0), np.arange(places.shape[1])]
    return places * np.sign(furthest), spreads**2 / (spreads**2).sum()


def _same_width(u: ArrayLike, v: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.asarray(u, dtype=float), np.asarray(v, dtype=float)
    if first.ndim != 1 or first.shape != second.shape:
        raise ValueError(f"need two vectors of one width, not {first.shape} and {second.shape}")
    return first, second
