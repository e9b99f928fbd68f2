"""How often an interval holds the truth, summed over every outcome: nothing is simulated."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binom

from lab.kit.stats.statistics import Interval


def ideal_bootstrap(right: int, n: int) -> Interval:
    """The 95% percentile bootstrap of right-or-wrong marks, given endless resamples.

    The number right in a resample is binomial, so its percentiles need no drawing.
    """
    if right in (0, n):
        return Interval(right / n, right / n)
    low, high = binom.ppf([0.025, 0.975], n, right / n) / n
    return Interval(float(low), float(high))


def coverage(method: Callable[[int, int], Interval], n: int, truths: ArrayLike) -> NDArray:
    """For each true accuracy, the probability that n questions give an interval that holds it."""
    counts = np.arange(n + 1)
    low, high = np.array([method(right, n) for right in range(n + 1)]).T
    truth = np.asarray(truths, dtype=float)[:, None]
    return (binom.pmf(counts, n, truth) * ((low <= truth) & (truth <= high))).sum(axis=1)
