"""Intervals for one score, and tests of the gap between two scores on the same questions.

A *mark* is one question's score: True or False, or any number. A gap is first minus second.
Beside this module, `clusters` has clustered errors and `corrections` allows for many tests.
"""

from math import ceil, comb, hypot, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The bootstrap draws this many marks at a time, so its memory does not grow with the resamples.
DRAWS_AT_ONCE = 1_000_000


class Interval(NamedTuple):
    low: float
    high: float


class TwoByTwo(NamedTuple):
    """How many questions both takers got right, only one of them did, and neither did."""

    both: int
    first_only: int
    second_only: int
    neither: int


def critical_z(confidence: float = 0.95) -> float:
    """How many standard errors either side of its centre hold this share of a normal curve."""
    _require_fraction("confidence", confidence)
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wald(right: int, n: int, confidence: float = 0.95) -> Interval:
    """The score plus or minus z standard errors. Not cut at 0 or 1, so that its faults show."""
    _require_count(right, n)
    score = right / n
    margin = critical_z(confidence) * sqrt(score * (1 - score) / n)
    return Interval(score - margin, score + margin)


def wilson(right: int, n: int, confidence: float = 0.95) -> Interval:
    """Every true accuracy from which the score lies no more than z standard errors."""
    _require_count(right, n)
    z = critical_z(confidence)
    centre = (right + z**2 / 2) / (n + z**2)
    margin = z * sqrt(right * (n - right) / n + z**2 / 4) / (n + z**2)
    # At the extremes the ends are exactly 0 and 1, which rounding would miss by a hair.
    return Interval(centre - margin if right else 0.0, centre + margin if right < n else 1.0)


def accuracy(marks: ArrayLike, called: str = "accuracy") -> dict[str, Any]:
    """A score as a lab records it: `right` of `size`, their ratio, and its 95% Wilson interval.

    The ratio's key is `called`, for a share that goes by another name, such as a hit rate.
    """
    values = _as_marks(marks, at_least=1)
    if not np.isin(values, (0, 1)).all():
        raise ValueError("an accuracy needs marks that are right or wrong: 1 or 0")
    right, size = int(values.sum()), len(values)
    return {"right": right, "size": size, called: right / size, **wilson(right, size)._asdict()}


def plus_four(right: int, n: int) -> Interval:
    """Wald's 95% interval after adding two right and two wrong answers, cut at 0 and 1."""
    _require_count(right, n)
    low, high = wald(right + 2, n + 4)
    return Interval(max(low, 0.0), min(high, 1.0))


def bootstrap_means(marks: ArrayLike, resamples: int = 10_000, seed: int = 0) -> NDArray:
    """The means of many samples, each as large as `marks` and drawn from it with replacement."""
    values = _as_marks(marks, at_least=1)
    if resamples < 1:
        raise ValueError(f"a bootstrap needs at least one resample, not {resamples}")
    # NumPy promises that RandomState, unlike default_rng, draws the same numbers in every version.
    generator = np.random.RandomState(seed)
    n = len(values)
    step = max(1, DRAWS_AT_ONCE // n)
    sizes = [min(step, resamples - done) for done in range(0, resamples, step)]
    picks = (generator.randint(n, size=(size, n), dtype=np.int32) for size in sizes)
    return np.concatenate([values[pick].mean(axis=1) for pick in picks])


def bootstrap(
    marks: ArrayLike, resamples: int = 10_000, seed: int = 0, confidence: float = 0.95
) -> Interval:
    """The percentile interval for a mean. For a paired gap, pass `differences(first, second)`."""
    _require_fraction("confidence", confidence)
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    low, high = np.quantile(bootstrap_means(marks, resamples, seed), tails)
    return Interval(float(low), float(high))


def standard_error(marks: ArrayLike) -> float:
    """The standard error of a mean, from the sample variance, which divides by n - 1."""
    values = _as_marks(marks, at_least=2)
    return sqrt(values.var(ddof=1) / len(values))


def differences(first: ArrayLike, second: ArrayLike) -> NDArray:
    """First minus second, question by question."""
    a, b = _as_marks(first, at_least=1), _as_marks(second, at_least=1)
    if len(a) != len(b):
        raise ValueError(f"pairing needs the same questions twice, not {len(a)} and {len(b)}")
    return a - b


def paired_se(first: ArrayLike, second: ArrayLike) -> float:
    """The standard error of the gap when both took the same questions, in the same order."""
    return standard_error(differences(first, second))


def unpaired_se(first: ArrayLike, second: ArrayLike) -> float:
    """The standard error of the gap when each took questions of its own."""
    return hypot(standard_error(first), standard_error(second))


def two_by_two(first: ArrayLike, second: ArrayLike) -> TwoByTwo:
    gaps = differences(first, second)
    if not (np.isin(first, (0, 1)) & np.isin(second, (0, 1))).all():
        raise ValueError("a two-by-two table needs marks that are right or wrong: 1 or 0")
    first_only, second_only = int((gaps > 0).sum()), int((gaps < 0).sum())
    both = int(np.count_nonzero(first)) - first_only
    return TwoByTwo(both, first_only, second_only, len(gaps) - both - first_only - second_only)


def mcnemar(first_only: int, second_only: int) -> float:
    """The exact two-sided p-value: how often fair coin tosses would split this unevenly."""
    if min(first_only, second_only) < 0:
        raise ValueError(f"counts cannot be negative: {first_only} and {second_only}")
    # Python's integers, unlike NumPy's, hold 2 to the power of a thousand.
    tosses, fewer = int(first_only + second_only), int(min(first_only, second_only))
    term = tail = comb(tosses, fewer)
    for heads in range(fewer, 0, -1):
        term = term * heads // (tosses - heads + 1)
        tail += term
    return float(min(1.0, 2 * tail / 2**tosses))


def questions_needed(gap: float, variance: float, alpha: float = 0.05, power: float = 0.8) -> int:
    """How many questions find a true gap with this power (Miller 2024, a normal approximation).

    `variance` is that of one question's difference: n times the square of `paired_se`.
    """
    if gap == 0:
        raise ValueError("no number of questions can find a gap of zero")
    return ceil((detectable_gap(1, variance, alpha, power) / gap) ** 2)


def detectable_gap(n: int, variance: float, alpha: float = 0.05, power: float = 0.8) -> float:
    """The smallest true gap that n questions find with this power: `questions_needed` inverted."""
    _require_fraction("alpha", alpha)
    _require_fraction("power", power)
    if n < 1 or not variance >= 0:
        raise ValueError(f"n must be at least 1 and the variance at least 0, not {n}, {variance}")
    return (critical_z(1 - alpha) + NormalDist().inv_cdf(power)) * sqrt(variance / n)


def _as_marks(marks: ArrayLike, at_least: int) -> NDArray:
    values = np.asarray(marks, dtype=float)
    if values.ndim != 1 or len(values) < at_least:
        raise ValueError(f"this needs a list of {at_least} or more marks, not shape {values.shape}")
    if not np.isfinite(values).all():
        raise ValueError("every mark must be a finite number")
    return values


def _require_count(right: int, n: int) -> None:
    if n < 1 or not 0 <= right <= n or right != int(right):
        raise ValueError(f"{right} right out of {n} is not a possible count")


def _require_fraction(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise ValueError(f"{name} must lie between 0 and 1, not {value}")
