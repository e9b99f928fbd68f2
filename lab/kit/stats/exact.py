"""How often an interval or a test does its job, summed over every outcome: nothing is simulated."""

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


def mcnemar_power(n: int, first_only: float, second_only: float, alpha: float = 0.05) -> float:
    """The probability that the exact McNemar test on n questions gives p <= alpha.

    `first_only` is the probability that a question is answered rightly by the first taker alone.
    """
    disagree = first_only + second_only
    if min(first_only, second_only) < 0 or disagree > 1:
        raise ValueError(f"{first_only} and {second_only} cannot be shares of the same questions")
    if disagree == 0:
        return 0.0
    tosses = np.arange(n + 1)
    # For each number of disagreements, the most that the loser may win; -1 if no split will do.
    most = binom.ppf(alpha / 2, tosses, 0.5)
    most -= binom.cdf(most, tosses, 0.5) > alpha / 2
    share = first_only / disagree
    rejected = binom.cdf(most, tosses, share) + binom.cdf(most, tosses, 1 - share)
    return float(binom.pmf(tosses, n, disagree) @ rejected)
