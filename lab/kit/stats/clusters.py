"""The standard error of a score whose questions come in related groups."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray


def cluster_totals(marks: ArrayLike, clusters: Sequence[str]) -> NDArray:
    """For each cluster in sorted order, how far its total mark is from what the mean predicts."""
    values = np.asarray(marks, dtype=float)
    if len(values) != len(clusters):
        raise ValueError(f"{len(values)} marks need as many cluster names, not {len(clusters)}")
    _, index = np.unique(clusters, return_inverse=True)
    return np.bincount(index, weights=values - values.mean())


def clustered_se(marks: ArrayLike, clusters: Sequence[str]) -> float:
    """The standard error of the mean mark when whole clusters, not questions, are the draws.

    With a cluster for each question this is `lab.kit.stats.statistics.standard_error`.
    """
    totals = cluster_totals(marks, clusters)
    count = len(totals)
    if count < 2:
        raise ValueError("a clustered standard error needs at least two clusters")
    return float(np.sqrt(count / (count - 1) * (totals**2).sum()) / len(clusters))
